#include "weft/models/litert/litert_model.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "weft/framework/mutex.h"
#include "weft/models/cores/threaded_model.h"
#include "weft/models/litert/isolate_outputs.h"
#include "weft/models/litert/litert_kernels.h"
#include "weft/models/litert/litert_runner.h"
#include "weft/models/litert/split_scalings.h"
#include "weft/models/model.h"
#include "weft/models/tflite/check_tflite.h"
#include "weft/models/tflite/tflite_reader.h"

namespace weft::internal::litert {
namespace {

// The recurrent layers, variables, hash tables and random numbers.
constexpr int kStatefulOps[] = {16, 24, 27, 35, 44, 46, 52, 136, 142, 146, 148, 149};

// Where a compiled model's error messages go.
enum class Messages { kStandardError = 1, kBuffer = 2 };

// Calls a function whose last argument receives its result.
template <typename Result, typename Function, typename... Arguments>
absl::StatusOr<Result> Ask(Function function, Arguments... arguments) {
  Result result{};
  WEFT_RETURN_IF_ERROR(Check(function(arguments..., &result)));
  return result;
}

// LiteRT gives an open extent as its placeholder. Only the file tells that it is open.
void MarkOpenExtents(std::string_view file, std::span<Slot> inputs) {
  using Reader = TfliteReader;
  Reader reader(file);
  const Reader::Table& subgraph = reader.MainSubgraph(*reader.Model());
  const std::vector<const Reader::Table*> tensors = reader.Tables(subgraph, Reader::kTensors);
  const std::vector<int32_t> indices = reader.Integers(subgraph, Reader::kSubgraphInputs);
  for (size_t i = 0; i < std::min(inputs.size(), indices.size()); ++i) {
    const std::vector<int32_t> extents =
        reader.Integers(*tensors[indices[i]], Reader::kShapeSignature);
    for (size_t axis = 0; axis < std::min(extents.size(), inputs[i].dims.size()); ++axis) {
      if (extents[axis] < 0) inputs[i].dims[axis] = -1;
    }
  }
}

class LiteRtModel final : public Model {
 public:
  LiteRtModel(const Api& api, ModelWithOperators source, int threads)
      : api_(api),
        file_(std::move(source.file)),
        operators_(std::move(source.operators)),
        threads_(threads) {}

  absl::Status Load() {
    Handle model = nullptr;
    WEFT_RETURN_IF_ERROR(Check(api_.CreateModelFromBuffer(api_.environment, file_.bytes.data(),
                                                          file_.bytes.size(), &model),
                               "read the model, which is cut short or corrupt"));
    model_.reset(model);
    WEFT_ASSIGN_OR_RETURN(Handle signature, Ask<Handle>(api_.GetModelSignature, model, 0));
    WEFT_RETURN_IF_ERROR(Describe(signature,
                                  {api_.GetNumSignatureInputs, api_.GetSignatureInputName,
                                   api_.GetSignatureInputTensorByIndex, api_.GetSubgraphInput},
                                  signature_.inputs, input_positions_));
    WEFT_RETURN_IF_ERROR(Describe(signature,
                                  {api_.GetNumSignatureOutputs, api_.GetSignatureOutputName,
                                   api_.GetSignatureOutputTensorByIndex, api_.GetSubgraphOutput},
                                  signature_.outputs, output_positions_));
    MarkOpenExtents(file_.bytes, signature_.inputs);
    WEFT_ASSIGN_OR_RETURN(signature_.keeps_state, KeepsState());
    WEFT_ASSIGN_OR_RETURN(std::unique_ptr<Runner> first, NewRunner());
    const MutexLock lock(mutex_);
    idle_.push_back(std::move(first));
    return absl::OkStatus();
  }

  const Signature& signature() const override { return signature_; }

