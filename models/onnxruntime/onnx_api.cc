#include "weft/models/onnxruntime/onnx_api.h"

#include <cstdlib>
#include <mutex>
#include <string_view>

#include "absl/strings/ascii.h"
#include "weft/framework/status.h"
#include "weft/models/engine_library.h"

namespace weft::internal::onnx {
namespace {

struct ApiBase {
  void* const* (*get_api)(uint32_t version);
};

// Without this, the engine reports to its makers over the network.
bool DisableTelemetry() noexcept {
  constexpr char kVariable[] = "ORT_DISABLE_TELEMETRY";
  const char* const value = std::getenv(kVariable);
  return (value != nullptr && std::string_view(value) == "1") || setenv(kVariable, "1", 1) == 0;
}

// Once there are threads, setenv could pull the environment from under one of them.
[[maybe_unused]] const bool kDisabledAtStartup = DisableTelemetry();

}  // namespace

absl::StatusOr<const Api*> Api::Get() {
  constexpr int kVersion = 16, kLogOnlyFatalErrors = 4;
  static std::mutex mutex;
  static Api api;
  const std::lock_guard lock(mutex);
  if (api.environment_ != nullptr) return &api;

  WEFT_RET_CHECK(DisableTelemetry());
  WEFT_ASSIGN_OR_RETURN(const EngineLibrary library,
                        EngineLibrary::Open("libonnxruntime.so", "onnxruntime==1.32.0"));
  WEFT_ASSIGN_OR_RETURN(void* const get_base, library.Find("OrtGetApiBase"));
  api.table_ = reinterpret_cast<const ApiBase* (*)()>(get_base)()->get_api(kVersion);
  if (api.table_ == nullptr)
    return FailedPrecondition() << "ONNX Runtime must be 1." << kVersion << " or later";
  WEFT_ASSIGN_OR_RETURN(api.host_memory_, api.Ask<Handle>(kCreateCpuMemoryInfo, 0, 0));
  WEFT_ASSIGN_OR_RETURN(api.environment_, api.Ask<Handle>(kCreateEnv, kLogOnlyFatalErrors, "weft"));
  return &api;
}

absl::Status Api::StatusOf(Handle error) const {
  constexpr int kGetErrorMessage = 2;
  if (error == nullptr) return absl::OkStatus();
  const Owned owner = Own(Release::kStatus, error);
  const char* const message =
      reinterpret_cast<const char* (*)(Handle)>(table_[kGetErrorMessage])(error);
  return InvalidArgument() << "ONNX Runtime: " << absl::StripAsciiWhitespace(message);
}

}  // namespace weft::internal::onnx
