// Where Weft's threads meet Python's: the GIL, signals, forks and the interpreter's exit.
//
// No thread that holds the GIL may wait for a graph, whose calculators and callbacks may need it.

#ifndef WEFT_BINDINGS_PYTHON_NATIVE_THREADS_H_
#define WEFT_BINDINGS_PYTHON_NATIVE_THREADS_H_

#include <memory>

#include "absl/functional/function_ref.h"
#include "weft/bindings/python/native/objects.h"
#include "weft/framework/deadline.h"

namespace weft::internal::python {

// An interpreter that is exiting unwinds any other thread that asks for the GIL, which would abort
// the process in C++. If that happens within `call`, the thread sleeps for ever instead.
void SurviveExit(absl::FunctionRef<void()> call) noexcept;

class GilRelease {
 public:
  GilRelease() : state_(PyEval_SaveThread()) {}
  GilRelease(const GilRelease&) = delete;
  ~GilRelease() {
    SurviveExit([this] { PyEval_RestoreThread(state_); });
  }

 private:
  PyThreadState* state_;
};

template <typename Work>
auto WithoutGil(const Work& work) {
  const GilRelease release;
  return work();
}

// From seconds, or None for never.
Deadline DeadlineOf(PyObject* timeout);

// For GraphOptions::is_interrupted, on any thread without the GIL. Returns whether a handler has
// raised an exception, such as KeyboardInterrupt.
bool RunSignalHandlers();

// Calls `wait` without the GIL, and throws what a signal handler has raised meanwhile.
template <typename Wait>
auto Await(const Wait& wait) {
  auto result = WithoutGil(wait);
  if (PyErr_Occurred() != nullptr) throw PythonError();
  return result;
}

// The Python object that gets the callbacks of a graph or a task. It is held weakly, so that the
// garbage collector can free a callback that refers to its own graph.
class Listener {
 public:
  explicit Listener(PyObject* object) : weak_(Share(Ref(PyWeakref_NewRef(object, nullptr)))) {}

  // On any thread, without the GIL. Calls `body` with the object, and with the GIL. An exception
  // goes to the object's method `fail`, which gives the text of the error.
  absl::Status Tell(absl::FunctionRef<void(PyObject*)> body) const;

 private:
  SharedRef weak_;
};

// A number that changes in the child of a fork.
int ForkCount();

// A handle on an object that has threads. The object is destroyed on a thread of its own, once the
// handle has been closed or collected and no call uses it. A forked child never destroys it.
Ref MakeHandle(std::shared_ptr<void> object);
// Throws if the handle has been closed.
std::shared_ptr<void> UseHandle(PyObject* handle);

template <typename T>
std::shared_ptr<T> Use(PyObject* handle) {
  return std::static_pointer_cast<T>(UseHandle(handle));
}

}  // namespace weft::internal::python

#endif  // WEFT_BINDINGS_PYTHON_NATIVE_THREADS_H_
