// Graphs, their options and their pollers.

#include <EGL/egl.h>

#include <span>

#include "weft/bindings/java/jni/methods.h"

namespace weft::internal::jni {
namespace {

constexpr char kLongConsumer[] = "Ljava/util/function/LongConsumer;";

void ShareCurrentEglContext(weft_options* options) {
  if (eglGetCurrentContext() == EGL_NO_CONTEXT) {
    Fail(WEFT_FAILED_PRECONDITION, "no EGL context is current on this thread");
  }
  Check(weft_options_set_egl_context(options, eglGetCurrentDisplay(), eglGetCurrentContext()));
}

weft_status* Load(void* reader, const char* id, weft_tensor** contents) {
  return CallJava([&](JNIEnv& env) {
    const auto array = static_cast<jbyteArray>(
        Checked(env.CallObjectMethod(static_cast<jobject>(reader), Java().apply, NewString(id))));
    if (array == nullptr) return;
    auto* const bytes = new std::string(Type<std::string>::FromJava(array));
    const int64_t size = std::ssize(*bytes);
    const weft_release release = [](void* bytes) { delete static_cast<std::string*>(bytes); };
    Check(weft_tensor_wrap(WEFT_UINT8, &size, 1, bytes->data(), bytes->size(), 0, release, bytes,
                           contents));
  });
}

void SetResourceLoader(weft_options* options, Object<kJavaFunction> reader) {
  Check(weft_options_set_resource_loader(options, Load, Release, Retain(reader.reference)));
}

template <auto kParse>
weft_graph* Parse(const std::string& config, const weft_options* options) {
  return Get(kParse, config.data(), config.size(), options);
}

template <auto kList>
jstring JoinedNames(const weft_graph* graph) {
  const char* const* names = nullptr;
  const size_t count = Get(kList, graph, &names);
  std::string joined;
  for (const char* name : std::span(names, count)) joined.append(name).append(" ");
  return NewString(joined);
}

weft_status* Deliver(void* observer, const weft_packet* packet) {
  return CallJava([&](JNIEnv& env) {
    env.CallVoidMethod(static_cast<jobject>(observer), Java().accept,
                       Type<weft_packet*>::ToJava(Get(weft_packet_clone, packet)));
  });
}

void Observe(weft_graph* graph, const char* stream, bool bounds, Object<kLongConsumer> observer) {
  Check(weft_graph_observe(graph, stream, bounds, Deliver, Release, Retain(observer.reference)));
}

weft_packet* Next(weft_poller* poller, int64_t timeout) {
  weft_packet* packet = nullptr;
  weft_status* const status = weft_poller_next(poller, timeout, &packet);
  if (weft_status_code(status) == WEFT_OUT_OF_RANGE) {
    weft_status_free(status);
  } else {
    Check(status);
  }
  return packet;
}

}  // namespace

NativeMethods GraphMethods() {
  return {
      Getter<weft_options_new>("optionsNew"),
      Action<weft_options_set_threads>("optionsSetThreads"),
      Action<weft_options_set_gpu>("optionsSetGpu"),
      Action<weft_options_set_gpu_device>("optionsSetGpuDevice"),
      Method<ShareCurrentEglContext>("optionsShareCurrentEglContext"),
      Action<weft_options_set_lossless>("optionsSetLossless"),
      Action<weft_options_set_resource_root>("optionsSetResourceRoot"),
      Method<SetResourceLoader>("optionsSetResourceLoader"),
      Method<weft_options_free>("optionsFree"),

      Method<Parse<weft_graph_from_text>>("graphFromText"),
      Method<Parse<weft_graph_from_bytes>>("graphFromBytes"),
      Method<JoinedNames<weft_graph_get_inputs>>("graphInputs"),
      Method<JoinedNames<weft_graph_get_outputs>>("graphOutputs"),
      Method<Observe>("graphObserve"),
      Getter<weft_graph_add_poller>("graphAddPoller"),
      Action<weft_graph_start>("graphStart"),
      Action<weft_graph_add_packet>("graphAddPacket"),
      Action<weft_graph_set_bound>("graphSetBound"),
      Getter<weft_graph_process>("graphProcess"),
      Action<weft_graph_set_node_option>("graphSetNodeOption"),
      Action<weft_graph_close_input>("graphCloseInput"),
      Action<weft_graph_close_all>("graphCloseAll"),
      Action<weft_graph_wait_until_idle>("graphWaitUntilIdle"),
      Action<weft_graph_wait_until_done>("graphWaitUntilDone"),
      Action<weft_graph_cancel>("graphCancel"),
      Getter<weft_graph_diagnose>("graphDiagnose"),
      Getter<weft_graph_get_side_packet>("graphSidePacket"),
      Method<weft_graph_free>("graphFree"),

      Method<Next>("pollerNext"),
      Action<weft_poller_set_limit>("pollerSetLimit"),
      Method<weft_poller_free>("pollerFree"),
  };
}

}  // namespace weft::internal::jni
