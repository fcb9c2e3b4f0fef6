// Times face detection from a large YUV frame on the host, beside the same from a 720p RGB frame.
// Each frame is the next of several, so that no cache holds it.

#include <memory>
#include <random>
#include <vector>

#include "absl/strings/str_cat.h"
#include "benchmark/benchmark.h"
#include "weft/benchmarks/timing.h"
#include "weft/formats/wrap.h"
#include "weft/formats/yuv.h"
#include "weft/framework/calculator_graph.h"
#include "weft/framework/graph_source.h"
#include "weft/framework/resources.h"
#include "weft/framework/support/cache_folder.h"
#include "weft/framework/support/value_or_throw.h"
#include "weft/gpu/gpu_service.h"

namespace weft::internal {
namespace {

constexpr char kFindFaces[] = R"(
    input_stream: "in"
    output_stream: "faces"
    node { calculator: "PreferGPUCalculator" input_stream: "in" output_stream: "picture" }
    node {
      calculator: "FaceDetectorModule"
      input_stream: "PICTURE:picture"
      output_stream: "DETECTIONS:faces"
    })";

// Its frames are noise, since the detector takes as long whatever it sees.
class Camera {
 public:
  Camera(int width, int height, bool is_nv12)
      : width_(width), height_(height), is_nv12_(is_nv12), frames_(kFrames * frame_bytes()) {
    std::ranges::generate(frames_, std::minstd_rand(width));
  }

  Image NextFrame() {
    uint8_t* const start = &frames_[given_++ % kFrames * frame_bytes()];
    if (!is_nv12_) {
      return ValueOrThrow(Image::FromTensor(
          ValueOrThrow(WrapHostMemory(ElementType::kUInt8, {height_, width_, 3}, start))));
    }
    const int64_t pixels = int64_t{width_} * height_;
    return ValueOrThrow(WrapYuv({.width = width_,
                                 .height = height_,
                                 .colors = YuvColors::kBt709Limited,
                                 .luma = {start, pixels},
                                 .cb = {start + pixels, pixels / 2, width_, 2},
                                 .cr = {start + pixels + 1, pixels / 2 - 1, width_, 2}}));
  }

 private:
  static constexpr int kFrames = 12;

  int64_t frame_bytes() const { return int64_t{width_} * height_ * 3 / (is_nv12_ ? 2 : 1); }

  const int width_, height_;
  const bool is_nv12_;
  std::vector<uint8_t> frames_;
  int64_t given_ = 0;
};

void TimeDetection(benchmark::State& state, GpuApi api, int width, int height) {
  constexpr int kRepeats = 48;
  CalculatorGraph graph;
  ThrowIfError(graph.SetServiceObject(kGpuService, ValueOrThrow(Gpu::Create({.api = api}))));
  ThrowIfError(
      graph.SetServiceObject(kResourcesService, CreateDefaultResources(CacheFolder("models"))));
  ThrowIfError(graph.Initialize(ValueOrThrow(ParseGraph(kFindFaces))));
  ThrowIfError(graph.StartRun());
  Camera rgb(1280, 720, false), nv12(width, height, true), large_rgb(width, height, false);
  int64_t time = 0;
  std::vector<TimedJob> jobs;
  for (Camera* camera : {&rgb, &nv12, &large_rgb}) {
    jobs.emplace_back([&graph, &time, camera] {
      const auto detect = [&] {
        for (int i = 0; i < kRepeats; ++i) {
          const Packet frame = MakePacket<Image>(camera->NextFrame());
          ThrowIfError(graph.Process(Timestamp(time++), {{"in", frame}}).status());
        }
      };
      return SecondsOf(detect) / kRepeats;
    });
  }
  const std::vector<double> seconds = InterleavedMedians(jobs);
  while (state.KeepRunning()) state.SetIterationTime(seconds[1]);
  state.counters["rgb_720p_ms"] = seconds[0] * 1e3;
  state.counters["rgb_same_size_ms"] = seconds[2] * 1e3;
  state.counters["of_rgb_720p"] = seconds[1] / seconds[0];
}

bool IsHardware(GpuApi api) {
  return std::ranges::any_of(Gpu::ListDevices().devices, [api](const DeviceInfo& device) {
    return device.api == api && !device.software;
  });
}

}  // namespace
}  // namespace weft::internal

int main(int argc, char** argv) {
  using weft::GpuApi;
  benchmark::Initialize(&argc, argv);
  for (const auto& [name, api] :
       {std::pair("cpu", GpuApi::kNone), {"gl", GpuApi::kGl}, {"cl", GpuApi::kCl}}) {
    if (api != GpuApi::kNone && !weft::internal::IsHardware(api)) continue;
    for (const int height : {1080, 2160}) {
      weft::internal::AddBenchmark(absl::StrCat("faces/", name, "/nv12_", height, "p"),
                                   benchmark::kMillisecond, [api, height](benchmark::State& state) {
                                     weft::internal::TimeDetection(state, api, height * 16 / 9,
                                                                   height);
                                   });
    }
  }
  benchmark::RunSpecifiedBenchmarks();
}
