#include "weft/bindings/java/jni/vm.h"

#include <pthread.h>

#include <bit>
#include <exception>
#include <limits>
#include <new>

namespace weft::internal::jni {
namespace {

constexpr jint kVersion = JNI_VERSION_1_6;
constexpr jint kLocalReferences = 16;

JavaVM* the_vm = nullptr;
Members members;
// Its destructor runs after those of thread_local objects, which may still release a buffer.
pthread_key_t attached_key;

// AttachCurrentThread takes a JNIEnv** on Android, and a void** elsewhere.
struct EnvSlot {
  operator JNIEnv**() { return &env; }
  operator void**() { return reinterpret_cast<void**>(&env); }

  JNIEnv* env = nullptr;
};

jmethodID FindMethod(const char* type, const char* name, const char* signature) {
  return Checked(Env()->GetMethodID(Checked(Env()->FindClass(type)), name, signature));
}

// The C++ exception that is being handled, which did not come from Java.
weft_status* CurrentStatus() noexcept try { throw; } catch (const StatusThrown& thrown) {
  const weft_status* const status = thrown.status.get();
  return weft_status_new(weft_status_code(status), weft_status_message(status));
} catch (const std::bad_alloc&) {
  return weft_status_new(WEFT_RESOURCE_EXHAUSTED, "out of memory");
} catch (const std::exception& error) {
  return weft_status_new(WEFT_INTERNAL, error.what());
}

weft_status* StatusOf(JNIEnv& env, jthrowable throwable) {
  const jlong status = env.CallStaticLongMethod(members.native, members.status_of, throwable);
  if (!env.ExceptionCheck()) return std::bit_cast<weft_status*>(status);
  env.ExceptionClear();
  return weft_status_new(WEFT_UNKNOWN, "a callback threw an exception that cannot be described");
}

}  // namespace

const Members& Java() { return members; }

void Connect(JavaVM* vm) {
  the_vm = vm;
  if (pthread_key_create(&attached_key, [](void*) { the_vm->DetachCurrentThread(); }) != 0) {
    throw std::bad_alloc();
  }
  JNIEnv& env = *Env();
  members.native = static_cast<jclass>(Retain(Checked(env.FindClass("weft/runtime/Native"))));
  const auto find_static = [&](const char* name, const char* signature) {
    return Checked(env.GetStaticMethodID(members.native, name, signature));
  };
  members.encode = find_static("encode", "(Ljava/lang/String;)[B");
  members.decode = find_static("decode", "([B)Ljava/lang/String;");
  members.exception_of = find_static("exceptionOf", "(ILjava/lang/String;)Ljava/lang/Throwable;");
  members.status_of = find_static("statusOf", "(Ljava/lang/Throwable;)J");
  members.run = FindMethod("java/lang/Runnable", "run", "()V");
  members.accept = FindMethod("java/util/function/LongConsumer", "accept", "(J)V");
  members.apply =
      FindMethod("java/util/function/Function", "apply", "(Ljava/lang/Object;)Ljava/lang/Object;");
}

JNIEnv* Env() {
  EnvSlot slot;
  if (the_vm->GetEnv(slot, kVersion) == JNI_OK) return slot.env;
  char name[] = "weft";
  JavaVMAttachArgs arguments = {kVersion, name, nullptr};
  if (the_vm->AttachCurrentThreadAsDaemon(slot, &arguments) != JNI_OK) {
    Fail(WEFT_UNAVAILABLE, "the Java VM does not let this thread attach");
  }
  pthread_setspecific(attached_key, slot.env);
  return slot.env;
}

void Check(weft_status* status) {
  if (status != nullptr) throw StatusThrown{{status, weft_status_free}};
}

void Fail(weft_code code, const std::string& message) {
  throw StatusThrown{{weft_status_new(code, message.c_str()), weft_status_free}};
}

void CheckJava() {
  JNIEnv& env = *Env();
  if (!env.ExceptionCheck()) return;
  const jthrowable throwable = env.ExceptionOccurred();
  env.ExceptionClear();
  throw JavaThrown{throwable};
}

void ThrowToJava(JNIEnv& env) noexcept try {
  try {
    throw;
  } catch (const JavaThrown&) {
    throw;
  } catch (...) {
    const std::unique_ptr<weft_status, void (*)(weft_status*)> status(CurrentStatus(),
                                                                      weft_status_free);
    throw JavaThrown{static_cast<jthrowable>(Checked(env.CallStaticObjectMethod(
        members.native, members.exception_of, weft_status_code(status.get()),
        NewString(weft_status_message(status.get())))))};
  }
} catch (const JavaThrown& thrown) {
  env.Throw(thrown.throwable);
} catch (...) {
  if (const jclass error = env.FindClass("java/lang/OutOfMemoryError")) {
    env.ThrowNew(error, "no room for the message of a failure");
  }
}

jbyteArray NewBytes(std::string_view bytes) {
  const jsize size = JavaSize(bytes.size());
  const jbyteArray array = Checked(Env()->NewByteArray(size));
  Env()->SetByteArrayRegion(array, 0, size, reinterpret_cast<const jbyte*>(bytes.data()));
  return Checked(array);
}

jstring NewString(std::string_view utf8) {
  return static_cast<jstring>(
      Checked(Env()->CallStaticObjectMethod(members.native, members.decode, NewBytes(utf8))));
}

jsize JavaSize(size_t size) {
  if (size <= std::numeric_limits<jsize>::max()) return static_cast<jsize>(size);
  Fail(WEFT_OUT_OF_RANGE,
       "a Java array or buffer holds less than 2 GiB, not " + std::to_string(size));
}

weft_status* CallJava(const std::function<void(JNIEnv&)>& body) noexcept try {
  JNIEnv& env = *Env();
  if (env.PushLocalFrame(kLocalReferences) != JNI_OK) {
    env.ExceptionClear();
    throw std::bad_alloc();
  }
  weft_status* status = nullptr;
  try {
    body(env);
    CheckJava();
  } catch (const JavaThrown& thrown) {
    status = StatusOf(env, thrown.throwable);
  } catch (...) {
    status = CurrentStatus();
  }
  env.PopLocalFrame(nullptr);
  return status;
} catch (...) {
  return CurrentStatus();
}

void* Retain(jobject callback) {
  const jobject global = Checked(Env()->NewGlobalRef(callback));
  if (global == nullptr) throw std::bad_alloc();
  return global;
}

void Release(void* callback) {
  weft_status_free(
      CallJava([&](JNIEnv& env) { env.DeleteGlobalRef(static_cast<jobject>(callback)); }));
}

void RunAndRelease(void* runnable) {
  weft_status_free(CallJava(
      [&](JNIEnv& env) { env.CallVoidMethod(static_cast<jobject>(runnable), members.run); }));
  Release(runnable);
}

}  // namespace weft::internal::jni
