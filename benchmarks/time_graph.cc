// Reads jobs from standard input, one JSON object a line, and prints a line of figures for each.
// time_graph.py has the meaning of every field. Jobs share the GPUs, so that each opens once.

#include <unistd.h>

#include <algorithm>
#include <ctime>
#include <fstream>
#include <future>
#include <iostream>
#include <map>
#include <string>
#include <thread>
#include <vector>

#include "absl/strings/str_cat.h"
#include "mediapipe/framework/formats/detection.pb.h"
#include "mediapipe/framework/formats/landmark.pb.h"
#include "nlohmann/json.hpp"
#include "weft/benchmarks/timing.h"
#include "weft/formats/image.h"
#include "weft/framework/authoring/file_resources.h"
#include "weft/framework/calculator_graph.h"
#include "weft/framework/graph_path.h"
#include "weft/framework/resources.h"
#include "weft/framework/support/value_or_throw.h"
#include "weft/gpu/gpu_service.h"
#include "weft/models/litert/litert_model.h"
#include "weft/models/onnxruntime/onnx_model.h"

namespace weft::internal {
namespace {

using Clock = std::chrono::steady_clock;
using Json = nlohmann::json;
using Tensors = std::vector<Tensor>;

double Ms(Clock::duration time) { return std::chrono::duration<double, std::milli>(time).count(); }

double Median(std::vector<double> values) {
  std::ranges::sort(values);
  return values.at(values.size() / 2);
}

double ProcessorMs() { return 1e3 * static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

double ResidentMib() {
  double pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * getpagesize() / (1 << 20);
}

std::shared_ptr<Resource> Read(const std::string& path) {
  return ValueOrThrow(CreateDefaultResources()->Get(path));
}

template <typename TensorOrImage>
void Fill(TensorOrImage& target, const Resource& file) {
  if (std::cmp_not_equal(file.length(), target.bytes()))
    ThrowIfError(InvalidArgument() << PathOf(file) << " must have " << target.bytes() << " bytes");
  std::ranges::copy(file.ToStringView(),
                    ValueOrThrow(target.template Write<HostView>()).template buffer<char>());
}

Json Describe(ElementType type, const std::vector<int64_t>& dims) {
  return {{"type", ElementTypeName(type)}, {"dims", dims}};
}

Tensor ReadTensor(const Json& input) {
  using enum ElementType;
  for (const ElementType type : {kFloat32, kFloat16, kUInt8, kInt8, kInt32, kInt64}) {
    if (input.at("type").get<std::string>() != ElementTypeName(type)) continue;
    Tensor tensor(type, Shape(input.at("dims").get<std::vector<int64_t>>()));
    Fill(tensor, *Read(input.at("file")));
    return tensor;
  }
  throw std::invalid_argument("an input cannot be of type " + input.at("type").dump());
}

std::unique_ptr<Model> LoadOnCpu(const std::string& path) {
  const std::shared_ptr<Resource> resource = Read(path);
  const ModelFile file = {resource->ToStringView(), resource, PathOf(*resource)};
  return ValueOrThrow(file.IsTflite() ? LoadOnLiteRt(file, kIdleCores)
                                      : LoadOnOnnxRuntime(file, kIdleCores));
}

// How many subjects a result has, or the number that it is.
double AmountIn(const Packet& result) {
  using Detections = std::vector<mediapipe::Detection>;
  using Subjects = std::vector<mediapipe::NormalizedLandmarkList>;
  if (result.Has<Detections>()) return static_cast<double>(result.Get<Detections>().size());
  if (result.Has<Subjects>()) return static_cast<double>(result.Get<Subjects>().size());
  return result.Has<float>() ? result.Get<float>() : 1;
}

// Returns once every tensor or picture in the packet is on the host.
absl::Status BringToHost(Packet packet) {
  Tensors tensors;
  if (packet.Has<Tensors>()) {
    tensors = packet.Get<Tensors>();
  } else if (PacketType().Set<Tensor>().Admit(packet).ok()) {
    tensors = {packet.Get<Tensor>()};
  }
  for (const Tensor& tensor : tensors) WEFT_RETURN_IF_ERROR(tensor.Read<HostView>().status());
  return absl::OkStatus();
}

// It is fed at "in".
class RunningGraph {
 public:
  RunningGraph(const Json& job, std::shared_ptr<Gpu> gpu, const Placement& device)
      : job_(job), gpu_(std::move(gpu)), on_cpu_(device.on_host()) {
    if (const std::string frame = job.at("frame"); !frame.empty()) {
      pixels_ = Read(frame);
      input_ = NewFrame();
    } else {
      Tensors tensors;
      for (const Json& input : job.at("inputs"))
        tensors.push_back(ValueOrThrow(ReadTensor(input).WithHome(device)));
      input_ = MakePacket<Tensors>(std::move(tensors));
    }
  }

  void Start(size_t trace_events = 0) {
    ThrowIfError(SetGraphPath(graph_, job_.at("graph_path").get<std::vector<std::string>>()));
    ThrowIfError(graph_.SetServiceObject(kResourcesService,
                                         CreateDefaultResources(job_.at("resource_root"))));
    ThrowIfError(graph_.SetServiceObject(kGpuService, gpu_));
    ThrowIfError(
        graph_.Initialize(ValueOrThrow(LoadGraphFile(job_.at("graph").get<std::string>()))));
    const auto streams = job_.at("results").get<std::vector<std::string>>();
    results_.resize(streams.size());
    for (size_t i = 0; i < streams.size(); ++i) {
      ThrowIfError(graph_.ObserveOutputStream(
          streams[i],
          [&result = results_[i]](const Packet& packet) { return result.Take(packet); }));
    }
    graph_.SetOptions(
        {.lossless = true,
         .profile = trace_events > 0,
         .trace_events = trace_events,
         .on_warning = [this](const std::string& text) { warnings_.push_back(text); }});
    ThrowIfError(graph_.StartRun());
  }

  struct Times {
    double results_ms;  // Until the last observer has its result on the host.
    double idle_ms;     // Until the feeding thread sees the graph idle.
  };

  Times RunOnce() {
    Packet input = pixels_ == nullptr ? input_ : NewFrame();
    const Clock::time_point start = Clock::now();
    Add(std::move(input));
    ThrowIfError(graph_.WaitUntilIdle());
    const Clock::time_point idle = Clock::now();
    return {Ms(std::ranges::max(results_, {}, &Result::arrival).arrival - start), Ms(idle - start)};
  }

  void Flood(int count) {
    // A GPU would find the same frame uploaded already.
    for (int i = 0; i < count; ++i) Add(pixels_ == nullptr || on_cpu_ ? input_ : NewFrame());
    ThrowIfError(graph_.WaitUntilIdle());
  }

  // Writes the first result's tensors to STEM0, STEM1 and so on, and describes them.
  Json Save(const std::string& stem) const {
    Json saved = Json::array();
    for (const Tensor& tensor : results_.at(0).last.Get<Tensors>()) {
      const std::string file = absl::StrCat(stem, saved.size());
      std::ofstream(file, std::ios::binary)
          .write(tensor.GetCpuReadView().buffer<char>(), tensor.bytes());
      const Dims& dims = tensor.shape().dims;
      saved.emplace_back(Describe(tensor.element_type(), {dims.begin(), dims.end()}))["file"] =
          file;
    }
    return saved;
  }

  Json Findings() const {
    const Result& first = results_.at(0);
    return {{"missed", added_ - first.count},
            {"least", first.least},
            {"most", first.most},
            {"warnings", warnings_}};
  }

  GraphProfile Profile() const { return graph_.Profile(); }

 private:
  struct Result {
    absl::Status Take(const Packet& packet) {
      WEFT_RETURN_IF_ERROR(BringToHost(packet));
      arrival = Clock::now();
      const double amount = AmountIn(packet);
      least = count == 0 ? amount : std::min(least, amount);
      most = std::max(most, amount);
      ++count;
      if (packet.Has<Tensors>()) last = packet;
      return absl::OkStatus();
    }

    Clock::time_point arrival;
    int64_t count = 0;
    double least = 0;
    double most = 0;
    Packet last;
  };

  Packet NewFrame() const {
    Image frame = ValueOrThrow(
        Image::Create(PixelFormat::kRgb, 1280, 720, ElementType::kUInt8,
                      job_.at("pinned") ? gpu_->LikelyDestination() : Placement::Host()));
    Fill(frame, *pixels_);
    return MakePacket<Image>(std::move(frame));
  }

  void Add(Packet input) {
    constexpr int64_t kFrameMicroseconds = 33'333;
    ThrowIfError(graph_.AddPacketToInputStream(
        "in", std::move(input).At(Timestamp(kFrameMicroseconds * added_++))));
  }

  const Json& job_;
  const std::shared_ptr<Gpu> gpu_;
  const bool on_cpu_;
  std::shared_ptr<Resource> pixels_;  // Null if the input is tensors.
  Packet input_;
  int64_t added_ = 0;
  std::vector<Result> results_;
  std::vector<std::string> warnings_;
  CalculatorGraph graph_;  // Last, since its callbacks write to the rest.
};

Json TimeOneByOne(RunningGraph& graph, int count, double pause_ms, const Gpu& gpu) {
  const auto dispatches = [&] { return gpu.Stats().gl_dispatches + gpu.Stats().cl_dispatches; };
  for (int i = 0; i < count / 5; ++i) graph.RunOnce();
  const int64_t dispatches_before = dispatches();
  const double processor_before = ProcessorMs();
  std::vector<double> results, idle;
  for (int i = 0; i < count; ++i) {
    std::this_thread::sleep_for(std::chrono::duration<double, std::milli>(pause_ms));
    const RunningGraph::Times times = graph.RunOnce();
    results.push_back(times.results_ms);
    idle.push_back(times.idle_ms);
  }
  return {{"results_ms", Median(results)},
          {"idle_ms", Median(idle)},
          {"processor_ms", (ProcessorMs() - processor_before) / count},
          {"dispatches", static_cast<double>(dispatches() - dispatches_before) / count}};
}

// The latency less that of the models alone, taken in short turns so that both meet the same noise.
double MsOutside(RunningGraph& graph, const std::vector<std::string>& paths) {
  std::vector<std::pair<std::unique_ptr<Model>, Tensor>> models;  // Each with its input.
  for (const std::string& path : paths) {
    auto& [model, input] = models.emplace_back(LoadOnCpu(path), Tensor());
    const Slot& slot = model->signature().inputs.at(0);
    std::vector<int64_t> dims = slot.dims;
    std::ranges::replace(dims, -1, 1);  // An open batch.
    input = Tensor(slot.type, Shape(dims));
    std::ranges::fill(input.GetCpuWriteView().elements<float>(), 0.5f);
  }
  const auto run_models = [&] {
    for (const auto& [model, input] : models) ThrowIfError(model->Run({&input, 1}).status());
  };
  const auto turn_of = [](const auto& ms_for_one) {
    std::vector<double> times(6);
    std::ranges::generate(times, ms_for_one);
    return Median({times.begin() + 1, times.end()});  // The first warms the caches.
  };
  std::vector<double> outside(25);
  for (double& ms : outside) {
    ms = turn_of([&] { return graph.RunOnce().idle_ms; });
    ms -= turn_of([&] { return 1e3 * SecondsOf(run_models); });
  }
  return Median(outside);
}

Json TimeFlooded(std::span<const std::unique_ptr<RunningGraph>> graphs, int count) {
  const auto flood = [&](int each) {
    std::vector<std::future<void>> feeders;
    for (const auto& graph : graphs)
      feeders.push_back(std::async(std::launch::async, &RunningGraph::Flood, graph.get(), each));
    for (std::future<void>& feeder : feeders) feeder.get();
  };
  const int warm_up = count / 10, timed = count - warm_up;
  flood(warm_up);
  const double early = ResidentMib();
  const double seconds = SecondsOf([&] { flood(timed); });
  return {{"flooded_ms", 1e3 * seconds / timed / static_cast<double>(graphs.size())},
          {"early_mib", early},
          {"late_mib", ResidentMib()}};
}

class Bench {
 public:
  Json Do(const Json& job) {
    if (job.contains("describe")) return DescribeModel(job.at("describe"));
    const Clock::time_point start = Clock::now();
    const std::shared_ptr<Gpu> gpu = GpuNamed(job.at("gpu"));
    const Placement device = ValueOrThrow(gpu->GetPlacement());
    Json figures = {{"open_ms", Ms(Clock::now() - start)}, {"device", "CPU"}};
    for (const DeviceInfo& info : gpu->DevicesInUse()) figures["device"] = info.name;

    std::vector<std::unique_ptr<RunningGraph>> graphs(job.at("copies").get<size_t>());
    for (auto& graph : graphs) graph = std::make_unique<RunningGraph>(job, gpu, device);
    RunningGraph& graph = *graphs.at(0);
    const std::string trace = job.at("trace");
    figures["first_ms"] = 1e3 * SecondsOf([&] {
                            for (const auto& each : graphs)
                              each->Start(trace.empty() ? 0 : 100'000);
                            graph.RunOnce();
                          });
    if (const int count = job.at("count"); count > 0)
      figures.update(TimeOneByOne(graph, count, job.at("pause_ms"), *gpu));
    if (!job.at("less_models").empty())
      figures["outside_ms"] = MsOutside(graph, job.at("less_models"));
    if (const int count = job.at("flood"); count > 0) figures.update(TimeFlooded(graphs, count));
    if (const std::string stem = job.at("save"); !stem.empty())
      figures["outputs"] = graph.Save(stem);
    if (!trace.empty()) {
      std::ofstream file(trace);
      WriteTrace(graph.Profile(), file);
    }
    figures.update(graph.Findings());
    return figures;
  }

 private:
  static Json DescribeModel(const std::string& path) {
    const std::unique_ptr<Model> model = LoadOnCpu(path);
    Json inputs = Json::array();
    for (const Slot& slot : model->signature().inputs)
      inputs.push_back(Describe(slot.type, slot.dims));
    return {{"inputs", inputs}, {"output_count", model->signature().outputs.size()}};
  }

  std::shared_ptr<Gpu> GpuNamed(const std::string& name) {
    const std::map<std::string, GpuApi> apis = {
        {"gl", GpuApi::kGl}, {"cl", GpuApi::kCl}, {"none", GpuApi::kNone}};
    std::shared_ptr<Gpu>& gpu = gpus_[name];
    if (gpu == nullptr) gpu = ValueOrThrow(Gpu::Create({.api = apis.at(name)}));
    return gpu;
  }

  std::map<std::string, std::shared_ptr<Gpu>> gpus_;
};

}  // namespace
}  // namespace weft::internal

int main() try {
  weft::internal::Bench bench;
  for (std::string line; std::getline(std::cin, line);) {
    nlohmann::json figures;
    try {
      figures = bench.Do(nlohmann::json::parse(line));
    } catch (const std::exception& error) {
      figures = {{"error", error.what()}};
    }
    std::cout << figures << '\n' << std::flush;
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
