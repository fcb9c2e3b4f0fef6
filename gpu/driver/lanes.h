// Shader functions between a texel's four lanes and its words in a buffer.

#ifndef WEFT_GPU_DRIVER_LANES_H_
#define WEFT_GPU_DRIVER_LANES_H_

namespace weft::internal {

// For GLSL and OpenCL C alike, given uint2, uint4 and make_uint4. A lane to be joined has no bits
// set beyond its size.
inline constexpr char kLanes[] = R"(
uint weft_lane(uint4 v, uint i) { return i < 2u ? (i == 0u ? v.x : v.y) : (i == 2u ? v.z : v.w); }
uint4 weft_pair(uint2 a, uint2 b) { return make_uint4(a.x, a.y, b.x, b.y); }
uint weft_join8(uint4 v) { return v.x | v.y << 8u | v.z << 16u | v.w << 24u; }
uint2 weft_join16(uint4 v) { return v.xz | v.yw << 16u; }
uint4 weft_join32(uint4 v) { return v; }
uint4 weft_split8(uint w) { return make_uint4(w, w >> 8u, w >> 16u, w >> 24u) & 255u; }
uint4 weft_split16(uint2 w) { return make_uint4(w.x, w.x >> 16u, w.y, w.y >> 16u) & 65535u; }
uint4 weft_split32(uint4 w) { return w; }
)";

}  // namespace weft::internal

#endif  // WEFT_GPU_DRIVER_LANES_H_
