// The part of LiteRT's C API that Weft uses. Its wheel has no headers.

#ifndef WEFT_MODELS_LITERT_LITERT_API_H_
#define WEFT_MODELS_LITERT_LITERT_API_H_

#include <cstddef>
#include <cstdint>
#include <memory>

#include "absl/status/statusor.h"

namespace weft::internal::litert {

using Handle = void*;
using Owned = std::unique_ptr<void, void (*)(Handle)>;

struct Layout {
  size_t rank() const { return rank_and_flags & 0x7f; }

  uint32_t rank_and_flags;
  int32_t dims[8];
  uint32_t strides[8];
};

struct TensorType {
  static constexpr int kFloat32 = 1;

  int element;
  Layout layout;
};

// A custom operator. Each function is first given the pointer that it was registered with.
struct Kernel {
  int (*init)(void*, const void* attributes, size_t);
  int (*output_layouts)(void*, size_t, const Layout* inputs, size_t, Layout* outputs);
  int (*run)(void*, size_t, const Handle* inputs, size_t, Handle* outputs);
  int (*destroy)(void*);
};

struct EnvironmentOption {
  static constexpr int kAccelerators = 24, kLeastLogged = 25;

  int tag;
  alignas(8) int kind = 2;  // An integer.
  int64_t value;
};

struct Quantization {
  static constexpr int kPerTensor = 1;

  float scale;
  int64_t zero_point;
};

inline constexpr int kCpu = 1;

// Each is named without its prefix. An int result is 0 on success.
#define WEFT_LITERT_FUNCTIONS(X)                                                              \
  X(int, CreateEnvironment, int, const EnvironmentOption*, Handle*)                           \
  X(int, CreateModelFromBuffer, Handle, const void*, size_t, Handle*)                         \
  X(int, CreateOptions, Handle*)                                                              \
  X(int, SetOptionsHardwareAccelerators, Handle, int)                                         \
  X(int, CreateOpaqueOptions, const char*, void*, void (*)(void*), Handle*)                   \
  X(int, AddOpaqueOptions, Handle, Handle)                                                    \
  X(int, AddCustomOpKernelOption, Handle, const char*, int, const Kernel*, void*)             \
  X(int, CreateCompiledModel, Handle, Handle, Handle, Handle*)                                \
  X(int, GetModelSignature, Handle, size_t, Handle*)                                          \
  X(int, GetSignatureSubgraph, Handle, Handle*)                                               \
  X(int, GetNumSignatureInputs, Handle, size_t*)                                              \
  X(int, GetNumSignatureOutputs, Handle, size_t*)                                             \
  X(int, GetSignatureInputName, Handle, size_t, const char**)                                 \
  X(int, GetSignatureOutputName, Handle, size_t, const char**)                                \
  X(int, GetSignatureInputTensorByIndex, Handle, size_t, Handle*)                             \
  X(int, GetSignatureOutputTensorByIndex, Handle, size_t, Handle*)                            \
  X(int, GetNumModelSubgraphs, Handle, size_t*)                                               \
  X(int, GetModelSubgraph, Handle, size_t, Handle*)                                           \
  X(int, GetSubgraphInput, Handle, size_t, Handle*)                                           \
  X(int, GetSubgraphOutput, Handle, size_t, Handle*)                                          \
  X(int, GetNumSubgraphOps, Handle, size_t*)                                                  \
  X(int, GetSubgraphOp, Handle, size_t, Handle*)                                              \
  X(int, GetOpCode, Handle, int*)                                                             \
  X(int, GetRankedTensorType, Handle, TensorType*)                                            \
  X(int, GetQuantizationTypeId, Handle, int*)                                                 \
  X(int, GetPerTensorQuantization, Handle, Quantization*)                                     \
  X(int, CreateTensorBufferFromHostMemory, const TensorType*, void*, size_t, void (*)(void*), \
    Handle*)                                                                                  \
  X(int, GetTensorBufferTensorType, Handle, TensorType*)                                      \
  X(int, GetTensorBufferHostMemory, Handle, void**)                                           \
  X(int, RunCompiledModel, Handle, size_t, size_t, Handle*, size_t, Handle*)                  \
  X(int, GetCompiledModelInputTensorLayout, Handle, size_t, size_t, Layout*)                  \
  X(int, CompiledModelResizeInputTensorNonStrict, Handle, size_t, size_t, const int*, size_t) \
  X(int, GetCompiledModelOutputTensorLayouts, Handle, size_t, size_t, Layout*, bool allocate) \
  X(int, SetCompiledModelCancellationFunction, Handle, void*, bool (*)(void*))                \
  X(int, CompiledModelGetErrorMessages, Handle, char**)                                       \
  X(int, CompiledModelClearErrors, Handle)                                                    \
  X(void, DestroyTensorBuffer, Handle)                                                        \
  X(void, DestroyCompiledModel, Handle)                                                       \
  X(void, DestroyOptions, Handle)                                                             \
  X(void, DestroyModel, Handle)

// A function's result as a status. `step` follows "LiteRT cannot".
absl::Status Check(int status, const char* step = "read the model");

struct Api {
  // Lasts as long as the process. After a failure, the next call tries again.
  static absl::StatusOr<const Api*> Get();

// NOLINTNEXTLINE(bugprone-macro-parentheses): these are a type and a declarator.
#define WEFT_LITERT_DECLARE(Result, name, ...) Result (*name)(__VA_ARGS__);
  WEFT_LITERT_FUNCTIONS(WEFT_LITERT_DECLARE)
#undef WEFT_LITERT_DECLARE

  Handle environment;
};

}  // namespace weft::internal::litert

#endif  // WEFT_MODELS_LITERT_LITERT_API_H_
