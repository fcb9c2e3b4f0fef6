// Runs .tflite models.

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <utility>

#include "absl/strings/str_cat.h"
#include "weft/calculators/inference/check_tflite.h"
#include "weft/calculators/inference/litert_kernels.h"
#include "weft/calculators/inference/model.h"

namespace weft::internal::litert {
namespace {

using enum ElementType;
using Owned = std::unique_ptr<void, void (*)(Handle)>;

// By LiteRT's number for them.
constexpr ElementType kTypes[] = {kNone, kFloat32, kInt32, kUInt8, kInt64,   kNone,
                                  kBool, kInt16,   kNone,  kInt8,  kFloat16, kFloat64,
                                  kNone, kUInt64,  kNone,  kNone,  kUInt32,  kUInt16};

// The recurrent layers, variables, hash tables and random numbers.
constexpr int kStatefulOps[] = {16, 24, 27, 35, 44, 46, 52, 136, 142, 146, 148, 149};

absl::Status Check(int status, const char* step = "read the model") {
  if (status == 0) return absl::OkStatus();
  return InvalidArgument() << "LiteRT cannot " << step << " (status " << status << ")";
}

// Calls a function whose last argument receives its result.
template <typename Result, typename Function, typename... Arguments>
absl::StatusOr<Result> Ask(Function function, Arguments... arguments) {
  Result result{};
  WEFT_RETURN_IF_ERROR(Check(function(arguments..., &result)));
  return result;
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
  WEFT_ASSIGN_OR_RETURN(Tensor copy, Tensor::Create(tensor.element_type(), tensor.shape()));
  {
    WEFT_ASSIGN_OR_RETURN(const auto target, copy.Write<HostView>());
    std::ranges::copy(view.bytes(), target.bytes().begin());
  }
  return copy.Read<HostView>();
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
                                  signature_.inputs, inputs_));
    WEFT_RETURN_IF_ERROR(Describe(signature,
                                  {api_.GetNumSignatureOutputs, api_.GetSignatureOutputName,
                                   api_.GetSignatureOutputTensorByIndex, api_.GetSubgraphOutput},
                                  signature_.outputs, outputs_));
    WEFT_ASSIGN_OR_RETURN(signature_.keeps_state, KeepsState());
    WEFT_ASSIGN_OR_RETURN(Owned first, Compile());
    idle_.push_back(std::move(first));
    return absl::OkStatus();
  }

  const Signature& signature() const override { return signature_; }

  absl::StatusOr<std::vector<Tensor>> Run(std::span<const Tensor> inputs) override {
    std::vector<Tensor> outputs;
    std::vector<HostView::Reader> readers;
    std::vector<HostView::Writer> writers;
    Buffers in(inputs_.size()), out(outputs_.size());
    for (size_t i = 0; i < inputs.size(); ++i) {
      WEFT_ASSIGN_OR_RETURN(HostView::Reader view, ReadForEngine(inputs[i]));
      WEFT_RETURN_IF_ERROR(Bind(inputs_[i], readers.emplace_back(std::move(view)).bytes(), in));
    }
    for (size_t i = 0; i < outputs_.size(); ++i) {
      const Slot& slot = signature_.outputs[i];
      WEFT_ASSIGN_OR_RETURN(outputs.emplace_back(), Tensor::Create(slot.type, Shape(slot.dims)));
      outputs.back().SetQuantizationParameters(slot.quantization);
      WEFT_ASSIGN_OR_RETURN(HostView::Writer view, outputs.back().Write<HostView>());
      WEFT_RETURN_IF_ERROR(Bind(outputs_[i], writers.emplace_back(std::move(view)).bytes(), out));
    }

    WEFT_ASSIGN_OR_RETURN(Owned compiled, TakeCompiled());
    const int status =
        api_.RunCompiledModel(compiled.get(), 0, in.handles.size(), in.handles.data(),
                              out.handles.size(), out.handles.data());
    WEFT_RETURN_IF_ERROR(TakeRefusal(operators_));
    WEFT_RETURN_IF_ERROR(Check(status, "run the model, which may have an operator that it lacks"));
    const std::lock_guard lock(mutex_);
    idle_.push_back(std::move(compiled));
    return outputs;
  }

 private:
  // Slots are in the order of the model's subgraph, but a run takes them in its signature's.
  struct Binding {
    size_t position;
    TensorType type;
  };

  struct Buffers {
    explicit Buffers(size_t count) : handles(count) {}

    std::vector<Handle> handles;
    std::vector<Owned> owners;
  };

  // LiteRT's functions for the inputs, or for the outputs.
  struct Side {
    int (*count)(Handle, size_t*);
    int (*name)(Handle, size_t, const char**);
    int (*signature_tensor)(Handle, size_t, Handle*);
    int (*subgraph_tensor)(Handle, size_t, Handle*);
  };

  absl::Status Describe(Handle signature, const Side& side, std::vector<Slot>& slots,
                        std::vector<Binding>& bindings) const {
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
      WEFT_ASSIGN_OR_RETURN(TensorType type, Ask<TensorType>(api_.GetRankedTensorType, tensor));
      WEFT_ASSIGN_OR_RETURN(slots.emplace_back(), SlotOf(tensor, name, type));
      bindings.push_back({position, type});
    }
    return absl::OkStatus();
  }

  // An open extent, such as the batch, becomes 1, as it is in the compiled model.
  absl::StatusOr<Slot> SlotOf(Handle tensor, const char* name, TensorType& type) const {
    Slot slot = {.name = name};
    if (type.element >= 0 && type.element < std::ssize(kTypes)) slot.type = kTypes[type.element];
    const size_t rank = type.layout.rank();
    if (slot.type == kNone || rank > std::size(type.layout.dims)) {
      return Unimplemented() << "the model's tensor \"" << name
                             << "\" is of a type or rank that a Tensor cannot have";
    }
    for (int32_t& extent : std::span(type.layout.dims, rank)) {
      if (extent < 0) extent = 1;
      slot.dims.push_back(extent);
    }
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

  absl::StatusOr<Owned> Compile() const {
    WEFT_ASSIGN_OR_RETURN(Handle options, Ask<Handle>(api_.CreateOptions));
    const Owned options_owner(options, api_.DestroyOptions);
    WEFT_RETURN_IF_ERROR(Check(api_.SetOptionsHardwareAccelerators(options, kCpu)));
    char* const text = strdup(absl::StrCat("num_threads = ", threads_, "\n").c_str());
    WEFT_ASSIGN_OR_RETURN(Handle xnnpack,
                          Ask<Handle>(api_.CreateOpaqueOptions, "xnnpack", text, std::free));
    WEFT_RETURN_IF_ERROR(Check(api_.AddOpaqueOptions(options, xnnpack)));
    WEFT_RETURN_IF_ERROR(Check(AddKernels(api_, operators_, options), "take a custom operator"));
    Handle compiled = nullptr;
    WEFT_RETURN_IF_ERROR(
        Check(api_.CreateCompiledModel(api_.environment, model_.get(), options, &compiled),
              "compile the model"));
    return Owned(compiled, api_.DestroyCompiledModel);
  }

  // A compiled model does one run at a time, so there are as many as have ever overlapped.
  absl::StatusOr<Owned> TakeCompiled() {
    const std::lock_guard lock(mutex_);
    if (idle_.empty()) return Compile();
    Owned compiled = std::move(idle_.back());
    idle_.pop_back();
    return compiled;
  }

  absl::Status Bind(const Binding& binding, std::span<const std::byte> memory,
                    Buffers& buffers) const {
    Handle& buffer = buffers.handles[binding.position];
    WEFT_RETURN_IF_ERROR(Check(
        api_.CreateTensorBufferFromHostMemory(&binding.type, const_cast<std::byte*>(memory.data()),
                                              memory.size(), nullptr, &buffer),
        "take a tensor"));
    buffers.owners.emplace_back(buffer, api_.DestroyTensorBuffer);
    return absl::OkStatus();
  }

  const Api& api_;
  const ModelFile file_;
  const Operators operators_;
  const int threads_;
  Owned model_{nullptr, api_.DestroyModel};
  Signature signature_;
  std::vector<Binding> inputs_;
  std::vector<Binding> outputs_;

  std::mutex mutex_;
  std::vector<Owned> idle_;
};

}  // namespace
}  // namespace weft::internal::litert

namespace weft::internal {

absl::StatusOr<std::unique_ptr<Model>> LoadOnLiteRt(ModelFile file, int threads) {
  WEFT_RETURN_IF_ERROR(CheckTflite(file.bytes));
  WEFT_ASSIGN_OR_RETURN(const litert::Api* api, litert::Api::Get());
  WEFT_ASSIGN_OR_RETURN(ModelWithOperators source, BindOwnOperators(std::move(file)));
  auto model = std::make_unique<litert::LiteRtModel>(*api, std::move(source), threads);
  WEFT_RETURN_IF_ERROR(model->Load());
  return model;
}

}  // namespace weft::internal
