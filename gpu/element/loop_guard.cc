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
  auto guard = std::make_unique<LoopGuard>();
  WEFT_ASSIGN_OR_RETURN(guard->last_cut_,
                        device->NewConstant(std::as_bytes(std::span(&guard->run_, 1))));
  WEFT_ASSIGN_OR_RETURN(guard->last_cut_on_host_, device->driver().NewPinned(sizeof guard->run_));
  guard->device_ = std::move(device);
  return guard;
}

absl::Status LoopGuard::Dispatch(std::span<Launch> launches) {
  const std::lock_guard lock(mutex_);
  ++run_;
  for (Launch& launch : launches) {
    launch.bindings.push_back(last_cut_.binding(Access::kWrite));
    launch.parameters.insert(launch.parameters.end(), {kTurns, run_});
  }
  WEFT_RETURN_IF_ERROR(device_->Dispatch(launches));

  uint32_t last_cut = 0;
  Queue& queue = device_->queue();
  const Use uses[] = {{last_cut_.buffer.get(), Access::kRead},
                      {last_cut_on_host_.get(), Access::kWrite}};
  const auto download = [&] {
    return queue.Download(*last_cut_.buffer, 0, *last_cut_on_host_, sizeof last_cut);
  };
  WEFT_RETURN_IF_ERROR(queue.Submit(uses, download).status());
  WEFT_RETURN_IF_ERROR(last_cut_on_host_->WaitOnHost(Access::kRead));
  std::memcpy(&last_cut, last_cut_on_host_->data(), sizeof last_cut);
  if (last_cut != run_) return absl::OkStatus();
  return ResourceExhausted() << device_->info()
                             << " cut the kernel's loops short: it allows 65,535 turns for every "
                                "four elements, whereas OpenCL has no such limit";
}

}  // namespace weft::internal
