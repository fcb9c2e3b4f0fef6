#include "weft/gpu/kernel/kernel.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include "weft/framework/status.h"

namespace weft::internal {
namespace {

constexpr char kGlslPrelude[] = R"(#version 310 es
precision highp float;
precision highp int;
#define uint2 uvec2
#define uint4 uvec4
#define make_uint2 uvec2
#define make_uint4 uvec4
#define to_uint uint
#define to_int int
#define to_float float
#define as_uint floatBitsToUint
#define as_float uintBitsToFloat
#define rint roundEven
#define group_barrier() memoryBarrierShared(); barrier()
uint mul_hi(uint a, uint b) { uint high, low; umulExtended(a, b, high, low); return high; }
uint clz(uint x) { return uint(31 - findMSB(x)); }
)";

constexpr char kOpenClPrelude[] = R"(#pragma OPENCL FP_CONTRACT OFF
#define make_uint2(x, y) ((uint2)(x, y))
#define make_uint4(x, y, z, w) ((uint4)(x, y, z, w))
#define to_uint(x) ((uint)(x))
#define to_int(x) ((int)(x))
#define to_float(x) ((float)(x))
#define group_barrier() barrier(CLK_LOCAL_MEM_FENCE)
)";

// In these templates $0 is the object, $1 the width and $2 the type of that width.
constexpr char kGlslRead[] = "$2 $0_read$1(uint i) { return weft_$0_$1[i]; }\n";
constexpr char kGlslWrite[] = "void $0_write$1(uint i, $2 value) { weft_$0_$1[i] = value; }\n";
constexpr char kGlslReadPart[] = R"(uint $0_read$1(uint i) {
  return weft_$0_32[i / (32u / $1u)] >> (i * $1u & 31u) & ((1u << $1u) - 1u);
}
)";
// Each atomic touches only this part's bits, so the order among the word's writers is immaterial.
constexpr char kGlslWritePart[] = R"(void $0_write$1(uint i, uint value) {
  uint shift = i * $1u & 31u;
  uint mask = ((1u << $1u) - 1u) << shift;
  atomicAnd(weft_$0_32[i / (32u / $1u)], ~mask);
  atomicOr(weft_$0_32[i / (32u / $1u)], value << shift & mask);
}
)";
// OpenCL's buffers are arguments of the kernel, which a function cannot see.
// The `| 0u` widens a narrow value to uint.
constexpr char kOpenClRead[] =
    "#define $0_read$1(i) (((__global const $2*)(weft_$0 + weft_$0_at))[i] | 0u)\n";
constexpr char kOpenClWrite[] =
    "#define $0_write$1(i, value) (((__global $2*)(weft_$0 + weft_$0_at))[i] = ($2)(value))\n";

const char* ValueType(int width) { return width == 128 ? "uint4" : width == 64 ? "uint2" : "uint"; }

std::string GlslObject(const KernelObject& object, int binding) {
  const bool read = object.access == Access::kRead;
  std::set<int> arrays;
  for (int width : object.widths) arrays.insert(std::max(width, 32));
  std::string text;
  for (int width : arrays) {
    absl::SubstituteAndAppend(
        &text, "layout(std430, binding = $3) $4buffer Weft_$0_$1 { $2 weft_$0_$1[]; };\n",
        object.name, width, ValueType(width), binding, read ? "readonly " : "");
  }
  for (int width : object.widths) {
    const absl::string_view whole = read ? kGlslRead : kGlslWrite;
    const absl::string_view part = read ? kGlslReadPart : kGlslWritePart;
    absl::SubstituteAndAppend(&text, width < 32 ? part : whole, object.name, width,
                              ValueType(width));
  }
  return text;
}

std::string OpenClObject(const KernelObject& object) {
  const absl::string_view accessor = object.access == Access::kRead ? kOpenClRead : kOpenClWrite;
  std::string text;
  for (int width : object.widths) {
    const char* stored = width == 8 ? "uchar" : width == 16 ? "ushort" : ValueType(width);
    absl::SubstituteAndAppend(&text, accessor, object.name, width, stored);
  }
  return text;
}

std::string Constants(const Kernel& kernel) {
  std::string text;
  for (const auto& [name, value] : kernel.constants) {
    absl::SubstituteAndAppend(&text, "#define $0 $1u\n", name, value);
  }
  return text;
}

std::string Glsl(const Kernel& kernel) {
  std::string text = absl::StrCat(kGlslPrelude, Constants(kernel));
  absl::SubstituteAndAppend(&text,
                            "layout(local_size_x = $0) in;\n"
                            "layout(location = 0) uniform uint weft_uniforms[$1];\n",
                            kernel.group_size, kernel.parameters.size() + 1);
  if (kernel.group_memory_words > 0) {
    absl::StrAppend(&text, "shared uint group_memory[", kernel.group_memory_words, "];\n");
  }
  int binding = 0;
  for (const KernelObject& object : kernel.objects) text += GlslObject(object, binding++);
  // The groups are laid out in rows, so the last row may have some to spare.
  absl::StrAppend(&text, kernel.functions, R"(
void main() {
uint group_index = gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x;
uint local_index = gl_LocalInvocationID.x;
if (group_index < weft_uniforms[0]) {
)");
  int uniform = 1;
  for (const std::string& name : kernel.parameters) {
    absl::SubstituteAndAppend(&text, "uint $0 = weft_uniforms[$1];\n", name, uniform++);
  }
  return absl::StrCat(text, kernel.body, "\n}\n}\n");
}

std::string OpenCl(const Kernel& kernel) {
  std::string text = absl::StrCat(kOpenClPrelude, Constants(kernel));
  std::vector<std::string> arguments;
  for (const KernelObject& object : kernel.objects) {
    text += OpenClObject(object);
    arguments.push_back(absl::Substitute("__global $0uint4* restrict weft_$1, ulong weft_$1_at",
                                         object.access == Access::kRead ? "const " : "",
                                         object.name));
  }
  for (const std::string& name : kernel.parameters) arguments.push_back("uint " + name);
  absl::SubstituteAndAppend(&text, R"($0
__kernel __attribute__((reqd_work_group_size($1, 1, 1))) void weft_main($2) {
uint group_index = get_group_id(0);
uint local_index = get_local_id(0);
)",
                            kernel.functions, kernel.group_size, absl::StrJoin(arguments, ", "));
  if (kernel.group_memory_words > 0) {
    absl::StrAppend(&text, "__local uint group_memory[", kernel.group_memory_words, "];\n");
  }
  return absl::StrCat(text, kernel.body, "\n}\n");
}

}  // namespace

std::string GenerateSource(const Kernel& kernel, GpuApi api) {
  return api == GpuApi::kGl ? Glsl(kernel) : OpenCl(kernel);
}

absl::StatusOr<std::shared_ptr<const Program>> Compile(const Kernel& kernel, Device& device) {
  if (kernel.group_size > device.limits().group_size) {
    return ResourceExhausted() << "a group of " << kernel.group_size << " items is over the "
                               << device.limits().group_size << " allowed on " << device.info();
  }
  return device.GetProgram(GenerateSource(kernel, device.info().api), kernel.group_size);
}

}  // namespace weft::internal
