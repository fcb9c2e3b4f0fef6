#include <optional>
#include <utility>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "weft/calculators/tensor/copy/placement.h"
#include "weft/calculators/tensor/raster/fused_rasters.pb.h"
#include "weft/calculators/tensor/raster/options.h"
#include "weft/calculators/tensor/raster/raster_calculator.pb.h"
#include "weft/calculators/tensor/raster/runner.h"
#include "weft/formats/image.h"
#include "weft/framework/node.h"
#include "weft/gpu/gpu_service.h"

namespace weft::internal {
namespace {

class RasterCalculator : public Node {
 public:
  static constexpr Input<OneOf<Tensor, Image, std::vector<Tensor>>>::Multiple kIn{
      "",
      "The tensors, of any element type and of rank 0 to 8. A list counts as that many inputs. "
      "Several inputs must have one element type, and the first op must then be concat or "
      "regions."};
  static constexpr Output<Tensor> kOut{
      "", "The result. It keeps a picture's pixel format if no op touches the last axis."};
  WEFT_NODE_CONTRACT(Summary("Rearranges and converts tensors by a list of ops, such as slice, "
                             "pad, transpose and cast. The ops usually run as one pass over the "
                             "data, with the same result on every back end. The run fails if one "
                             "input has no packet when another has. docs/raster.md has examples."),
                     kIn, kOut, ReadsOptions<RasterCalculatorOptions>(),
                     ReadsOptions<FusedRasters>(), RunsOn(BackEnds::kCpuAndGpu));

  static absl::Status UpdateContract(CalculatorContract* cc) {
    const auto& options = cc->Options<RasterCalculatorOptions>();
    GraphServiceRequest& gpu = cc->UseService(kGpuService);
    if (!options.has_output() && !cc->HasOptions<FusedRasters>()) gpu.Optional();
    WEFT_RETURN_IF_ERROR(CheckPlacement(options.output())) << "output";
    WEFT_ASSIGN_OR_RETURN(const std::vector<raster::Op> ops, raster::OpsOf(options));
    return raster::CheckOps(ops, kIn(cc).Count());
  }

  absl::Status Open(CalculatorContext* cc) override {
    std::vector<raster::Op> ops;
    std::vector<std::string> labels;
    const auto add_node = [&](const RasterCalculatorOptions& options,
                              const std::string& prefix) -> absl::Status {
      WEFT_ASSIGN_OR_RETURN(std::vector<raster::Op> own, raster::OpsOf(options));
      for (size_t i = 0; i < own.size(); ++i) labels.push_back(prefix + raster::LabelOf(own, i));
      std::ranges::move(own, std::back_inserter(ops));
      output_is_exact_ = options.has_output();
      if (!options.has_output()) return absl::OkStatus();
      WEFT_ASSIGN_OR_RETURN(output_,
                            PlacementOf(options.output(), cc->Service(kGpuService).GetObject()));
      return absl::OkStatus();
    };
    WEFT_RETURN_IF_ERROR(add_node(cc->Options<RasterCalculatorOptions>(), ""));
    for (const auto& later : cc->Options<FusedRasters>().node()) {
      WEFT_RETURN_IF_ERROR(add_node(later.options(), "fused with " + later.place() + ": "));
    }
    runner_.emplace(std::move(ops), std::move(labels));
    return absl::OkStatus();
  }

  absl::Status Process(CalculatorContext* cc) override {
    WEFT_ASSIGN_OR_RETURN(const Inputs inputs, InputsOf(cc));
    WEFT_ASSIGN_OR_RETURN(Tensor result,
                          output_is_exact_
                              ? runner_->Run(inputs, *output_)
                              : runner_->RunLike(inputs, output_.value_or(inputs[0].home())));
    kOut(cc).Send(std::move(result));
    return absl::OkStatus();
  }

 private:
  using Inputs = absl::InlinedVector<Tensor, 4>;

  // Fails unless there is at least one tensor.
  static absl::StatusOr<Inputs> InputsOf(CalculatorContext* cc) {
    Inputs inputs;
    for (int index = 0; index < kIn(cc).Count(); ++index) {
      const auto port = kIn(cc)[index];
      if (port.IsEmpty()) {
        return InvalidArgument() << "input " << index << " has no packet at "
                                 << cc->InputTimestamp();
      }
      port.Visit([&](const Tensor& tensor) { inputs.push_back(tensor); },
                 [&](const Image& image) { inputs.push_back(image.tensor()); },
                 [&](const std::vector<Tensor>& tensors) {
                   inputs.insert(inputs.end(), tensors.begin(), tensors.end());
                 });
    }
    if (inputs.empty()) return InvalidArgument() << "the vector of input tensors is empty";
    return inputs;
  }

  std::optional<raster::Runner> runner_;
  std::optional<Placement> output_;  // The last that any fused node gave.
  bool output_is_exact_ = false;     // Whether the last node of the chain gave it.
};
WEFT_REGISTER_CALCULATOR(RasterCalculator);

}  // namespace
}  // namespace weft::internal
