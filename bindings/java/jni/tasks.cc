// Tasks, their options and their results.

#include <span>

#include "weft/bindings/java/jni/methods.h"

namespace weft::internal::jni {
namespace {

// Gives Java a whole item in one call. Fields.java reads it.
class FieldWriter {
 public:
  template <typename... Values>
  static std::string Of(const Values&... values) {
    FieldWriter writer;
    (writer.Put(values), ...);
    return std::move(writer.bytes_);
  }

 private:
  template <typename Numbers>
  void PutBytesOf(const Numbers& numbers) {
    bytes_.append(reinterpret_cast<const char*>(&numbers), sizeof numbers);
  }

  void Put(const weft_landmark& landmark) { PutBytesOf(landmark); }
  void Put(const weft_keypoint& keypoint) { PutBytesOf(keypoint); }
  void Put(const weft_rect& rect) { PutBytesOf(rect); }

  void Put(std::string_view text) {
    PutBytesOf(JavaSize(text.size()));
    bytes_.append(text);
  }

  void Put(const weft_category& category) {
    PutBytesOf(category.index);
    PutBytesOf(category.score);
    Put(category.name);
    Put(category.display_name);
  }

  template <typename T>
  void Put(std::span<T> list) {
    PutBytesOf(JavaSize(list.size()));
    for (const T& value : list) Put(value);
  }

  std::string bytes_;
};

// What it gives Java is borrowed, as in C.
void Deliver(void* listener, const weft_status* error, const weft_result* result,
             const weft_image* frame, int64_t timestamp_ms) {
  weft_status_free(CallJava([&](JNIEnv& env) {
    const jlongArray arguments = Type<std::vector<int64_t>>::ToJava(
        {std::bit_cast<jlong>(error), std::bit_cast<jlong>(result), std::bit_cast<jlong>(frame),
         timestamp_ms});
    env.CallObjectMethod(static_cast<jobject>(listener), Java().apply, arguments);
  }));
}

void SetCallback(weft_task_options* options, Object<kJavaFunction> listener) {
  Check(weft_task_options_set_callback(options, Deliver, Release, Retain(listener.reference)));
}

jstring MessageOf(const weft_status* status) { return NewString(weft_status_message(status)); }

weft_task* TaskFromBytes(Memory file, const weft_task_options* task_options,
                         const weft_options* options) {
  return Get(weft_task_from_bytes, file.data, file.size, task_options, options);
}

std::string LabelsOf(const weft_task* task) {
  const char* const* labels = nullptr;
  const size_t count = Get(weft_task_get_labels, task, &labels);
  return FieldWriter::Of(std::span(labels, count));
}

// Null for a frame of a live stream. `edges` has those of the region, or is empty.
weft_result* Run(weft_task* task, weft_running_mode mode, const weft_image* image, int64_t ms,
                 const std::vector<float>& edges, int32_t degrees) {
  weft_rect rect = {};
  if (!edges.empty()) rect = {edges.at(0), edges.at(1), edges.at(2), edges.at(3)};
  const weft_rect* const region = edges.empty() ? nullptr : &rect;
  if (mode == WEFT_MODE_IMAGE) return Get(weft_task_run, task, image, region, degrees);
  if (mode == WEFT_MODE_VIDEO)
    return Get(weft_task_run_for_video, task, image, ms, region, degrees);
  Check(weft_task_run_async(task, image, ms, region, degrees));
  return nullptr;
}

// A list that the options did not ask for is empty.
int32_t CountOf(const weft_result* result, const char* list) {
  size_t count = 0;
  weft_status* const status = weft_result_get_count(result, list, &count);
  weft_status_code(status) == WEFT_NOT_FOUND ? weft_status_free(status) : Check(status);
  return JavaSize(count);
}

template <typename T, auto kGet>
std::string ArrayOf(const weft_result* result, const char* list, size_t index) {
  const T* values = nullptr;
  const size_t count = Get(kGet, result, list, index, &values);
  return FieldWriter::Of(std::span(values, count));
}

std::string DetectionOf(const weft_result* result, const char* list, size_t index) {
  const weft_detection& found = *Get(weft_result_get_detection, result, list, index);
  return FieldWriter::Of(found.box, std::span(found.categories, found.category_count),
                         std::span(found.keypoints, found.keypoint_count));
}

std::vector<float> ResultFloatsOf(const weft_result* result, const char* list, size_t index) {
  const float* values = nullptr;
  const size_t count = Get(weft_result_get_floats, result, list, index, &values);
  return {values, values + count};
}

double CosineSimilarity(const std::vector<float>& one, const std::vector<float>& other) {
  return Get(weft_cosine_similarity, one.data(), one.size(), other.data(), other.size());
}

}  // namespace

NativeMethods TaskMethods() {
  return {
      Getter<weft_task_options_new>("taskOptionsNew"),
      Action<weft_task_options_set>("taskOptionsSet"),
      Action<weft_task_options_set_running_mode>("taskOptionsSetRunningMode"),
      Method<SetCallback>("taskOptionsSetCallback"),
      Method<weft_task_options_free>("taskOptionsFree"),
      Method<weft_status_code>("statusCode"),
      Method<MessageOf>("statusMessage"),

      Getter<weft_task_from_file>("taskFromFile"),
      Method<TaskFromBytes>("taskFromBytes"),
      Method<LabelsOf>("taskLabels"),
      Method<Run>("taskRun"),
      Method<weft_task_free>("taskFree"),

      Method<CountOf>("resultCount"),
      Getter<weft_result_get_id>("resultId"),
      Method<ArrayOf<weft_landmark, weft_result_get_landmarks>>("resultLandmarks"),
      Method<ArrayOf<weft_category, weft_result_get_categories>>("resultCategories"),
      Method<DetectionOf>("resultDetection"),
      Method<ResultFloatsOf>("resultFloats"),
      Getter<weft_result_get_mask>("resultMask"),
      Method<weft_result_free>("resultFree"),
      Method<CosineSimilarity>("cosineSimilarity"),
  };
}

}  // namespace weft::internal::jni
