#include <EGL/egl.h>
#include <GLES3/gl31.h>

#include <atomic>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <latch>
#include <string>
#include <thread>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "mediapipe/framework/formats/rect.pb.h"
#include "weft/bindings/c/weft.h"
#include "weft/formats/image_frame.h"
#include "weft/formats/memory/dlpack_versioned.h"
#include "weft/framework/calculator.h"
#include "weft/framework/graph_source.h"
#include "weft/framework/version.h"
#include "weft/gpu/gl/gl_views.h"

extern "C" weft_status* transpose(weft_gpu_api api, const float matrix[6], float result[6]);
extern "C" weft_status* print_faces(const char* model, const void* pixels, int32_t width,
                                    int32_t height);

namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Pair;

constexpr int64_t kPatience = 60'000'000;  // Passing it means a hang.

// Frees the status.
std::pair<weft_code, std::string> Take(weft_status* status) {
  std::pair<weft_code, std::string> result(weft_status_code(status), weft_status_message(status));
  weft_status_free(status);
  return result;
}

void Must(weft_status* status) {
  if (status != nullptr) throw std::runtime_error(Take(status).second);
}

#define EXPECT_FAILS(call, code, text) EXPECT_THAT(Take(call), Pair(code, HasSubstr(text)))

// Passes as the handle, and takes an output through `&`.
template <typename T, void (*kFree)(T*)>
class Owned {
 public:
  Owned() = default;
  Owned(Owned&& other) noexcept : handle_(other.release()) {}
  ~Owned() { reset(); }

  operator T*() const { return handle_; }
  T** operator&() {
    reset();
    return &handle_;
  }
  T* release() { return std::exchange(handle_, nullptr); }
  void reset() { kFree(release()); }

 private:
  T* handle_ = nullptr;
};

using Gl = Owned<weft_gl, weft_gl_free>;
using Graph = Owned<weft_graph, weft_graph_free>;
using Image = Owned<weft_image, weft_image_free>;
using Map = Owned<weft_packet_map, weft_packet_map_free>;
using Options = Owned<weft_options, weft_options_free>;
using Packet = Owned<weft_packet, weft_packet_free>;
using Poller = Owned<weft_poller, weft_poller_free>;
using Result = Owned<weft_result, weft_result_free>;
using String = Owned<char, weft_string_free>;
using Task = Owned<weft_task, weft_task_free>;
using TaskOptions = Owned<weft_task_options, weft_task_options_free>;
using Tensor = Owned<weft_tensor, weft_tensor_free>;
using Texture = Owned<weft_texture, weft_texture_free>;

// Says where its ImageFrame's home is, and sends on a frame of its own with the first byte changed.
class FrameCalculator : public weft::CalculatorBase {
 public:
  static absl::Status GetContract(weft::CalculatorContract* cc) {
    cc->Inputs().Index(0).Set<weft::ImageFrame>();
    cc->Outputs().Index(0).Set<weft::ImageFrame>();
    cc->Outputs().Index(1).Set<std::string>();
    return absl::OkStatus();
  }
  absl::Status Process(weft::CalculatorContext* cc) override {
    auto frame = cc->Inputs().Index(0).Get<weft::ImageFrame>();
    const std::string home(frame.ToTensor()->home().storage->name());
    frame.MutablePixelData()[0] = 99;
    cc->Outputs().Index(0).Add(new weft::ImageFrame(std::move(frame)), cc->InputTimestamp());
    cc->Outputs().Index(1).Add(new std::string(home), cc->InputTimestamp());
    return absl::OkStatus();
  }
};
WEFT_REGISTER_CALCULATOR(FrameCalculator);

// Gives the resource that its side packet names, and whether the run is lossless.
class FetchCalculator : public weft::CalculatorBase {
 public:
  static absl::Status GetContract(weft::CalculatorContract* cc) {
    cc->InputSidePackets().Index(0).Set<std::string>();
    cc->OutputSidePackets().Index(0).Set<std::string>();
    cc->OutputSidePackets().Index(1).Set<bool>();
    return absl::OkStatus();
  }
  absl::Status Open(weft::CalculatorContext* cc) override {
    const auto& id = cc->InputSidePackets().Index(0).Get<std::string>();
    WEFT_ASSIGN_OR_RETURN(const auto resource, cc->GetResources().Get(id));
    cc->OutputSidePackets().Index(0).Set(weft::MakePacket<std::string>(resource->ToStringView()));
    cc->OutputSidePackets().Index(1).Set(weft::MakePacket<bool>(cc->IsLossless()));
    return absl::OkStatus();
  }
  absl::Status Process(weft::CalculatorContext* /*cc*/) override { return absl::OkStatus(); }
};
WEFT_REGISTER_CALCULATOR(FetchCalculator);

constexpr char kPass[] = R"(input_stream: "in" output_stream: "out"
    node { calculator: "PassThroughCalculator" input_stream: "in" output_stream: "out" })";
constexpr char kPair[] = R"(input_stream: ["a", "b"] output_stream: ["x", "y"]
    node { calculator: "PassThroughCalculator" input_stream: ["a", "b"] output_stream: ["x", "y"] })";
constexpr char kFetch[] = R"(node { calculator: "FetchCalculator" input_side_packet: "id"
                                    output_side_packet: ["bytes", "lossless"] })";

Graph Load(const std::string& text, const weft_options* options = nullptr) {
  Graph graph;
  Must(weft_graph_from_text(text.data(), text.size(), options, &graph));
  return graph;
}

Packet Int(int32_t value) {
  Packet packet;
  Must(weft_packet_from_int32(value, &packet));
  return packet;
}

Map MapOf(const char* name, const weft_packet* packet) {
  Map map;
  Must(weft_packet_map_new(&map));
  Must(weft_packet_map_set(map, name, packet));
  return map;
}

Packet Lookup(const weft_packet_map* map, const char* name) {
  Packet packet;
  Must(weft_packet_map_get(map, name, &packet));
  return packet;
}

template <typename Handle, typename T>
T Get(weft_status* (*get)(const Handle*, T*), const std::type_identity_t<Handle>* handle) {
  T value{};
  Must(get(handle, &value));
  return value;
}

std::string StringOf(const weft_packet* packet) {
  const char* data = nullptr;
  size_t size = 0;
  Must(weft_packet_get_string(packet, &data, &size));
  return {data, size};
}

std::vector<uint8_t> BytesOf(const weft_packet* packet) {
  Tensor tensor;
  Must(weft_packet_get_tensor(packet, &tensor));
  const void* data = nullptr;
  size_t size = 0;
  Must(weft_tensor_get_data(tensor, &data, &size));
  return {static_cast<const uint8_t*>(data), static_cast<const uint8_t*>(data) + size};
}

