// The part of ONNX Runtime's C API that Weft uses. Its wheel has no headers.

#ifndef WEFT_MODELS_ONNXRUNTIME_ONNX_API_H_
#define WEFT_MODELS_ONNXRUNTIME_ONNX_API_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <type_traits>

#include "absl/status/statusor.h"

namespace weft::internal::onnx {

using Handle = void*;
using Owned = std::unique_ptr<void, void (*)(Handle)>;

// A function by its place in the engine's table, which only ever grows. It returns null or an
// error.
template <typename... Parameters>
struct Function {
  int slot;
};

inline constexpr Function<int, const char*, Handle*> kCreateEnv{3};
inline constexpr Function<Handle, const char*, Handle, Handle*> kCreateSession{7};
inline constexpr Function<Handle, const void*, size_t, Handle, Handle*> kCreateSessionFromArray{8};
inline constexpr Function<Handle, Handle, const char* const*, const Handle*, size_t,
                          const char* const*, size_t, Handle*>
    kRun{9};
inline constexpr Function<Handle*> kCreateSessionOptions{10};
inline constexpr Function<Handle, int> kSetIntraOpNumThreads{24};
inline constexpr Function<Handle, size_t*> kSessionGetInputCount{30}, kSessionGetOutputCount{31};
inline constexpr Function<Handle, size_t, Handle*> kSessionGetInputTypeInfo{33},
    kSessionGetOutputTypeInfo{34};
inline constexpr Function<Handle, size_t, Handle, char**> kSessionGetInputName{36},
    kSessionGetOutputName{37};
inline constexpr Function<Handle, void*, size_t, const int64_t*, size_t, int, Handle*>
    kCreateTensorWithData{49};
inline constexpr Function<Handle, void**> kGetTensorMutableData{51};
inline constexpr Function<Handle, Handle*> kCastTypeInfoToTensorInfo{55};
inline constexpr Function<Handle, int*> kGetTensorElementType{60};
inline constexpr Function<Handle, size_t*> kGetDimensionsCount{61};
inline constexpr Function<Handle, int64_t*, size_t> kGetDimensions{62};
inline constexpr Function<Handle, Handle*> kGetTensorTypeAndShape{65};
inline constexpr Function<int, int, Handle*> kCreateCpuMemoryInfo{69};
inline constexpr Function<Handle, void*> kAllocatorFree{76};
inline constexpr Function<Handle*> kGetAllocatorWithDefaultOptions{78};
inline constexpr Function<Handle, const char*, const char*> kAddSessionConfigEntry{130};

// The slots of the functions that free each kind of object.
enum class Release {
  kStatus = 93,
  kSession = 95,
  kValue = 96,
  kTypeInfo = 98,
  kTensorInfo = 99,
  kSessionOptions = 100
};

class Api {
 public:
  // Lasts as long as the process. After a failure, the next call tries again.
  static absl::StatusOr<const Api*> Get();

  template <typename... Parameters>
  absl::Status Call(Function<Parameters...> function,
                    std::type_identity_t<Parameters>... arguments) const {
    return StatusOf(
        reinterpret_cast<Handle (*)(Parameters...)>(table_[function.slot])(arguments...));
  }

  // Calls a function whose last argument receives its result.
  template <typename Result>
  absl::StatusOr<Result> Ask(auto function, auto... arguments) const {
    Result result{};
    if (absl::Status status = Call(function, arguments..., &result); !status.ok()) return status;
    return result;
  }

  // The same, for a result that is the caller's to free.
  absl::StatusOr<Owned> Make(Release release, auto function, auto... arguments) const {
    const absl::StatusOr<Handle> made = Ask<Handle>(function, arguments...);
    if (!made.ok()) return made.status();
    return Own(release, *made);
  }

  Owned Own(Release release, Handle object) const {
    return {object, reinterpret_cast<void (*)(Handle)>(table_[static_cast<int>(release)])};
  }

  Handle environment() const { return environment_; }
  Handle host_memory() const { return host_memory_; }

 private:
  absl::Status StatusOf(Handle error) const;

  void* const* table_ = nullptr;
  Handle environment_ = nullptr;
  Handle host_memory_ = nullptr;
};

}  // namespace weft::internal::onnx

#endif  // WEFT_MODELS_ONNXRUNTIME_ONNX_API_H_
