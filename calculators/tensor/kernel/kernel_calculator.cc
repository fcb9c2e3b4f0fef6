#include <optional>
#include <utility>
#include <vector>

#include "weft/calculators/tensor/copy/placement.h"
#include "weft/calculators/tensor/kernel/kernel_calculator.pb.h"
#include "weft/calculators/tensor/raster/options.h"
#include "weft/formats/image.h"
#include "weft/framework/node.h"
#include "weft/gpu/element/element_runner.h"
#include "weft/gpu/gpu_service.h"

namespace weft::internal {
namespace {

using Options = KernelCalculatorOptions;

template <typename Message>
absl::StatusOr<ElementKernel::Object> ObjectOf(const Message& message) {
  using enum ElementKernel::Values;
  if (message.integer() && message.normalized()) {
    return InvalidArgument() << message.name() << " cannot be both integer and normalized";
  }
  return ElementKernel::Object{message.name(), message.integer()      ? kInteger
                                               : message.normalized() ? kNormalized
                                                                      : kFloat};
}

absl::StatusOr<Shape> ShapeOf(const google::protobuf::RepeatedField<int64_t>& extents) {
  return Shape::Create({extents.data(), static_cast<size_t>(extents.size())});
}

absl::StatusOr<ElementKernel> KernelOf(const Options& options) {
  ElementKernel kernel = {.index = {options.index().begin(), options.index().end()},
                          .body = options.body()};
  for (const Options::Input& input : options.input()) {
    WEFT_ASSIGN_OR_RETURN(kernel.inputs.emplace_back(), ObjectOf(input));
  }
  for (const Options::Output& output : options.output()) {
    WEFT_ASSIGN_OR_RETURN(ElementKernel::Object object, ObjectOf(output));
    const int namesake = kernel.FindInput(output.name());
    kernel.outputs.push_back(namesake >= 0 && !output.integer() && !output.normalized()
                                 ? kernel.inputs[namesake]
                                 : object);
    WEFT_RETURN_IF_ERROR(ShapeOf(output.shape()).status()) << "output " << output.name();
    if (output.has_like() && kernel.FindInput(output.like()) < 0) {
      return InvalidArgument() << "output " << output.name() << " is like \"" << output.like()
                               << "\", which is no input";
    }
  }
  for (const Options::Constant& constant : options.constant()) {
    WEFT_ASSIGN_OR_RETURN(const Shape shape, ShapeOf(constant.shape()),
                          _ << "constant " << constant.name());
    kernel.constants.push_back({constant.name(),
                                shape.rank() > 0 ? shape : Shape{constant.value_size()},
                                {constant.value().begin(), constant.value().end()}});
  }
  for (const Options::Parameter& parameter : options.parameter())
    kernel.parameters.push_back(parameter.name());
  WEFT_RETURN_IF_ERROR(kernel.Check());
  return kernel;
}

class KernelCalculator : public Node {
 public:
  static constexpr Input<OneOf<Tensor, Image>>::Multiple kIn{
      "",
      "One stream for each `input` of the options, in that order, and at least one. They may have "
      "any element type and rank."};
  static constexpr Output<Tensor>::Multiple kOut{
      "",
      "One stream for each `output` of the options, in that order. The tensors stay on the GPU."};
  WEFT_NODE_CONTRACT(
      Summary(
          "Runs your own code once for each element of its outputs, on OpenGL ES or OpenCL. The "
          "code is compiled at the first packet, so its faults show only then. The run fails if "
          "one input has no packet when another has. docs/kernels.md describes the language."),
      kIn, kOut, ReadsOptions<Options>(), RunsOn(BackEnds::kGpu));

  static absl::Status UpdateContract(CalculatorContract* cc) {
    cc->UseService(kGpuService);
    const auto& options = cc->Options<Options>();
    if (kIn(cc).Count() == 0) return InvalidArgument() << "a kernel needs an input stream";
    if (kIn(cc).Count() != options.input_size() || kOut(cc).Count() != options.output_size()) {
      return InvalidArgument() << "there are " << kIn(cc).Count() << " input and "
                               << kOut(cc).Count() << " output streams, but the options name "
                               << options.input_size() << " and " << options.output_size();
    }
    WEFT_RETURN_IF_ERROR(CheckPlacement(options.placement())) << "placement";
    return KernelOf(options).status();
  }

  absl::Status Open(CalculatorContext* cc) override {
    WEFT_ASSIGN_OR_RETURN(ElementKernel kernel, KernelOf(cc->Options<Options>()));
    runner_.emplace(std::move(kernel));
    for (const auto& parameter : cc->Options<Options>().parameter())
      parameters_.push_back(parameter.value());
    return absl::OkStatus();
  }

  absl::Status Process(CalculatorContext* cc) override {
    std::vector<Tensor> inputs;
    for (int index = 0; index < kIn(cc).Count(); ++index) {
      if (kIn(cc)[index].IsEmpty()) {
        return InvalidArgument() << "input " << index << " has no packet at "
                                 << cc->InputTimestamp();
      }
      kIn(cc)[index].Visit([&](const Tensor& tensor) { inputs.push_back(tensor); },
                           [&](const Image& image) { inputs.push_back(image.tensor()); });
    }
    std::vector<Tensor> outputs;
    for (const Options::Output& output : cc->Options<Options>().output()) {
      WEFT_ASSIGN_OR_RETURN(outputs.emplace_back(), NewOutput(output, inputs));
    }
    WEFT_ASSIGN_OR_RETURN(const Placement where, PlaceFor(cc, inputs[0], outputs));
    WEFT_RETURN_IF_ERROR(runner_->Run(inputs, parameters_, where, outputs));
    for (int index = 0; index < kOut(cc).Count(); ++index)
      kOut(cc)[index].Send(std::move(outputs[index]));
    return absl::OkStatus();
  }

 private:
  absl::StatusOr<Tensor> NewOutput(const Options::Output& output,
                                   const std::vector<Tensor>& inputs) const {
    const int named =
        runner_->kernel().FindInput(output.has_like() ? output.like() : output.name());
    const Tensor& like = inputs[std::max(named, 0)];
    const bool has_shape = !output.shape().empty();
    ElementType type = has_shape && named < 0 ? ElementType::kFloat32 : like.element_type();
    if (output.has_type()) type = raster::TypeOf(output.type());
    Shape shape = has_shape ? *ShapeOf(output.shape()) : like.shape();
    for (int axis = 0; axis < std::min(shape.rank(), like.shape().rank()); ++axis) {
      if (shape.dims[axis] == 0) shape.dims[axis] = like.shape().dims[axis];
    }
    WEFT_ASSIGN_OR_RETURN(Tensor tensor, Tensor::Create(type, shape));
    if (!has_shape) WEFT_RETURN_IF_ERROR(tensor.SetPixelFormat(like.pixel_format()));
    return tensor;
  }

  static absl::StatusOr<Placement> PlaceFor(CalculatorContext* cc, const Tensor& first,
                                            const std::vector<Tensor>& outputs) {
    const auto& options = cc->Options<Options>();
    if (options.has_placement() || Storages::Of(first.home()) == nullptr) {
      return PlacementOf(options.placement(), cc->Service(kGpuService).GetObject());
    }
    Placement where = first.home();
    for (const Tensor& output : outputs)
      where = PlacedLike(where, first.element_type(), output.spec());
    return where;
  }

  std::optional<ElementRunner> runner_;
  std::vector<float> parameters_;
};
WEFT_REGISTER_CALCULATOR(KernelCalculator);

}  // namespace
}  // namespace weft::internal
