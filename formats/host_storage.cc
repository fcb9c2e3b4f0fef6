// The storage behind Placement::Host().

#include <sys/mman.h>

#include <cstdlib>
#include <cstring>

#include "weft/formats/pool.h"
#include "weft/formats/storage.h"
#include "weft/framework/status.h"

namespace weft {
namespace {

// malloc returns large blocks to the kernel, and touching fresh pages costs more than filling them.
constexpr int64_t kIdleBudget = int64_t{512} << 20;
constexpr int64_t kHugePage = int64_t{2} << 20;

class HeapBlock final : public HostAllocation {
 public:
  static absl::StatusOr<std::unique_ptr<HeapBlock>> Create(int64_t bytes) {
    const bool huge = bytes >= 2 * kHugePage;
    auto block = std::make_unique<HeapBlock>();
    if (posix_memalign(&block->data_, huge ? kHugePage : kAlignment, bytes) != 0) {
      return ResourceExhausted() << "cannot allocate " << bytes << " bytes of host memory";
    }
    // Only a hint: it spares strided access its TLB misses.
    if (huge) madvise(block->data_, bytes, MADV_HUGEPAGE);
    return block;
  }

  ~HeapBlock() override { std::free(data_); }

  std::byte* data() const override { return static_cast<std::byte*>(data_); }

 private:
  void* data_ = nullptr;
};

class HostStorage final : public Storage {
 public:
  std::string_view name() const override { return "HOST"; }

  absl::StatusOr<std::shared_ptr<Allocation>> Allocate(const TensorSpec& spec,
                                                       const Layout&) override {
    return Take(spec);
  }

  absl::StatusOr<std::shared_ptr<Allocation>> Upload(const TensorSpec& spec,
                                                     const HostAllocation& source,
                                                     const Layout&) override {
    return Duplicate(spec, source);
  }

  absl::StatusOr<std::shared_ptr<HostAllocation>> Download(const TensorSpec& spec,
                                                           const Replica& source) override {
    return Duplicate(spec, static_cast<const HostAllocation&>(*source.allocation));
  }

  absl::StatusOr<std::shared_ptr<Allocation>> Copy(const TensorSpec& spec, const Replica& source,
                                                   const Layout&) override {
    return Download(spec, source);
  }

 private:
  absl::StatusOr<std::shared_ptr<HeapBlock>> Take(const TensorSpec& spec) {
    const int64_t bytes = internal::SizeClass(spec.bytes);
    return pool_.Take(bytes, [bytes] { return HeapBlock::Create(bytes); });
  }

  absl::StatusOr<std::shared_ptr<HeapBlock>> Duplicate(const TensorSpec& spec,
                                                       const HostAllocation& source) {
    WEFT_ASSIGN_OR_RETURN(std::shared_ptr<HeapBlock> block, Take(spec));
    std::memcpy(block->data(), source.data(), spec.bytes);
    return block;
  }

  internal::Pool<HeapBlock> pool_{kIdleBudget};
};

}  // namespace

const Placement& Placement::Host() {
  static const auto* const host = new Placement{.storage = std::make_shared<HostStorage>()};
  return *host;
}

}  // namespace weft
