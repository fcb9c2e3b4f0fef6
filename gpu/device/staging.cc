#include "weft/gpu/device/staging.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <mutex>
#include <utility>
#include <vector>

#include "weft/formats/raster/cpu_kernels.h"
#include "weft/formats/shapes/sizes.h"
#include "weft/framework/status.h"
#include "weft/framework/threads/workers.h"
#include "weft/framework/tracing/tracer.h"

namespace weft::internal {
namespace {

// Small enough that the host's copy of one chunk overlaps the DMA of another.
constexpr int64_t kChunk = int64_t{4} << 20;
constexpr int64_t kLeastChunk = int64_t{256} << 10;
constexpr int64_t kIdleChunks = 6;

// The caller pays for waking each helper, so more of them would end no sooner.
constexpr int kMostCopiers = 3;
constexpr int64_t kBytesForACopier = int64_t{768} << 10;
// What a copier takes at a time. One that joins late still gets its share of the last chunk.
constexpr int64_t kPiece = int64_t{128} << 10;
static_assert(kLeastChunk % kPiece == 0 && kChunk % kPiece == 0);

// Calls `step` for 0 to count - 1, on up to that many of the graph's workers.
absl::Status ShareAmong(int workers, int64_t count, absl::FunctionRef<absl::Status(int64_t)> step) {
  std::atomic<int64_t> begun = 0;
  std::array<absl::Status, kMostCopiers> statuses;
  ParallelFor(workers, [&, tracer = Tracer::Current()](int64_t worker) {
    const Tracer::Scope tracing(tracer);
    absl::Status& status = statuses[worker];
    for (int64_t i = begun++; i < count && status.ok(); i = begun++) status = step(i);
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
  return UploadInChunks(from.data(), to, bytes);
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

// One core copies far slower than the bus does, so a graph's idle workers help. Whichever of them
// completes a chunk sends it.
absl::Status Staging::UploadInChunks(const std::byte* from, const Buffer& to, int64_t bytes) {
  struct Chunk {
    std::once_flag taken;
    absl::StatusOr<std::shared_ptr<PinnedMemory>> memory;
    std::atomic<int64_t> copied = 0;
  };
  // As many chunks as the pool lends without a wait, each of whole pieces.
  const int64_t pieces = DivideUp(bytes, kPiece);
  const int64_t step =
      std::clamp(DivideUp(pieces, Pool<PinnedMemory>::kMaxBusy) * kPiece, kLeastChunk, kChunk);
  std::vector<Chunk> chunks(DivideUp(bytes, step));
  const auto take_idle = [&]() -> absl::StatusOr<std::shared_ptr<PinnedMemory>> {
    WEFT_ASSIGN_OR_RETURN(auto memory, Take(std::min(bytes, step)));
    WEFT_RETURN_IF_ERROR(memory->WaitOnHost(Access::kWrite));
    return memory;
  };
  const auto copy_piece = [&](int64_t piece) -> absl::Status {
    const int64_t at = piece * kPiece, size = std::min(bytes - at, kPiece), start = at - at % step;
    Chunk& chunk = chunks[at / step];
    std::call_once(chunk.taken, [&] { chunk.memory = take_idle(); });
    WEFT_RETURN_IF_ERROR(chunk.memory.status());
    raster::CopyPastCache(from + at, (*chunk.memory)->data() + (at - start), size);
    const int64_t whole = std::min(bytes - start, step);
    const int64_t copied = chunk.copied += size;
    if (copied < whole) return absl::OkStatus();
    return bus_->Upload(*std::exchange(*chunk.memory, nullptr), to, start, whole);
  };
  const int copiers =
      std::clamp<int64_t>(bytes / kBytesForACopier, 1, std::min(AvailableWorkers(), kMostCopiers));
  return ShareAmong(copiers, pieces, copy_piece);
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
