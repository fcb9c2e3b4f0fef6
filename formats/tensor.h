// A typed, shaped handle on elements that may be current on the host and on GPUs at once.

#ifndef WEFT_FORMATS_TENSOR_H_
#define WEFT_FORMATS_TENSOR_H_

#include <cstdint>
#include <memory>
#include <type_traits>
#include <utility>

#include "absl/status/statusor.h"
#include "weft/formats/element_type.h"
#include "weft/formats/host_view.h"
#include "weft/formats/lease.h"
#include "weft/formats/pixel_format.h"
#include "weft/formats/shape.h"
#include "weft/formats/storage.h"
#include "weft/framework/status.h"

namespace mediapipe {
class MemoryManager;
}

namespace weft {

// What an integer element q stands for: scale * (q - zero_point).
struct QuantizationParameters {
  friend bool operator==(const QuantizationParameters&, const QuantizationParameters&) = default;

  float scale = 1;
  int zero_point = 0;
};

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
  using QuantizationParameters = ::weft::QuantizationParameters;
  using CpuReadView = HostView::Reader;
  using CpuWriteView = HostView::Writer;

  // Allocates nothing: memory is taken where the tensor is first written. Fails on a bad shape or
  // a size over the limit.
  static absl::StatusOr<Tensor> Create(ElementType type, const Shape& shape);

  // As Create, for a tensor that will be written on the host and then moved to `destination`. Its
  // host memory is then pinned, while the budget lasts, so that the upload needs no copy.
  static absl::StatusOr<Tensor> CreateFor(const Placement& destination, ElementType type,
                                          const Shape& shape);

  // As Create, but throws StatusError.
  Tensor(ElementType type, const Shape& shape, const QuantizationParameters& quantization = {});
  // For calculators ported from MediaPipe. Host memory is always pooled and aligned to
  // HostAllocation::kAlignment, so the manager is not used, and a greater alignment throws.
  Tensor(ElementType type, const Shape& shape, const QuantizationParameters& quantization,
         mediapipe::MemoryManager* manager, int alignment = 0);
  Tensor(ElementType type, const Shape& shape, mediapipe::MemoryManager* manager, int alignment = 0)
      : Tensor(type, shape, QuantizationParameters(), manager, alignment) {}

  // Has no contents, like a tensor that was moved from. Every view of it fails.
  Tensor() = default;

  // The most bytes that one tensor may have, for the whole process: 16 GiB unless set.
  static void SetSizeLimit(int64_t bytes);

  ElementType element_type() const { return spec_.type; }
  int element_size() const { return ElementSize(spec_.type); }
  const Shape& shape() const { return spec_.shape; }
  int64_t bytes() const { return spec_.bytes; }
  const TensorSpec& spec() const { return spec_; }

  // They belong to the handle, and change no element.
  const QuantizationParameters& quantization_parameters() const { return quantization_; }
  void SetQuantizationParameters(const QuantizationParameters& other) { quantization_ = other; }

  // Shared access, after a transfer if the elements are not current there. `where` is whatever the
  // view needs to name its place: a context or queue for the GPU's, and optionally a Layout.
  template <typename View, typename... Where>
  absl::StatusOr<typename View::Reader> Read(Where&&... where) const {
    return As<typename View::Reader>(OpenToRead(View::Locate(where...)), where...);
  }

  // Sole access, to undefined elements. Detaches this handle from any others, makes other copies
  // stale, and makes this place the home. The tensor can be read once the view is destroyed.
  // Fails if a view that this thread opened is still open and no other handle shares the contents.
  template <typename View, typename... Where>
  absl::StatusOr<typename View::Writer> Write(Where&&... where) {
    return As<typename View::Writer>(OpenToWrite(View::Locate(where...), /*preserve=*/false),
                                     where...);
  }

  // As Write, but the view starts with the present elements.
  template <typename View, typename... Where>
  absl::StatusOr<typename View::Writer> Update(Where&&... where) {
    return As<typename View::Writer>(OpenToWrite(View::Locate(where...), /*preserve=*/true),
                                     where...);
  }

  // For calculators ported from MediaPipe. Both throw StatusError. The write view keeps any present
  // elements, and fails if another handle shares them. Through a const handle, which may be that of
  // a shared packet, only the first write is allowed.
  CpuReadView GetCpuReadView() const;
  CpuWriteView GetCpuWriteView();
  CpuWriteView GetCpuWriteView() const;

  // Where this handle's producer put it, and so where its consumers should run. Unlike the set of
  // current copies, it never depends on what other threads have read.
  const Placement& home() const { return home_.storage ? home_ : Placement::Host(); }

  // A handle on the same contents with another home. Sets up any transfer that takes, but does not
  // wait for it; on GL a download may start only with the next transfer, or when it is read. A home
  // with `half_precision` makes new contents instead: float32 still, but rounded to the nearest
  // float16, and to even on a tie. A picture that is held as YUV moves only when it is read.
  absl::StatusOr<Tensor> WithHome(const Placement& home) const;

  // Whether a read at `where` would need no new transfer.
  bool IsCurrent(const Placement& where) const;
  bool ready_on_cpu() const { return IsCurrent(Placement::Host()); }
  bool ready_on_gpu() const { return !home().on_host() && IsCurrent(home()); }

  // A handle on the same contents, with as many elements in another shape. Only dense copies stay
  // current for it.
  absl::StatusOr<Tensor> Reshape(const Shape& shape) const;

  bool SharesContentsWith(const Tensor& other) const {
    return contents_ != nullptr && contents_ == other.contents_;
  }

  // What the last axis means, if it is a picture's channels. Whatever leaves that axis untouched,
  // as Reshape may, passes the format on.
  PixelFormat pixel_format() const { return pixel_format_; }
  // Fails unless the last axis has the format's number of channels. kNone always fits.
  absl::Status SetPixelFormat(PixelFormat format);

  // For storages that wrap memory: gives this handle new contents, which `allocation` holds.
  void Adopt(const Placement& where, std::shared_ptr<Allocation> allocation);

 private:
  template <typename View, typename... Where>
  static absl::StatusOr<View> As(absl::StatusOr<Lease> lease, [[maybe_unused]] Where&... where) {
    if (!lease.ok()) return std::move(lease).status();
    if constexpr (std::is_constructible_v<View, Lease>) {
      return View(*std::move(lease));
    } else {
      return View::Open(*std::move(lease), where...);
    }
  }

  // With only those fields of the layout that matter for this tensor.
  absl::StatusOr<Placement> Resolve(absl::StatusOr<Placement> where) const;
  absl::StatusOr<Lease> OpenToRead(absl::StatusOr<Placement> where) const;
  absl::StatusOr<Lease> OpenToWrite(absl::StatusOr<Placement> where, bool preserve);

  std::shared_ptr<internal::Contents> contents_;
  TensorSpec spec_;
  Placement home_;
  PixelFormat pixel_format_ = PixelFormat::kNone;
  QuantizationParameters quantization_;
};

}  // namespace weft

#endif  // WEFT_FORMATS_TENSOR_H_
