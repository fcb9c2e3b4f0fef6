// YUV planes as a place where an RGB tensor can be current. A copy from there is the conversion, so
// the coherence rules decide when it is done, and readers on one device share it. Nothing is ever
// copied to there, and it is no tensor's home.

#ifndef WEFT_FORMATS_MEMORY_YUV_STORAGE_H_
#define WEFT_FORMATS_MEMORY_YUV_STORAGE_H_

#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "weft/formats/memory/yuv_rows.h"
#include "weft/formats/yuv_planes.h"

namespace weft::internal {

const Placement& YuvPlacement();

inline bool IsHeldAsYuv(const Tensor& tensor) { return tensor.IsCurrent(YuvPlacement()); }

// The planes as a kernel reads them: in tensors of rows and columns, which may all be one.
struct YuvSheets {
  Tensor luma, cb, cr;
  // Chroma sample (x, y) is in the row `chroma_top` + y, and the column `left` + x * `chroma_step`.
  int64_t chroma_top, cb_left, cr_left, chroma_step;
};

// Thread-safe.
class YuvAllocation final : public Allocation, public std::enable_shared_from_this<YuvAllocation> {
 public:
  // Null unless the tensor is held as YUV, and has the shape of that picture.
  static std::shared_ptr<YuvAllocation> Of(const Tensor& tensor);

  explicit YuvAllocation(YuvPlanes planes) : planes_(std::move(planes)) {}

  bool IsWritable() const override { return false; }
  const YuvPlanes& planes() const { return planes_; }
  // Planes that are on the host are joined, once, so that one transfer takes them to `gpu`.
  absl::StatusOr<YuvSheets> SheetsFor(const Placement& gpu);

 private:
  const YuvPlanes planes_;
  std::once_flag joining_;
  absl::StatusOr<Tensor> joined_;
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
