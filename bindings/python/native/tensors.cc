#include "weft/bindings/python/native/tensors.h"

#include <dlpack/dlpack.h>

#include <algorithm>
#include <atomic>

#include "weft/bindings/python/native/threads.h"
#include "weft/formats/dlpack.h"
#include "weft/formats/yuv.h"

namespace weft::internal::python {
namespace {

// In the layout that it has on the host, so that padded rows need no copy.
HostView::Reader ReadAsItIs(const Tensor& tensor) {
  return Take(tensor.Read<HostView>(tensor.home().layout));
}

Tensor CopyOf(const Tensor& array, const Placement& destination) {
  Tensor copy = Take(Tensor::CreateFor(destination, array.element_type(), array.shape()));
  const HostView::Reader source = ReadAsItIs(array);
  const HostView::Writer target = Take(copy.Write<HostView>(array.home().layout));
  // GCC 12 makes std::ranges::copy of constant bytes a loop over single bytes.
  std::copy_n(source.bytes().data(), source.bytes().size(), target.bytes().data());
  return copy;
}

struct Imported {
  Tensor tensor;
  bool is_shared;  // Otherwise its strides have needed a copy.
};

// `description` is what the hook describe_array gives for an array.
Imported ImportArray(Arguments description) {
  enum { kOwner, kAddress, kTypeCode, kItemSize, kShape, kStrides };
  struct Array {
    SharedRef owner;
    std::vector<int64_t> shape, strides;
    DLManagedTensor managed = {.dl_tensor = {.device = {kDLCPU}}};
  };
  auto array = std::make_unique<Array>(Array{.owner = Share(description[kOwner])});
  const auto bytes = static_cast<uint8_t>(IntOf(description[kItemSize]));
  for (const Ref& extent : ItemsOf(description[kShape])) array->shape.push_back(IntOf(extent));
  for (const Ref& step : ItemsOf(description[kStrides]))
    array->strides.push_back(IntOf(step) / bytes);
  array->managed = {
      .dl_tensor = {.data = PyLong_AsVoidPtr(description[kAddress]),
                    .device = {kDLCPU, 0},
                    .ndim = static_cast<int>(array->shape.size()),
                    .dtype = {static_cast<uint8_t>(IntOf(description[kTypeCode])),
                              static_cast<uint8_t>(8 * bytes), 1},
                    .shape = array->shape.data(),
                    .strides = array->strides.data()},
      .manager_ctx = array.get(),
      .deleter = [](DLManagedTensor* self) { delete static_cast<Array*>(self->manager_ctx); }};
  const std::weak_ptr<PyObject> owner = array->owner;
  Tensor tensor = Take(FromDlpack(&array->managed));
  std::ignore = array.release();
  return {std::move(tensor), !owner.expired()};
}

// What a weft.Tensor or one of its arrays holds. A forked child has none of the GPU's threads, so
// it neither waits for them nor gives memory back to them.
struct HeldTensor {
  struct Parts {
    Tensor tensor;
    std::optional<HostView::Reader> view;
  };

  explicit HeldTensor(const Tensor& tensor) : parts(std::make_unique<Parts>(Parts{tensor})) {}
  ~HeldTensor() {
    if (forks != ForkCount()) std::ignore = parts.release();
  }

  const Tensor& Get() const {
    if (forks == ForkCount() || parts->tensor.ready_on_cpu() || parts->tensor.home().on_host()) {
      return parts->tensor;
    }
    throw StatusError(FailedPrecondition() << "the tensor is on a GPU of the parent process");
  }

