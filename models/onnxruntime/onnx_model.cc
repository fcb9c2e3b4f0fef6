#include "weft/models/onnxruntime/onnx_model.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "weft/formats/wrap.h"
#include "weft/models/cores/threaded_model.h"
#include "weft/models/onnxruntime/onnx_api.h"

namespace weft::internal::onnx {
namespace {

using enum ElementType;

// By ONNX's number for them.
constexpr ElementType kTypes[] = {kNone,  kFloat32, kUInt8, kInt8,    kUInt16,  kInt16,  kInt32,
                                  kInt64, kNone,    kBool,  kFloat16, kFloat64, kUInt32, kUInt64};

int NumberOf(ElementType type) {
  return static_cast<int>(std::ranges::find(kTypes, type) - kTypes);
}

class OnnxModel final : public Model {
 public:
  explicit OnnxModel(const Engine& engine) : engine_(engine), api_(*engine.api) {}

  absl::Status Load(const ModelFile& file, int threads) {
    OrtSessionOptions* options = nullptr;
    WEFT_RETURN_IF_ERROR(Check(api_.CreateSessionOptions(&options)));
    const Owned<OrtSessionOptions> options_owner(options, api_.ReleaseSessionOptions);
    WEFT_RETURN_IF_ERROR(Check(api_.SetIntraOpNumThreads(options, threads)));
    // Its threads would otherwise keep cores busy between frames.
    WEFT_RETURN_IF_ERROR(
        Check(api_.AddSessionConfigEntry(options, "session.intra_op.allow_spinning", "0")));
    WEFT_ASSIGN_OR_RETURN(session_, NewSession(file, options));
    WEFT_ASSIGN_OR_RETURN(signature_.inputs,
                          Describe(api_.SessionGetInputCount, api_.SessionGetInputName,
                                   api_.SessionGetInputTypeInfo));
    WEFT_ASSIGN_OR_RETURN(signature_.outputs,
                          Describe(api_.SessionGetOutputCount, api_.SessionGetOutputName,
                                   api_.SessionGetOutputTypeInfo));
    for (const Slot& slot : signature_.inputs) input_names_.push_back(slot.name.c_str());
    for (const Slot& slot : signature_.outputs) output_names_.push_back(slot.name.c_str());
    return absl::OkStatus();
  }

  const Signature& signature() const override { return signature_; }

  absl::StatusOr<std::vector<Tensor>> Run(std::span<const Tensor> inputs) override {
    std::vector<HostView::Reader> views;
    std::vector<Owned<OrtValue>> values;
    std::vector<OrtValue*> in, out(output_names_.size());
    for (const Tensor& input : inputs) {
      WEFT_ASSIGN_OR_RETURN(HostView::Reader view, input.Read<HostView>());
      const Dims& dims = input.shape().dims;
      OrtValue* value = nullptr;
      WEFT_RETURN_IF_ERROR(Check(api_.CreateTensorWithDataAsOrtValue(
          engine_.host_memory, const_cast<std::byte*>(view.bytes().data()), view.bytes().size(),
          dims.data(), dims.size(), NumberOf(input.element_type()), &value)));
      values.emplace_back(value, api_.ReleaseValue);
      views.push_back(std::move(view));
      in.push_back(value);
    }
    WEFT_RETURN_IF_ERROR(Check(api_.Run(session_.get(), nullptr, input_names_.data(), in.data(),
                                        in.size(), output_names_.data(), out.size(), out.data())));
    values.clear();
    for (OrtValue* value : out) values.emplace_back(value, api_.ReleaseValue);
    std::vector<Tensor> outputs;
    for (Owned<OrtValue>& value : values) {
      WEFT_ASSIGN_OR_RETURN(outputs.emplace_back(), Wrap(std::move(value), views));
    }
    return outputs;
  }

 private:
  absl::Status Check(OrtStatus* error) const { return engine_.Check(error); }

  absl::StatusOr<Owned<OrtSession>> NewSession(const ModelFile& file,
                                               OrtSessionOptions* options) const {
    OrtSession* session = nullptr;
    if (!file.path.empty()) {
      // The engine takes weights from other files only if they are within this one's folder.
      WEFT_RETURN_IF_ERROR(
          Check(api_.CreateSession(engine_.environment, file.path.c_str(), options, &session)))
          << "cannot read the model, which must be whole and have its weights in its own folder";
    } else {
      // It would otherwise take weights from any file of their name in the working directory.
      WEFT_RETURN_IF_ERROR(Check(api_.AddSessionConfigEntry(
          options, "session.model_external_initializers_file_folder_path", "/dev/null")));
      WEFT_RETURN_IF_ERROR(Check(api_.CreateSessionFromArray(engine_.environment, file.bytes.data(),
                                                             file.bytes.size(), options, &session)))
          << "cannot read the model, which must be whole and, since a resource loader gave it, "
             "have its weights in the same file";
    }
    return Owned<OrtSession>(session, api_.ReleaseSession);
  }

