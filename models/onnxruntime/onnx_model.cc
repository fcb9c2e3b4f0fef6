// Runs .onnx models.

#include <algorithm>
#include <functional>
#include <utility>

#include "weft/formats/wrap.h"
#include "weft/models/cores/threaded_model.h"
#include "weft/models/model.h"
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
  explicit OnnxModel(const Api& api) : api_(api) {}

  absl::Status Load(const ModelFile& file, int threads) {
    WEFT_ASSIGN_OR_RETURN(const Owned options,
                          api_.Make(Release::kSessionOptions, kCreateSessionOptions));
    WEFT_RETURN_IF_ERROR(api_.Call(kSetIntraOpNumThreads, options.get(), threads));
    // Its threads would otherwise keep cores busy between frames.
    WEFT_RETURN_IF_ERROR(
        api_.Call(kAddSessionConfigEntry, options.get(), "session.intra_op.allow_spinning", "0"));
    WEFT_ASSIGN_OR_RETURN(session_, NewSession(file, options.get()));
    WEFT_ASSIGN_OR_RETURN(signature_.inputs, Describe(kSessionGetInputCount, kSessionGetInputName,
                                                      kSessionGetInputTypeInfo));
    WEFT_ASSIGN_OR_RETURN(
        signature_.outputs,
        Describe(kSessionGetOutputCount, kSessionGetOutputName, kSessionGetOutputTypeInfo));
    for (const Slot& slot : signature_.inputs) input_names_.push_back(slot.name.c_str());
    for (const Slot& slot : signature_.outputs) output_names_.push_back(slot.name.c_str());
    return absl::OkStatus();
  }

  const Signature& signature() const override { return signature_; }

  absl::StatusOr<std::vector<Tensor>> Run(std::span<const Tensor> inputs) override {
    std::vector<HostView::Reader> views;
    std::vector<Owned> values;
    std::vector<Handle> in, out(output_names_.size());
    for (const Tensor& input : inputs) {
      WEFT_ASSIGN_OR_RETURN(HostView::Reader view, input.Read<HostView>());
      const Dims& dims = input.shape().dims;
      WEFT_ASSIGN_OR_RETURN(
          Owned value, api_.Make(Release::kValue, kCreateTensorWithData, api_.host_memory(),
                                 const_cast<std::byte*>(view.bytes().data()), view.bytes().size(),
                                 dims.data(), dims.size(), NumberOf(input.element_type())));
      views.push_back(std::move(view));
      in.push_back(values.emplace_back(std::move(value)).get());
    }
    WEFT_RETURN_IF_ERROR(api_.Call(kRun, session_.get(), nullptr, input_names_.data(), in.data(),
                                   in.size(), output_names_.data(), out.size(), out.data()));
    values.clear();
    for (Handle value : out) values.push_back(api_.Own(Release::kValue, value));
    std::vector<Tensor> outputs;
    for (Owned& value : values) {
      WEFT_ASSIGN_OR_RETURN(outputs.emplace_back(), Wrap(std::move(value), views));
    }
    return outputs;
  }

 private:
  absl::StatusOr<Owned> NewSession(const ModelFile& file, Handle options) const {
    if (!file.path.empty()) {
      // The engine takes weights from other files only if they are within this one's folder.
      WEFT_ASSIGN_OR_RETURN(
          Owned session,
          api_.Make(Release::kSession, kCreateSession, api_.environment(), file.path.c_str(),
                    options),
          _ << "cannot read the model, which must be whole and have its weights in its own folder");
      return session;
    }
    // It would otherwise take weights from any file of their name in the working directory.
    WEFT_RETURN_IF_ERROR(api_.Call(kAddSessionConfigEntry, options,
                                   "session.model_external_initializers_file_folder_path",
                                   "/dev/null"));
    WEFT_ASSIGN_OR_RETURN(Owned session,
                          api_.Make(Release::kSession, kCreateSessionFromArray, api_.environment(),
                                    file.bytes.data(), file.bytes.size(), options),
                          _ << "cannot read the model, which must be whole and, since a resource "
                               "loader gave it, have its weights in the same file");
    return session;
  }

  absl::StatusOr<std::vector<Slot>> Describe(auto get_count, auto get_name, auto get_type) const {
    WEFT_ASSIGN_OR_RETURN(Handle allocator, api_.Ask<Handle>(kGetAllocatorWithDefaultOptions));
    WEFT_ASSIGN_OR_RETURN(const size_t count, api_.Ask<size_t>(get_count, session_.get()));
    std::vector<Slot> slots(count);
    for (size_t i = 0; i < count; ++i) {
      WEFT_ASSIGN_OR_RETURN(char* const name,
                            api_.Ask<char*>(get_name, session_.get(), i, allocator));
      slots[i].name = name;
      WEFT_RETURN_IF_ERROR(api_.Call(kAllocatorFree, allocator, name));
      WEFT_ASSIGN_OR_RETURN(const Owned type,
                            api_.Make(Release::kTypeInfo, get_type, session_.get(), i));
      WEFT_ASSIGN_OR_RETURN(Handle tensor_info,
                            api_.Ask<Handle>(kCastTypeInfoToTensorInfo, type.get()));
      if (tensor_info != nullptr) WEFT_RETURN_IF_ERROR(ReadForm(tensor_info, slots[i]));
      if (slots[i].type == kNone) {
        return Unimplemented() << "the model's \"" << slots[i].name << "\" is no tensor of numbers";
      }
    }
    return slots;
  }

  absl::Status ReadForm(Handle tensor_info, Slot& slot) const {
    WEFT_ASSIGN_OR_RETURN(const int type, api_.Ask<int>(kGetTensorElementType, tensor_info));
    if (type >= 0 && type < std::ssize(kTypes)) slot.type = kTypes[type];
    WEFT_ASSIGN_OR_RETURN(const size_t rank, api_.Ask<size_t>(kGetDimensionsCount, tensor_info));
    slot.dims.resize(rank);
    slot.any_rank = rank == 0;  // The engine does not tell that from a scalar.
    return api_.Call(kGetDimensions, tensor_info, slot.dims.data(), rank);
  }

  // The tensor holds on to the engine's memory, unless that is an input's.
  absl::StatusOr<Tensor> Wrap(std::shared_ptr<void> value,
                              std::span<const HostView::Reader> inputs) const {
    WEFT_ASSIGN_OR_RETURN(const Owned info,
                          api_.Make(Release::kTensorInfo, kGetTensorTypeAndShape, value.get()));
    Slot form;
    WEFT_RETURN_IF_ERROR(ReadForm(info.get(), form));
    WEFT_ASSIGN_OR_RETURN(const Shape shape, Shape::Create(form.dims));
    WEFT_ASSIGN_OR_RETURN(void* const data, api_.Ask<void*>(kGetTensorMutableData, value.get()));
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

  const Api& api_;
  Owned session_ = api_.Own(Release::kSession, nullptr);
  Signature signature_;
  std::vector<const char*> input_names_;
  std::vector<const char*> output_names_;
};

absl::StatusOr<std::unique_ptr<Model>> Load(const ModelFile& file, int threads) {
  WEFT_ASSIGN_OR_RETURN(const Api* api, Api::Get());
  auto model = std::make_unique<OnnxModel>(*api);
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
