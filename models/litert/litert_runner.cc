#include "weft/models/litert/litert_runner.h"

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <sstream>
#include <string>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"

namespace weft::internal::litert {
namespace {

using enum ElementType;

// By LiteRT's number for them.
constexpr ElementType kTypes[] = {kNone, kFloat32, kInt32, kUInt8, kInt64,   kNone,
                                  kBool, kInt16,   kNone,  kInt8,  kFloat16, kFloat64,
                                  kNone, kUInt64,  kNone,  kNone,  kUInt32,  kUInt16};

absl::StatusOr<Shape> ShapeOf(const Layout& layout) {
  WEFT_RET_CHECK(layout.rank() <= std::size(layout.dims));
  return Shape::Create(std::vector<int64_t>(layout.dims, layout.dims + layout.rank()));
}

absl::StatusOr<Layout> LayoutOf(const Shape& shape) {
  Layout layout = {.rank_and_flags = static_cast<uint32_t>(shape.rank())};
  if (shape.rank() > std::ssize(layout.dims) || shape.num_elements() == 0 ||
      shape.num_elements() > INT32_MAX) {
    return InvalidArgument() << "LiteRT cannot take a tensor of shape " << shape;
  }
  std::ranges::copy(shape.dims, layout.dims);
  return layout;
}

// A tensor of the same type as `tensor`, whose first elements it has.
absl::StatusOr<Tensor> CopyOf(const Tensor& tensor, const Shape& shape) {
  WEFT_ASSIGN_OR_RETURN(Tensor copy, Tensor::Create(tensor.element_type(), shape));
  WEFT_ASSIGN_OR_RETURN(const auto source, tensor.Read<HostView>());
  WEFT_ASSIGN_OR_RETURN(const auto target, copy.Write<HostView>());
  std::copy_n(source.bytes().begin(), copy.bytes(), target.bytes().begin());
  return copy;
}

// LiteRT wants aligned memory, and XNNPACK may read a little past its end. The host's pool allows
// for both; other memory may not.
absl::StatusOr<HostView::Reader> ReadForEngine(const Tensor& tensor) {
  constexpr uintptr_t kPage = 4096, kOverread = 16;
  WEFT_ASSIGN_OR_RETURN(HostView::Reader view, tensor.Read<HostView>());
  const auto begin = reinterpret_cast<uintptr_t>(view.bytes().data());
  const uintptr_t last = begin + tensor.bytes() - 1;
  if (begin % HostAllocation::kAlignment == 0 && last / kPage == (last + kOverread) / kPage)
    return view;
  WEFT_ASSIGN_OR_RETURN(const Tensor copy, CopyOf(tensor, tensor.shape()));
  return copy.Read<HostView>();
}

// LiteRT's handles on the memory of tensors, which stays in view while this lives.
template <typename View>
class Buffers {
 public:
  absl::Status Add(const Api& api, const Tensor& tensor, View view) {
    TensorType type = {static_cast<int>(std::ranges::find(kTypes, tensor.element_type()) - kTypes)};
    WEFT_ASSIGN_OR_RETURN(type.layout, LayoutOf(tensor.shape()));
    const std::span<const std::byte> memory = views_.emplace_back(std::move(view)).bytes();
    WEFT_RETURN_IF_ERROR(Check(
        api.CreateTensorBufferFromHostMemory(&type, const_cast<std::byte*>(memory.data()),
                                             memory.size(), nullptr, &handles_.emplace_back()),
        "take a tensor"));
    owners_.emplace_back(handles_.back(), api.DestroyTensorBuffer);
    return absl::OkStatus();
  }

  Handle* handles() { return handles_.data(); }