// "7@3", or "@3" for an empty packet.
std::string Show(const weft_packet* packet) {
  const bool is_empty = Get(weft_packet_get_kind, packet) == WEFT_PACKET_EMPTY;
  return (is_empty ? "" : std::to_string(Get(weft_packet_get_int32, packet))) + "@" +
         std::to_string(Get(weft_packet_get_timestamp, packet));
}

std::string Next(weft_poller* poller) {
  Packet packet;
  Must(weft_poller_next(poller, kPatience, &packet));
  return Show(packet);
}

void Count(void* counter) { ++*static_cast<std::atomic<int>*>(counter); }

void CountDown(void* latch) { static_cast<std::latch*>(latch)->count_down(); }

// An observer, as a C++ function.
struct Observer {
  void Watch(weft_graph* graph, const char* stream) {
    Must(weft_graph_observe(
        graph, stream, false,
        [](void* self, const weft_packet* packet) {
          return static_cast<Observer*>(self)->call(packet);
        },
        [](void* self) { static_cast<Observer*>(self)->released.count_down(); }, this));
  }

  std::function<weft_status*(const weft_packet*)> call;
  std::latch released{1};
};

TEST(GpuTest, TheExampleRunsOnEveryBackEnd) {
  for (const weft_gpu_api api : {WEFT_GPU_GL, WEFT_GPU_CL, WEFT_GPU_NONE}) {
    const float matrix[] = {1, 2, 3, 4, 5, 6};
    float result[6] = {};
    Must(transpose(api, matrix, result));
    EXPECT_THAT(result, ElementsAre(1, 4, 2, 5, 3, 6));
  }
}

TEST(LibraryTest, VersionAndStatuses) {
  EXPECT_STREQ(weft_version(), WEFT_VERSION);
  EXPECT_EQ(weft_status_new(WEFT_OK, "fine"), nullptr);
  EXPECT_THAT(Take(nullptr), Pair(WEFT_OK, ""));
  EXPECT_THAT(Take(weft_status_new(99, nullptr)), Pair(WEFT_UNKNOWN, ""));
}

TEST(LibraryTest, AStaticProgramIsToldHowToLoadPlugins) {
  EXPECT_FAILS(weft_load_plugin("libmine.so"), WEFT_FAILED_PRECONDITION, "must link libweft.so");
}

TEST(LibraryTest, BadArgumentsAreStatusesAndLeaveOutputsAlone) {
  const Graph graph = Load(kPass);
  Options options;
  Must(weft_options_new(&options));
  Packet packet;
  Tensor tensor;
  Poller poller;
  float value = 5;
  constexpr weft_code kInvalid = WEFT_INVALID_ARGUMENT;
  EXPECT_FAILS(weft_graph_start(nullptr, nullptr), kInvalid, "`graph` is null");
  EXPECT_FAILS(weft_graph_add_packet(graph, "in", nullptr, 0, 0), kInvalid, "`packet` is null");
  EXPECT_FAILS(weft_graph_add_packet(graph, "in", Int(1), INT64_MAX, 0), kInvalid, "timestamps");
  EXPECT_FAILS(weft_graph_add_packet(graph, "in", Int(1), 0, 0), WEFT_FAILED_PRECONDITION, "start");
  EXPECT_FAILS(weft_graph_add_poller(graph, "oot", false, &poller), WEFT_NOT_FOUND, "\"out\"");
  EXPECT_FAILS(weft_packet_from_string(nullptr, 1, &packet), kInvalid, "`data` is null");
  EXPECT_FAILS(weft_packet_from_int32(1, nullptr), kInvalid, "`packet` is null");
  EXPECT_FAILS(weft_packet_get_float(Int(1), &value), kInvalid, "holds int");
  EXPECT_FAILS(weft_packet_get_tensor(Int(1), &tensor), kInvalid, "holds int");
  EXPECT_FAILS(weft_packet_get_item(Int(1), 0, &packet), kInvalid, "holds int");
  EXPECT_FAILS(weft_packet_map_get(MapOf("a", Int(1)), "b", &packet), WEFT_NOT_FOUND, "\"b\"");
  EXPECT_FAILS(weft_options_set_gpu(options, 4), kInvalid, "no GPU API");
  EXPECT_FAILS(weft_options_set_gpu_device(options, -2), kInvalid, "-2 is negative");
  EXPECT_FAILS(weft_options_set_threads(options, -1), kInvalid, "-1 threads");
  // std::string throws.
  EXPECT_FAILS(weft_packet_from_string("", SIZE_MAX, &packet), WEFT_UNKNOWN, "exception");
  EXPECT_TRUE(packet == nullptr && tensor == nullptr && poller == nullptr && value == 5);
}

TEST(PacketTest, HoldsPrimitives) {
  Packet packet;
  const auto check = [&](auto make, auto get, auto value, weft_packet_kind kind) {
    Must(make(value, &packet));
    EXPECT_EQ(Get(get, packet), value);
    EXPECT_EQ(Get(weft_packet_get_kind, packet), kind);
  };
  check(weft_packet_from_bool, weft_packet_get_bool, true, WEFT_PACKET_BOOL);
  check(weft_packet_from_int32, weft_packet_get_int32, INT32_MIN, WEFT_PACKET_INT32);
  check(weft_packet_from_int64, weft_packet_get_int64, INT64_MIN, WEFT_PACKET_INT64);
  check(weft_packet_from_uint64, weft_packet_get_uint64, UINT64_MAX, WEFT_PACKET_UINT64);
  check(weft_packet_from_float, weft_packet_get_float, 0.1f, WEFT_PACKET_FLOAT);
  check(weft_packet_from_double, weft_packet_get_double, 0.1, WEFT_PACKET_DOUBLE);

  Must(weft_packet_from_string("a\0b", 3, &packet));
  Packet clone;
  Must(weft_packet_clone(packet, &clone));
  const float floats[] = {1, 2};
  Must(weft_packet_from_floats(floats, 2, &packet));
  EXPECT_EQ(StringOf(clone), std::string("a\0b", 3));
  const float* values = nullptr;
  size_t count = 0;
  Must(weft_packet_get_floats(packet, &values, &count));
  EXPECT_THAT(std::vector(values, values + count), ElementsAre(1, 2));
}