  std::unique_ptr<Parts> parts;
  const int forks = ForkCount();
};

Ref DescribeTensor(const Tensor& tensor) {
  return Tuple({Capsule(std::make_unique<HeldTensor>(tensor)), List(tensor.shape().dims, Int),
                Text(ElementTypeName(tensor.element_type()))});
}

Ref ShareArray(Arguments arguments) {
  return DescribeTensor(ImportArray(Arguments(arguments[0])).tensor);
}

Ref ShareYuv(Arguments arguments) {
  enum { kOwner, kWidth, kHeight, kColors, kLuma, kCb, kCr };
  const auto plane = [](Arguments parts) {
    return YuvMemory::Plane{PyLong_AsVoidPtr(parts[0]), IntOf(parts[1]), IntOf(parts[2]),
                            IntOf(parts[3])};
  };
  const YuvMemory memory = {.width = static_cast<int>(IntOf(arguments[kWidth])),
                            .height = static_cast<int>(IntOf(arguments[kHeight])),
                            .colors = static_cast<YuvColors>(IntOf(arguments[kColors])),
                            .luma = plane(Arguments(arguments[kLuma])),
                            .cb = plane(Arguments(arguments[kCb])),
                            .cr = plane(Arguments(arguments[kCr]))};
  return DescribeTensor(Take(WrapYuv(memory, [owner = Share(arguments[kOwner])] {})).tensor());
}

Ref ReadTensor(Arguments arguments) {
  auto held = std::make_unique<HeldTensor>(Inside<HeldTensor>(arguments[0]).Get());
  auto& [tensor, view] = *held->parts;
  Layout layout = {.row_stride = tensor.home().layout.row_stride};
  if (!tensor.IsCurrent(HostView::Locate(layout))) layout = {};
  {
    std::optional<GilRelease> release;
    if (!tensor.home().on_host()) release.emplace();
    view.emplace(Take(tensor.Read<HostView>(layout)));
  }
  const Ref address(PyLong_FromVoidPtr(const_cast<std::byte*>(view->bytes().data())));
  return Tuple({Capsule(std::move(held)), address, Int(layout.row_stride)});
}

}  // namespace

class Loan final : public HostAllocation {
 public:
  explicit Loan(const Tensor& array) : array_(ReadAsItIs(array)) {}

  absl::Status BeginAccess(Access /*access*/) override { return absl::OkStatus(); }
  bool IsWritable() const override { return false; }
  std::byte* data() const override { return const_cast<std::byte*>(data_.load()); }

  void MoveToOwnMemory() {
    copy_.assign(array_.bytes().begin(), array_.bytes().end());
    data_ = copy_.data();
  }

 private:
  const HostView::Reader array_;  // It stays, so that an address from before the move is safe.
  std::vector<std::byte> copy_;
  std::atomic<const std::byte*> data_ = array_.bytes().data();
};

Loans::~Loans() {
  for (Entry& entry : entries_) {
    entry.lent = {};
    if (const std::shared_ptr<Loan> loan = entry.loan.lock()) loan->MoveToOwnMemory();
  }
}

Tensor Loans::Lend(const Tensor& array) {
  const auto loan = std::make_shared<Loan>(array);
  Tensor lent = array;
  lent.Adopt(array.home(), loan);
  entries_.push_back({array, lent, loan});
  return lent;
}

void Loans::Settle(std::map<std::string, Packet>& outputs) {
  for (Entry& entry : entries_) {
    for (auto& [name, packet] : outputs) {
      if (!packet.Has<Tensor>() && !packet.Has<Image>()) continue;
      const Tensor& output =
          packet.Has<Image>() ? packet.Get<Image>().tensor() : packet.Get<Tensor>();
      if (!output.SharesContentsWith(entry.lent)) continue;
      packet = MakePacket<Tensor>(Take(entry.array.Reshape(output.shape())));
    }
    entry.lent = {};
  }
}

bool Loans::AreOutstanding() const {
  return std::ranges::any_of(entries_, [](const Entry& entry) { return !entry.loan.expired(); });
}

std::optional<Tensor> TensorFrom(PyObject* object, const Intake& intake) {
  const Ref description = Call(GetHooks().describe_array, {Ref::To(object)});
  if (description == Py_None) return std::nullopt;
  if (IsCapsule<HeldTensor>(description)) return Inside<HeldTensor>(description).Get();
  const Imported array = ImportArray(Arguments(description));
  if (!array.is_shared) return array.tensor;
  if (intake.loans != nullptr && intake.destination.on_host()) {
    return intake.loans->Lend(array.tensor);
  }
  return WithoutGil([&] { return CopyOf(array.tensor, intake.destination); });
}

std::optional<Image> ImageFrom(PyObject* object, const Intake& intake) {
  const std::optional<Tensor> tensor = TensorFrom(object, intake);
  if (!tensor) return std::nullopt;
  const Dims& dims = tensor->shape().dims;
  return Take(
      Image::FromTensor(dims.size() == 2 ? Take(tensor->Reshape({dims[0], dims[1], 1})) : *tensor));
}

Ref TensorToPython(const Tensor& tensor) {
  if (tensor.element_type() == ElementType::kNone) return None();
  return Call(GetHooks().make_tensor, {DescribeTensor(tensor)});
}

Functions TensorFunctions() {
  return {Function<ShareArray>("share_array"), Function<ShareYuv>("share_yuv"),
          Function<ReadTensor>("read_tensor")};
}

}  // namespace weft::internal::python