 private:
  std::vector<View> views_;
  std::vector<Handle> handles_;
  std::vector<Owned> owners_;
};

}  // namespace

ElementType ElementTypeOf(int number) {
  return number >= 0 && number < std::ssize(kTypes) ? kTypes[number] : kNone;
}

Runner::Runner(const Api& api, Owned compiled, std::vector<ElementType> output_types,
               bool keeps_state)
    : api_(api),
      compiled_(std::move(compiled)),
      output_types_(std::move(output_types)),
      keeps_state_(keeps_state) {}

// Where the size of an output depends on the data, only a run tells it. If the output has too
// little room, the run is stopped before it writes there, and repeated with more.
absl::StatusOr<std::vector<Tensor>> Runner::Run(std::span<const Tensor> inputs) {
  if (!input_shapes_ || !std::ranges::equal(inputs, *input_shapes_, {}, &Tensor::shape))
    WEFT_RETURN_IF_ERROR(Allocate(inputs));
  std::vector<Tensor> outputs(room_.size());
  while (true) {
    for (size_t i = 0; i < outputs.size(); ++i) {
      const Shape room = room_[i].num_elements() > 0 ? room_[i] : Shape{1};
      WEFT_ASSIGN_OR_RETURN(outputs[i], Tensor::Create(output_types_[i], room));
    }
    absl::Status status = Invoke(inputs, outputs);
    const absl::StatusOr<std::vector<Shape>> shapes = OutputShapes(/*allocate=*/false);
    const bool grew = shapes.ok() && GrowRoom(*shapes);
    if (status.ok()) {
      WEFT_RETURN_IF_ERROR(shapes.status());
      for (size_t i = 0; i < outputs.size(); ++i) {
        const Shape& shape = (*shapes)[i];
        if (shape == outputs[i].shape()) continue;
        WEFT_RET_CHECK(shape.num_elements() <= outputs[i].shape().num_elements());
        WEFT_ASSIGN_OR_RETURN(outputs[i], CopyOf(outputs[i], shape));
      }
      return outputs;
    }
    if (!grew) return status;
    if (keeps_state_) {
      return Unimplemented() << "the size of one of the model's outputs depends on the data, "
                                "which LiteRT cannot handle in a model that keeps state";
    }
  }
}

absl::Status Runner::Allocate(std::span<const Tensor> inputs) {
  input_shapes_.emplace();
  for (const Tensor& input : inputs) input_shapes_->push_back(input.shape());
  for (size_t i = 0; i < inputs.size(); ++i) {
    WEFT_ASSIGN_OR_RETURN(const Layout wanted, LayoutOf(inputs[i].shape()));
    Layout current = {};
    WEFT_RETURN_IF_ERROR(
        CheckRun(api_.GetCompiledModelInputTensorLayout(compiled_.get(), 0, i, &current)));
    if (std::equal(wanted.dims, wanted.dims + wanted.rank(), current.dims)) continue;
    WEFT_RETURN_IF_ERROR(CheckRun(api_.CompiledModelResizeInputTensorNonStrict(
        compiled_.get(), 0, i, wanted.dims, wanted.rank())));
  }
  WEFT_ASSIGN_OR_RETURN(room_, OutputShapes(/*allocate=*/true));
  return absl::OkStatus();
}

absl::StatusOr<std::vector<Shape>> Runner::OutputShapes(bool allocate) const {
  std::vector<Layout> layouts(output_types_.size());
  std::vector<Shape> shapes;
  if (layouts.empty()) return shapes;
  WEFT_RETURN_IF_ERROR(CheckRun(api_.GetCompiledModelOutputTensorLayouts(
      compiled_.get(), 0, layouts.size(), layouts.data(), allocate)));
  for (const Layout& layout : layouts) {
    WEFT_ASSIGN_OR_RETURN(shapes.emplace_back(), ShapeOf(layout));
  }
  return shapes;
}

absl::Status Runner::Invoke(std::span<const Tensor> inputs, std::span<Tensor> outputs) {
  Buffers<HostView::Reader> in;
  for (const Tensor& input : inputs) {
    WEFT_ASSIGN_OR_RETURN(HostView::Reader view, ReadForEngine(input));
    WEFT_RETURN_IF_ERROR(in.Add(api_, input, std::move(view)));
  }
  Buffers<HostView::Writer> out;
  for (Tensor& output : outputs) {
    WEFT_ASSIGN_OR_RETURN(HostView::Writer view, output.Write<HostView>());
    // A detector writes only as many rows as it has found.
    std::ranges::fill(view.bytes(), std::byte{0});
    WEFT_RETURN_IF_ERROR(out.Add(api_, output, std::move(view)));
  }
  api_.CompiledModelClearErrors(compiled_.get());
  // LiteRT asks this after it has sized an operator's outputs, and before it runs the operator. Its
  // own check that an output fits misses some models, and then it overwrites the heap.
  WEFT_RETURN_IF_ERROR(CheckRun(api_.SetCompiledModelCancellationFunction(
      compiled_.get(), this, [](void* self) { return !static_cast<Runner*>(self)->HasRoom(); })));
  return CheckRun(api_.RunCompiledModel(compiled_.get(), 0, inputs.size(), in.handles(),
                                        outputs.size(), out.handles()));
}

bool Runner::HasRoom() const {
  const absl::StatusOr<std::vector<Shape>> needed = OutputShapes(/*allocate=*/false);
  return needed.ok() && std::ranges::equal(*needed, room_, std::less_equal(), &Shape::num_elements,
                                           &Shape::num_elements);
}

bool Runner::GrowRoom(std::span<const Shape> needed) {
  bool grew = false;
  for (size_t i = 0; i < needed.size(); ++i) {
    if (needed[i].num_elements() <= room_[i].num_elements()) continue;
    room_[i] = needed[i];
    grew = true;
  }
  return grew;
}

absl::Status Runner::CheckRun(int status) const {
  if (status == 0) return absl::OkStatus();
  char* lines = nullptr;
  api_.CompiledModelGetErrorMessages(compiled_.get(), &lines);
  const Owned owner(lines, std::free);
  const std::string reason =
      absl::StrReplaceAll(absl::StripAsciiWhitespace(lines != nullptr ? lines : ""), {{"\n", " "}});
  std::ostringstream shapes;
  for (const Shape& shape : *input_shapes_) shapes << " " << shape;
  return InvalidArgument() << "LiteRT cannot run the model, which may have an operator that it "
                           << "lacks, or not suit inputs of shape" << shapes.str() << " (status "
                           << status << "). " << reason;
}

}  // namespace weft::internal::litert
