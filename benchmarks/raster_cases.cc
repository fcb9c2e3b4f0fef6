#include "weft/benchmarks/raster_cases.h"

#include <cmath>

namespace weft::internal::raster {
namespace {

using enum ElementType;

Workload ToNhwc(const Operand& nchw) { return {"nchw_to_nhwc", {Transpose{{0, 2, 3, 1}}}, {nchw}}; }

Workload ToNchw(const Operand& nhwc) { return {"nhwc_to_nchw", {Transpose{{0, 3, 1, 2}}}, {nhwc}}; }

Workload TransposeSquare(int64_t side) {
  return {"transpose", {Transpose{}}, {{kFloat32, {side, side}}}};
}

Workload ConcatFour(const Operand& nhwc) {
  return {"concat_channels", {Concat{-1}}, std::vector(4, nhwc)};
}

Workload Crop(const Operand& nhwc, int64_t height, int64_t width) {
  const int64_t top = (nhwc.shape.dims[1] - height) / 2;
  const int64_t left = (nhwc.shape.dims[2] - width) / 2;
  return {"crop", {Slice{{top, left}, {top + height, left + width}, {1, 2}}}, {nhwc}};
}

Workload PadBy16(const Operand& nhwc) {
  return {"pad", {Pad{{0, 16, 16, 0, 0, 16, 16, 0}}}, {nhwc}};
}

Workload FlipWidth(const Operand& nhwc) { return {"flip_w", {Flip{{2}}}, {nhwc}}; }

Workload FoldBlocks(const Operand& nhwc) {
  return {"space_to_depth",
          {Rearrange{"(n)(h y)(w x)(c) -> (n)(h)(w)(y x c)", {{"y", 2}, {"x", 2}}}},
          {nhwc}};
}

Cast Normalise() { return {kFloat32, {0.0171F, 0.0175F, 0.0174F}, {-2.118F, -2.036F, -1.804F}}; }

Workload ToFloatPlanes(const Operand& nhwc) {
  return {"hwc_to_float_chw", {Normalise(), Transpose{{0, 3, 1, 2}}}, {nhwc}};
}

}  // namespace

std::vector<Workload> CpuCases() {
  const Operand frame{kFloat32, {1, 1080, 1920, 3}};
  return {
      ToNhwc({kFloat32, {1, 3, 1080, 1920}}),
      ToNchw(frame),
      ToNhwc({kFloat32, {1, 64, 256, 256}}),
      ToNchw({kFloat32, {1, 256, 256, 64}}),
      TransposeSquare(4096),
      ConcatFour({kFloat32, {1, 256, 256, 16}}),
      Crop(frame, 720, 1280),
      PadBy16(frame),
      FoldBlocks({kFloat32, {1, 512, 512, 16}}),
      FoldBlocks(frame),
      ToFloatPlanes({kUInt8, frame.shape}),
  };
}

std::vector<Workload> GpuCases(bool small) {
  const auto batch = [&](int64_t full) { return small ? 1 : full; };
  const auto side = [&](int64_t full) { return small ? full / 2 : full; };
  const Operand frames{kFloat32, {batch(8), side(1080), side(1920), 3}};
  return {
      ToNhwc({kFloat32, {batch(8), 3, side(1080), side(1920)}}),
      ToNchw(frames),
      ToNchw({kUInt8, {batch(32), side(1080), side(1920), 3}}),
      ToNhwc({kFloat32, {batch(16), 64, side(256), side(256)}}),
      ToNhwc({kFloat16, {batch(32), 64, side(256), side(256)}}),
      TransposeSquare(small ? 1024 : 8192),
      ConcatFour({kFloat32, {batch(16), side(256), side(256), 16}}),
      Crop(frames, side(900), side(1600)),
      PadBy16(frames),
      FoldBlocks(frames),
      FlipWidth(frames),
  };
}

std::vector<Workload> ExtraCases() {
  const Operand picture{kUInt8, {1, 1080, 1920, 3}};
  const Slice halve{{0, 0}, {1080, 1920}, {1, 2}, {2, 2}};
  return {
      FlipWidth(picture),
      Crop(picture, 720, 1280),
      PadBy16(picture),
      ToNchw(picture),
      ToFloatPlanes(picture),
      {"normalise", {Normalise()}, {picture}},
      {"float_chw_to_hwc",
       {Transpose{{0, 2, 3, 1}}, Cast{kUInt8, {255}}},
       {{kFloat32, {1, 3, 1080, 1920}}}},
      ConcatFour({kUInt8, {1, 1080, 1920, 1}}),
      ConcatFour({kFloat32, {1, 540, 960, 3}}),
      ConcatFour({kFloat32, {1, 128, 128, 96}}),
      {"swap_red_blue", {Flip{{3}}}, {picture}},
      {"rotate", {Transpose{{0, 2, 1, 3}}, Flip{{2}}}, {picture}},
      {"transpose", {Transpose{}}, {{kUInt8, {3000, 4000}}}},
      {"mosaic", {halve, Pad{{0, 270, 480, 0, 0, 270, 480, 0}, Pad::Mode::kReflect}}, {picture}},
      ToNchw({kFloat32, {1, 8, 8, 4}}),
  };
}

std::vector<Workload> RandomCases(uint64_t seed, bool large) {
  constexpr uint64_t kCount = 90;
  std::vector<Workload> cases;
  for (uint64_t i = seed * kCount; i < (seed + 1) * kCount; ++i) {
    const double place = i * 7 % 11 / 10.0;  // From 0 to 1, out of step with the kinds.
    cases.push_back(
        RandomWorkload(i, std::llround(std::exp2(large ? 24 + 3 * place : 21 + 4 * place))));
  }
  return cases;
}

}  // namespace weft::internal::raster
