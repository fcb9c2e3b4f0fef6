// The library's one exported symbol.

#include "weft/bindings/java/jni/methods.h"

[[gnu::weak]] weft::internal::jni::NativeMethods weft::internal::jni::TaskMethods() { return {}; }

extern "C" JNIEXPORT jint JNI_OnLoad(JavaVM* vm, void* /*reserved*/) try {
  namespace jni = weft::internal::jni;
  jni::Connect(vm);
  for (const jni::NativeMethods& methods : {{jni::Method<weft_status_new>("statusNew")},
                                            jni::TensorMethods(),
                                            jni::HardwareBufferMethods(),
                                            jni::PacketMethods(),
                                            jni::GraphMethods(),
                                            jni::TaskMethods()}) {
    for (const auto& [name, signature, entry] : methods) {
      const JNINativeMethod method = {const_cast<char*>(name), const_cast<char*>(signature.c_str()),
                                      entry};
      jni::Checked(jni::Env()->RegisterNatives(jni::Java().native, &method, 1));
    }
  }
  return JNI_VERSION_1_6;
} catch (const weft::internal::jni::JavaThrown& thrown) {
  weft::internal::jni::Env()->Throw(thrown.throwable);  // It names what weft.jar lacks.
  return JNI_ERR;
} catch (...) {
  return JNI_ERR;
}
