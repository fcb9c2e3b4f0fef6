// The C++ types that native methods take and return, and what each is in Java.

#ifndef WEFT_BINDINGS_JAVA_JNI_TYPES_H_
#define WEFT_BINDINGS_JAVA_JNI_TYPES_H_

#include <bit>
#include <cstdint>
#include <string>
#include <type_traits>
#include <vector>

#include "weft/bindings/java/jni/vm.h"

namespace weft::internal::jni {

// Each has the JNI type and its signature, and FromJava, ToJava or both. Those may throw.
template <typename T>
struct Type;
template <typename T>
using TypeOf = Type<std::remove_cvref_t<T>>;

template <>
struct Type<void> {
  using Jni = void;
  static constexpr char kSignature[] = "V";
};

template <typename T, typename Primitive, char kLetter>
struct PrimitiveType {
  using Jni = Primitive;
  static constexpr char kSignature[2] = {kLetter, '\0'};
  static T FromJava(Jni value) { return static_cast<T>(value); }
  static Jni ToJava(T value) { return static_cast<Jni>(value); }
};
template <>
struct Type<bool> : PrimitiveType<bool, jboolean, 'Z'> {};
template <>
struct Type<int32_t> : PrimitiveType<int32_t, jint, 'I'> {};
template <>
struct Type<uint32_t> : PrimitiveType<uint32_t, jint, 'I'> {};
template <>
struct Type<int64_t> : PrimitiveType<int64_t, jlong, 'J'> {};
template <>
struct Type<uint64_t> : PrimitiveType<uint64_t, jlong, 'J'> {};
template <>
struct Type<float> : PrimitiveType<float, jfloat, 'F'> {};
template <>
struct Type<double> : PrimitiveType<double, jdouble, 'D'> {};

// A handle of the C API.
template <typename Handle>
struct Type<Handle*> {
  using Jni = jlong;
  static constexpr char kSignature[] = "J";
  static Handle* FromJava(jlong value) { return std::bit_cast<Handle*>(value); }
  static jlong ToJava(Handle* handle) { return std::bit_cast<jlong>(handle); }
};

// A name, in UTF-8. It lasts for the call.
template <>
struct Type<const char*> {
  struct Text {
    operator const char*() const { return bytes.c_str(); }
    std::string bytes;
  };
  using Jni = jstring;
  static constexpr char kSignature[] = "Ljava/lang/String;";
  static Text FromJava(jstring text);
};

// A string that the C API gave, which is then freed.
template <>
struct Type<char*> : Type<const char*> {
  static jstring ToJava(char* text);
};

template <>
struct Type<jstring> : Type<const char*> {
  static jstring ToJava(jstring text) { return text; }
};

template <>
struct Type<std::string> {
  using Jni = jbyteArray;
  static constexpr char kSignature[] = "[B";
  static std::string FromJava(jbyteArray bytes);
  static jbyteArray ToJava(const std::string& bytes) { return NewBytes(bytes); }
};

template <>
struct Type<std::vector<std::string>> {
  using Jni = jobjectArray;
  static constexpr char kSignature[] = "[[B";
  static std::vector<std::string> FromJava(jobjectArray arrays);
};

// Throws a NullPointerException for null.
jsize LengthOf(jarray array);

template <typename T, typename Array, auto kNew, auto kGet, auto kSet>
struct ArrayType {
  using Jni = Array;
  static constexpr char kSignature[] = {'[', Type<T>::kSignature[0], '\0'};

  static std::vector<T> FromJava(Array array) {
    std::vector<T> values(LengthOf(array));
    (Env()->*kGet)(array, 0, JavaSize(values.size()), values.data());
    CheckJava();
    return values;
  }

  static Array ToJava(const std::vector<T>& values) {
    const Array array = Checked((Env()->*kNew)(JavaSize(values.size())));
    (Env()->*kSet)(array, 0, JavaSize(values.size()), values.data());
    return Checked(array);
  }
};
template <>
struct Type<std::vector<int32_t>>
    : ArrayType<int32_t, jintArray, &JNIEnv::NewIntArray, &JNIEnv::GetIntArrayRegion,
                &JNIEnv::SetIntArrayRegion> {};
template <>
struct Type<std::vector<int64_t>>
    : ArrayType<int64_t, jlongArray, &JNIEnv::NewLongArray, &JNIEnv::GetLongArrayRegion,
                &JNIEnv::SetLongArrayRegion> {};
template <>
struct Type<std::vector<float>>
    : ArrayType<float, jfloatArray, &JNIEnv::NewFloatArray, &JNIEnv::GetFloatArrayRegion,
                &JNIEnv::SetFloatArrayRegion> {};

// All of a direct ByteBuffer, which is not copied in either direction.
struct Memory {
  const void* data = nullptr;
  size_t size = 0;
  jobject buffer = nullptr;  // If it came from Java.
};
template <>
struct Type<Memory> {
  using Jni = jobject;
  static constexpr char kSignature[] = "Ljava/nio/ByteBuffer;";
  static Memory FromJava(jobject buffer);
  static jobject ToJava(Memory memory);
};

// An object that is passed as it is.
template <const char* kClass>
struct Object {
  jobject reference;
};
template <const char* kClass>
struct Type<Object<kClass>> {
  using Jni = jobject;
  static constexpr const char* kSignature = kClass;
  static Object<kClass> FromJava(jobject reference) { return {reference}; }
  static jobject ToJava(Object<kClass> object) { return object.reference; }
};

inline constexpr char kRunnable[] = "Ljava/lang/Runnable;";
using Runnable = Object<kRunnable>;

}  // namespace weft::internal::jni

#endif  // WEFT_BINDINGS_JAVA_JNI_TYPES_H_
