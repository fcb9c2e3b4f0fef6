// Gathers the regions of a pass that can share a launch.

#ifndef WEFT_GPU_RASTER_BATCHES_H_
#define WEFT_GPU_RASTER_BATCHES_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "weft/gpu/raster/records.h"
#include "weft/gpu/raster/windows.h"

namespace weft::internal::raster {

struct Batch {
  Variant variant;
  std::vector<int> inputs;  // One for each source. None for a fill.
  Windows windows;
  Launch launch;  // Its parameters and groups.
  std::vector<std::byte> records;
};

// Which of a pass's surfaces are textures, none of them larger than a window.
struct Textures {
  friend bool operator==(const Textures&, const Textures&) = default;

  bool has_any() const {
    return output ||
           std::ranges::count(inputs, std::optional<TextureFormat>()) < std::ssize(inputs);
  }

  std::vector<std::optional<TextureFormat>> inputs;
  std::optional<TextureFormat> output;
};

// Resets `textures.output`, for a buffer to serve instead, unless the pass writes whole texels.
std::vector<Batch> MakeBatches(const Pass& pass, const Target& target, Textures& textures);

}  // namespace weft::internal::raster

#endif  // WEFT_GPU_RASTER_BATCHES_H_
