// Pieces of text that Raster's kernels share. An element is held in a uint2.

#ifndef WEFT_GPU_RASTER_KERNEL_PARTS_H_
#define WEFT_GPU_RASTER_KERNEL_PARTS_H_

#include <optional>
#include <set>
#include <string>

#include "weft/gpu/raster/kernels.h"

namespace weft::internal::raster {

// With 0, 1, ... in place of `mark`. So every index into an array is a constant, and the array
// stays in registers.
std::string Repeat(const std::string& text, const char* mark, int times);

// The four words of a chunk, made from values[].
std::string JoinedWords(int width, int chunk);

// Defines WRITE and WRITE_CHUNK for the object `dst`, and PUT and GET for the group's memory.
std::string OutputMacros(int width, int chunk_width, bool is_texture);

// Adds the objects src0, src1, ... and defines src_readWIDTH, which reads the one that the variable
// `source` names.
void AddSources(const std::set<int>& widths, int count, const std::optional<TextureFormat>& texture,
                Kernel& kernel);

// Defines CONVERT(value, index of its scale), and adds the object `scales` if the pass has any.
void AddConversion(const Pass& pass, Kernel& kernel);

}  // namespace weft::internal::raster

#endif  // WEFT_GPU_RASTER_KERNEL_PARTS_H_
