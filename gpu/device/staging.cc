#include "weft/gpu/device/staging.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <mutex>
#include <thread>
#include <utility>

#include "weft/formats/sizes.h"
#include "weft/framework/status.h"
#include "weft/framework/tracer.h"
#include "weft/framework/workers.h"
#include "weft/gpu/driver/spin.h"

namespace weft::internal {
namespace {

// Small enough that the host's copy of one chunk overlaps the DMA of another.
constexpr int64_t kChunk = int64_t{4} << 20;
constexpr int64_t kLeastChunk = int64_t{256} << 10;
constexpr int64_t kIdleChunks = 6;

// The caller pays for waking each helper, so more of them would end no sooner.
constexpr int kMostCopiers = 3;
constexpr int64_t kBytesForACopier = int64_t{768} << 10;
constexpr int kChunksForACopier = 2;

// Calls `step` for 0 to count - 1, on up to that many of the graph's workers.
absl::Status ShareAmong(int workers, std::chrono::microseconds patience, int64_t count,
                        absl::FunctionRef<absl::Status(int64_t)> step) {
  const std::thread::id caller = std::this_thread::get_id();
  std::atomic<int64_t> begun = 0, ended = 0;
  std::array<absl::Status, kMostCopiers> statuses;
  ParallelFor(workers, [&, tracer = Tracer::Current()](int64_t worker) {
    const Tracer::Scope tracing(tracer);
    absl::Status& status = statuses[worker];
    for (int64_t i = begun++; i < count; i = begun++) {
      if (status.ok()) status = step(i);
      ++ended;
    }
    // Or else the last helper would have to wake it.
    if (std::this_thread::get_id() == caller) SpinUntil([&] { return ended == count; }, patience);
  });
  for (const absl::Status& status : statuses) WEFT_RETURN_IF_ERROR(status);
  return absl::OkStatus();
}

}  // namespace

class Staging::Loan final : public HostAllocation {
 public:
  Loan(std::shared_ptr<PinnedMemory> memory, int64_t bytes,
       std::shared_ptr<std::atomic<int64_t>> left_to_lend)
      : memory(std::move(memory)), left_to_lend(std::move(left_to_lend)), bytes_(bytes) {}
  ~Loan() override { *left_to_lend += bytes_; }

  absl::Status BeginAccess(Access access) override {
    if (held != nullptr) WEFT_RETURN_IF_ERROR(held->Start());
    // A writer may be updating a download, and must know whether that arrived.
    if (is_download && access == Access::kWrite) {
      WEFT_RETURN_IF_ERROR(memory->WaitOnHost(Access::kRead));
    }
    return memory->WaitOnHost(access);
  }
  std::byte* data() const override { return memory->data(); }

  const std::shared_ptr<PinnedMemory> memory;
  const std::shared_ptr<std::atomic<int64_t>> left_to_lend;
  bool is_download = false;
  std::shared_ptr<HeldDownload> held;

 private:
  const int64_t bytes_;
};

// Ordinary memory, which its first user fills.
class Staging::LateDownload final : public HostAllocation {
 public:
  LateDownload(std::shared_ptr<Staging> staging, std::shared_ptr<Buffer> source,
               std::shared_ptr<Allocation> memory, int64_t bytes)
      : staging_(std::move(staging)),
        source_(std::move(source)),
        memory_(std::move(memory)),
        bytes_(bytes) {}

  absl::Status BeginAccess(Access /*access*/) override {
    std::call_once(arrival_, [this] {
      status_ = staging_->DownloadInChunks(*source_, data(), bytes_);
      source_ = nullptr;
      staging_ = nullptr;
    });
    return status_;
  }
  std::byte* data() const override { return static_cast<HostAllocation&>(*memory_).data(); }

