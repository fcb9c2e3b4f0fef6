#include "weft/framework/runtime/thread.h"

#include <sys/resource.h>
#include <unistd.h>

namespace weft::internal {
namespace {

constexpr size_t kLongestThreadName = 15;
constexpr size_t kSmallestStack = 128 << 10;

struct Start {
  const ExecutorSpec& spec;
  std::function<void()> body;
};

void* Enter(void* argument) {
  const std::unique_ptr<Start> start(static_cast<Start*>(argument));
  const ExecutorSpec& spec = start->spec;
  const std::string name = spec.thread_name.empty() ? "weft/" + spec.name : spec.thread_name;
  pthread_setname_np(pthread_self(), name.substr(0, kLongestThreadName).c_str());
  // Raising a priority takes privileges. Without them the thread works just as well.
  if (spec.nice_level != 0) setpriority(PRIO_PROCESS, gettid(), spec.nice_level);
  start->body();
  return nullptr;
}

}  // namespace

absl::StatusOr<pthread_t> StartThread(const ExecutorSpec& spec, std::function<void()> body) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  if (spec.stack_size > 0) {
    pthread_attr_setstacksize(&attributes, std::max<size_t>(spec.stack_size, kSmallestStack));
  }
  auto* const start = new Start{spec, std::move(body)};
  pthread_t thread{};
  const int error = pthread_create(&thread, &attributes, Enter, start);
  pthread_attr_destroy(&attributes);
  if (error == 0) return thread;
  delete start;
  return absl::ErrnoToStatus(error, "cannot start a thread");
}

}  // namespace weft::internal
