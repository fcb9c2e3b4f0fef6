#include "weft/gpu/element/loop_guard.h"

#include <cstring>
#include <utility>

#include "absl/strings/match.h"
#include "weft/framework/status.h"

namespace weft::internal {
namespace {

// A parameter, so that no compiler can unroll the loop.
constexpr uint32_t kTurns = 3;

constexpr char kCheck[] = R"(
uint weft_turn = 0u;
while (weft_turn < weft_turns) ++weft_turn;
if (weft_turn != weft_turns) weft_last_cut_write32(0u, weft_run);
)";

}  // namespace

bool LoopGuard::IsNeeded(const std::string& text, const Device& device) {
  return device.limits().cuts_loops &&
         (absl::StrContains(text, "for") || absl::StrContains(text, "while"));
}

void LoopGuard::AddTo(Kernel& kernel) {
  kernel.objects.push_back({"weft_last_cut", Access::kWrite, {32}});
  kernel.parameters.insert(kernel.parameters.end(), {"weft_turns", "weft_run"});
  kernel.body += kCheck;
}

absl::StatusOr<std::unique_ptr<LoopGuard>> LoopGuard::Create(std::shared_ptr<Device> device) {
  static constexpr uint32_t kNoRun = 0;
  WEFT_ASSIGN_OR_RETURN(Surface last_cut,
                        device->NewConstant(std::as_bytes(std::span(&kNoRun, 1))));
  WEFT_ASSIGN_OR_RETURN(auto on_host, device->driver().NewPinned(sizeof kNoRun));
  return std::unique_ptr<LoopGuard>(
      new LoopGuard(std::move(device), std::move(last_cut), std::move(on_host)));
}

LoopGuard::LoopGuard(std::shared_ptr<Device> device, Surface last_cut,
                     std::unique_ptr<PinnedMemory> last_cut_on_host)
    : device_(std::move(device)),
      last_cut_(std::move(last_cut)),
      last_cut_on_host_(std::move(last_cut_on_host)) {}

absl::Status LoopGuard::Dispatch(std::span<Launch> launches) {
  const MutexLock lock(mutex_);
  ++run_;
  for (Launch& launch : launches) {
    launch.bindings.push_back(last_cut_.binding(Access::kWrite));
    launch.parameters.insert(launch.parameters.end(), {kTurns, run_});
  }
  WEFT_RETURN_IF_ERROR(device_->Dispatch(launches));

  uint32_t last_cut = 0;
  Queue& queue = device_->queue();
  const Buffer& on_device = *last_cut_.buffer;
  const PinnedMemory& on_host = *last_cut_on_host_;
  const Use uses[] = {{&on_device, Access::kRead}, {&on_host, Access::kWrite}};
  const auto download = [&] { return queue.Download(on_device, 0, on_host, sizeof last_cut); };
  WEFT_RETURN_IF_ERROR(queue.Submit(uses, download).status());
  WEFT_RETURN_IF_ERROR(on_host.WaitOnHost(Access::kRead));
  std::memcpy(&last_cut, on_host.data(), sizeof last_cut);
  if (last_cut != run_) return absl::OkStatus();
  return ResourceExhausted() << device_->info()
                             << " cut the kernel's loops short: it allows 65,535 turns for every "
                                "four elements, whereas OpenCL has no such limit";
}

}  // namespace weft::internal
