// The storage behind Placement::Host().

#include <sys/mman.h>

#include <cstdlib>
#include <cstring>

#include "weft/formats/memory/packing.h"
#include "weft/formats/memory/pool.h"
#include "weft/formats/raster/cpu_pass.h"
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
    // Inference engines may read a little past the end.
    if (posix_memalign(&block->data_, huge ? kHugePage : kAlignment, bytes + kAlignment) != 0) {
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
  using Made = absl::StatusOr<std::shared_ptr<Allocation>>;

  std::string_view name() const override { return "HOST"; }

  Made Allocate(const TensorSpec& spec, const Layout& layout) override {
    WEFT_ASSIGN_OR_RETURN(const Footprint footprint, FootprintOf(spec, layout));
    return Take(footprint.bytes);
  }

  Made Upload(const TensorSpec& spec, const HostAllocation& source, const Layout& layout) override {
    return Repack(spec, source, Layout(), layout);
  }

  absl::StatusOr<std::shared_ptr<HostAllocation>> Download(const TensorSpec& spec,
                                                           const Replica& source) override {
    return Repack(spec, *source.allocation, source.placement.layout, Layout());
  }

  Made Copy(const TensorSpec& spec, const Replica& source, const Layout& layout) override {
    return Repack(spec, *source.allocation, source.placement.layout, layout);
  }

 private:
  absl::StatusOr<std::shared_ptr<HeapBlock>> Take(int64_t bytes) {
    const int64_t size = internal::SizeClass(bytes);
    return pool_.Take(
        size, size, [size] { return HeapBlock::Create(size); },
        [](const HeapBlock& /*idle*/) { return false; });
  }

  absl::StatusOr<std::shared_ptr<HeapBlock>> Repack(const TensorSpec& spec,
                                                    const Allocation& source,
                                                    const Layout& source_layout,
                                                    const Layout& layout) {
    WEFT_ASSIGN_OR_RETURN(const auto from, internal::Arrangement::Of(spec, source_layout));
    WEFT_ASSIGN_OR_RETURN(const auto to, internal::Arrangement::Of(spec, layout));
    if (spec.bytes == 0) return Take(0);
    WEFT_ASSIGN_OR_RETURN(const internal::raster::Plan plan, PlanRepacking(spec.shape, from, to));
    const std::byte* input = static_cast<const HostAllocation&>(source).data();
    std::shared_ptr<HeapBlock> result;
    if (plan.passes.empty()) {
      WEFT_ASSIGN_OR_RETURN(result, Take(to.footprint.bytes));
      std::memcpy(result->data(), input, to.footprint.bytes);
    }
    for (const internal::raster::Pass& pass : plan.passes) {
      WEFT_ASSIGN_OR_RETURN(std::shared_ptr<HeapBlock> output,
                            Take(pass.shape.num_elements() * ElementSize(pass.type)));
      RunOnCpu(pass, {&input, 1}, output->data());
      result = std::move(output);
      input = result->data();
    }
    return result;
  }

  internal::Pool<HeapBlock> pool_{kIdleBudget};
};

}  // namespace

const Placement& Placement::Host() {
  // It lives for ever, so its pointer has no count for threads to fight over.
  static const auto* const host =
      new Placement{.storage = {std::shared_ptr<Storage>(), new HostStorage()}};
  return *host;
}

}  // namespace weft