  absl::StatusOr<std::vector<Tensor>> Run(std::span<const Tensor> inputs) override {
    std::vector<Tensor> ordered(inputs.size());
    for (size_t i = 0; i < inputs.size(); ++i) ordered[input_positions_[i]] = inputs[i];
    WEFT_ASSIGN_OR_RETURN(std::unique_ptr<Runner> runner, TakeRunner());
    absl::StatusOr<std::vector<Tensor>> results = runner->Run(ordered);
    WEFT_RETURN_IF_ERROR(TakeRefusal(operators_));
    WEFT_RETURN_IF_ERROR(results.status());
    std::vector<Tensor> outputs(results->size());
    for (size_t i = 0; i < outputs.size(); ++i) {
      outputs[i] = std::move((*results)[output_positions_[i]]);
      outputs[i].SetQuantizationParameters(signature_.outputs[i].quantization);
    }
    const MutexLock lock(mutex_);
    idle_.push_back(std::move(runner));
    return outputs;
  }

 private:
  // LiteRT's functions for the inputs, or for the outputs.
  struct Side {
    int (*count)(Handle, size_t*);
    int (*name)(Handle, size_t, const char**);
    int (*signature_tensor)(Handle, size_t, Handle*);
    int (*subgraph_tensor)(Handle, size_t, Handle*);
  };

  absl::Status Describe(Handle signature, const Side& side, std::vector<Slot>& slots,
                        std::vector<size_t>& positions) const {
    WEFT_ASSIGN_OR_RETURN(Handle subgraph, Ask<Handle>(api_.GetSignatureSubgraph, signature));
    WEFT_ASSIGN_OR_RETURN(const size_t count, Ask<size_t>(side.count, signature));
    std::vector<Handle> unbound(count);
    for (size_t i = 0; i < count; ++i) {
      WEFT_ASSIGN_OR_RETURN(unbound[i], Ask<Handle>(side.signature_tensor, signature, i));
    }
    for (size_t i = 0; i < count; ++i) {
      WEFT_ASSIGN_OR_RETURN(Handle tensor, Ask<Handle>(side.subgraph_tensor, subgraph, i));
      const size_t position = std::ranges::find(unbound, tensor) - unbound.begin();
      if (position == count)
        return Unimplemented() << "the model's signature leaves out some of its tensors";
      unbound[position] = nullptr;
      WEFT_ASSIGN_OR_RETURN(const char* name, Ask<const char*>(side.name, signature, position));
      WEFT_ASSIGN_OR_RETURN(slots.emplace_back(), SlotOf(tensor, name));
      positions.push_back(position);
    }
    return absl::OkStatus();
  }

  absl::StatusOr<Slot> SlotOf(Handle tensor, const char* name) const {
    WEFT_ASSIGN_OR_RETURN(const auto type, Ask<TensorType>(api_.GetRankedTensorType, tensor));
    Slot slot = {.name = name, .type = ElementTypeOf(type.element)};
    const size_t rank = type.layout.rank();
    if (slot.type == ElementType::kNone || rank > std::size(type.layout.dims)) {
      return Unimplemented() << "the model's tensor \"" << name
                             << "\" is of a type or rank that a Tensor cannot have";
    }
    slot.dims.assign(type.layout.dims, type.layout.dims + rank);
    WEFT_ASSIGN_OR_RETURN(const int kind, Ask<int>(api_.GetQuantizationTypeId, tensor));
    if (kind == Quantization::kPerTensor) {
      WEFT_ASSIGN_OR_RETURN(const auto terms,
                            Ask<Quantization>(api_.GetPerTensorQuantization, tensor));
      slot.quantization = {terms.scale, static_cast<int>(terms.zero_point)};
    }
    return slot;
  }

  absl::StatusOr<bool> KeepsState() const {
    WEFT_ASSIGN_OR_RETURN(const size_t subgraphs,
                          Ask<size_t>(api_.GetNumModelSubgraphs, model_.get()));
    for (size_t s = 0; s < subgraphs; ++s) {
      WEFT_ASSIGN_OR_RETURN(Handle subgraph, Ask<Handle>(api_.GetModelSubgraph, model_.get(), s));
      WEFT_ASSIGN_OR_RETURN(const size_t ops, Ask<size_t>(api_.GetNumSubgraphOps, subgraph));
      for (size_t i = 0; i < ops; ++i) {
        WEFT_ASSIGN_OR_RETURN(Handle op, Ask<Handle>(api_.GetSubgraphOp, subgraph, i));
        WEFT_ASSIGN_OR_RETURN(const int code, Ask<int>(api_.GetOpCode, op));
        if (std::ranges::count(kStatefulOps, code) > 0) return true;
      }
    }
    return false;
  }

