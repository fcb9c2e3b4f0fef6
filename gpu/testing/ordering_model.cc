#include "weft/gpu/testing/ordering_model.h"

#include <random>
#include <thread>

#include "weft/framework/testing/status_matchers.h"

namespace weft::internal {

std::shared_ptr<Storages> Simulate(const Simulation& simulation, int64_t pinned_bytes) {
  return std::make_shared<Storages>(
      ValueOrThrow(Device::Open(NewSimulatedDriver(simulation), {.pinned_bytes = pinned_bytes})));
}

void OrderingModel::Run(int threads, int steps) {
  std::vector<std::jthread> running;
  running.reserve(threads);
  for (int i = 0; i < threads; ++i) {
    running.emplace_back([=, this] { Work(seed_ * 100 + i, steps); });
  }
}

void OrderingModel::Work(uint64_t seed, int steps) {
  std::minstd_rand random(seed + 1);
  std::vector<Context> contexts;
  for (const auto& device : devices) {
    for (const GpuMemory memory : {GpuMemory::kBuffer, GpuMemory::kBuffer, GpuMemory::kTexture}) {
      contexts.emplace_back(device, memory);
    }
  }
  Handle own;
  while (steps-- > 0) {
    if (random() % 4 == 0) {
      const MutexLock lock(mutex_);
      Handle& other = shared_[random() % std::size(shared_)];
      random() % 3 == 0 ? void(own = other) : std::swap(own, other);
    }
    const Context& context = contexts[random() % contexts.size()];
    const auto action = static_cast<Action>(random() % 5);
    auto side = static_cast<Side>(random() % 3);
    if (side == Side::kOutside && !outsider) side = Side::kDevice;
    const absl::Status status = Act(action, own, context, side, random() % 200);
    EXPECT_TRUE(status.ok() || absl::IsResourceExhausted(status)) << status;
    failures += !status.ok();
  }
  for (const Context& context : contexts) {
    WEFT_EXPECT_OK(ValueOrThrow(context.queue.queue->Submit({}, absl::OkStatus))->Wait());
  }
}

absl::Status OrderingModel::Act(Action action, Handle& own, const Context& context, Side side,
                                uint8_t next) {
  const bool on_host = side == Side::kHost;
  if (action == Action::kMove) {
    return own.tensor.WithHome(on_host ? Placement::Host() : context.place()).status();
  }
  Tensor fresh = ValueOrThrow(Tensor::CreateFor(context.place(), ElementType::kUInt8, {kBytes}));
  Tensor& tensor = action == Action::kReplace ? fresh : own.tensor;
  const auto use = [=, this, expected = std::byte{own.value}](const std::byte* bytes) {
    if (action == Action::kRead || action == Action::kUpdate) {
      ++checks;
      stale += std::count(bytes, bytes + kBytes, expected) != kBytes;
    }
    if (action != Action::kRead)
      std::fill_n(const_cast<std::byte*>(bytes), kBytes, std::byte{next});
  };
  const auto with = [&](auto view) -> absl::Status {
    WEFT_RETURN_IF_ERROR(view.status());
    if constexpr (requires { view->bytes(); }) {
      use(view->bytes().data());
    } else {
      view->Launch(context, use);
    }
    return absl::OkStatus();
  };
  if (side == Side::kOutside) {
    WEFT_RETURN_IF_ERROR(outsider(action, tensor, use));
  } else if (action == Action::kRead) {
    WEFT_RETURN_IF_ERROR(on_host ? with(tensor.Read<HostView>())
                                 : with(tensor.Read<KernelView>(context)));
  } else if (action == Action::kUpdate) {
    WEFT_RETURN_IF_ERROR(on_host ? with(tensor.Update<HostView>())
                                 : with(tensor.Update<KernelView>(context)));
  } else {
    WEFT_RETURN_IF_ERROR(on_host ? with(tensor.Write<HostView>())
                                 : with(tensor.Write<KernelView>(context)));
  }
  if (action != Action::kRead) own = {tensor, next};
  return absl::OkStatus();
}

}  // namespace weft::internal
