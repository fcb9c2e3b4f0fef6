// Moves elements bit for bit, with the kernel that suits their access pattern.

#ifndef WEFT_FORMATS_RASTER_CPU_MOVE_H_
#define WEFT_FORMATS_RASTER_CPU_MOVE_H_

#include <cstddef>
#include <span>

#include "absl/container/inlined_vector.h"
#include "weft/formats/raster/cpu_kernels.h"
#include "weft/formats/raster/plan.h"

namespace weft::internal::raster {

// Chooses a kernel once, for a nest of loops that may then be run from many places.
class Mover {
 public:
  // The loops are merged and in the order of the output. Their table strides are ignored.
  Mover(std::span<const Loop> loops, int element_size);

  // The pointers are to the elements of the first step.
  void Run(const std::byte* src, std::byte* dst) const;

 private:
  Loop Take(int loop);
  Loop TakeInner();
  int FindAdjacentInSource() const;
  bool ChooseTransposing();
  bool ChooseShuffle();
  void ChooseCopy();

  Index start_;                                // In bytes, as is every stride here.
  absl::InlinedVector<Loop, kMaxRank> outer_;  // Those that the kernel does not run.
  Block block_;
  MoveKernel kernel_ = nullptr;
  bool tiled_ = false;
};

// Writes a fill region into `output`.
void Fill(const Region& region, int element_size, std::byte* output);

}  // namespace weft::internal::raster

#endif  // WEFT_FORMATS_RASTER_CPU_MOVE_H_