  absl::Status AddSetting(Handle options, const char* group, const char* key, int value) const {
    char* const text = strdup(absl::StrCat(key, " = ", value, "\n").c_str());
    WEFT_ASSIGN_OR_RETURN(Handle setting,
                          Ask<Handle>(api_.CreateOpaqueOptions, group, text, std::free));
    return Check(api_.AddOpaqueOptions(options, setting));
  }

  absl::StatusOr<Owned> Compile(Messages messages) const {
    WEFT_ASSIGN_OR_RETURN(Handle options, Ask<Handle>(api_.CreateOptions));
    const Owned options_owner(options, api_.DestroyOptions);
    WEFT_RETURN_IF_ERROR(Check(api_.SetOptionsHardwareAccelerators(options, kCpu)));
    WEFT_RETURN_IF_ERROR(AddSetting(options, "xnnpack", "num_threads", threads_));
    WEFT_RETURN_IF_ERROR(AddSetting(options, "runtime_options_string", "error_reporter_mode",
                                    static_cast<int>(messages)));
    WEFT_RETURN_IF_ERROR(Check(AddKernels(api_, operators_, options), "take a custom operator"));
    Handle compiled = nullptr;
    WEFT_RETURN_IF_ERROR(
        Check(api_.CreateCompiledModel(api_.environment, model_.get(), options, &compiled),
              "compile the model"));
    return Owned(compiled, api_.DestroyCompiledModel);
  }

  absl::StatusOr<std::unique_ptr<Runner>> NewRunner() const {
    absl::StatusOr<Owned> compiled = Compile(Messages::kBuffer);
    if (!compiled.ok()) {
      Compile(Messages::kStandardError).IgnoreError();  // The reason was lost with the buffer.
      return compiled.status();
    }
    std::vector<ElementType> types(output_positions_.size());
    for (size_t i = 0; i < types.size(); ++i)
      types[output_positions_[i]] = signature_.outputs[i].type;
    return std::make_unique<Runner>(api_, *std::move(compiled), std::move(types),
                                    signature_.keeps_state);
  }

  // A runner does one run at a time, so there are as many as have ever overlapped.
  absl::StatusOr<std::unique_ptr<Runner>> TakeRunner() {
    const MutexLock lock(mutex_);
    if (idle_.empty()) return NewRunner();
    std::unique_ptr<Runner> runner = std::move(idle_.back());
    idle_.pop_back();
    return runner;
  }

  const Api& api_;
  const ModelFile file_;
  const Operators operators_;
  const int threads_;
  Owned model_{nullptr, api_.DestroyModel};
  Signature signature_;
  // Slots are in the order of the model's subgraph, but a runner takes them in its signature's.
  std::vector<size_t> input_positions_;
  std::vector<size_t> output_positions_;

  Mutex mutex_;
  std::vector<std::unique_ptr<Runner>> idle_ ABSL_GUARDED_BY(mutex_);
};

absl::StatusOr<std::unique_ptr<Model>> Load(ModelFile file, int threads) {
  WEFT_ASSIGN_OR_RETURN(const Api* api, Api::Get());
  WEFT_ASSIGN_OR_RETURN(ModelWithOperators source, BindOwnOperators(std::move(file)));
  WEFT_ASSIGN_OR_RETURN(source.file, SplitScalings(std::move(source.file)));
  WEFT_ASSIGN_OR_RETURN(source.file, IsolateOutputs(std::move(source.file)));
  auto model = std::make_unique<LiteRtModel>(*api, std::move(source), threads);
  WEFT_RETURN_IF_ERROR(model->Load());
  return model;
}

}  // namespace
}  // namespace weft::internal::litert

namespace weft::internal {

absl::StatusOr<std::unique_ptr<Model>> LoadOnLiteRt(ModelFile file, int threads) {
  WEFT_RETURN_IF_ERROR(CheckTflite(file.bytes));
  return LoadWithThreads(std::bind_front(litert::Load, std::move(file)), threads);
}

}  // namespace weft::internal
