// The part of ONNX Runtime's C API that Weft uses, under the API's own names. Neither its wheel nor
// Debian 12 has its header.

#ifndef WEFT_MODELS_ONNXRUNTIME_ONNX_API_H_
#define WEFT_MODELS_ONNXRUNTIME_ONNX_API_H_

#include <cstddef>
#include <cstdint>
#include <memory>

#include "absl/status/statusor.h"

namespace weft::internal::onnx {

// The engine's objects, which Weft only points to.
struct OrtAllocator;
struct OrtEnv;
struct OrtMemoryInfo;
struct OrtRunOptions;
struct OrtSession;
struct OrtSessionOptions;
struct OrtStatus;
struct OrtTensorTypeAndShapeInfo;
struct OrtTypeInfo;
struct OrtValue;

// An object, with the engine's function that releases it.
template <typename T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

// The start of the engine's table of functions. The order is the engine's, and a new version only
// adds to the end. Each `unused` array stands for functions that Weft does not call, and its name
// gives their places, counted from 0. An OrtStatus is null on success.
struct OrtApi {
  void* unused_0_to_1[2];
  const char* (*GetErrorMessage)(const OrtStatus*);
  OrtStatus* (*CreateEnv)(int least_logged, const char* log_name, OrtEnv**);
  void* unused_4_to_5[2];
  OrtStatus* (*DisableTelemetryEvents)(const OrtEnv*);
  OrtStatus* (*CreateSession)(const OrtEnv*, const char* path, const OrtSessionOptions*,
                              OrtSession**);
  OrtStatus* (*CreateSessionFromArray)(const OrtEnv*, const void* bytes, size_t size,
                                       const OrtSessionOptions*, OrtSession**);
  OrtStatus* (*Run)(OrtSession*, const OrtRunOptions*, const char* const* input_names,
                    const OrtValue* const* inputs, size_t num_inputs,
                    const char* const* output_names, size_t num_outputs, OrtValue** outputs);
  OrtStatus* (*CreateSessionOptions)(OrtSessionOptions**);
  void* unused_11_to_23[13];
  OrtStatus* (*SetIntraOpNumThreads)(OrtSessionOptions*, int threads);
  void* unused_25_to_29[5];
  OrtStatus* (*SessionGetInputCount)(const OrtSession*, size_t*);
  OrtStatus* (*SessionGetOutputCount)(const OrtSession*, size_t*);
  void* unused_32[1];
  OrtStatus* (*SessionGetInputTypeInfo)(const OrtSession*, size_t index, OrtTypeInfo**);
  OrtStatus* (*SessionGetOutputTypeInfo)(const OrtSession*, size_t index, OrtTypeInfo**);
  void* unused_35[1];
  OrtStatus* (*SessionGetInputName)(const OrtSession*, size_t index, OrtAllocator*, char**);
  OrtStatus* (*SessionGetOutputName)(const OrtSession*, size_t index, OrtAllocator*, char**);
  void* unused_38_to_48[11];
  OrtStatus* (*CreateTensorWithDataAsOrtValue)(const OrtMemoryInfo*, void* bytes, size_t size,
                                               const int64_t* dims, size_t rank, int element_type,
                                               OrtValue**);
  void* unused_50[1];
  OrtStatus* (*GetTensorMutableData)(OrtValue*, void**);
  void* unused_52_to_54[3];
  OrtStatus* (*CastTypeInfoToTensorInfo)(const OrtTypeInfo*, const OrtTensorTypeAndShapeInfo**);
  void* unused_56_to_59[4];
  OrtStatus* (*GetTensorElementType)(const OrtTensorTypeAndShapeInfo*, int*);
  OrtStatus* (*GetDimensionsCount)(const OrtTensorTypeAndShapeInfo*, size_t*);
  OrtStatus* (*GetDimensions)(const OrtTensorTypeAndShapeInfo*, int64_t* dims, size_t rank);
  void* unused_63_to_64[2];
  OrtStatus* (*GetTensorTypeAndShape)(const OrtValue*, OrtTensorTypeAndShapeInfo**);
  void* unused_66_to_68[3];
  OrtStatus* (*CreateCpuMemoryInfo)(int allocator_type, int memory_type, OrtMemoryInfo**);
  void* unused_70_to_75[6];
  OrtStatus* (*AllocatorFree)(OrtAllocator*, void*);
  void* unused_77[1];
  OrtStatus* (*GetAllocatorWithDefaultOptions)(OrtAllocator**);
  void* unused_79_to_92[14];
  void (*ReleaseStatus)(OrtStatus*);
  void* unused_94[1];
  void (*ReleaseSession)(OrtSession*);
  void (*ReleaseValue)(OrtValue*);
  void* unused_97[1];
  void (*ReleaseTypeInfo)(OrtTypeInfo*);
  void (*ReleaseTensorTypeAndShapeInfo)(OrtTensorTypeAndShapeInfo*);
  void (*ReleaseSessionOptions)(OrtSessionOptions*);
  void* unused_101_to_129[29];
  OrtStatus* (*AddSessionConfigEntry)(OrtSessionOptions*, const char* key, const char* value);
};
static_assert(sizeof(OrtApi) == 131 * sizeof(void*), "A new function takes an unused one's place.");

// Sets ORT_DISABLE_TELEMETRY=1 unless it is already so, and says whether that worked. Without it
// the engine stores a device identifier and reports to its makers, even before
// DisableTelemetryEvents can be called. No other thread may be using the environment, so a
// program's main function calls this.
bool DisableTelemetry();

// The loaded engine, and the objects that all models share.
struct Engine {
  // Thread-safe. Lasts as long as the process. After a failure, the next call tries again.
  // It calls DisableTelemetry before it loads the engine.
  static absl::StatusOr<const Engine*> Get();

  // A function's result as a status. Releases `error`.
  absl::Status Check(OrtStatus* error) const;

  const OrtApi* api = nullptr;
  OrtEnv* environment = nullptr;
  OrtMemoryInfo* host_memory = nullptr;
};

}  // namespace weft::internal::onnx

#endif  // WEFT_MODELS_ONNXRUNTIME_ONNX_API_H_
