// Moves elements bit for bit, with the kernel that suits their access pattern.

#ifndef WEFT_FORMATS_RASTER_CPU_MOVE_H_
#define WEFT_FORMATS_RASTER_CPU_MOVE_H_

#include <array>
#include <cstddef>
#include <optional>
#include <span>

#include "absl/container/inlined_vector.h"
#include "weft/formats/raster/cpu_kernels.h"
#include "weft/formats/raster/cpu_shuffle.h"
#include "weft/formats/raster/cpu_turn.h"
#include "weft/formats/raster/plan.h"

namespace weft::internal::raster {

// Chooses a kernel once, for a nest of loops that may then be run from many places.
class Mover {
 public:
  // The loops are merged and in the order of the output. Their table strides are ignored.
  Mover(std::span<const Loop> loops, int element_size);

  // The pointers are to the elements of the first step. If the caller says how many bytes further
  // on its next run starts, the beginning of that is prefetched.
  void Run(const std::byte* src, std::byte* dst, Index after = {}) const;

 private:
  // Two loops, of which one is contiguous in the source and the other in the output.
  struct Crossing {
    int loop = 0;  // The former.
    Index start;
    Loop rows;  // The former, turned to run forwards through the source from `start`.
    Loop columns;
  };

  Loop Take(int loop);
  Loop TakeInner();
  int FindAdjacentInSource() const;
  std::optional<Crossing> FindCrossing() const;
  bool ChooseInterleaving(const Crossing& crossing);
  bool NeedsBuffer(const Crossing& crossing) const;
  bool ChooseTiles(const Region& region, int element_size, const std::optional<Crossing>& crossing);
  std::optional<Shuffler> ShufflerFor(const Region& region, int element_size,
                                      const std::optional<Crossing>& crossing) const;
  bool ChooseTransposing(const Crossing& crossing);
  void Cross(const Crossing& crossing, MoveKernel kernel);
  void ChooseCopy();

  Index start_;                                // In bytes, as is every stride here.
  absl::InlinedVector<Loop, kMaxRank> outer_;  // Those that the kernel does not run.
  Block block_;
  MoveKernel kernel_ = nullptr;
  bool tiled_ = false;
  // At most one of these is set, in place of all the above.
  std::optional<Shuffler> shuffler_;
  std::optional<Turner> turner_;
};

// Chooses once how to write a fill region, which may then be written at many places.
class Filler {
 public:
  Filler(const Region& region, int element_size);

  void Run(std::byte* dst) const;

 private:
  static constexpr int64_t kPatternBytes = 256;

  std::array<uint64_t, kPatternBytes / 8> pattern_;
  std::optional<Mover> mover_;  // For short rows.
  absl::InlinedVector<Loop, 4> rows_;
  int64_t row_bytes_;
};

}  // namespace weft::internal::raster

#endif  // WEFT_FORMATS_RASTER_CPU_MOVE_H_
