#include "weft/bindings/python/native/threads.h"

#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <future>
#include <system_error>
#include <thread>

namespace weft::internal::python {
namespace {

constexpr std::chrono::milliseconds kSignalPeriod(50);
// How long the garbage collector, or the exit, waits for a call that is still running.
constexpr std::chrono::seconds kPatience(1);

std::atomic<bool> is_exiting = false;
std::atomic<int> fork_count = 0;
std::atomic<int> being_destroyed = 0;

// Marks the thread as running Python code on behalf of a graph or a task, which it cannot outwait.
class InCallback {
 public:
  InCallback() { ++depth_; }
  InCallback(const InCallback&) = delete;
  ~InCallback() { --depth_; }

  static bool IsActive() { return depth_ > 0; }

 private:
  static inline thread_local int depth_ = 0;
};

class GilHold {
 public:
  GilHold() {
    SurviveExit([this] { state_ = PyGILState_Ensure(); });
  }
  GilHold(const GilHold&) = delete;
  ~GilHold() {
    SurviveExit([this] {
      DropReleased();
      PyGILState_Release(state_);
    });
  }

 private:
  PyGILState_STATE state_ = PyGILState_UNLOCKED;
};

Ref TakeException() {
  PyObject *type = nullptr, *value = nullptr, *traceback = nullptr;
  PyErr_Fetch(&type, &value, &traceback);
  PyErr_NormalizeException(&type, &value, &traceback);
  if (traceback != nullptr) PyException_SetTraceback(value, traceback);
  Py_DecRef(type);
  Py_DecRef(traceback);
  return Ref(value);
}

class Handle {
 public:
  explicit Handle(std::shared_ptr<void> object) {
    const auto destroyed = std::make_shared<std::promise<void>>();
    destroyed_ = destroyed->get_future();
    void* const pointer = object.get();
    const auto destroy = [destroyed, owner = new std::shared_ptr<void>(std::move(object))] {
      delete owner;
      --being_destroyed;
      destroyed->set_value();
    };
    object_.reset(pointer, [destroy, forks = forks_](void*) {
      if (forks != fork_count) return;
      ++being_destroyed;
      try {
        std::thread(destroy).detach();
      } catch (const std::system_error&) {
        if (!InCallback::IsActive()) WithoutGil(destroy);
      }
    });
  }
  Handle(const Handle&) = delete;
  ~Handle() {
    if (object_ == nullptr) return;
    object_.reset();
    if (MayWait()) WithoutGil([this] { return destroyed_.wait_for(kPatience); });
  }

  const std::shared_ptr<void>& object() const { return object_; }

  absl::Status Close(Deadline deadline) {
    object_.reset();
    if (!MayWait()) return absl::OkStatus();
    return Await([deadline, destroyed = destroyed_] {
      do {
        const auto soon = std::min(Deadline(kSignalPeriod).time(), deadline.time());
        if (destroyed.wait_until(soon) == std::future_status::ready) return absl::OkStatus();
      } while (!deadline.HasPassed() && !RunSignalHandlers());
      return absl::DeadlineExceededError("a calculator or a callback is still running");
    });
  }

 private:
  bool MayWait() const { return forks_ == fork_count && !InCallback::IsActive(); }

  const int forks_ = fork_count;
  std::shared_ptr<void> object_;  // It and its copies are dropped with the GIL held.
  std::shared_future<void> destroyed_;
};

Ref CloseHandle(Arguments arguments) {
  ThrowIfError(Inside<Handle>(arguments[0]).Close(DeadlineOf(arguments[1])));
  return None();
}

Ref PrepareForExit(Arguments /*arguments*/) {
  is_exiting = true;
  const GilRelease release;
  for (const Deadline deadline(kPatience); being_destroyed > 0 && !deadline.HasPassed();) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return None();
}

// For a forked child. Python has shut down by then, and handlers that are added later still run.
Ref SkipInheritedExitHandlers(Arguments /*arguments*/) {
  const auto leave = [](int status, void* /*unused*/) {
    std::fflush(nullptr);
    _exit(status);
  };
  on_exit(leave, nullptr);
  return None();
}

}  // namespace

void SurviveExit(absl::FunctionRef<void()> call) noexcept {
  try {
    call();
  } catch (...) {
    while (true) pause();
  }
}

Deadline DeadlineOf(PyObject* timeout) {
  if (timeout == Py_None) return {};
  const double seconds = FloatOf(timeout);
  if (seconds >= 0) return std::chrono::duration<double>(seconds);
  throw StatusError(InvalidArgument() << "a timeout must be 0 or more seconds, not " << seconds);
}

bool RunSignalHandlers() {
  if (PyGILState_GetThisThreadState() == nullptr) return false;
  const InCallback handlers;
  const GilHold hold;
  return PyErr_Occurred() != nullptr || PyErr_CheckSignals() < 0;
}

absl::Status Listener::Tell(absl::FunctionRef<void(PyObject*)> body) const {
  if (is_exiting) return absl::CancelledError("Python is exiting");
  const InCallback scope;
  const GilHold hold;
  try {
    const Ref object = Call(weak_.get());
    if (object == Py_None) return absl::CancelledError("the graph has been collected");
    try {
      WithPythonErrors([&] { body(object); });
      return absl::OkStatus();
    } catch (const PythonError&) {
      // Python is called below, since SurviveExit cannot work within a catch block.
      if (PyErr_Occurred() == nullptr) throw;
    }
    const Ref exception = TakeException();
    return Unknown() << TextOf(Call(Attribute(object, "fail"), {exception}));
  } catch (const PythonError&) {
    PyErr_Clear();
    return absl::UnknownError("Python code raised an exception that cannot be shown");
  }
}

int ForkCount() { return fork_count; }

Ref MakeHandle(std::shared_ptr<void> object) {
  return Capsule(std::make_unique<Handle>(std::move(object)));
}

std::shared_ptr<void> UseHandle(PyObject* handle) {
  if (std::shared_ptr<void> object = Inside<Handle>(handle).object()) return object;
  throw StatusError(absl::FailedPreconditionError("it has been closed"));
}

Functions ThreadFunctions() {
  pthread_atfork(nullptr, nullptr, [] {
    ++fork_count;
    being_destroyed = 0;
  });
  return {Function<CloseHandle>("close"), Function<PrepareForExit>("prepare_for_exit"),
          Function<SkipInheritedExitHandlers>("skip_inherited_exit_handlers")};
}

}  // namespace weft::internal::python
