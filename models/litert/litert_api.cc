#include "weft/models/litert/litert_api.h"

#include "weft/framework/mutex.h"
#include "weft/framework/status.h"
#include "weft/models/engine_library.h"

namespace weft::internal::litert {

absl::Status Check(int status, const char* step) {
  if (status == 0) return absl::OkStatus();
  return InvalidArgument() << "LiteRT cannot " << step << " (status " << status << ")";
}

absl::StatusOr<const Api*> Api::Get() {
  static Mutex mutex;
  static Api api;  // Written only under `mutex`, and never once it has been returned.
  const MutexLock lock(mutex);
  if (api.environment != nullptr) return &api;

  WEFT_ASSIGN_OR_RETURN(const EngineLibrary library,
                        EngineLibrary::Open("libLiteRt.so", "ai-edge-litert==2.2.0"));
  const auto find = [&]<typename Function>(const char* symbol, Function& function) -> absl::Status {
    WEFT_ASSIGN_OR_RETURN(void* const address, library.Find(symbol));
    function = reinterpret_cast<Function>(address);
    return absl::OkStatus();
  };
#define WEFT_LITERT_FIND(Result, name, ...) WEFT_RETURN_IF_ERROR(find("LiteRt" #name, api.name));
  WEFT_LITERT_FUNCTIONS(WEFT_LITERT_FIND)
#undef WEFT_LITERT_FIND

  constexpr int kNothing = 4;
  constexpr EnvironmentOption kOptions[] = {
      {.tag = EnvironmentOption::kLeastLogged, .value = kNothing},
      {.tag = EnvironmentOption::kAccelerators, .value = kCpu}};
  if (const int status = api.CreateEnvironment(2, kOptions, &api.environment)) {
    return Internal() << "LiteRT cannot start (status " << status << ")";
  }
  return &api;
}

}  // namespace weft::internal::litert
