#include "weft/bindings/c/options.h"

#include "weft/bindings/c/boundary.h"
#include "weft/bindings/c/handles.h"

namespace weft::internal {
namespace {

static_assert(GpuApi{WEFT_GPU_GL} == GpuApi::kGl && GpuApi{WEFT_GPU_NONE} == GpuApi::kNone);

class TensorResource final : public Resource {
 public:
  TensorResource(std::unique_ptr<weft_tensor> owner, std::span<const std::byte> bytes)
      : owner_(std::move(owner)),
        bytes_(reinterpret_cast<const char*>(bytes.data()), bytes.size()) {}

  std::string_view ToStringView() const override { return bytes_; }

 private:
  std::unique_ptr<weft_tensor> owner_;
  std::string_view bytes_;
};

class LoaderResources final : public Resources {
 public:
  LoaderResources(weft_resource_loader loader, UserData user_data)
      : loader_(loader), user_data_(std::move(user_data)) {}

  absl::StatusOr<std::unique_ptr<Resource>> Get(std::string_view id,
                                                const Options& /*options*/) const override {
    const CallbackScope scope;
    weft_tensor* loaded = nullptr;
    weft_status* const status = loader_(user_data_.get(), std::string(id).c_str(), &loaded);
    std::unique_ptr<weft_tensor> contents(loaded);
    WEFT_RETURN_IF_ERROR(TakeStatus(status)) << "resource \"" << id << "\"";
    if (contents == nullptr) return NotFound() << "the loader gave no resource \"" << id << "\"";
    WEFT_ASSIGN_OR_RETURN(const auto bytes, contents->tensor.Bytes());
    return std::make_unique<TensorResource>(std::move(contents), bytes);
  }

 private:
  const weft_resource_loader loader_;
  const UserData user_data_;
};

// A refused choice changes nothing.
absl::Status SetGpu(weft_options& options, GpuOptions chosen) {
  WEFT_ASSIGN_OR_RETURN(options.gpu, Gpu::Create(chosen));
  options.gpu_options = std::move(chosen);
  options.is_gpu_chosen = true;
  return absl::OkStatus();
}

}  // namespace
}  // namespace weft::internal

using weft::InvalidArgument;
using weft::internal::Guard;
using weft::internal::SetGpu;
using weft::internal::UserData;

weft_status* weft_options_new(weft_options** options) {
  return Guard([&]() -> absl::Status {
    WEFT_REQUIRE(options);
    auto made = std::make_unique<weft_options>();
    WEFT_ASSIGN_OR_RETURN(made->gpu, weft::Gpu::Create({}));
    *options = made.release();
    return absl::OkStatus();
  });
}

weft_status* weft_options_set_threads(weft_options* options, int32_t threads) {
  return Guard([&]() -> absl::Status {
    WEFT_REQUIRE(options);
    if (threads < 0) return InvalidArgument() << "a graph cannot have " << threads << " threads";
    options->run.threads = threads;
    return absl::OkStatus();
  });
}

weft_status* weft_options_set_gpu(weft_options* options, weft_gpu_api api) {
  return Guard([&]() -> absl::Status {
    WEFT_REQUIRE(options);
    if (api < WEFT_GPU_AUTO || api > WEFT_GPU_NONE)
      return InvalidArgument() << api << " is no GPU API";
    weft::GpuOptions chosen = options->gpu_options;
    chosen.api = weft::GpuApi{api};
    return SetGpu(*options, std::move(chosen));
  });
}

weft_status* weft_options_set_gpu_device(weft_options* options, int32_t device) {
  return Guard([&]() -> absl::Status {
    WEFT_REQUIRE(options);
    weft::GpuOptions chosen = options->gpu_options;
    chosen.device = device == -1 ? std::nullopt : std::optional(device);
    return SetGpu(*options, std::move(chosen));
  });
}

weft_status* weft_options_set_egl_context(weft_options* options, void* display, void* context) {
  return Guard([&]() -> absl::Status {
    WEFT_REQUIRE(options, display, context);
    weft::GpuOptions chosen = options->gpu_options;
    chosen.egl_display = display;
    chosen.egl_context = context;
    return SetGpu(*options, std::move(chosen));
  });
}

weft_status* weft_options_set_lossless(weft_options* options, bool lossless) {
  return Guard([&]() -> absl::Status {
    WEFT_REQUIRE(options);
    options->run.lossless = lossless;
    return absl::OkStatus();
  });
}

weft_status* weft_options_set_resource_root(weft_options* options, const char* folder) {
  return Guard([&]() -> absl::Status {
    WEFT_REQUIRE(options, folder);
    options->resources = weft::CreateDefaultResources(folder);
    return absl::OkStatus();
  });
}

weft_status* weft_options_set_resource_loader(weft_options* options, weft_resource_loader loader,
                                              weft_release release, void* user_data) {
  UserData owner(release, user_data);
  return Guard([&]() -> absl::Status {
    WEFT_REQUIRE(options, loader);
    options->resources =
        std::make_shared<weft::internal::LoaderResources>(loader, std::move(owner));
    return absl::OkStatus();
  });
}

void weft_options_free(weft_options* options) { delete options; }
