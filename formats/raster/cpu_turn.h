// Transposes straight from the source to the output, in tiles whose sides may each span several
// loops.

#ifndef WEFT_FORMATS_RASTER_CPU_TURN_H_
#define WEFT_FORMATS_RASTER_CPU_TURN_H_

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "weft/formats/raster/cpu_kernels.h"
#include "weft/formats/raster/tiles.h"

namespace weft::internal::raster {

class Turner {
 public:
  // The loops move items of `item` bytes, and their strides are in bytes. Nothing unless whole
  // vectors are contiguous along some loops in the source, and along others in the output.
  static std::optional<Turner> For(std::span<const Loop> loops, int64_t item);

  // Whether it writes whole lines at a time. Otherwise a shuffle may be quicker.
  bool is_wide() const { return is_wide_; }

  // As Mover's.
  void Run(const std::byte* src, std::byte* dst, Index after) const;

 private:
  Index start_;
  std::vector<TiledLoop<Index>> loops_;
  TurnedTile tile_;
  TurnKernel kernel_ = nullptr;
  bool is_wide_ = false;
};

}  // namespace weft::internal::raster

#endif  // WEFT_FORMATS_RASTER_CPU_TURN_H_
