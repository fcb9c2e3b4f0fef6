#include "weft/gpu/driver/gl/copier.h"

#include <algorithm>
#include <string>

#include "absl/strings/substitute.h"
#include "weft/formats/shapes/sizes.h"
#include "weft/framework/status.h"
#include "weft/gpu/driver/lanes.h"

namespace weft::internal {
namespace {

constexpr int kGroupWidth = 32;
constexpr int kGroupHeight = 4;
constexpr int64_t kOffsetAlignment = 256;

constexpr char kBufferShader[] = R"(#version 310 es
layout(local_size_x = 128) in;
layout(std430, binding = 0) readonly buffer From { highp uvec4 from[]; };
layout(std430, binding = 1) writeonly buffer To { highp uvec4 to[]; };
layout(location = 0) uniform highp uint count;
void main() {
  highp uint i = gl_GlobalInvocationID.x;
  if (i < count) to[i] = from[i];
}
)";

// A few groups sweep both pairs of buffers. With more, reads of the host crowd out the writes.
constexpr int kPairGroups = 64;
constexpr char kPairShader[] = R"(#version 310 es
precision highp int;
layout(local_size_x = 128) in;
layout(std430, binding = 0) readonly buffer FromA { uvec4 from_a[]; };
layout(std430, binding = 1) writeonly buffer ToA { uvec4 to_a[]; };
layout(std430, binding = 2) readonly buffer FromB { uvec4 from_b[]; };
layout(std430, binding = 3) writeonly buffer ToB { uvec4 to_b[]; };
layout(location = 0) uniform uvec2 count;
void main() {
  uint first = gl_WorkGroupID.x * 512u + gl_LocalInvocationID.x;
  for (; first < max(count.x, count.y); first += gl_NumWorkGroups.x * 512u) {
    uvec4 a[4], b[4];
    for (uint k = 0u; k < 4u; ++k) {
      uint i = first + k * 128u;
      if (i < count.x) a[k] = from_a[i];
      if (i < count.y) b[k] = from_b[i];
    }
    for (uint k = 0u; k < 4u; ++k) {
      uint i = first + k * 128u;
      if (i < count.y) to_b[i] = b[k];
      if (i < count.x) to_a[i] = a[k];
    }
  }
}
)";

// `band` is the first texel's index in the binding, the first row, the rows and the width.
constexpr char kTextureShader[] = R"(#version 310 es
precision highp float;
precision highp int;
layout(local_size_x = $0, local_size_y = $1) in;
layout(std430, binding = 0) buffer Texels { $2 texels[]; };
layout(location = 0) uniform uvec4 band;
#define uint2 uvec2
#define uint4 uvec4
#define make_uint4 uvec4
$5
$3
void main() {
  uvec2 p = gl_GlobalInvocationID.xy;
  if (p.x >= band.w || p.y >= band.z) return;
  uint i = band.x + p.y * band.w + p.x;
  ivec2 at = ivec2(p.x, band.y + p.y);
  $4
}
)";

// The prefix of the sampler's type, and what turns a fetched `f` back into bits.
std::pair<const char*, const char*> SamplingOf(const TextureFormat& format) {
  using enum ElementType;
  if (format.lane == kFloat32) return {"", "floatBitsToUint(f)"};
  if (format.lane == kFloat16) {
    return {"",
            "uvec4(packHalf2x16(f.xx), packHalf2x16(f.yy), packHalf2x16(f.zz), "
            "packHalf2x16(f.ww))"};
  }
  const bool is_signed = format.lane == kInt8 || format.lane == kInt16 || format.lane == kInt32;
  if (!format.normalized) return {is_signed ? "i" : "u", "uvec4(f)"};
  if (format.lane == kUInt8) return {"", "uvec4(round(f * 255.0))"};
  if (format.lane == kUInt16) return {"", "uvec4(round(f * 65535.0))"};
  return {"", format.lane == kInt8 ? "uvec4(ivec4(round(f * 127.0)))"
                                   : "uvec4(ivec4(round(f * 32767.0)))"};
}

std::string SourceOf(const GlTexture& texture, Access access) {
  const int bits = 8 * ElementSize(texture.format.lane);
  const char* const texel_type = bits == 8 ? "uint" : bits == 16 ? "uvec2" : "uvec4";
  std::string declaration =
      absl::Substitute("layout(binding = 0, rgba$0ui) uniform highp $1 uimage2D image;", bits,
                       access == Access::kRead ? "readonly" : "writeonly");
  std::string statement = absl::Substitute("imageStore(image, at, weft_split$0(texels[i]));", bits);
  if (access == Access::kRead && texture.suits_kernels) {
    statement = absl::Substitute("texels[i] = weft_join$0(imageLoad(image, at));", bits);
  } else if (access == Access::kRead) {
    const auto [prefix, to_bits] = SamplingOf(texture.format);
    declaration = absl::Substitute("uniform highp $0sampler2D image;", prefix);
    statement =
        absl::Substitute("$0vec4 f = texelFetch(image, at, 0); texels[i] = weft_join$1($2 & $3u);",
                         prefix, bits, to_bits, UINT32_MAX >> (32 - bits));
  }
  return absl::Substitute(kTextureShader, kGroupWidth, kGroupHeight, texel_type, declaration,
                          statement, kLanes);
}

}  // namespace

