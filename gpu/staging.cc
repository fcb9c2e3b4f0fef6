#include "weft/gpu/staging.h"

#include <cstring>
#include <mutex>
#include <utility>

#include "weft/framework/status.h"

namespace weft::internal {

// The host's copy of a tensor, while it is on its way from the device and afterwards.
class Staging::Downloaded final : public HostAllocation {
 public:
  Downloaded(std::shared_ptr<Block> block, const TensorSpec& spec,
             std::shared_ptr<std::atomic<int64_t>> left_to_lend)
      : block_(std::move(block)), spec_(spec), left_to_lend_(std::move(left_to_lend)) {}

  ~Downloaded() override { *left_to_lend_ += borrowed_; }

  absl::Status BeginAccess(Access) override {
    std::call_once(arrival_, [this] { status_ = Arrive(); });
    return status_;
  }

  std::byte* data() const override { return block_ ? block_->memory->data() : ordinary_->data(); }

 private:
  absl::Status Arrive() {
    WEFT_RETURN_IF_ERROR(block_->fence->Wait());
    const int64_t pinned = SizeClass(spec_.bytes);
    if (left_to_lend_->fetch_sub(pinned) >= pinned) {
      borrowed_ = pinned;
      return absl::OkStatus();
    }
    *left_to_lend_ += pinned;
    WEFT_ASSIGN_OR_RETURN(auto ordinary, Placement::Host().storage->Allocate(spec_, Layout()));
    ordinary_ = std::static_pointer_cast<HostAllocation>(std::move(ordinary));
    std::memcpy(ordinary_->data(), block_->memory->data(), spec_.bytes);
    block_ = nullptr;
    return absl::OkStatus();
  }

  std::shared_ptr<Block> block_;
  std::shared_ptr<HostAllocation> ordinary_;
  const TensorSpec spec_;
  const std::shared_ptr<std::atomic<int64_t>> left_to_lend_;
  int64_t borrowed_ = 0;
  std::once_flag arrival_;
  absl::Status status_;
};

Staging::Staging(Driver& driver, int64_t budget)
    : driver_(driver),
      pool_(budget),
      left_to_lend_(std::make_shared<std::atomic<int64_t>>(budget)) {}

absl::Status Staging::Upload(const HostAllocation& from, const Buffer& to, int64_t bytes) {
  WEFT_ASSIGN_OR_RETURN(const std::shared_ptr<Block> block, Take(bytes));
  std::memcpy(block->memory->data(), from.data(), bytes);
  WEFT_ASSIGN_OR_RETURN(block->fence, driver_.Upload(*block->memory, to, bytes));
  return absl::OkStatus();
}

absl::StatusOr<std::shared_ptr<HostAllocation>> Staging::Download(const Buffer& from,
                                                                  const TensorSpec& spec) {
  WEFT_ASSIGN_OR_RETURN(std::shared_ptr<Block> block, Take(spec.bytes));
  WEFT_ASSIGN_OR_RETURN(block->fence, driver_.Download(from, *block->memory, spec.bytes));
  return std::make_shared<Downloaded>(std::move(block), spec, left_to_lend_);
}

absl::StatusOr<std::shared_ptr<Staging::Block>> Staging::Take(int64_t bytes) {
  const int64_t size = std::min(SizeClass(bytes), driver_.limits().buffer_bytes);
  return pool_.Take(
      size,
      [&]() -> absl::StatusOr<std::unique_ptr<Block>> {
        auto block = std::make_unique<Block>();
        WEFT_ASSIGN_OR_RETURN(block->memory, driver_.NewPinned(size));
        return block;
      },
      [](const Block& block) { return block.fence == nullptr || block.fence->Passed(); });
}

}  // namespace weft::internal
