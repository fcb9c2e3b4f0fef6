// A GPU kernel, written once for OpenGL ES and OpenCL.
//
// Kernel text is what GLSL ES 3.1 and OpenCL C have in common: `uint`, `int`, `float`, `bool`,
// functions, fixed arrays and control flow, with no implicit conversions. A generated prelude adds:
//
//   uint2, uint4, make_uint2(x, y), make_uint4(x, y, z, w)
//   to_uint, to_int, to_float            convert a value
//   as_uint, as_float                    keep the bits of a float or a uint
//   mul_hi(a, b), clz(x), rint(x)        as in OpenCL, for uint and float
//
// The body also sees the objects' functions and the parameters. So does a function whose first
// parameter is WEFT_SCOPE, and which is passed WEFT_IN_SCOPE. The body alone sees:
//
//   group_index, local_index             which group this is, and which item within it
//   group_memory[], group_barrier()      words that a group shares, and the wait for all its items
//   group_vectors[]                      float4s that a group shares
//
// A kernel with an object of floats also has:
//
//   float4, make_float4(x, y, z, w)      with + - * /, which also take a float on either side
//   splat4(x), lane4(v, i)               a float in every lane; the lane at a uint index
//   mad(a, b, c)                         a * b + c for float4s, which may be rounded only once
//   fabs(x), atan2(y, x)                 and what both languages have: min, exp, step and so on
//   WEFT_INLINE                          before a function, to compile it only where it is called
//   rolled_for                           a loop that the compiler should not unroll

#ifndef WEFT_GPU_KERNEL_KERNEL_H_
#define WEFT_GPU_KERNEL_KERNEL_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "weft/formats/storage.h"
#include "weft/gpu/device/device.h"

namespace weft::internal {

// Memory that a kernel uses. For each width of 8, 16, 32, 64 or 128 bits that it lists, the body
// gets `NAME_readWIDTH(index)` or `NAME_writeWIDTH(index, value)`, with the index in those units.
// Values are uint up to 32 bits, then uint2 and uint4. Items may write different parts of one
// word at once, though that is slow on GL, which has nothing narrower.
//
// A texture is its texels, row after row. It is read by the lane, or by 32 or 128 bits, and written
// by the texel.
struct KernelObject {
  std::string name;
  Access access = Access::kRead;
  std::set<int> widths;
  std::optional<TextureFormat> texture;  // Or else a buffer. Its size is immaterial.
  // For a buffer that is bound from its start, with widths of 32 or 128: values are float and
  // float4.
  bool floats = false;
};

struct Kernel {
  std::vector<KernelObject> objects;    // In the order of Launch::bindings.
  std::vector<std::string> parameters;  // Each a uint, in the order of Launch::parameters.
  std::vector<std::pair<std::string, uint32_t>> constants;  // Known to the compiler.
  int group_size = 64;
  int group_memory_words = 0;
  int group_vectors = 0;
  std::string functions;
  std::string body;
};

// GLSL ES 3.1 or OpenCL C. The kernel's own text is in it unchanged.
std::string GenerateSource(const Kernel& kernel, GpuApi api);

// From the device's cache, if it has compiled this kernel before. If the program's group_limit is
// under the kernel's group_size, the caller must compile a kernel with smaller groups.
absl::StatusOr<std::shared_ptr<const Program>> Compile(const Kernel& kernel, Device& device);

// A compiled kernel, which may share its program with others.
struct Entry {
  std::shared_ptr<const Program> program;
  int index = 0;  // For Launch::entry.
};

// Compile for each kernel, but sooner. The kernels have one group size. No two of them have a
// function or a constant of the same name, or different objects of the same name.
absl::StatusOr<std::vector<Entry>> CompileAll(std::span<const Kernel> kernels, Device& device);

}  // namespace weft::internal

#endif  // WEFT_GPU_KERNEL_KERNEL_H_
