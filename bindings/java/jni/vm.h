// The Java VM as native code sees it: threads, errors in both directions, and callbacks.

#ifndef WEFT_BINDINGS_JAVA_JNI_VM_H_
#define WEFT_BINDINGS_JAVA_JNI_VM_H_

#include <jni.h>

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "weft/bindings/c/weft.h"

namespace weft::internal::jni {

// The members of Java classes that native code uses.
struct Members {
  jclass native;
  jmethodID encode, decode, exception_of, status_of;  // Static, of `native`.
  jmethodID run, accept, apply;                       // Of Runnable, LongConsumer and Function.
};
const Members& Java();

// Called once, as the library loads.
void Connect(JavaVM* vm);

// This thread's. A thread of Weft's is attached as a daemon, and detached when it ends.
JNIEnv* Env();

// Errors unwind as these C++ exceptions, with no Java exception pending, so destructors may use
// JNI.
struct StatusThrown {
  std::shared_ptr<weft_status> status;
};
struct JavaThrown {
  jthrowable throwable;  // A local reference.
};

// Takes over `status`, and throws it unless it is null.
void Check(weft_status* status);
[[noreturn]] void Fail(weft_code code, const std::string& message);
// Follows every JNI call that can leave a Java exception.
void CheckJava();
template <typename T>
T Checked(T result) {
  CheckJava();
  return result;
}

// In a catch block: makes the C++ exception the pending Java one.
void ThrowToJava(JNIEnv& env) noexcept;

// Throws if no array or buffer can be so long.
jsize JavaSize(size_t size);
jbyteArray NewBytes(std::string_view bytes);
jstring NewString(std::string_view utf8);

// Runs a callback of the C API, on any thread, with local references of its own.
weft_status* CallJava(const std::function<void(JNIEnv&)>& body) noexcept;

// The `user_data` of a callback, and the two ways to release it.
void* Retain(jobject callback);
void Release(void* callback);
void RunAndRelease(void* runnable);

}  // namespace weft::internal::jni

#endif  // WEFT_BINDINGS_JAVA_JNI_VM_H_
