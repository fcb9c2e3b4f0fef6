#include "weft/gpu/kernel/accessors.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"

namespace weft::internal {
namespace {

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
// The `| 0u` widens a narrow value to uint.
constexpr char kOpenClRead[] =
    "#define $0_read$1(i) (((__global const $2*)(weft_$0 + weft_$0_at))[i] | 0u)\n";
constexpr char kOpenClWrite[] =
    "#define $0_write$1(i, value) (((__global $2*)(weft_$0 + weft_$0_at))[i] = ($2)(value))\n";
constexpr char kOpenClReadFloats[] = "#define $0_read$1(i) (((__global const $2*)weft_$0)[i])\n";
constexpr char kOpenClWriteFloats[] =
    "#define $0_write$1(i, value) (((__global $2*)weft_$0)[i] = (value))\n";

// A texture is reached through `uint4 NAME_fetch(texel)` or `NAME_store(texel, uint4)`, which give
// and take the bits of its lanes. $0 is the object.

// GL can bind any texture as unsigned integers. $1 is the binding and $2 the bits in a lane.
constexpr char kGlslFetch[] =
    R"(layout(binding = $1, rgba$2ui) uniform highp readonly uimage2D weft_$0;
uint4 $0_fetch(uint t) {
  uint width = uint(imageSize(weft_$0).x);
  return imageLoad(weft_$0, ivec2(t % width, t / width));
}
)";
constexpr char kGlslStore[] =
    R"(layout(binding = $1, rgba$2ui) uniform highp writeonly uimage2D weft_$0;
void $0_store(uint t, uint4 v) {
  uint width = uint(imageSize(weft_$0).x);
  imageStore(weft_$0, ivec2(t % width, t / width), v);
}
)";
// OpenCL always converts, so $1 comes from OpenClConverters.
constexpr char kOpenClFetch[] = R"(uint4 weft_$0_fetch(__read_only image2d_t image, uint t) {
  uint width = get_image_width(image);
  ushort4 halves;
  $1
}
#define $0_fetch(t) weft_$0_fetch(weft_$0, t)
)";
constexpr char kOpenClStore[] =
    R"(void weft_$0_store(__write_only image2d_t image, uint t, uint4 v) {
  uint width = get_image_width(image);
  ushort4 halves = convert_ushort4(v);
  $1
}
#define $0_store(t, v) weft_$0_store(weft_$0, t, v)
)";

const char* ValueType(const KernelObject& object, int width) {
  if (object.floats) return width == 128 ? "float4" : "float";
  return width == 128 ? "uint4" : width == 64 ? "uint2" : "uint";
}

int LaneBits(const KernelObject& object) { return 8 * ElementSize(object.texture->lane); }

// The statements that end kOpenClFetch and kOpenClStore, with $0 for the image and the position.
std::pair<const char*, const char*> OpenClConverters(const TextureFormat& format) {
  using enum ElementType;
  const auto is = [&](ElementType lane, bool normalized = false) {
    return format.lane == lane && format.normalized == normalized;
  };
  if (is(kFloat32)) return {"return as_uint4(read_imagef($0));", "write_imagef($0, as_float4(v));"};
  if (is(kFloat16)) {
    return {"vstore_half4(read_imagef($0), 0, (half*)&halves); return convert_uint4(halves);",
            "write_imagef($0, vload_half4(0, (half*)&halves));"};
  }
  if (is(kUInt8, true)) {
    return {"return convert_uint4_rte(read_imagef($0) * 255.0f);",
            "write_imagef($0, convert_float4(v) / 255.0f);"};
  }
  if (is(kUInt16, true)) {
    return {"return convert_uint4_rte(read_imagef($0) * 65535.0f);",
            "write_imagef($0, convert_float4(v) / 65535.0f);"};
  }
  if (is(kInt8)) {
    return {"return as_uint4(read_imagei($0)) & 255u;",
            "write_imagei($0, as_int4(v << 24) >> 24);"};
  }
  if (is(kInt16)) {
    return {"return as_uint4(read_imagei($0)) & 65535u;",
            "write_imagei($0, as_int4(v << 16) >> 16);"};
  }
  if (is(kInt32)) return {"return as_uint4(read_imagei($0));", "write_imagei($0, as_int4(v));"};
  return {"return read_imageui($0);", "write_imageui($0, v);"};
}

