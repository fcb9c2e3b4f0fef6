#include "weft/gpu/kernel/kernel.h"

#include <algorithm>
#include <atomic>
#include <future>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include "weft/framework/status.h"
#include "weft/framework/threads/workers.h"
#include "weft/framework/tracing/tracer.h"
#include "weft/gpu/driver/lanes.h"
#include "weft/gpu/kernel/accessors.h"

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

constexpr char kGlslFloats[] = R"(#define float4 vec4
#define make_float4 vec4
#define splat4 vec4
#define mad(a, b, c) ((a) * (b) + (c))
#define fabs abs
#define atan2 atan
#define WEFT_INLINE
#define rolled_for for
#pragma optionNV(unroll none)
)";

constexpr char kOpenClFloats[] = R"(#define make_float4(x, y, z, w) ((float4)(x, y, z, w))
#define splat4(x) ((float4)(x))
#define WEFT_INLINE static inline __attribute__((always_inline))
#define rolled_for _Pragma("unroll 1") for
)";

constexpr char kFloatLanes[] =
    "WEFT_INLINE float lane4(float4 v, uint i) { "
    "return i < 2u ? (i == 0u ? v.x : v.y) : (i == 2u ? v.z : v.w); }\n";

bool HasFloats(const Kernel& kernel) {
  return std::ranges::any_of(kernel.objects, &KernelObject::floats);
}

std::string Constants(const Kernel& kernel) {
  std::string text;
  for (const auto& [name, value] : kernel.constants) {
    absl::SubstituteAndAppend(&text, "#define $0 $1u\n", name, value);
  }
  return text;
}

std::string Glsl(const Kernel& kernel) {
  std::string text = absl::StrCat(kGlslPrelude, kLanes, Constants(kernel));
  if (HasFloats(kernel)) absl::StrAppend(&text, kGlslFloats, kFloatLanes);
  absl::SubstituteAndAppend(&text,
                            "layout(local_size_x = $0) in;\n"
                            "layout(location = 0) uniform uint weft_uniforms[$1];\n",
                            kernel.group_size, kernel.parameters.size() + 1);
  if (kernel.group_memory_words > 0) {
    absl::StrAppend(&text, "shared uint group_memory[", kernel.group_memory_words, "];\n");
  }
  if (kernel.group_vectors > 0) {
    absl::StrAppend(&text, "shared vec4 group_vectors[", kernel.group_vectors, "];\n");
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

std::string OpenClEntry(const Kernel& kernel, int entry) {
  std::string text = Constants(kernel);
  std::vector<std::string> declarations;
  std::vector<std::string> arguments;  // Only these are restricted, as Oclgrind needs.
  std::vector<std::string> names;
  const auto add = [&](const OpenClArgument& argument) {
    declarations.push_back(argument.type + " " + argument.name);
    arguments.push_back(argument.type + (argument.type.ends_with('*') ? " restrict " : " ") +
                        argument.name);
    names.push_back(argument.name);
  };
  for (const KernelObject& object : kernel.objects) {
    text += OpenClAccessors(object);
    add(OpenClMemory(object));
  }
  for (const std::string& name : kernel.parameters) add({"uint", name});
  // Each argument adds to the time of a launch, so a kernel that needs no offsets takes none.
  if (!std::ranges::all_of(kernel.objects, &KernelObject::floats)) {
    for (const KernelObject& object : kernel.objects) {
      if (!object.texture) add(OpenClOffset(object));
    }
  }
  absl::SubstituteAndAppend(&text, R"(#define WEFT_SCOPE $0
#define WEFT_IN_SCOPE $1
$2
__kernel __attribute__((reqd_work_group_size($3, 1, 1))) void weft_main$4($5) {
uint group_index = get_group_id(0);
uint local_index = get_local_id(0);
)",
                            absl::StrJoin(declarations, ", "), absl::StrJoin(names, ", "),
                            kernel.functions, kernel.group_size, entry,
                            absl::StrJoin(arguments, ", "));
  if (kernel.group_memory_words > 0) {
    absl::StrAppend(&text, "__local uint group_memory[", kernel.group_memory_words, "];\n");
  }
  if (kernel.group_vectors > 0) {
    absl::StrAppend(&text, "__local float4 group_vectors[", kernel.group_vectors, "];\n");
  }
  return absl::StrCat(text, kernel.body, "\n}\n#undef WEFT_SCOPE\n#undef WEFT_IN_SCOPE\n");
}

std::string OpenCl(std::span<const Kernel> kernels) {
  std::string text = absl::StrCat(kOpenClPrelude, kLanes);
  if (std::ranges::any_of(kernels, HasFloats)) absl::StrAppend(&text, kOpenClFloats, kFloatLanes);
  for (int i = 0; i < std::ssize(kernels); ++i) text += OpenClEntry(kernels[i], i);
  return text;
}

// Only OpenCL takes more than one kernel.
absl::StatusOr<std::shared_ptr<const Program>> CompileProgram(std::span<const Kernel> kernels,
                                                              Device& device) {
  const int group_size = kernels[0].group_size;
  if (group_size > device.limits().group_size) {
    return ResourceExhausted() << "a group of " << group_size << " items is over the "
                               << device.limits().group_size << " allowed on " << device.info();
  }
  const bool is_gl = device.info().api == GpuApi::kGl;
  return device.programs().Get(is_gl ? Glsl(kernels[0]) : OpenCl(kernels), group_size);
}

}  // namespace

std::string GenerateSource(const Kernel& kernel, GpuApi api) {
  return api == GpuApi::kGl ? Glsl(kernel) : OpenCl({&kernel, 1});
}

absl::StatusOr<std::shared_ptr<const Program>> Compile(const Kernel& kernel, Device& device) {
  return CompileProgram({&kernel, 1}, device);
}

absl::StatusOr<std::vector<Entry>> CompileAll(std::span<const Kernel> kernels, Device& device) {
  // Each OpenCL program costs a start of the compiler, so kernels share a few.
  constexpr size_t kJoinedPrograms = 3;
  const size_t count = kernels.size();
  const size_t share = device.limits().joins_kernels ? count / kJoinedPrograms + 1 : 1;
  std::vector<Entry> entries(count);
  std::atomic<size_t> next = 0;
  const auto compile = [&, tracer = Tracer::Current()]() -> absl::Status {
    const Tracer::Scope tracing(tracer);
    for (size_t first = 0; (first = next.fetch_add(share)) < count;) {
      const std::span joined = kernels.subspan(first, std::min(share, count - first));
      WEFT_ASSIGN_OR_RETURN(const auto program, CompileProgram(joined, device));
      for (int i = 0; i < std::ssize(joined); ++i) entries[first + i] = {program, i};
    }
    return absl::OkStatus();
  };
  std::vector<std::future<absl::Status>> helpers;
  while (helpers.size() + 1 < std::min<size_t>(AvailableCores(), count / share)) {
    helpers.push_back(std::async(std::launch::async, compile));
  }
  absl::Status status = compile();
  for (std::future<absl::Status>& helper : helpers) status.Update(helper.get());
  WEFT_RETURN_IF_ERROR(status);
  return entries;
}

}  // namespace weft::internal
