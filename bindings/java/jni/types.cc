#include "weft/bindings/java/jni/types.h"

#include <memory>

namespace weft::internal::jni {

jsize LengthOf(jarray array) {
  JNIEnv& env = *Env();
  if (array == nullptr) {
    env.ThrowNew(Checked(env.FindClass("java/lang/NullPointerException")), "an array is null");
    CheckJava();
  }
  return env.GetArrayLength(array);
}

auto Type<const char*>::FromJava(jstring text) -> Text {
  const jobject bytes = Checked(Env()->CallStaticObjectMethod(Java().native, Java().encode, text));
  Text result{Type<std::string>::FromJava(static_cast<jbyteArray>(bytes))};
  if (result.bytes.find('\0') == std::string::npos) return result;
  Fail(WEFT_INVALID_ARGUMENT, "a zero character follows \"" + std::string(result) + "\"");
}

jstring Type<char*>::ToJava(char* text) {
  return NewString(std::unique_ptr<char, void (*)(char*)>(text, weft_string_free).get());
}

std::string Type<std::string>::FromJava(jbyteArray bytes) {
  std::string copy(LengthOf(bytes), '\0');
  Env()->GetByteArrayRegion(bytes, 0, JavaSize(copy.size()), reinterpret_cast<jbyte*>(copy.data()));
  CheckJava();
  return copy;
}

std::vector<std::string> Type<std::vector<std::string>>::FromJava(jobjectArray arrays) {
  std::vector<std::string> copies(LengthOf(arrays));
  for (jsize i = 0; i < std::ssize(copies); ++i) {
    const jobject bytes = Checked(Env()->GetObjectArrayElement(arrays, i));
    copies[i] = Type<std::string>::FromJava(static_cast<jbyteArray>(bytes));
    Env()->DeleteLocalRef(bytes);
  }
  return copies;
}

Memory Type<Memory>::FromJava(jobject buffer) {
  const jlong capacity = Env()->GetDirectBufferCapacity(buffer);
  if (capacity < 0) Fail(WEFT_INVALID_ARGUMENT, "the buffer is not direct");
  return {Env()->GetDirectBufferAddress(buffer), static_cast<size_t>(capacity), buffer};
}

jobject Type<Memory>::ToJava(Memory memory) {
  static char nothing = 0;  // JNI wants an address even for no bytes.
  void* const address = memory.size > 0 ? const_cast<void*>(memory.data) : &nothing;
  return Checked(Env()->NewDirectByteBuffer(address, JavaSize(memory.size)));
}

}  // namespace weft::internal::jni