Copier::Copier(std::shared_ptr<EglContext> context, int64_t binding_bytes)
    : context_(std::move(context)),
      binding_bytes_(std::min<int64_t>(binding_bytes, 1 << 30)),
      sampler_(context_, [](GLuint name) { glDeleteSamplers(1, &name); }) {
  // With this, a texture is complete whatever filters the application gave it.
  glGenSamplers(1, &sampler_.name);
  glSamplerParameteri(sampler_.name, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
  glSamplerParameteri(sampler_.name, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
  glBindSampler(0, sampler_.name);
}

absl::Status Copier::Copy(const GlTexture& texture, Access access, GLuint buffer, int64_t offset) {
  const TextureFormat& format = texture.format;
  WEFT_RETURN_IF_ERROR(
      Use(texture_programs_[{format.lane, format.normalized, texture.suits_kernels, access}],
          [&] { return SourceOf(texture, access); }));
  const auto bind = [&](const GlTexture* bound) {
    if (texture.suits_kernels) return BindImage(0, bound, access);
    glBindTexture(GL_TEXTURE_2D, bound != nullptr ? bound->name : 0);
  };
  bind(&texture);
  const int64_t row_bytes = std::max<int64_t>(format.width * format.texel_bytes(), 1);
  const int64_t band = (binding_bytes_ - kOffsetAlignment) / row_bytes;
  for (int64_t row = 0; row < format.height; row += band) {
    const int64_t rows = std::min(band, format.height - row);
    const int64_t start = offset + row * row_bytes;
    const int64_t skipped = start % kOffsetAlignment;
    glBindBufferRange(GL_SHADER_STORAGE_BUFFER, 0, buffer, start - skipped,
                      skipped + rows * row_bytes);
    glUniform4ui(0, ElementsIn(skipped, format.lane) / 4, row, rows, format.width);
    glDispatchCompute((format.width - 1) / kGroupWidth + 1, (rows - 1) / kGroupHeight + 1, 1);
  }
  // A binding would keep the memory after its deletion.
  bind(nullptr);
  glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, 0);
  return absl::OkStatus();
}

absl::Status Copier::Copy(GLuint from, GLuint to, int64_t bytes) {
  WEFT_RETURN_IF_ERROR(Use(buffer_program_, [] { return kBufferShader; }));
  constexpr int64_t kGroupBytes = 128 * kVectorBytes;
  constexpr int64_t kPart = 65535 * kGroupBytes;  // ES 3.1 promises as many groups, and binds it.
  for (int64_t start = 0; start < bytes; start += kPart) {
    const int64_t vectors = DivideUp(std::min(bytes - start, kPart), kVectorBytes);
    glBindBufferRange(GL_SHADER_STORAGE_BUFFER, 0, from, start, vectors * kVectorBytes);
    glBindBufferRange(GL_SHADER_STORAGE_BUFFER, 1, to, start, vectors * kVectorBytes);
    glUniform1ui(0, vectors);
    glDispatchCompute(DivideUp(vectors * kVectorBytes, kGroupBytes), 1, 1);
  }
  for (const GLuint point : {0, 1}) glBindBufferBase(GL_SHADER_STORAGE_BUFFER, point, 0);
  return absl::OkStatus();
}

absl::Status Copier::CopyAtOnce(const Move (&moves)[2]) {
  WEFT_RETURN_IF_ERROR(Use(pair_program_, [] { return kPairShader; }));
  GLuint point = 0;
  for (const Move& move : moves) {
    glBindBufferRange(GL_SHADER_STORAGE_BUFFER, point++, move.from, 0, move.bytes);
    glBindBufferRange(GL_SHADER_STORAGE_BUFFER, point++, move.to, 0, move.bytes);
  }
  glUniform2ui(0, moves[0].bytes / kVectorBytes, moves[1].bytes / kVectorBytes);
  glDispatchCompute(kPairGroups, 1, 1);
  while (point > 0) glBindBufferBase(GL_SHADER_STORAGE_BUFFER, --point, 0);
  return absl::OkStatus();
}

absl::Status Copier::Use(ProgramSlot& slot, absl::FunctionRef<std::string()> source) {
  if (slot == nullptr) {
    auto program = std::make_unique<GlName>(context_, glDeleteProgram);
    program->name = glCreateProgram();
    StartLinking(program->name, source().c_str());
    WEFT_RETURN_IF_ERROR(LinkStatus(program->name));
    slot = std::move(program);
  }
  glUseProgram(slot->name);
  return absl::OkStatus();
}

}  // namespace weft::internal
