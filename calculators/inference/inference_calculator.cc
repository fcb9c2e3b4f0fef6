#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "mediapipe/calculators/tensor/inference_calculator.pb.h"
#include "weft/calculators/inference/fit_input.h"
#include "weft/calculators/inference/model_list.h"
#include "weft/calculators/inference/read_model.h"
#include "weft/framework/node.h"
#include "weft/framework/threads/workers.h"
#include "weft/gpu/gpu_service.h"
#include "weft/gpu/storage/storages.h"
#include "weft/models/onnxruntime/onnx_api.h"

namespace weft::internal {
namespace {

using Options = mediapipe::InferenceCalculatorOptions;
using IoConfig = Options::InputOutputConfig;

int ThreadsOf(const Options& options) {
  constexpr int kMost = 256;
  const int xnnpack = options.delegate().xnnpack().num_threads();
  const int asked = xnnpack > 0 ? xnnpack : options.cpu_num_thread();
  return asked > 0 ? std::min(asked, kMost) : kIdleCores;
}

// The GPU that runs a model whose input is at `home`.
ModelRunner::Gpu GpuAt(const Placement& home) {
  ModelRunner::Gpu gpu = home.on_host() ? nullptr : Storages::Of(home);
  return gpu != nullptr && gpu->is_last_resort() ? nullptr : gpu;
}

// For each of the node's tensors, the index of its slot.
absl::StatusOr<std::vector<int>> OrderOf(const std::vector<Slot>& slots,
                                         const IoConfig::TensorIndicesMap& indices,
                                         const IoConfig::TensorNamesMap& names) {
  std::vector<int> all(slots.size());
  std::iota(all.begin(), all.end(), 0);
  std::vector<int> order(indices.model_tensor_indices().begin(),
                         indices.model_tensor_indices().end());
  for (const std::string& name : names.tensor_names()) {
    order.push_back(static_cast<int>(std::ranges::find(slots, name, &Slot::name) - slots.begin()));
  }
  if (order.empty()) return all;
  if (std::ranges::is_permutation(order, all)) return order;
  const auto quote = [](std::string* out, const Slot& slot) { *out += '"' + slot.name + '"'; };
  return InvalidArgument() << "input_output_config must list each of "
                           << absl::StrJoin(slots, ", ", quote) << " once";
}

class InferenceCalculator : public Node {
 public:
  static constexpr Input<std::vector<Tensor>>::Optional kInList{
      "TENSORS",
      "All the model's inputs, in the model's order unless input_output_config gives another. "
      "Connect either TENSORS or TENSOR."};
  static constexpr Input<Tensor>::Multiple kIn{"TENSOR",
                                               "The same inputs, with one stream for each."};
  static constexpr SideInput<ModelFile>::Optional kModel{
      "MODEL",
      "The model, from ModelFileCalculator or TfLiteModelCalculator. It is needed if model_path is "
      "unset, and is otherwise ignored."};
  static constexpr SideInput<Options::Delegate>::Optional kDelegate{
      "DELEGATE", "Where to run the model. It is merged over the option delegate."};
  static constexpr SideInput<IoConfig>::Optional kIoConfig{
      "IO_CONFIG", "The order of the tensors. It replaces the option input_output_config."};
  static constexpr SideInput<AnyType>::Optional kResolver{
      "OP_RESOLVER", "It is ignored, because every model gets all the operators that Weft has."};
  static constexpr SideInput<AnyType>::Optional kCustomResolver{"CUSTOM_OP_RESOLVER",
                                                                "It is ignored, like OP_RESOLVER."};
  static constexpr Output<std::vector<Tensor>>::Optional kOutList{
      "TENSORS",
      "All the model's outputs, in the model's order unless input_output_config gives another. If "
      "the first input is on a GPU, they are on a GPU too. Connect either TENSORS or TENSOR."};
  static constexpr Output<Tensor>::Multiple kOut{
      "TENSOR",
      "The same outputs, with one stream for each. With fewer streams than outputs, the last "
      "outputs are dropped."};
  WEFT_NODE_CONTRACT(
      Summary("Runs a .tflite or .onnx model on each timestamp's tensors. By default the model "
              "runs where its first input is, on the CPU or a GPU. Each input must have the "
              "model's element type and shape, except that leading axes of 1 are added or removed, "
              "and a grey picture is repeated for a model that takes three channels. It sends "
              "nothing at a timestamp where any input has no packet."),
      kInList, kIn, kModel, kDelegate, kIoConfig, kResolver, kCustomResolver, kOutList, kOut,
      ReadsOptions<Options>(), RunsOn(BackEnds::kCpuAndGpu));

