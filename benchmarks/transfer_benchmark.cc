// Times moves of a 1080x1920x3 tensor beside the driver's own copy between pinned memory and a
// buffer. Every figure comes from the medians of nine interleaved runs, after a warm-up.

#include <iostream>
#include <sstream>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "benchmark/benchmark.h"
#include "weft/benchmarks/timing.h"
#include "weft/formats/testing/tensors.h"
#include "weft/framework/calculator_graph.h"
#include "weft/framework/support/value_or_throw.h"
#include "weft/gpu/gpu_service.h"
#include "weft/gpu/storage/storages.h"

namespace weft::internal {
namespace {

// Back to back, for a rate that no single move's latency hides.
constexpr int kInARow = 8;
constexpr int kFrames = 200;

constexpr char kPipeline[] = R"(
  input_stream: "in"
  node { calculator: "CopyToGPUCalculator" input_stream: "in" output_stream: "on_gpu"
         node_options { [type.googleapis.com/weft.CopyToGPUCalculatorOptions] { storage: $0 } } }
  node { calculator: "RasterCalculator" input_stream: "on_gpu" output_stream: "flipped"
         node_options { [type.googleapis.com/weft.RasterCalculatorOptions] { op { flip { axes: 1 } } } } }
  node { calculator: "CopyFromGPUCalculator" input_stream: "flipped" output_stream: "out" })";

struct Route {
  std::shared_ptr<Gpu> gpu;
  Placement place;
  ElementType type;
};

Tensor NewFrame(const Route& route) {
  return ValueOrThrow(Tensor::CreateFor(route.place, route.type, {1080, 1920, 3}));
}

// Queues `count` copies, with none of Weft's bookkeeping between them.
std::function<FencePtr()> PinnedCopier(const Route& route, Access device_access, int count) {
  Driver& driver = Storages::Of(route.place)->device()->driver();
  const int64_t bytes = NewFrame(route).bytes();
  const std::shared_ptr<Queue> queue = ValueOrThrow(driver.NewQueue());
  const std::shared_ptr<Buffer> buffer = ValueOrThrow(driver.NewBuffer(bytes, nullptr));
  const std::shared_ptr<PinnedMemory> pinned = ValueOrThrow(driver.NewPinned(bytes));
  const auto copies = [=] {
    for (int i = 0; i < count; ++i) {
      ThrowIfError(device_access == Access::kWrite ? queue->Upload(*pinned, *buffer, 0, bytes)
                                                   : queue->Download(*buffer, 0, *pinned, bytes));
    }
    return absl::OkStatus();
  };
  return [=] { return ValueOrThrow(queue->Submit({}, copies)); };
}

TimedJob PinnedCopies(const Route& route, Access device_access, int count) {
  return [start = PinnedCopier(route, device_access, count)] {
    return SecondsOf([&] { ThrowIfError(start()->Wait()); });
  };
}

// In two queues at once, with nothing to order them: the most that a pipeline could reach.
TimedJob PinnedCopiesBothWays(const Route& route) {
  return [up = PinnedCopier(route, Access::kWrite, kInARow),
          down = PinnedCopier(route, Access::kRead, kInARow)] {
    return SecondsOf([&] {
      for (const FencePtr& fence : {up(), down()}) ThrowIfError(fence->Wait());
    });
  };
}

void AwaitArrival(const Tensor& tensor) {
  const Lease lease = ValueOrThrow(tensor.Read<PlacementView>(tensor.home()));
  if (tensor.home().on_host()) return;
  const DeviceAllocation& memory = MemoryOf(lease);
  if (memory.buffer != nullptr) ThrowIfError(memory.buffer->WaitOnHost(Access::kRead));
  for (const auto& texture : memory.textures) ThrowIfError(texture->WaitOnHost(Access::kRead));
}

// Moves `count` tensors that are current only where `source` is, until all have arrived.
TimedJob Moves(const Tensor& source, const Placement& to, int count) {
  return [=] {
    std::vector<Tensor> tensors(count, source);
    if (to.on_host()) {
      for (Tensor& tensor : tensors) AwaitArrival(tensor = OnlyAt(source.home(), tensor));
    }
    return SecondsOf([&] {
      for (Tensor& tensor : tensors) {
        tensor = to.on_host() ? ValueOrThrow(tensor.WithHome(to)) : OnlyAt(to, tensor);
      }
      for (const Tensor& tensor : tensors) AwaitArrival(tensor);
    });
  };
}

void Move(benchmark::State& state, const Route& route, Access device_access, bool pinned) {
  const Tensor pageable = TensorOfRandomBytes(route.type, NewFrame(route).shape());
  Tensor source = pinned ? NewFrame(route) : pageable;
  if (pinned) {
    std::ranges::copy(pageable.GetCpuReadView().bytes(), source.GetCpuWriteView().bytes().begin());
  }
  if (ReadBytes(OnlyAt(route.place, source)) != ReadBytes(pageable)) {
    throw StatusError(DataLoss() << "the tensor came back changed");
  }
  const bool is_upload = device_access == Access::kWrite;
  if (!is_upload) source = OnlyAt(route.place, source);
  const Placement& to = is_upload ? route.place : Placement::Host();
  const std::vector<double> seconds =
      InterleavedMedians({Moves(source, to, 1), PinnedCopies(route, device_access, 1),
                          Moves(source, to, kInARow), PinnedCopies(route, device_access, kInARow)});
  while (state.KeepRunning()) state.SetIterationTime(seconds[0]);
  state.counters["times_pinned"] = seconds[0] / seconds[1];
  state.counters["of_link"] = seconds[3] / seconds[2];
  state.counters["link_GB_per_s"] = kInARow * source.bytes() / seconds[3] / 1e9;
}

// A producer's own time to fill a frame is left out.
double RunPipeline(const Route& route, int frames) {
  CalculatorGraph graph(ValueOrThrow(
      ParseGraph(absl::Substitute(kPipeline, std::string(route.place.storage->name())))));
  graph.SetOptions({.threads = 2, .lossless = true});
  ThrowIfError(graph.SetServiceObject(kGpuService, route.gpu));
  int arrived = 0;
  ThrowIfError(graph.ObserveOutputStream("out", [&](const Packet& packet) {
    ++arrived;
    return packet.Get<Tensor>().Read<HostView>().status();
  }));
  ThrowIfError(graph.StartRun());
  const double seconds = SecondsOf([&] {
    for (int t = 0; t < frames; ++t) {
      Tensor frame = NewFrame(route);
      frame.GetCpuWriteView();
      ThrowIfError(graph.AddPacketToInputStream(
          "in", MakePacket<Tensor>(std::move(frame)).At(Timestamp(t))));
    }
    ThrowIfError(graph.CloseAllInputStreams());
    ThrowIfError(graph.WaitUntilDone());
  });
  if (arrived != frames) throw StatusError(DataLoss() << "frames were lost");
  return seconds / frames;
}

void Pipeline(benchmark::State& state, const Route& route) {
  const int frames = Storages::Of(route.place)->device()->info().software ? 3 : kFrames;
  const std::vector<double> seconds = InterleavedMedians(
      {[&] { return RunPipeline(route, frames); }, PinnedCopies(route, Access::kWrite, kInARow),
       PinnedCopies(route, Access::kRead, kInARow), PinnedCopiesBothWays(route)});
  while (state.KeepRunning()) state.SetIterationTime(seconds[0]);
  state.counters["of_slower_direction"] = std::max(seconds[1], seconds[2]) / kInARow / seconds[0];
  state.counters["of_both_ways"] = seconds[3] / kInARow / seconds[0];
  state.counters["frames_per_s"] = 1 / seconds[0];
}

// Software drivers stop at 2 or 4 GiB.
void OverFourGiB(benchmark::State& state, const Route& route) {
  const Tensor tensor = TensorOfRandomBytes(ElementType::kFloat32, {19'000, 19'000, 3});
  Tensor back;
  const double seconds =
      SecondsOf([&] { back = OnlyAt(Placement::Host(), OnlyAt(route.place, tensor)); });
  if (!std::ranges::equal(back.GetCpuReadView().elements<uint64_t>(),
                          tensor.GetCpuReadView().elements<uint64_t>())) {
    throw StatusError(DataLoss() << "the tensor came back changed");
  }
  while (state.KeepRunning()) state.SetIterationTime(seconds);
}

void Add(const std::string& name, const std::function<void(benchmark::State&)>& measure) {
  AddBenchmark(name, benchmark::kMicrosecond, measure);
}

void AddStorage(const std::shared_ptr<Gpu>& gpu, GpuApi api, GpuMemory memory) {
  const absl::StatusOr<Placement> place = gpu->GetPlacement(api, memory);
  if (!place.ok()) return;
  const std::string storage(place->storage->name());
  const DeviceInfo& device = Storages::Of(*place)->device()->info();
  benchmark::AddCustomContext(storage, (std::ostringstream() << device).str());
  for (const ElementType type : {ElementType::kUInt8, ElementType::kFloat32}) {
    const Route route = {gpu, *place, type};
    const std::string name = absl::StrCat(storage, "/", std::string(ElementTypeName(type)));
    Add("upload/" + name, [=](auto& state) { Move(state, route, Access::kWrite, true); });
    Add("download/" + name, [=](auto& state) { Move(state, route, Access::kRead, true); });
    Add("pipeline/" + name, [=](auto& state) { Pipeline(state, route); });
    if (memory == GpuMemory::kTexture) continue;
    Add("extra/pageable_upload/" + name,
        [=](auto& state) { Move(state, route, Access::kWrite, false); });
  }
  if (device.software) return;
  Add("extra/over_4GiB/" + storage, [=](auto& state) { OverFourGiB(state, {gpu, *place}); });
}

}  // namespace
}  // namespace weft::internal

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv);
  {
    const auto gpu = weft::internal::ValueOrThrow(weft::Gpu::Create());
    for (const auto api : {weft::GpuApi::kGl, weft::GpuApi::kCl}) {
      for (const auto memory : {weft::GpuMemory::kBuffer, weft::GpuMemory::kTexture}) {
        weft::internal::AddStorage(gpu, api, memory);
      }
    }
  }
  benchmark::RunSpecifiedBenchmarks();
  benchmark::ClearRegisteredBenchmarks();  // They hold the devices, which must close before exit.
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
