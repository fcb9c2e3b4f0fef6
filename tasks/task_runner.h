// Runs any task, and gives its results by name. vision.h has a typed class for each task.

#ifndef WEFT_TASKS_TASK_RUNNER_H_
#define WEFT_TASKS_TASK_RUNNER_H_

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "weft/formats/image.h"
#include "weft/framework/packet.h"
#include "weft/gpu/gpu.h"

namespace google::protobuf {
class Message;
}

namespace weft {

enum class RunningMode {
  kImage,       // Each picture stands alone.
  kVideo,       // Subjects are tracked from frame to frame.
  kLiveStream,  // As kVideo, but results come to a callback, and frames are dropped to keep up.
};

struct BaseOptions {
  // A .task bundle or a .tflite model. Give its path or its contents. If you give both, the path
  // only names the file in errors.
  std::string model_asset_path;
  std::string model_asset_buffer;

  RunningMode running_mode = RunningMode::kImage;

  // By default the task runs on the CPU, where its results are MediaPipe's. With GpuApi::kAuto it
  // runs on a hardware GPU if there is one, which is several times faster and rounds differently.
  GpuOptions gpu = {.api = GpuApi::kNone, .device = {}, .budget = {}, .program_cache = {}};
  // If set, it replaces `gpu`. Graphs and tasks that share one read each other's pictures in place.
  std::shared_ptr<Gpu> shared_gpu;
};

struct ImageProcessingOptions {
  struct Region {
    double left = 0, top = 0, right = 1, bottom = 1;  // In fractions of the picture.
  };

  // The part of the picture to look at. Only the classifier and the embedder take one.
  std::optional<Region> region_of_interest;

  // The clockwise turn that makes the picture upright: a multiple of 90. Results still refer to the
  // picture as it was given.
  int rotation_degrees = 0;
};

// Thread-safe, but it works on one picture at a time. A call that fails leaves it usable.
class TaskRunner {
 public:
  // By the names of the task's streams, which docs/tasks.md lists.
  using Results = std::map<std::string, Packet>;

  // For kLiveStream. It is called on the task's own thread, one frame at a time and in order. It
  // must neither throw nor destroy the task.
  using Callback = std::function<void(absl::StatusOr<Results> results, const Image& frame,
                                      int64_t timestamp_ms)>;

  // The type of `options` chooses the task. It is a message of weft/tasks/task_options.proto.
  static absl::StatusOr<std::unique_ptr<TaskRunner>> Create(
      BaseOptions base, const google::protobuf::Message& options, Callback callback = nullptr);

  // `task` is such as "hand_landmarker", or is empty to tell the task from its file. The options
  // are written as for `weft run --side`.
  static absl::StatusOr<std::unique_ptr<TaskRunner>> Create(
      BaseOptions base, const std::string& task, const std::map<std::string, std::string>& options,
      Callback callback = nullptr);

  // In kLiveStream, it first finishes the frames that it has taken.
  ~TaskRunner();

  // For kImage.
  absl::StatusOr<Results> Run(const Image& picture, const ImageProcessingOptions& processing = {});

  // For kVideo. Each timestamp must be later than the last.
  absl::StatusOr<Results> RunForVideo(const Image& frame, int64_t timestamp_ms,
                                      const ImageProcessingOptions& processing = {});

  // For kLiveStream. It returns at once. While the task is busy, one frame waits, and a newer one
  // replaces it. A frame that is replaced gets no callback.
  absl::Status RunAsync(const Image& frame, int64_t timestamp_ms,
                        const ImageProcessingOptions& processing = {});

  // Starts a new video, with the models still loaded: no subject is remembered, and ids and
  // timestamps start afresh. It fails in kLiveStream.
  absl::Status Reset();

  // Such as "hand_landmarker".
  const std::string& name() const;
  // The segmenter's classes, by index. Other tasks give their labels in their results.
  const std::vector<std::string>& labels() const;
  // The metadata's name for each output of a classifier or an embedder. A name may be empty.
  const std::vector<std::string>& head_names() const;

 private:
  class State;

  explicit TaskRunner(std::unique_ptr<State> state);

  const std::unique_ptr<State> state_;
};

}  // namespace weft

#endif  // WEFT_TASKS_TASK_RUNNER_H_
