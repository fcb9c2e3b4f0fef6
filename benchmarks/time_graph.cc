// time_graph GRAPH GRAPH_PATH MODEL,... FRAME COUNT [gl|cl]
//
// Times a graph from "in" to "out" on FRAME, which is 1280x720 RGB bytes, and then only the .tflite
// models that it runs for that frame. Prints JSON for speed.py. With gl or cl, it feeds GpuBuffers
// to a graph for that GPU.

#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <iostream>
#include <string>
#include <vector>

#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "weft/benchmarks/timing.h"
#include "weft/formats/gpu_buffer.h"
#include "weft/framework/cache_folder.h"
#include "weft/framework/calculator_graph.h"
#include "weft/framework/graph_path.h"
#include "weft/framework/resources.h"
#include "weft/framework/value_or_throw.h"
#include "weft/gpu/gpu_service.h"
#include "weft/models/model.h"

namespace weft::internal {
namespace {

void Must(const absl::Status& status) {
  if (!status.ok()) throw StatusError(status);
}

double ResidentMib() {
  double pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * getpagesize() / (1 << 20);
}

double Median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

GpuApi ApiNamed(const std::string& name) {
  if (name != "gl" && name != "cl") Must(InvalidArgument() << name << " is neither gl nor cl");
  return name == "gl" ? GpuApi::kGl : GpuApi::kCl;
}

class Trial {
 public:
  explicit Trial(const std::vector<std::string>& arguments)
      : api_(arguments.size() == 5 ? GpuApi::kNone : ApiNamed(arguments[5])) {
    Must(SetGraphPath(graph_, {arguments[1]}));
    Must(graph_.SetServiceObject(kResourcesService, resources_));
    Must(graph_.SetServiceObject(kGpuService, gpu_));
    Must(graph_.Initialize(ValueOrThrow(LoadGraphFile(arguments[0]))));
    Must(graph_.ObserveOutputStream("out",
                                    [](const Packet& /*packet*/) { return absl::OkStatus(); }));
    graph_.SetOptions({.lossless = true});
    Must(graph_.StartRun());

    for (const absl::string_view path : absl::StrSplit(arguments[2], ',')) {
      const std::shared_ptr<Resource> file = ValueOrThrow(resources_->Get(std::string(path)));
      auto& [model, input] = models_.emplace_back();
      model = ValueOrThrow(LoadOnLiteRt({file->ToStringView(), file}, 1));
      const Slot& slot = model->signature().inputs.at(0);
      std::vector<int64_t> dims = slot.dims;
      std::ranges::replace(dims, -1, 1);  // An open batch.
      input = Tensor(slot.type, Shape(dims));
      std::ranges::fill(input.GetCpuWriteView().elements<float>(), 0.5f);
    }

    pixels_ = ValueOrThrow(resources_->Get(arguments[3]));
    frame_ = NewFrame();
  }

  double SecondsForModels() {
    return SecondsOf([this] {
      for (const auto& [model, input] : models_) Must(model->Run({&input, 1}).status());
    });
  }

  double SecondsForFrames(int count) {
    return SecondsOf([&] {
      for (int i = 0; i < count; ++i) {
        // A GPU would find the same frame uploaded already.
        Must(graph_.AddPacketToInputStream(
            "in", (api_ == GpuApi::kNone ? frame_ : NewFrame()).At(Timestamp(time_++))));
      }
      Must(graph_.WaitUntilIdle());
    });
  }

 private:
  Packet NewFrame() const {
    Image frame = ValueOrThrow(Image::Create(PixelFormat::kRgb, 1280, 720, ElementType::kUInt8,
                                             gpu_->LikelyDestination()));
    if (std::cmp_not_equal(pixels_->length(), frame.bytes()))
      Must(InvalidArgument() << "FRAME is not 1280x720 RGB");
    std::ranges::copy(pixels_->ToStringView(),
                      ValueOrThrow(frame.Write<HostView>()).buffer<char>());
    return api_ == GpuApi::kNone ? MakePacket<Image>(frame) : MakePacket<GpuBuffer>(frame);
  }

  const GpuApi api_;
  const std::shared_ptr<Gpu> gpu_ = ValueOrThrow(Gpu::Create({.api = api_}));
  const std::shared_ptr<Resources> resources_ = CreateDefaultResources(CacheFolder("models"));
  CalculatorGraph graph_;
  std::vector<std::pair<std::unique_ptr<Model>, Tensor>> models_;  // Each with its input.
  std::unique_ptr<Resource> pixels_;
  Packet frame_;
  int64_t time_ = 0;
};

void Report(const std::vector<std::string>& arguments) {
  const int frames = std::stoi(arguments[4]);
  Trial trial(arguments);
  trial.SecondsForFrames(20);
  // In short turns, so that both meet the same noise. The first of each warms the caches.
  const auto turn_of = [](const auto& seconds_for_one) {
    std::vector<double> seconds(6);
    std::ranges::generate(seconds, seconds_for_one);
    return Median({seconds.begin() + 1, seconds.end()});
  };
  std::vector<double> latency, outside;
  for (int turn = 0; turn < 25; ++turn) {
    latency.push_back(turn_of([&] { return trial.SecondsForFrames(1); }));
    outside.push_back(latency.back() - turn_of([&] { return trial.SecondsForModels(); }));
  }
  double flooded = trial.SecondsForFrames(frames / 10);
  const double early = ResidentMib();
  flooded += trial.SecondsForFrames(frames - frames / 10);
  std::cout << absl::StrFormat(
      R"({"outside_ms": %.3f, "latency_ms": %.3f, "flooded_ms": %.3f, "early_mib": %.1f, "late_mib": %.1f})"
      "\n",
      Median(outside) * 1e3, Median(latency) * 1e3, flooded * 1e3 / frames, early, ResidentMib());
}

}  // namespace
}  // namespace weft::internal

int main(int argc, char** argv) try {
  if (argc != 6 && argc != 7)
    throw std::invalid_argument("usage: time_graph GRAPH GRAPH_PATH MODEL,... FRAME COUNT [gl|cl]");
  weft::internal::Report({argv + 1, argv + argc});
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