TEST(PacketTest, HoldsMessagesAndListsOfThem) {
  mediapipe::Rect rect;
  rect.set_x_center(0);
  rect.set_y_center(2);
  rect.set_width(3);
  const std::string partial = rect.SerializePartialAsString();
  rect.set_height(4);
  const std::string first = rect.SerializeAsString();
  rect.set_rect_id(5);
  const std::string second = rect.SerializeAsString();
  const void* const data[] = {first.data(), second.data(), partial.data()};
  const size_t sizes[] = {first.size(), second.size(), partial.size()};

  Packet list, item;
  String text;
  size_t size = 0;
  Must(weft_packet_from_protos("mediapipe.Rect", data, sizes, 2, &list));
  EXPECT_EQ(Get(weft_packet_get_kind, list), WEFT_PACKET_PROTOS);
  EXPECT_EQ(Get(weft_packet_get_count, list), 2);
  Must(weft_packet_get_item(list, 1, &item));
  Must(weft_packet_get_proto(item, &text, &size));
  EXPECT_EQ(std::string(text, size), second);
  EXPECT_FAILS(weft_packet_get_item(list, 2, &item), WEFT_OUT_OF_RANGE, "no item 2");

  Must(weft_packet_from_proto("mediapipe.Rect", first.data(), first.size(), &item));
  EXPECT_EQ(Get(weft_packet_get_kind, item), WEFT_PACKET_PROTO);
  Must(weft_packet_get_proto_type(item, &text));
  EXPECT_STREQ(text, "mediapipe.Rect");
  Must(weft_packet_from_protos("mediapipe.Detection", nullptr, nullptr, 0, &list));
  Must(weft_packet_get_proto_type(list, &text));
  EXPECT_STREQ(text, "mediapipe.Detection");

  EXPECT_THAT(Take(weft_packet_from_protos("mediapipe.Rect", data, sizes, 3, &list)),
              Pair(WEFT_INVALID_ARGUMENT, AllOf(HasSubstr("item 2"), HasSubstr("height"))));
  EXPECT_FAILS(weft_packet_from_proto("mediapipe.Rect", "\xff", 1, &item), WEFT_INVALID_ARGUMENT,
               "not a serialized");
  EXPECT_FAILS(weft_packet_from_proto("Rect", "", 0, &item), WEFT_NOT_FOUND, "mediapipe.Rect");
}

TEST(TensorTest, WrapsWithoutACopyAndReleasesAfterTheLastUser) {
  const int16_t memory[] = {1, 2, 3, 4, 5, 6};
  const int64_t dims[] = {2, 3};
  std::atomic<int> released = 0;
  Tensor tensor;
  Packet list, item;
  Must(weft_tensor_wrap(WEFT_INT16, dims, 2, memory, sizeof memory, 0, Count, &released, &tensor));
  weft_tensor* const both[] = {tensor, tensor};
  Must(weft_packet_from_tensors(both, 2, &list));
  EXPECT_EQ(Get(weft_packet_get_count, list), 2);
  Must(weft_packet_get_item(list, 1, &item));
  Must(weft_packet_get_tensor(item, &tensor));
  list.reset();
  item.reset();

  const int64_t* shape = nullptr;
  const void* data = nullptr;
  size_t size = 0;
  Must(weft_tensor_get_shape(tensor, &shape, &size));
  EXPECT_THAT(std::vector(shape, shape + size), ElementsAre(2, 3));
  EXPECT_EQ(Get(weft_tensor_get_type, tensor), WEFT_INT16);
  Must(weft_tensor_get_data(tensor, &data, &size));
  EXPECT_EQ(data, memory);
  EXPECT_EQ(size, sizeof memory);
  EXPECT_EQ(released, 0);
  tensor.reset();
  EXPECT_EQ(released, 1);
}

TEST(TensorTest, GoesThroughDlpackReadOnlyAndWithoutACopy) {
  const int16_t memory[] = {1, 2, 3, 4, 5, 6};
  const int64_t dims[] = {2, 3};
  std::atomic<int> released = 0;
  Tensor tensor;
  Must(weft_tensor_wrap(WEFT_INT16, dims, 2, memory, sizeof memory, 0, Count, &released, &tensor));
  DLManagedTensorVersioned* managed = nullptr;
  Must(weft_tensor_to_dlpack(tensor, &managed));
  tensor.reset();
  EXPECT_EQ(managed->flags, DLPACK_FLAG_BITMASK_READ_ONLY);
  EXPECT_THAT(std::vector(managed->dl_tensor.strides, managed->dl_tensor.strides + 2),
              ElementsAre(3, 1));

  EXPECT_FAILS(weft_tensor_from_dlpack(managed, nullptr), WEFT_INVALID_ARGUMENT, "tensor");
  Must(weft_tensor_from_dlpack(managed, &tensor));
  const void* data = nullptr;
  size_t size = 0;
  Must(weft_tensor_get_data(tensor, &data, &size));
  EXPECT_EQ(data, memory);
  EXPECT_EQ(released, 0);
  tensor.reset();
  EXPECT_EQ(released, 1);
}

TEST(TensorTest, ACopyOwesNothingToItsSource) {
  uint8_t memory[] = {1, 2, 0, 3, 4};
  const int64_t dims[] = {2, 2}, none[] = {0, 2};
  Tensor tensor;
  Image image;
  Packet dense, padded, empty;
  Must(weft_tensor_copy_from(WEFT_UINT8, dims, 2, memory, 4, 0, &tensor));
  Must(weft_packet_from_tensor(tensor, &dense));
  Must(weft_image_copy_from(WEFT_GRAY, WEFT_UINT8, 2, 2, memory, 5, 3, &image));
  Must(weft_packet_from_image(image, &padded));
  Must(weft_tensor_copy_from(WEFT_UINT8, none, 2, nullptr, 0, 0, &tensor));
  Must(weft_packet_from_tensor(tensor, &empty));
  Packet unaligned;
  alignas(2) const uint8_t odd[] = {0, 5, 6, 7, 8};
  Must(weft_tensor_copy_from(WEFT_UINT16, dims, 1, odd + 1, 4, 0, &tensor));
  Must(weft_packet_from_tensor(tensor, &unaligned));
  memory[0] = 9;
  EXPECT_THAT(BytesOf(unaligned), ElementsAre(5, 6, 7, 8));
  EXPECT_THAT(BytesOf(dense), ElementsAre(1, 2, 0, 3));
  EXPECT_THAT(BytesOf(padded), ElementsAre(1, 2, 3, 4));
  EXPECT_THAT(BytesOf(empty), ElementsAre());
}

TEST(TensorTest, YuvReadsAsRgb) {
  const uint8_t nv12[] = {63, 63, 102, 240};  // Red.
  const weft_yuv_plane planes[] = {{nv12, 2, 0, 1}, {nv12 + 2, 1, 0, 2}, {nv12 + 3, 1, 0, 2}};
  Image image;
  Packet packet;
  Must(weft_image_copy_from_yuv(2, 1, planes, WEFT_BT709_LIMITED, &image));
  Must(weft_packet_from_image(image, &packet));
  EXPECT_THAT(BytesOf(packet), ElementsAre(255, 1, 0, 255, 1, 0));
  EXPECT_FAILS(weft_image_wrap_yuv(3, 1, planes, WEFT_BT709_LIMITED, nullptr, nullptr, &image),
               WEFT_INVALID_ARGUMENT, "Y plane takes 3 bytes");
}

