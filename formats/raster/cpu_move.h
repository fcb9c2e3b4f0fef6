// Moves elements bit for bit, with the kernel that suits their access pattern.

#ifndef WEFT_FORMATS_RASTER_CPU_MOVE_H_
#define WEFT_FORMATS_RASTER_CPU_MOVE_H_

#include <cstddef>
#include <optional>
#include <span>

#include "absl/container/inlined_vector.h"
#include "weft/formats/raster/cpu_kernels.h"
#include "weft/formats/raster/cpu_shuffle.h"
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
  bool ChooseTransposing(const Crossing& crossing);
  void Cross(const Crossing& crossing, MoveKernel kernel);
  void ChooseCopy();

  Index start_;                                // In bytes, as is every stride here.
  absl::InlinedVector<Loop, kMaxRank> outer_;  // Those that the kernel does not run.
  Block block_;
  MoveKernel kernel_ = nullptr;
  bool tiled_ = false;
  std::optional<Shuffler> shuffler_;  // In place of all the above.
};

// Writes a fill region into `output`.
void Fill(const Region& region, int element_size, std::byte* output);

}  // namespace weft::internal::raster

#endif  // WEFT_FORMATS_RASTER_CPU_MOVE_H_
