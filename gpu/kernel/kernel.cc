#include "weft/gpu/kernel/kernel.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include "weft/framework/status.h"
#include "weft/gpu/kernel/accessors.h"
#include "weft/gpu/kernel/lanes.h"

namespace weft::internal {
namespace {

constexpr char kGlslPrelude[] = R"(#version 310 es
#extension GL_EXT_shader_implicit_conversions : enable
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
#define WEFT_SCOPE bool weft_scope
#define WEFT_IN_SCOPE true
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

std::string Constants(const Kernel& kernel) {
  std::string text;
  for (const auto& [name, value] : kernel.constants) {
    absl::SubstituteAndAppend(&text, "#define $0 $1u\n", name, value);
  }
  return text;
}

std::string Glsl(const Kernel& kernel) {
  std::string text = absl::StrCat(kGlslPrelude, kLanes, Constants(kernel));
  absl::SubstituteAndAppend(&text,
                            "layout(local_size_x = $0) in;\n"
                            "layout(location = 0) uniform uint weft_uniforms[$1];\n",
                            kernel.group_size, kernel.parameters.size() + 1);
  if (kernel.group_memory_words > 0) {
    absl::StrAppend(&text, "shared uint group_memory[", kernel.group_memory_words, "];\n");
  }
  int buffers = 0;
  int textures = 0;
  for (const KernelObject& object : kernel.objects) {
    text += GlslAccessors(object, object.texture ? textures++ : buffers++);
  }
  int uniform = 1;
  for (const std::string& name : kernel.parameters) {
    absl::SubstituteAndAppend(&text, "#define $0 weft_uniforms[$1]\n", name, uniform++);
  }
  // The groups are laid out in rows, so the last row may have some to spare.
  return absl::StrCat(text, kernel.functions, R"(
void main() {
uint group_index = gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x;
uint local_index = gl_LocalInvocationID.x;
if (group_index < weft_uniforms[0]) {
)",
                      kernel.body, "\n}\n}\n");
}

std::string OpenCl(const Kernel& kernel) {
  std::string text = absl::StrCat(kOpenClPrelude, kLanes, Constants(kernel));
  std::vector<std::string> declarations;
  std::vector<std::string> names;
  const auto add = [&](const OpenClArgument& argument) {
    declarations.push_back(argument.type + " " + argument.name);
    names.push_back(argument.name);
  };
  for (const KernelObject& object : kernel.objects) {
    text += OpenClAccessors(object);
    for (const OpenClArgument& argument : OpenClArguments(object)) add(argument);
  }
  for (const std::string& name : kernel.parameters) add({"uint", name});
  absl::SubstituteAndAppend(&text, R"(#define WEFT_SCOPE $0
#define WEFT_IN_SCOPE $1
$2
__kernel __attribute__((reqd_work_group_size($3, 1, 1))) void weft_main(WEFT_SCOPE) {
uint group_index = get_group_id(0);
uint local_index = get_local_id(0);
)",
                            absl::StrJoin(declarations, ", "), absl::StrJoin(names, ", "),
                            kernel.functions, kernel.group_size);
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
  return device.programs().Get(GenerateSource(kernel, device.info().api), kernel.group_size);
}

}  // namespace weft::internal