  static absl::Status UpdateContract(CalculatorContract* cc) {
    const auto& options = cc->Options<Options>();
    if (kInList(cc).IsConnected() == kIn(cc).IsConnected()) {
      return InvalidArgument() << "its inputs must be either TENSORS or TENSOR";
    }
    if (kOutList(cc).IsConnected() == kOut(cc).IsConnected()) {
      return InvalidArgument() << "its outputs must be either TENSORS or TENSOR";
    }
    if (options.model_path().empty() && !kModel(cc).IsConnected()) {
      return InvalidArgument() << "it needs a model_path, or the side packet MODEL";
    }
    // This changes the environment, so it is best done before the graph has threads.
    if (absl::EndsWithIgnoreCase(options.model_path(), ".onnx")) onnx::DisableTelemetry();
    cc->UseService(kGpuService);
    cc->UseService(kModelListService).Optional();
    cc->SetMaxInFlight(std::max(1, AvailableCores() / std::max(1, ThreadsOf(options))));
    return absl::OkStatus();
  }

  absl::Status Open(CalculatorContext* cc) override {
    Options options = cc->Options<Options>();
    if (!kDelegate(cc).IsEmpty()) options.mutable_delegate()->MergeFrom(*kDelegate(cc));
    if (!kIoConfig(cc).IsEmpty()) *options.mutable_input_output_config() = *kIoConfig(cc);
    const IoConfig& config = options.input_output_config();
    if (config.feedback_tensor_links_size() > 0) {
      return Unimplemented()
             << "feedback_tensor_links is not supported; use a PreviousLoopbackCalculator";
    }
    WEFT_RETURN_IF_ERROR(ChooseDelegate(cc, options));
    WEFT_RETURN_IF_ERROR(Load(cc, options));
    const Model::Signature& signature = model_->signature();
    WEFT_ASSIGN_OR_RETURN(input_order_, OrderOf(signature.inputs, config.input_tensor_indices_map(),
                                                config.input_tensor_names_map()));
    WEFT_ASSIGN_OR_RETURN(output_order_,
                          OrderOf(signature.outputs, config.output_tensor_indices_map(),
                                  config.output_tensor_names_map()));
    if (kOut(cc).Count() > std::ssize(output_order_)) {
      return InvalidArgument() << "the model has " << output_order_.size() << " outputs, not "
                               << kOut(cc).Count();
    }
    if (signature.keeps_state) cc->SerializeCalls();
    return absl::OkStatus();
  }

