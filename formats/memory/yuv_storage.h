// YUV planes as a place where an RGB tensor can be current. A copy from there is the conversion, so
// the coherence rules decide when it is done, and readers on one device share it. Nothing is ever
// copied to there, and it is no tensor's home.

#ifndef WEFT_FORMATS_MEMORY_YUV_STORAGE_H_
#define WEFT_FORMATS_MEMORY_YUV_STORAGE_H_

#include <utility>
#include <vector>

#include "weft/formats/memory/yuv_rows.h"
#include "weft/formats/yuv_planes.h"

namespace weft::internal {

const Placement& YuvPlacement();

inline bool IsHeldAsYuv(const Tensor& tensor) { return tensor.IsCurrent(YuvPlacement()); }

struct YuvAllocation final : Allocation {
  explicit YuvAllocation(YuvPlanes planes) : planes(std::move(planes)) {}
  bool IsWritable() const override { return false; }

  const YuvPlanes planes;
};

YuvWeights WeightsOf(YuvColors colors);

// Keeps the planes open on the host, with whatever padding they have there.
class HostYuv {
 public:
  static absl::StatusOr<HostYuv> Of(const YuvPlanes& planes);

  const YuvRows& rows() const { return rows_; }

 private:
  absl::StatusOr<YuvRows::Plane> Open(const Tensor& plane, int channel);

  std::vector<HostView::Reader> views_;
  YuvRows rows_ = {};
};

}  // namespace weft::internal

#endif  // WEFT_FORMATS_MEMORY_YUV_STORAGE_H_