  // Takes the engine's functions for the inputs, or those for the outputs.
  absl::StatusOr<std::vector<Slot>> Describe(auto get_count, auto get_name, auto get_type) const {
    OrtAllocator* allocator = nullptr;
    WEFT_RETURN_IF_ERROR(Check(api_.GetAllocatorWithDefaultOptions(&allocator)));
    size_t count = 0;
    WEFT_RETURN_IF_ERROR(Check(get_count(session_.get(), &count)));
    std::vector<Slot> slots(count);
    for (size_t i = 0; i < count; ++i) {
      char* name = nullptr;
      WEFT_RETURN_IF_ERROR(Check(get_name(session_.get(), i, allocator, &name)));
      slots[i].name = name;
      WEFT_RETURN_IF_ERROR(Check(api_.AllocatorFree(allocator, name)));

      OrtTypeInfo* type = nullptr;
      WEFT_RETURN_IF_ERROR(Check(get_type(session_.get(), i, &type)));
      const Owned<OrtTypeInfo> type_owner(type, api_.ReleaseTypeInfo);
      const OrtTensorTypeAndShapeInfo* info = nullptr;
      WEFT_RETURN_IF_ERROR(Check(api_.CastTypeInfoToTensorInfo(type, &info)));
      if (info != nullptr) WEFT_RETURN_IF_ERROR(ReadForm(info, slots[i]));
      if (slots[i].type == kNone) {
        return Unimplemented() << "the model's \"" << slots[i].name << "\" is no tensor of numbers";
      }
    }
    return slots;
  }

  absl::Status ReadForm(const OrtTensorTypeAndShapeInfo* info, Slot& slot) const {
    int type = 0;
    WEFT_RETURN_IF_ERROR(Check(api_.GetTensorElementType(info, &type)));
    if (type >= 0 && type < std::ssize(kTypes)) slot.type = kTypes[type];
    size_t rank = 0;
    WEFT_RETURN_IF_ERROR(Check(api_.GetDimensionsCount(info, &rank)));
    slot.dims.resize(rank);
    slot.any_rank = rank == 0;  // The engine does not tell that from a scalar.
    return Check(api_.GetDimensions(info, slot.dims.data(), rank));
  }

  // The tensor holds on to the engine's memory, unless that is an input's.
  absl::StatusOr<Tensor> Wrap(std::shared_ptr<OrtValue> value,
                              std::span<const HostView::Reader> inputs) const {
    OrtTensorTypeAndShapeInfo* info = nullptr;
    WEFT_RETURN_IF_ERROR(Check(api_.GetTensorTypeAndShape(value.get(), &info)));
    const Owned<OrtTensorTypeAndShapeInfo> info_owner(info, api_.ReleaseTensorTypeAndShapeInfo);
    Slot form;
    WEFT_RETURN_IF_ERROR(ReadForm(info, form));
    WEFT_ASSIGN_OR_RETURN(const Shape shape, Shape::Create(form.dims));
    void* data = nullptr;
    WEFT_RETURN_IF_ERROR(Check(api_.GetTensorMutableData(value.get(), &data)));
    const auto is_its_memory = [&](const HostView::Reader& input) {
      return input.bytes().data() == data;
    };
    if (shape.num_elements() > 0 && std::ranges::none_of(inputs, is_its_memory)) {
      return WrapHostMemory(form.type, shape, data, {.release = [value = std::move(value)] {}});
    }
    WEFT_ASSIGN_OR_RETURN(Tensor copy, Tensor::Create(form.type, shape));
    WEFT_ASSIGN_OR_RETURN(const auto view, copy.Write<HostView>());
    std::copy_n(static_cast<const std::byte*>(data), copy.bytes(), view.bytes().begin());
    return copy;
  }

  const Engine& engine_;
  const OrtApi& api_;
  Owned<OrtSession> session_{nullptr, api_.ReleaseSession};
  Signature signature_;
  std::vector<const char*> input_names_;
  std::vector<const char*> output_names_;
};

absl::StatusOr<std::unique_ptr<Model>> Load(const ModelFile& file, int threads) {
  WEFT_ASSIGN_OR_RETURN(const Engine* engine, Engine::Get());
  auto model = std::make_unique<OnnxModel>(*engine);
  WEFT_RETURN_IF_ERROR(model->Load(file, threads));
  return model;
}

}  // namespace
}  // namespace weft::internal::onnx

namespace weft::internal {

absl::StatusOr<std::unique_ptr<Model>> LoadOnOnnxRuntime(const ModelFile& file, int threads) {
  // The engine reads a file by its path, so its bytes need not stay in memory.
  ModelFile kept = file.path.empty() ? file : ModelFile{.path = file.path};
  return LoadWithThreads(std::bind_front(onnx::Load, std::move(kept)), threads);
}

}  // namespace weft::internal
