#include "weft/formats/wrap.h"

#include <mutex>
#include <utility>

namespace weft {
namespace {

class BorrowedMemory final : public HostAllocation {
 public:
  BorrowedMemory(void* data, WrapOptions options, std::function<absl::Status()> ready)
      : data_(static_cast<std::byte*>(data)),
        options_(std::move(options)),
        ready_(std::move(ready)) {}
  ~BorrowedMemory() override {
    if (options_.release) options_.release();
  }

  absl::Status BeginAccess(Access /*access*/) override {
    if (ready_) std::call_once(awaited_, [this] { status_ = ready_(); });
    return status_;
  }
  bool IsWritable() const override { return options_.writable; }
  std::byte* data() const override { return data_; }

 private:
  std::byte* const data_;
  const WrapOptions options_;
  const std::function<absl::Status()> ready_;
  std::once_flag awaited_;
  absl::Status status_;
};

}  // namespace

absl::StatusOr<Tensor> WrapHostMemory(ElementType type, const Shape& shape, void* data,
                                      WrapOptions options, std::function<absl::Status()> ready) {
  WEFT_ASSIGN_OR_RETURN(Tensor tensor, Tensor::Create(type, shape));
  Layout layout = options.layout.value_or(Layout());
  if (shape.rank() > 0 && shape.dims[0] > 0 && !layout.half_precision &&
      layout.row_stride == tensor.bytes() / shape.dims[0]) {
    layout.row_stride = 0;
  }
  WEFT_ASSIGN_OR_RETURN(const Footprint footprint, FootprintOf(tensor.spec(), layout));
  const int alignment = ElementSize(footprint.type);
  if (footprint.bytes > 0 &&
      (data == nullptr || reinterpret_cast<uintptr_t>(data) % alignment != 0)) {
    return InvalidArgument() << "cannot wrap " << data << " as " << footprint.type
                             << ": the address must be a non-zero multiple of " << alignment;
  }
  tensor.Adopt(Placement::Host().With(layout),
               std::make_shared<BorrowedMemory>(data, std::move(options), std::move(ready)));
  return tensor;
}

}  // namespace weft