// An expression for unit `i` of that width. $0 is the object.
const char* TextureRead(int lane_bits, int width) {
  if (width == lane_bits) return "weft_lane($0_fetch((i) / 4u), (i) % 4u)";
  if (lane_bits == 32) return "$0_fetch(i)";
  if (lane_bits == 16) {
    return width == 32
               ? "weft_lane(weft_join16($0_fetch((i) / 2u)).xyxy, (i) % 2u)"
               : "weft_pair(weft_join16($0_fetch((i) * 2u)), weft_join16($0_fetch((i) * 2u + 1u)))";
  }
  return width == 32
             ? "weft_join8($0_fetch(i))"
             : "make_uint4(weft_join8($0_fetch((i) * 4u)), weft_join8($0_fetch((i) * 4u + 1u)), "
               "weft_join8($0_fetch((i) * 4u + 2u)), weft_join8($0_fetch((i) * 4u + 3u)))";
}

std::string TextureMacros(const KernelObject& object) {
  const int lane_bits = LaneBits(object);
  if (object.access == Access::kWrite) {
    return absl::Substitute("#define $0_write$1(i, value) $0_store(i, weft_split$2(value))\n",
                            object.name, 4 * lane_bits, lane_bits);
  }
  std::string text;
  for (const int width : object.widths) {
    absl::StrAppend(&text, "#define ", object.name, "_read", width, "(i) ",
                    absl::Substitute(absl::string_view(TextureRead(lane_bits, width)), object.name),
                    "\n");
  }
  return text;
}

}  // namespace

std::string GlslAccessors(const KernelObject& object, int binding) {
  const bool read = object.access == Access::kRead;
  if (object.texture) {
    const absl::string_view texels = read ? kGlslFetch : kGlslStore;
    return absl::Substitute(texels, object.name, binding, LaneBits(object)) + TextureMacros(object);
  }
  std::set<int> arrays;
  for (int width : object.widths) arrays.insert(std::max(width, 32));
  // Without `restrict`, no load may be moved above a store.
  const std::string qualifiers =
      absl::StrCat(arrays.size() == 1 && object.floats ? "restrict " : "", read ? "readonly " : "");
  std::string text;
  for (int width : arrays) {
    absl::SubstituteAndAppend(
        &text, "layout(std430, binding = $3) $4buffer Weft_$0_$1 { $2 weft_$0_$1[]; };\n",
        object.name, width, ValueType(object, width), binding, qualifiers);
  }
  for (int width : object.widths) {
    const absl::string_view whole = read ? kGlslRead : kGlslWrite;
    const absl::string_view part = read ? kGlslReadPart : kGlslWritePart;
    absl::SubstituteAndAppend(&text, width < 32 ? part : whole, object.name, width,
                              ValueType(object, width));
  }
  return text;
}

std::string OpenClAccessors(const KernelObject& object) {
  const bool read = object.access == Access::kRead;
  if (object.texture) {
    const auto [fetch, store] = OpenClConverters(*object.texture);
    const absl::string_view texels = read ? kOpenClFetch : kOpenClStore;
    const std::string ending = absl::Substitute(absl::string_view(read ? fetch : store),
                                                "image, (int2)(t % width, t / width)");
    return absl::Substitute(texels, object.name, ending) + TextureMacros(object);
  }
  const absl::string_view accessor = object.floats ? (read ? kOpenClReadFloats : kOpenClWriteFloats)
                                                   : (read ? kOpenClRead : kOpenClWrite);
  std::string text;
  for (int width : object.widths) {
    const char* stored = width == 8 ? "uchar" : width == 16 ? "ushort" : ValueType(object, width);
    absl::SubstituteAndAppend(&text, accessor, object.name, width, stored);
  }
  return text;
}

OpenClArgument OpenClMemory(const KernelObject& object) {
  const bool read = object.access == Access::kRead;
  const std::string name = "weft_" + object.name;
  if (object.texture) return {read ? "__read_only image2d_t" : "__write_only image2d_t", name};
  return {read ? "__global const uint4*" : "__global uint4*", name};
}

OpenClArgument OpenClOffset(const KernelObject& object) {
  return {"ulong", "weft_" + object.name + "_at"};
}

}  // namespace weft::internal