 private:
  std::shared_ptr<Staging> staging_;
  std::shared_ptr<Buffer> source_;
  const std::shared_ptr<Allocation> memory_;
  const int64_t bytes_;
  std::once_flag arrival_;
  absl::Status status_;
};

absl::StatusOr<std::shared_ptr<Staging>> Staging::Create(std::shared_ptr<Driver> driver,
                                                         const std::shared_ptr<Queue>& kernels,
                                                         const GpuBudget& budget) {
  std::shared_ptr<Staging> staging(new Staging(std::move(driver), budget));
  WEFT_ASSIGN_OR_RETURN(staging->bus_, Bus::Create(*staging->driver_, kernels));
  return staging;
}

Staging::Staging(std::shared_ptr<Driver> driver, const GpuBudget& budget)
    : driver_(std::move(driver)),
      pool_(std::min(budget.idle_bytes, std::max(budget.pinned_bytes, kIdleChunks * kChunk))),
      left_to_lend_(std::make_shared<std::atomic<int64_t>>(budget.pinned_bytes)) {}

std::shared_ptr<HostAllocation> Staging::Lend(int64_t bytes) {
  const int64_t size = SizeClass(bytes);
  if (left_to_lend_->fetch_sub(size) >= size) {
    if (auto memory = Take(bytes); memory.ok()) {
      return std::make_shared<Loan>(*std::move(memory), size, left_to_lend_);
    }
  }
  *left_to_lend_ += size;
  return nullptr;
}

absl::Status Staging::Upload(const HostAllocation& from, const Buffer& to, int64_t bytes) {
  const auto* const loan = dynamic_cast<const Loan*>(&from);
  if (loan != nullptr && loan->left_to_lend == left_to_lend_) {
    return bus_->Upload(*loan->memory, to, 0, bytes);
  }
  // One core copies far slower than the bus does, so a graph's idle workers help.
  const int copiers =
      std::clamp<int64_t>(bytes / kBytesForACopier, 1, std::min(AvailableWorkers(), kMostCopiers));
  // Alone, it takes as many chunks as the pool lends without a wait.
  const int parts = std::max(Pool<PinnedMemory>::kMaxBusy, kChunksForACopier * copiers);
  const int64_t step = std::clamp(SizeClass(DivideUp(bytes, parts)), kLeastChunk, kChunk);
  const auto upload_chunk = [&](int64_t index) -> absl::Status {
    WEFT_ASSIGN_OR_RETURN(const auto chunk, Take(std::min(bytes, step)));
    WEFT_RETURN_IF_ERROR(chunk->WaitOnHost(Access::kWrite));
    const int64_t offset = index * step, size = std::min(bytes - offset, step);
    std::memcpy(chunk->data(), from.data() + offset, size);
    return bus_->Upload(*chunk, to, offset, size);
  };
  return ShareAmong(copiers, PatienceFor(driver_->info().software), DivideUp(bytes, step),
                    upload_chunk);
}

absl::StatusOr<std::shared_ptr<HostAllocation>> Staging::Download(std::shared_ptr<Buffer> from,
                                                                  const TensorSpec& spec) {
  if (auto loan = std::static_pointer_cast<Loan>(Lend(spec.bytes))) {
    loan->is_download = true;
    WEFT_ASSIGN_OR_RETURN(loan->held,
                          bus_->DownloadSoon(std::move(from), loan->memory, spec.bytes));
    return loan;
  }
  WEFT_ASSIGN_OR_RETURN(auto memory, Placement::Host().storage->Allocate(spec, Layout()));
  return std::make_shared<LateDownload>(shared_from_this(), std::move(from), std::move(memory),
                                        spec.bytes);
}

absl::StatusOr<std::shared_ptr<PinnedMemory>> Staging::Take(int64_t bytes) {
  const int64_t size = SizeClass(bytes);
  const auto make = [&] {
    ++blocks_made_;
    return driver_->NewPinned(size);
  };
  return pool_.Take(size, size, make, [](const PinnedMemory& idle) { return idle.IsBusy(); });
}

absl::Status Staging::DownloadInChunks(const Buffer& from, std::byte* to, int64_t bytes) {
  std::shared_ptr<PinnedMemory> arriving;
  // Each turn starts one chunk and copies out the one before, so there is one turn more than
  // chunks.
  for (int64_t offset = 0; offset < bytes + kChunk; offset += kChunk) {
    const std::shared_ptr<PinnedMemory> previous = std::exchange(arriving, nullptr);
    if (offset < bytes) {
      WEFT_ASSIGN_OR_RETURN(arriving, Take(std::min(bytes, kChunk)));
      WEFT_RETURN_IF_ERROR(
          bus_->Download(from, offset, *arriving, std::min(bytes - offset, kChunk)));
    }
    if (previous == nullptr) continue;
    WEFT_RETURN_IF_ERROR(previous->WaitOnHost(Access::kRead));
    const int64_t start = offset - kChunk;
    std::memcpy(to + start, previous->data(), std::min(bytes - start, kChunk));
  }
  return absl::OkStatus();
}

}  // namespace weft::internal