TEST(TensorTest, HardwareBuffersNeedAndroid) {
  Options options;
  Must(weft_options_new(&options));
  Must(weft_options_set_gpu(options, WEFT_GPU_NONE));
  weft_hardware_buffers* buffers = nullptr;
  EXPECT_FAILS(weft_hardware_buffers_new(options, &buffers), WEFT_UNIMPLEMENTED, "Android");
}

TEST(TensorTest, RefusesMemoryThatDoesNotFitAndStillReleasesIt) {
  alignas(4) const char memory[32] = {};
  std::atomic<int> released = 0;
  Tensor tensor;
  Image image;
  const auto wrap = [&](weft_element_type type, std::vector<int64_t> dims, size_t size,
                        size_t stride, int offset = 0) {
    return weft_tensor_wrap(type, dims.data(), dims.size(), memory + offset, size, stride, Count,
                            &released, &tensor);
  };
  const auto wrap_image = [&](weft_pixel_format format, int width, weft_image** out) {
    return weft_image_wrap(format, WEFT_UINT8, width, 2, memory, 32, 0, Count, &released, out);
  };
  constexpr weft_code kInvalid = WEFT_INVALID_ARGUMENT;
  EXPECT_FAILS(wrap(WEFT_FLOAT32, {2, 3}, 23, 0), kInvalid, "24 bytes, but the memory has 23");
  EXPECT_FAILS(wrap(WEFT_FLOAT32, {2, 3}, 27, 16), kInvalid, "28 bytes");
  EXPECT_FAILS(wrap(WEFT_FLOAT32, {2, 3}, 32, 8), kInvalid, "row stride of 8");
  EXPECT_FAILS(wrap(WEFT_FLOAT32, {2, 3}, 32, SIZE_MAX), kInvalid, "row stride");
  EXPECT_FAILS(wrap(WEFT_FLOAT32, {2, 3}, 24, 0, 1), kInvalid, "multiple of 4");
  EXPECT_FAILS(wrap(WEFT_UINT8, {2, -3}, 32, 0), kInvalid, "-3");
  EXPECT_FAILS(wrap(77, {2}, 32, 0), kInvalid, "no element type");
  EXPECT_FAILS(wrap_image(0, 2, &image), kInvalid, "no pixel format");
  EXPECT_FAILS(wrap_image(WEFT_RGB, 0, &image), kInvalid, "0x2");
  EXPECT_FAILS(wrap_image(WEFT_RGB, 2, nullptr), kInvalid, "`image` is null");
  EXPECT_EQ(released, 10);
}

TEST(GpuTest, PaddedPixelsGoThroughTheChosenGpuAndAnImageFrame) {
  const uint8_t memory[] = {1, 2, 3, 4, 5, 6, 0, 0, 7, 8, 9, 10, 11, 12};
  for (const auto& [api, storage] : {std::pair(WEFT_GPU_GL, "GL_"), {WEFT_GPU_CL, "CL_"}}) {
    Options options;
    Must(weft_options_new(&options));
    Must(weft_options_set_gpu(options, api));
    Graph graph = Load(R"(input_stream: "in" output_stream: ["out", "frame", "home"]
        node { calculator: "CopyToGPUCalculator" input_stream: "in" output_stream: "a" }
        node { calculator: "FrameCalculator" input_stream: "a" output_stream: ["frame", "home"] }
        node { calculator: "CopyToGPUCalculator" input_stream: "frame" output_stream: "b" }
        node { calculator: "RasterCalculator" input_stream: "b" output_stream: "c" node_options {
          [type.googleapis.com/weft.RasterCalculatorOptions] { op { flip { axes: 0 } } } } }
        node { calculator: "CopyFromGPUCalculator" input_stream: "c" output_stream: "out" })",
                       options);
    Must(weft_graph_start(graph, nullptr));
    std::latch released(1);
    Image image;
    Packet in;
    Map outputs;
    Must(weft_image_wrap(WEFT_RGB, WEFT_UINT8, 2, 2, memory, sizeof memory, 8, CountDown, &released,
                         &image));
    const void* data = nullptr;
    size_t size = 0, stride = 0;
    Must(weft_image_get_pixels(image, &data, &size, &stride));
    EXPECT_TRUE(data == memory && size == 14 && stride == 8);
    Must(weft_packet_from_image(image, &in));
    Must(weft_graph_process(graph, 0, MapOf("in", in), kPatience, &outputs));
    graph.reset();

    EXPECT_THAT(StringOf(Lookup(outputs, "home")), HasSubstr(storage));
    EXPECT_EQ(Get(weft_packet_get_kind, Lookup(outputs, "frame")), WEFT_PACKET_IMAGE);
    EXPECT_THAT(BytesOf(Lookup(outputs, "out")),
                ElementsAre(7, 8, 9, 10, 11, 12, 99, 2, 3, 4, 5, 6));
    EXPECT_EQ(BytesOf(in)[0], 1);
    Must(weft_packet_get_image(Lookup(outputs, "out"), &image));
    int32_t width = 0, height = 0, format = 0, type = 0;
    Must(weft_image_get_size(image, &width, &height));
    Must(weft_image_get_format(image, &format, &type));
    Must(weft_image_get_pixels(image, &data, &size, &stride));
    EXPECT_TRUE(width == 2 && height == 2 && format == WEFT_RGB && type == WEFT_UINT8 &&
                stride == 6);
    in.reset();
    outputs.reset();
    released.wait();
  }
}

// Runs `body` in a context that plays the application's, with options that share it.
void InApplicationsContext(const std::function<void(const weft_options*, const weft_gl*)>& body) {
  const std::shared_ptr<weft::Gpu> gpu = weft::Gpu::Create().value();
  const absl::Status status = weft::GlContext::Create(*gpu).value().Run([&] {
    Options options;
    Gl gl;
    Must(weft_options_new(&options));
    EXPECT_FAILS(weft_gl_from_current(options, &gl), WEFT_FAILED_PRECONDITION, "set_egl_context");
    Must(weft_options_set_egl_context(options, eglGetCurrentDisplay(), eglGetCurrentContext()));
    Must(weft_gl_from_current(options, &gl));
    body(options, gl);
    return absl::OkStatus();
  });
  EXPECT_EQ(status, absl::OkStatus());
}

// One pixel wide.
GLuint NewTexture(const std::vector<uint8_t>& rgba) {
  GLuint name = 0;
  glGenTextures(1, &name);
  glBindTexture(GL_TEXTURE_2D, name);
  glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, 1, rgba.size() / 4, 0, GL_RGBA, GL_UNSIGNED_BYTE,
               rgba.data());
  return name;
}

