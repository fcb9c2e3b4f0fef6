// Makes Java's native methods of plain functions. Their JNI signatures are derived from their C++
// types, so one that disagrees with Native.java fails as the library loads.

#ifndef WEFT_BINDINGS_JAVA_JNI_METHODS_H_
#define WEFT_BINDINGS_JAVA_JNI_METHODS_H_

#include <string>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "weft/bindings/java/jni/types.h"

namespace weft::internal::jni {

inline constexpr char kJavaFunction[] = "Ljava/util/function/Function;";

struct NativeMethod {
  const char* name;
  std::string signature;
  void* entry;
};
using NativeMethods = std::vector<NativeMethod>;

NativeMethods TensorMethods();
NativeMethods HardwareBufferMethods();
NativeMethods PacketMethods();
NativeMethods GraphMethods();
NativeMethods TaskMethods();  // None, unless tasks.cc is linked.

// Calls a function of the C API, and gives what it puts in its last argument.
template <typename... Parameters, typename... Arguments>
auto Get(weft_status* (*function)(Parameters...), Arguments... arguments) {
  using Last = std::tuple_element_t<sizeof...(Arguments), std::tuple<Parameters...>>;
  std::remove_pointer_t<Last> result{};
  Check(function(arguments..., &result));
  return result;
}

template <auto kFunction, typename Result, typename... Parameters>
NativeMethod MakeMethod(const char* name, Result (* /*deduces the types*/)(Parameters...)) {
  using Returned = typename Type<Result>::Jni;
  const auto entry =
      +[](JNIEnv* env, jclass, typename TypeOf<Parameters>::Jni... arguments) noexcept -> Returned {
    try {
      if constexpr (std::is_void_v<Result>) {
        kFunction(TypeOf<Parameters>::FromJava(arguments)...);
      } else {
        return Type<Result>::ToJava(kFunction(TypeOf<Parameters>::FromJava(arguments)...));
      }
    } catch (...) {
      ThrowToJava(*env);
      return Returned();
    }
  };
  std::string signature = "(";
  (signature.append(TypeOf<Parameters>::kSignature), ...);
  signature.append(")").append(Type<Result>::kSignature);
  return {name, signature, reinterpret_cast<void*>(entry)};
}

// The method has the function's arguments and result. It throws what the function throws.
template <auto kFunction>
NativeMethod Method(const char* name) {
  return MakeMethod<kFunction>(name, kFunction);
}

template <auto kFunction, typename... Inputs>
void CheckWith(Inputs... inputs) {
  Check(kFunction(inputs...));
}

// For a function of the C API: the method throws its status.
template <auto kFunction>
NativeMethod Action(const char* name) {
  return [name]<typename... Parameters>(weft_status* (*)(Parameters...)) {
    return Method<&CheckWith<kFunction, Parameters...>>(name);
  }(kFunction);
}

template <auto kFunction, typename... Inputs>
auto GetWith(Inputs... inputs) {
  return Get(kFunction, inputs...);
}

// Likewise, and it returns the function's last argument.
template <auto kFunction>
NativeMethod Getter(const char* name) {
  return [name]<typename... Parameters>(weft_status* (*)(Parameters...)) {
    return [name]<size_t... kInput>(std::index_sequence<kInput...>) {
      return Method<
          &GetWith<kFunction, std::tuple_element_t<kInput, std::tuple<Parameters...>>...>>(name);
    }(std::make_index_sequence<sizeof...(Parameters) - 1>());
  }(kFunction);
}

}  // namespace weft::internal::jni

#endif  // WEFT_BINDINGS_JAVA_JNI_METHODS_H_