  absl::Status Process(CalculatorContext* cc) override {
    if (std::ranges::any_of(cc->Inputs(), &InputStream::IsEmpty)) return absl::OkStatus();
    std::vector<Tensor> given = kInList(cc).GetOr(std::vector<Tensor>());
    for (const auto input : kIn(cc)) given.push_back(*input);
    if (given.empty() || given.size() != input_order_.size()) {
      return InvalidArgument() << "the model takes " << input_order_.size() << " tensors, not "
                               << given.size();
    }
    std::vector<Tensor> inputs(given.size());
    for (size_t i = 0; i < given.size(); ++i) {
      WEFT_ASSIGN_OR_RETURN(inputs[input_order_[i]],
                            FitInput(given[i], model_->signature().inputs[input_order_[i]]));
    }
    const Placement& home = given[0].home();
    const auto warn = [&](const std::string& reason) { WarnOfCpu(cc, reason); };
    WEFT_ASSIGN_OR_RETURN(std::vector<Tensor> results,
                          model_->Run(inputs, follows_input_ ? GpuAt(home) : gpu_, warn));
    const std::shared_ptr<Storages> gpu = home.on_host() ? nullptr : Storages::Of(home);
    std::vector<Tensor> outputs;
    for (const int slot : output_order_) {
      Tensor& output = outputs.emplace_back(std::move(results[slot]));
      if (gpu == nullptr || !output.home().on_host()) continue;
      // So that the nodes after this one stay on the GPU.
      WEFT_ASSIGN_OR_RETURN(output, output.WithHome(gpu->At(GpuMemory::kBuffer)));
    }
    for (int i = 0; i < kOut(cc).Count(); ++i) kOut(cc)[i].Send(std::move(outputs[i]));
    kOutList(cc).Send(std::move(outputs));
    return absl::OkStatus();
  }

 private:
  absl::Status ChooseDelegate(CalculatorContext* cc, const Options& options) {
    const Options::Delegate& delegate = options.delegate();
    const bool is_named = delegate.delegate_case() != Options::Delegate::DELEGATE_NOT_SET;
    if (is_named ? delegate.has_gpu() : options.use_gpu()) {
      WEFT_ASSIGN_OR_RETURN(const Placement where,
                            cc->Service(kGpuService).GetObject().GetFastestPlacement());
      gpu_ = GpuAt(where);
      if (gpu_ == nullptr) WarnOfCpu(cc, "the graph has no hardware GPU");
    } else if (is_named ? delegate.has_nnapi() : options.use_nnapi()) {
      WarnOfCpu(cc, "Weft has no NNAPI delegate");
    } else {
      follows_input_ = !is_named;
    }
    return absl::OkStatus();
  }

  absl::Status Load(CalculatorContext* cc, const Options& options) {
    const ModelRunner::Gpu expected =
        follows_input_ ? GpuAt(cc->Service(kGpuService).GetObject().LikelyDestination()) : gpu_;
    const auto load = [&](const ModelFile& file) -> absl::StatusOr<std::shared_ptr<ModelRunner>> {
      const auto list = cc->Service(kModelListService);
      if (!list.IsAvailable()) return ModelRunner::Create(file, ThreadsOf(options), expected);
      return list.GetObject().Load(cc->NodeName(), file, ThreadsOf(options), expected);
    };
    const std::string& path = options.model_path();
    if (path.empty()) {
      if (kModel(cc).IsEmpty())
        return InvalidArgument() << "the side packet MODEL was not supplied";
      WEFT_ASSIGN_OR_RETURN(model_, load(*kModel(cc)));
      return absl::OkStatus();
    }
    WEFT_ASSIGN_OR_RETURN(const ModelFile file, ReadModel(cc->GetResources(), path));
    WEFT_ASSIGN_OR_RETURN(model_, load(file), _ << path);
    return absl::OkStatus();
  }

  static void WarnOfCpu(CalculatorContext* cc, const std::string& reason) {
    const std::string& path = cc->Options<Options>().model_path();
    cc->Warn((path.empty() ? "the model of " + cc->NodeName() : path) +
             " runs on the CPU because " + reason);
  }

  std::shared_ptr<ModelRunner> model_;
  std::vector<int> input_order_;
  std::vector<int> output_order_;
  bool follows_input_ = false;
  ModelRunner::Gpu gpu_;  // Unused if follows_input_. Null for the CPU.
};
WEFT_REGISTER_CALCULATOR(InferenceCalculator);

}  // namespace
}  // namespace weft::internal