std::vector<uint8_t> ReadTexture(GLuint name, int width, int height) {
  std::vector<uint8_t> rgba(width * height * 4);
  GLuint framebuffer = 0;
  glGenFramebuffers(1, &framebuffer);
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
  glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, name, 0);
  glReadPixels(0, 0, width, height, GL_RGBA, GL_UNSIGNED_BYTE, rgba.data());
  glDeleteFramebuffers(1, &framebuffer);
  return rgba;
}

TEST(GpuTest, ATextureGoesThroughTwoGraphsAndComesBackAsOne) {
  InApplicationsContext([](const weft_options* options, const weft_gl* gl) {
    const GLuint camera = NewTexture({1, 2, 3, 4, 5, 6, 7, 8});
    std::latch released(1);
    Image image;
    Packet packet;
    Must(weft_image_wrap_texture(gl, WEFT_RGBA, WEFT_UINT8, 1, 2, camera, CountDown, &released,
                                 &image));
    Must(weft_packet_from_image(image, &packet));
    {
      Texture same;
      GLuint name = 0;
      Must(weft_image_get_texture(image, gl, &name, &same));
      EXPECT_EQ(name, camera);
    }
    for (const char* op : {"flip { axes: 0 }", "tile { repeats: [1, 2, 1] }"}) {
      const Graph graph = Load(R"(input_stream: "in" output_stream: "out"
          node { calculator: "RasterCalculator" input_stream: "in" output_stream: "out"
                 node_options { [type.googleapis.com/weft.RasterCalculatorOptions] { op { )" +
                                   std::string(op) + "} } } }",
                               options);
      Map outputs;
      Must(weft_graph_start(graph, nullptr));
      Must(weft_graph_process(graph, 0, MapOf("in", packet), kPatience, &outputs));
      Must(weft_packet_map_get(outputs, "out", &packet));
    }
    Must(weft_packet_get_image(packet, &image));
    released.wait();
    glDeleteTextures(1, &camera);

    Texture texture;
    GLuint name = 0;
    Must(weft_image_get_texture(image, gl, &name, &texture));
    image.reset();
    packet.reset();
    EXPECT_THAT(ReadTexture(name, 2, 2),
                ElementsAre(5, 6, 7, 8, 5, 6, 7, 8, 1, 2, 3, 4, 1, 2, 3, 4));
  });
}

TEST(GpuTest, HostPixelsAreLentAsATextureUnlessTooLarge) {
  InApplicationsContext([](const weft_options* /*options*/, const weft_gl* gl) {
    const std::vector<uint8_t> pixels(32768, 7);
    Image image;
    Texture texture;
    GLuint name = 0;
    Must(weft_image_copy_from(WEFT_RGB, WEFT_UINT8, 1, 1, pixels.data(), 3, 0, &image));
    Must(weft_image_get_texture(image, gl, &name, &texture));
    EXPECT_THAT(ReadTexture(name, 1, 1), ElementsAre(7, 7, 7, testing::_));
    Must(weft_image_copy_from(WEFT_GRAY, WEFT_UINT8, 32768, 1, pixels.data(), 32768, 0, &image));
    GLint widest = 0;
    glGetIntegerv(GL_MAX_TEXTURE_SIZE, &widest);
    if (widest >= 32768) {  // Every image fits, as on NVIDIA's cards.
      Must(weft_image_get_texture(image, gl, &name, &texture));
      EXPECT_THAT(ReadTexture(name, 1, 1), ElementsAre(7, testing::_, testing::_, testing::_));
      return;
    }
    EXPECT_FAILS(weft_image_get_texture(image, gl, &name, &texture), WEFT_RESOURCE_EXHAUSTED,
                 "too large");
  });
}

TEST(GpuTest, RefusesAWrongTextureOrThreadAndStillReleases) {
  InApplicationsContext([](const weft_options* /*options*/, const weft_gl* gl) {
    const GLuint name = NewTexture({1, 2, 3, 4});
    std::atomic<int> released = 0;
    Image image;
    const auto wrap = [&](int width, GLuint texture) {
      return weft_image_wrap_texture(gl, WEFT_RGBA, WEFT_UINT8, width, 1, texture, Count, &released,
                                     &image);
    };
    EXPECT_FAILS(wrap(2, name), WEFT_INVALID_ARGUMENT, "is 1x1");
    EXPECT_FAILS(wrap(1, 0), WEFT_INVALID_ARGUMENT, "no texture");
    std::thread([&] {
      EXPECT_FAILS(wrap(1, name), WEFT_FAILED_PRECONDITION, "not current");
    }).join();
    EXPECT_EQ(released, 3);
    glDeleteTextures(1, &name);
  });
}

TEST(GraphTest, LoadsTextBytesAndFiles) {
  const std::string bytes = weft::ParseGraph(kPair)->config.SerializeAsString();
  const std::string path = testing::TempDir() + "pair.pbtxt";
  std::ofstream(path) << kPair;
  Graph graph;
  const char* const* names = nullptr;
  size_t count = 0;
  Must(weft_graph_from_bytes(bytes.data(), bytes.size(), nullptr, &graph));
  Must(weft_graph_get_inputs(graph, &names, &count));
  EXPECT_THAT(std::vector<std::string>(names, names + count), ElementsAre("a", "b"));
  Must(weft_graph_from_file(path.c_str(), nullptr, &graph));
  Must(weft_graph_get_outputs(graph, &names, &count));
  EXPECT_THAT(std::vector<std::string>(names, names + count), ElementsAre("x", "y"));

  EXPECT_FAILS(weft_graph_from_text("\nnod {}", 7, nullptr, &graph), WEFT_INVALID_ARGUMENT, ":2:");
  EXPECT_FAILS(weft_graph_from_bytes(bytes.data(), bytes.size() - 1, nullptr, &graph),
               WEFT_INVALID_ARGUMENT, "not a binary");
  EXPECT_FAILS(weft_graph_from_file("absent.pbtxt", nullptr, &graph), WEFT_NOT_FOUND, "absent");
}

TEST(GraphTest, BoundsDeadlinesAndPolling) {
  Graph graph = Load(kPair);
  Poller x, y;
  Packet packet;
  String text;
  Must(weft_graph_add_poller(graph, "x", false, &x));
  Must(weft_graph_add_poller(graph, "y", true, &y));
  Must(weft_graph_start(graph, nullptr));
  Must(weft_graph_add_packet(graph, "a", Int(7), 3, kPatience));
  EXPECT_FAILS(weft_graph_add_packet(graph, "a", Int(7), 3, 0), WEFT_INVALID_ARGUMENT,
               "out of order");
  Must(weft_graph_wait_until_idle(graph, kPatience));
  EXPECT_FAILS(weft_poller_next(x, 0, &packet), WEFT_DEADLINE_EXCEEDED, "\"b\"");
  EXPECT_FAILS(weft_poller_next(x, INT64_MIN, &packet), WEFT_DEADLINE_EXCEEDED, "\"b\"");
  EXPECT_FAILS(weft_graph_wait_until_done(graph, 1000), WEFT_DEADLINE_EXCEEDED, "\"b\"");
  Must(weft_graph_diagnose(graph, &text));
  EXPECT_THAT(std::string(text), HasSubstr("\"b\""));

  Must(weft_graph_set_bound(graph, "b", 4));
  EXPECT_EQ(Next(x), "7@3");
  EXPECT_EQ(Next(y), "@3");
  Must(weft_graph_close_input(graph, "b"));
  Must(weft_graph_add_packet(graph, "a", Int(8), 5, kPatience));
  Must(weft_graph_close_all(graph));
  Must(weft_graph_wait_until_done(graph, kPatience));
  graph.reset();
  EXPECT_EQ(Next(x), "8@5");
  EXPECT_FAILS(weft_poller_next(x, WEFT_FOREVER, &packet), WEFT_OUT_OF_RANGE, "ended");
}

TEST(GraphTest, AnOptionMayChangeDuringARun) {
  const Graph graph = Load(R"(input_stream: "in"
      node { name: "best" calculator: "NonMaxSuppressionCalculator" input_stream: "in" output_stream: "out" })");
  Must(weft_graph_start(graph, nullptr));
  Must(weft_graph_set_node_option(graph, "best", "max_num_detections", "2", 9));
  EXPECT_FAILS(weft_graph_set_node_option(graph, "best", "max_num_detections", "3", 8),
               WEFT_FAILED_PRECONDITION, "8 follows 9");
  EXPECT_FAILS(weft_graph_set_node_option(graph, "best", nullptr, "3", 9), WEFT_INVALID_ARGUMENT,
               "field");
}

TEST(GraphTest, ProcessGivesEveryOutputRunAfterRun) {
  const Graph graph = Load(kPair);
  for (int run = 0; run < 2; ++run) {
    Must(weft_graph_start(graph, nullptr));
    Map outputs;
    Must(weft_graph_process(graph, 4, MapOf("b", Int(run)), kPatience, &outputs));
    EXPECT_EQ(Show(Lookup(outputs, "x")), "@4");
    EXPECT_EQ(Show(Lookup(outputs, "y")), std::to_string(run) + "@4");
    Must(weft_graph_cancel(graph));
    EXPECT_FAILS(weft_graph_wait_until_done(graph, kPatience), WEFT_CANCELLED, "cancelled");
  }
}

TEST(GraphTest, AFreedPollerNoLongerHoldsTheGraphBack) {
  const Graph graph = Load(kPass);
  Poller blocking, latest;
  Must(weft_graph_add_poller(graph, "out", false, &blocking));
  Must(weft_graph_add_poller(graph, "out", false, &latest));
  Must(weft_poller_set_limit(blocking, 1, WEFT_FULL_BLOCK));
  Must(weft_poller_set_limit(latest, 1, WEFT_FULL_DROP_OLDEST));
  Must(weft_graph_start(graph, nullptr));
  Must(weft_graph_add_packet(graph, "in", Int(0), 0, kPatience));
  Must(weft_graph_wait_until_idle(graph, kPatience));
  EXPECT_FAILS(weft_graph_add_packet(graph, "in", Int(1), 1, 0), WEFT_DEADLINE_EXCEEDED, "room");
  blocking.reset();
  for (int i = 1; i < 5; ++i) Must(weft_graph_add_packet(graph, "in", Int(i), i, kPatience));
  Must(weft_graph_wait_until_idle(graph, kPatience));
  EXPECT_EQ(Next(latest), "4@4");
}

TEST(GraphTest, AnObserversErrorEndsTheRunAndItCannotWait) {
  Observer observer;
  Graph graph = Load(kPass);
  std::vector<std::string> seen;
  observer.call = [&](const weft_packet* packet) {
    seen.push_back(Show(packet));
    EXPECT_FAILS(weft_graph_wait_until_idle(graph, WEFT_FOREVER), WEFT_FAILED_PRECONDITION, "own");
    return weft_status_new(seen.size() < 2 ? WEFT_OK : WEFT_DATA_LOSS, "on cue");
  };
  observer.Watch(graph, "out");
  Poller outlives_the_graph;
  Must(weft_graph_add_poller(graph, "out", false, &outlives_the_graph));
  Must(weft_graph_start(graph, nullptr));
  for (int i = 0; i < 2; ++i) Must(weft_graph_add_packet(graph, "in", Int(i), i, kPatience));
  EXPECT_FAILS(weft_graph_wait_until_done(graph, kPatience), WEFT_DATA_LOSS, "on cue");
  EXPECT_THAT(seen, ElementsAre("0@0", "1@1"));

  Observer refused;
  EXPECT_THROW(refused.Watch(graph, "absent"), std::runtime_error);
  EXPECT_TRUE(refused.released.try_wait());
  EXPECT_FALSE(observer.released.try_wait());
  graph.reset();
  EXPECT_TRUE(observer.released.try_wait());
}

// Its executor is the waiting thread, so that thread is in its call when the observer runs.
TEST(GraphTest, AnObserverCanFreeTheGraphUnderAThreadThatWaits) {
  Observer observer;
  weft_graph* const graph =
      Load(std::string(kPass) + R"(executor { type: "ApplicationThreadExecutor" })").release();
  observer.call = [graph](const weft_packet*) {
    weft_graph_free(graph);
    EXPECT_FAILS(weft_graph_add_packet(graph, "in", Int(1), 1, 0), WEFT_CANCELLED, "cancelled");
    return nullptr;
  };
  observer.Watch(graph, "out");
  Must(weft_graph_start(graph, nullptr));
  Must(weft_graph_add_packet(graph, "in", Int(0), 0, kPatience));
  EXPECT_FAILS(weft_graph_wait_until_done(graph, kPatience), WEFT_CANCELLED, "cancelled");
  observer.released.wait();
}

TEST(GraphTest, AReleaseCallbackOnTheGraphsThreadCanFreeIt) {
  std::latch let_go(1);
  Observer observer{[&](const weft_packet*) {
    let_go.wait();
    return nullptr;
  }};
  weft_graph* const graph = Load(kPass).release();
  observer.Watch(graph, "out");
  Must(weft_graph_start(graph, nullptr));
  {
    const auto free_graph = [](void* handle) { weft_graph_free(static_cast<weft_graph*>(handle)); };
    Tensor tensor;
    Packet packet;
    Must(weft_tensor_wrap(WEFT_UINT8, nullptr, 0, "", 1, 0, free_graph, graph, &tensor));
    Must(weft_packet_from_tensor(tensor, &packet));
    Must(weft_graph_add_packet(graph, "in", packet, 0, kPatience));
  }
  let_go.count_down();
  observer.released.wait();
}

TEST(GraphTest, FreeingWakesPollersAndWaitsForARunningObserver) {
  Observer observer;
  Graph graph = Load(kPair);
  Poller poller;
  std::latch entered(1);
  bool finished = false;
  Must(weft_graph_add_poller(graph, "y", false, &poller));
  std::latch cancelled(1);
  observer.call = [&](const weft_packet*) {
    entered.count_down();
    cancelled.wait();
    finished = true;
    return nullptr;
  };
  observer.Watch(graph, "x");
  Must(weft_graph_start(graph, nullptr));
  Must(weft_graph_set_bound(graph, "b", 1));
  Must(weft_graph_add_packet(graph, "a", Int(0), 0, kPatience));
  entered.wait();
  const std::jthread reader([&] {
    Packet packet;
    EXPECT_FAILS(weft_poller_next(poller, kPatience, &packet), WEFT_CANCELLED, "cancelled");
    cancelled.count_down();
  });
  graph.reset();
  EXPECT_TRUE(finished);
  EXPECT_TRUE(observer.released.try_wait());
}

weft_status* Fetch(weft_graph* graph, const std::string& id) {
  Packet name;
  Must(weft_packet_from_string(id.data(), id.size(), &name));
  Must(weft_graph_start(graph, MapOf("id", name)));
  return weft_graph_wait_until_done(graph, kPatience);
}

Packet SidePacket(const weft_graph* graph, const char* name) {
  Packet packet;
  Must(weft_graph_get_side_packet(graph, name, &packet));
  return packet;
}

TEST(OptionsTest, TheLoaderServesResourcesUntilItsLastGraphIsFreed) {
  const weft_resource_loader loader = [](void*, const char* id, weft_tensor** contents) {
    if (std::string_view(id) != "model") return weft_status_new(WEFT_NOT_FOUND, "no such asset");
    const int64_t size = 7;
    return weft_tensor_wrap(WEFT_UINT8, &size, 1, "weights", size, 0, nullptr, nullptr, contents);
  };
  std::atomic<int> released = 0;
  Options options;
  Must(weft_options_new(&options));
  Must(weft_options_set_resource_loader(options, loader, Count, &released));
  Must(weft_options_set_lossless(options, true));
  Graph graph = Load(kFetch, options);
  options.reset();

  Must(Fetch(graph, "model"));
  EXPECT_EQ(StringOf(SidePacket(graph, "bytes")), "weights");
  EXPECT_TRUE(Get(weft_packet_get_bool, SidePacket(graph, "lossless")));
  EXPECT_FAILS(Fetch(graph, "labels"), WEFT_NOT_FOUND, "\"labels\": no such asset");
  EXPECT_EQ(released, 0);
  graph.reset();
  EXPECT_EQ(released, 1);
}

TEST(OptionsTest, AResourceRootIsSearched) {
  std::ofstream(testing::TempDir() + "labels.txt") << "cat";
  Options options;
  Must(weft_options_new(&options));
  EXPECT_FAILS(Fetch(Load(kFetch, options), "labels.txt"), WEFT_NOT_FOUND, "labels.txt");
  Must(weft_options_set_resource_root(options, testing::TempDir().c_str()));
  const Graph graph = Load(kFetch, options);
  Must(Fetch(graph, "labels.txt"));
  EXPECT_EQ(StringOf(SidePacket(graph, "bytes")), "cat");
  EXPECT_FALSE(Get(weft_packet_get_bool, SidePacket(graph, "lossless")));
}

TEST(OptionsTest, TwoThreadsRunTwoObserversAtOnce) {
  std::latch both(2);
  const auto meet = [&](const weft_packet*) {
    both.arrive_and_wait();
    return nullptr;
  };
  Observer first{meet}, second{meet};
  Options options;
  Must(weft_options_new(&options));
  Must(weft_options_set_threads(options, 2));
  const Graph graph = Load(std::string(kPass) + "num_threads: 1", options);
  first.Watch(graph, "out");
  second.Watch(graph, "out");
  Must(weft_graph_start(graph, nullptr));
  Must(weft_graph_add_packet(graph, "in", Int(0), 0, kPatience));
  Must(weft_graph_wait_until_idle(graph, kPatience));
  EXPECT_TRUE(both.try_wait());
}

TEST(GpuTest, ADeviceThatIsNotThereFailsTheRun) {
  Options options;
  Must(weft_options_new(&options));
  Must(weft_options_set_gpu(options, WEFT_GPU_CL));
  Must(weft_options_set_gpu_device(options, 77));
  const Graph graph = Load(R"(input_stream: "in"
      node { calculator: "CopyToGPUCalculator" input_stream: "in" output_stream: "out" })",
                           options);
  Must(weft_graph_start(graph, nullptr));
  EXPECT_THAT(Take(weft_graph_wait_until_idle(graph, kPatience)).second, HasSubstr("77"));
}

std::string ContentsOf(const std::string& path) {
  std::ifstream file(path);
  return {std::istreambuf_iterator<char>(file), {}};
}

class TaskTest : public testing::Test {
 protected:
  static constexpr int kSide = 512;
  static constexpr char kFaces[] = "face_detection/face_detection_short_range.tflite";

  void SetUp() override {
    const char* const downloads = std::getenv("WEFT_DOWNLOADS");
    ASSERT_NE(downloads, nullptr) << "run this through ./dev test";
    setenv("WEFT_ENGINE_DIR", (std::string(downloads) + "/engines").c_str(), 1);
    models_ = std::string(downloads) + "/models/mediapipe/modules/";
    Must(weft_image_copy_from(WEFT_RGBA, WEFT_UINT8, kSide, kSide, pixels_.data(), pixels_.size(),
                              0, &photo_));
    Must(weft_options_new(&options_));
    Must(weft_options_set_gpu(options_, WEFT_GPU_NONE));
    Must(weft_options_set_resource_root(options_, models_.c_str()));
    Must(weft_task_options_new(nullptr, &task_options_));
  }

  void Open(const char* model) {
    Must(weft_task_from_file(model, task_options_, options_, &task_));
  }

  // The face detector calls `on_frame_` with each result, and then counts down `released_`.
  void OpenLive() {
    const auto call = [](void* self, const weft_status* error, const weft_result* result,
                         const weft_image* /*frame*/, int64_t ms) {
      EXPECT_STREQ(weft_status_message(error), "");
      static_cast<TaskTest*>(self)->on_frame_(result, ms);
    };
    const auto release = [](void* self) { static_cast<TaskTest*>(self)->released_.count_down(); };
    Must(weft_task_options_set_running_mode(task_options_, WEFT_MODE_LIVE_STREAM));
    Must(weft_task_options_set_callback(task_options_, call, release, this));
    Open(kFaces);
    task_options_.reset();
  }

  // The numbers are MediaPipe's.
  static void ExpectHerFace(const weft_result* result) {
    const weft_detection* face = nullptr;
    Must(weft_result_get_detection(result, "detections", 0, &face));
    EXPECT_NEAR(face->box.left * kSide, 177, 2);
    EXPECT_NEAR(face->box.bottom * kSide, 82 + 95, 2);
    ASSERT_EQ(face->category_count, 1);
    EXPECT_NEAR(face->categories[0].score, 0.922, 0.02);
    ASSERT_EQ(face->keypoint_count, 6);
    EXPECT_NEAR(face->keypoints[0].x, 0.3935, 0.002);
  }

  const std::string pixels_ = ContentsOf("bindings/c/astronaut.rgba");
  std::string models_;
  std::function<void(const weft_result*, int64_t)> on_frame_;
  std::latch released_{1};
  Image photo_;
  Options options_;
  TaskOptions task_options_;
  Task task_;
  Result result_;
};

TEST_F(TaskTest, TheExampleFindsTheFace) {
  testing::internal::CaptureStdout();
  Must(print_faces((models_ + kFaces).c_str(), pixels_.data(), kSide, kSide));
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "a face from x = 0.3 to 0.5\n");
}

TEST_F(TaskTest, IsToldFromItsBytesAndItsResultOutlivesIt) {
  std::string file = ContentsOf(models_ + kFaces);
  Must(weft_task_from_bytes(file.data(), file.size(), nullptr, options_, &task_));
  file.assign(file.size(), 0);
  EXPECT_STREQ(Get(weft_task_get_name, task_), "face_detector");
  Must(weft_task_run(task_, photo_, nullptr, 0, &result_));
  task_.reset();
  ExpectHerFace(result_);

  size_t count = 0;
  const weft_detection* face = nullptr;
  const weft_landmark* points = nullptr;
  EXPECT_FAILS(weft_result_get_count(result_, "faces", &count), WEFT_NOT_FOUND, "\"detections\"");
  EXPECT_FAILS(weft_result_get_detection(result_, "detections", 1, &face), WEFT_OUT_OF_RANGE,
               "a list of 1");
  EXPECT_FAILS(weft_result_get_landmarks(result_, "detections", 0, &points, &count),
               WEFT_INVALID_ARGUMENT, "holds detections, not landmarks");
}

TEST_F(TaskTest, ARefusedCallLeavesItUsable) {
  Must(weft_task_options_set_running_mode(task_options_, WEFT_MODE_VIDEO));
  Open(kFaces);
  const auto run = [&](int64_t ms, const weft_rect* region, int32_t degrees) {
    return weft_task_run_for_video(task_, photo_, ms, region, degrees, &result_);
  };
  const weft_rect half = {0, 0, 0.5f, 1};
  Must(run(5, nullptr, 0));
  EXPECT_FAILS(run(5, nullptr, 0), WEFT_INVALID_ARGUMENT, "must rise");
  EXPECT_FAILS(run(6, nullptr, 45), WEFT_INVALID_ARGUMENT, "multiple of 90");
  EXPECT_FAILS(run(6, &half, 0), WEFT_INVALID_ARGUMENT, "region_of_interest");
  EXPECT_FAILS(weft_task_run_for_video(task_, photo_, 6, nullptr, 0, nullptr),
               WEFT_INVALID_ARGUMENT, "`result` is null");
  EXPECT_FAILS(weft_task_run_async(task_, photo_, 6, nullptr, 0), WEFT_FAILED_PRECONDITION,
               "video mode");
  Must(run(6, nullptr, 0));
  ExpectHerFace(result_);
}

TEST_F(TaskTest, BadFilesAndOptionsAreNamed) {
  std::atomic<int> released = 0;
  EXPECT_FAILS(weft_task_options_set_callback(task_options_, nullptr, Count, &released),
               WEFT_INVALID_ARGUMENT, "`callback` is null");
  EXPECT_EQ(released, 1);
  EXPECT_FAILS(weft_task_options_set_running_mode(task_options_, 3), WEFT_INVALID_ARGUMENT, "3 is");
  EXPECT_FAILS(weft_task_from_file("a.task", nullptr, nullptr, &task_), WEFT_NOT_FOUND, "a.task");
  EXPECT_FAILS(weft_task_from_bytes(nullptr, 0, nullptr, nullptr, &task_), WEFT_INVALID_ARGUMENT,
               "no bytes");
  Must(weft_task_options_set(task_options_, "num_hands", "2"));
  EXPECT_FAILS(weft_task_from_file(kFaces, task_options_, options_, &task_), WEFT_INVALID_ARGUMENT,
               "no field \"num_hands\"");
}

TEST_F(TaskTest, TheSegmenterHasLabelsAndItsSingleMaskIsAListOfOne) {
  Must(weft_task_options_set(task_options_, "output_category_mask", "true"));
  Open("selfie_segmentation/selfie_segmentation.tflite");
  const char* const* labels = nullptr;
  size_t count = 0;
  Must(weft_task_get_labels(task_, &labels, &count));
  EXPECT_THAT(std::vector<std::string>(labels, labels + count), ElementsAre("selfie"));

  Must(weft_task_run(task_, photo_, nullptr, 0, &result_));
  Must(weft_result_get_count(result_, "category_mask", &count));
  EXPECT_EQ(count, 1);
  Image mask;
  Must(weft_result_get_mask(result_, "category_mask", 0, &mask));
  result_.reset();
  const void* data = nullptr;
  size_t size = 0, row_stride = 0;
  Must(weft_image_get_pixels(mask, &data, &size, &row_stride));
  EXPECT_EQ(static_cast<const uint8_t*>(data)[120 * row_stride + 220], 0);  // Her face.
  EXPECT_EQ(static_cast<const uint8_t*>(data)[10 * row_stride + 500], 255);
}

TEST_F(TaskTest, FreeingWaitsForACallbackThatKeepsFeedingIt) {
  OpenLive();
  weft_task* const task = task_;
  weft_code refusal = WEFT_OK;
  on_frame_ = [&](const weft_result* result, int64_t ms) {
    Must(weft_result_clone(result, &result_));
    refusal = Take(weft_task_run_async(task, photo_, ms + 1, nullptr, 0)).first;
  };
  Must(weft_task_run_async(task, photo_, 0, nullptr, 0));
  task_.reset();
  EXPECT_TRUE(released_.try_wait());
  EXPECT_EQ(refusal, WEFT_CANCELLED);
  ExpectHerFace(result_);
}

TEST_F(TaskTest, ACallbackMayFreeIt) {
  OpenLive();
  weft_task* const task = task_.release();
  on_frame_ = [&](const weft_result* result, int64_t /*ms*/) {
    weft_task_free(task);
    Must(weft_result_clone(result, &result_));
  };
  Must(weft_task_run_async(task, photo_, 0, nullptr, 0));
  released_.wait();
  ExpectHerFace(result_);
}

}  // namespace
