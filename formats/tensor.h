// A typed, shaped handle on elements that may be current on the host and on GPUs at once.

#ifndef WEFT_FORMATS_TENSOR_H_
#define WEFT_FORMATS_TENSOR_H_

#include <cstdint>
#include <memory>
#include <utility>

#include "absl/status/statusor.h"
#include "weft/formats/element_type.h"
#include "weft/formats/host_view.h"
#include "weft/formats/lease.h"
#include "weft/formats/pixel_format.h"
#include "weft/formats/shape.h"
#include "weft/formats/storage.h"
#include "weft/framework/status.h"

namespace weft {

// A Tensor is a value: copying one is cheap, and no write changes what another handle sees.
//
//   WEFT_ASSIGN_OR_RETURN(Tensor tensor, Tensor::Create(ElementType::kFloat32, {2, 3}));
//   {
//     WEFT_ASSIGN_OR_RETURN(auto out, tensor.Write<HostView>());
//     std::ranges::fill(out.elements<float>(), 1.0f);
//   }
//   WEFT_ASSIGN_OR_RETURN(Tensor on_gpu, tensor.WithHome(gpu_placement));  // Uploads, this once.
//
// Const methods may be called from any number of threads, and so may any methods of different
// handles. A tensor may outlive its graph and be destroyed on any thread.
class Tensor {
 public:
  using ElementType = ::weft::ElementType;
  using Shape = ::weft::Shape;
  using CpuReadView = HostView::Reader;
  using CpuWriteView = HostView::Writer;

  // Allocates nothing: memory is taken where the tensor is first written. Fails on a bad shape or
  // a size over the limit.
  static absl::StatusOr<Tensor> Create(ElementType type, const Shape& shape);

  // As Create, but throws StatusError.
  Tensor(ElementType type, const Shape& shape);

  // Has no contents, like a tensor that was moved from. Every view of it fails.
  Tensor() = default;

  // The most bytes that one tensor may have, for the whole process: 16 GiB unless set.
  static void SetSizeLimit(int64_t bytes);

  ElementType element_type() const { return spec_.type; }
  int element_size() const { return ElementSize(spec_.type); }
  const Shape& shape() const { return spec_.shape; }
  int64_t bytes() const { return spec_.bytes; }

  // Shared access, after a transfer if the elements are not current there. `where` is whatever the
  // view needs to name its place: nothing for HostView, a device for the others.
  template <typename View, typename... Where>
  absl::StatusOr<typename View::Reader> Read(const Where&... where) const {
    return As<typename View::Reader>(OpenToRead(View::Locate(where...)));
  }

  // Sole access, to undefined elements. Detaches this handle from any others, makes other copies
  // stale, and makes this place the home. The tensor can be read once the view is destroyed.
  // Fails if this thread holds another view and no other handle shares the contents.
  template <typename View, typename... Where>
  absl::StatusOr<typename View::Writer> Write(const Where&... where) {
    return As<typename View::Writer>(OpenToWrite(View::Locate(where...), /*preserve=*/false));
  }

  // As Write, but the view starts with the present elements.
  template <typename View, typename... Where>
  absl::StatusOr<typename View::Writer> Update(const Where&... where) {
    return As<typename View::Writer>(OpenToWrite(View::Locate(where...), /*preserve=*/true));
  }

  // For calculators ported from MediaPipe. Both throw StatusError. The second keeps any present
  // elements, and fails if another handle shares them.
  CpuReadView GetCpuReadView() const;
  CpuWriteView GetCpuWriteView() const;

  // Where this handle's producer put it, and so where its consumers should run. Unlike the set of
  // current copies, it never depends on what other threads have read.
  const Placement& home() const { return home_.storage ? home_ : Placement::Host(); }

  // A handle on the same contents with another home. Starts any transfer that takes, but does not
  // wait for it to finish.
  absl::StatusOr<Tensor> WithHome(const Placement& home) const;

  // Whether a read at `where` would need no new transfer.
  bool IsCurrent(const Placement& where) const;
  bool ready_on_cpu() const { return IsCurrent(Placement::Host()); }

  // A handle on the same contents, with as many elements in another shape.
  absl::StatusOr<Tensor> Reshape(const Shape& shape) const;

  bool SharesContentsWith(const Tensor& other) const {
    return contents_ != nullptr && contents_ == other.contents_;
  }

  // What the last axis means, if it is a picture's channels. Whatever leaves that axis untouched,
  // as Reshape may, passes the format on.
  PixelFormat pixel_format() const { return pixel_format_; }
  // Fails unless the last axis has the format's number of channels. kNone always fits.
  absl::Status SetPixelFormat(PixelFormat format);

 private:
  template <typename View>
  static absl::StatusOr<View> As(absl::StatusOr<Lease> lease) {
    if (!lease.ok()) return std::move(lease).status();
    return View(*std::move(lease));
  }

  absl::Status CheckUsable(const Placement& where) const;
  absl::StatusOr<Lease> OpenToRead(const Placement& where) const;
  absl::StatusOr<Lease> OpenToWrite(const Placement& where, bool preserve);

  std::shared_ptr<internal::Contents> contents_;
  TensorSpec spec_;
  Placement home_;
  PixelFormat pixel_format_ = PixelFormat::kNone;
};

}  // namespace weft

#endif  // WEFT_FORMATS_TENSOR_H_
