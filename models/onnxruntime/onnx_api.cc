#include "weft/models/onnxruntime/onnx_api.h"

#include <cstdlib>
#include <optional>
#include <string_view>

#include "absl/strings/ascii.h"
#include "weft/framework/mutex.h"
#include "weft/framework/status.h"
#include "weft/models/engine_library.h"

namespace weft::internal::onnx {
namespace {

struct OrtApiBase {
  const OrtApi* (*GetApi)(uint32_t version);
};

absl::StatusOr<Engine> Start() {
  constexpr int kVersion = 16, kLogOnlyFatalErrors = 4, kDeviceAllocator = 0, kDefaultMemory = 0;
  WEFT_RET_CHECK(DisableTelemetry());
  WEFT_ASSIGN_OR_RETURN(const EngineLibrary library,
                        EngineLibrary::Open("libonnxruntime.so", "onnxruntime==1.32.0"));
  WEFT_ASSIGN_OR_RETURN(void* const get_base, library.Find("OrtGetApiBase"));
  const OrtApi* const api = reinterpret_cast<const OrtApiBase* (*)()>(get_base)()->GetApi(kVersion);
  if (api == nullptr)
    return FailedPrecondition() << "ONNX Runtime must be 1." << kVersion << " or later";

  Engine engine = {.api = api};
  WEFT_RETURN_IF_ERROR(engine.Check(
      api->CreateCpuMemoryInfo(kDeviceAllocator, kDefaultMemory, &engine.host_memory)));
  WEFT_RETURN_IF_ERROR(
      engine.Check(api->CreateEnv(kLogOnlyFatalErrors, "weft", &engine.environment)));
  // If the program had started the engine itself, the variable came too late. This still keeps
  // Weft's models out of the reports.
  WEFT_RETURN_IF_ERROR(engine.Check(api->DisableTelemetryEvents(engine.environment)));
  return engine;
}

}  // namespace

bool DisableTelemetry() {
  constexpr char kVariable[] = "ORT_DISABLE_TELEMETRY";
  const char* const value = std::getenv(kVariable);
  return (value != nullptr && std::string_view(value) == "1") || setenv(kVariable, "1", 1) == 0;
}

absl::StatusOr<const Engine*> Engine::Get() {
  static Mutex mutex;
  static std::optional<Engine> engine;  // Written once, under `mutex`.
  const MutexLock lock(mutex);
  if (!engine) {
    WEFT_ASSIGN_OR_RETURN(engine, Start());
  }
  return &*engine;
}

absl::Status Engine::Check(OrtStatus* error) const {
  if (error == nullptr) return absl::OkStatus();
  const Owned<OrtStatus> owner(error, api->ReleaseStatus);
  return InvalidArgument() << "ONNX Runtime: "
                           << absl::StripAsciiWhitespace(api->GetErrorMessage(error));
}

}  // namespace weft::internal::onnx
