// Python's objects, as C++ sees them. All of this needs the interpreter's lock, the GIL.
//
// A failure is thrown: PythonError if Python has an exception set, and otherwise StatusError.

#ifndef WEFT_BINDINGS_PYTHON_NATIVE_OBJECTS_H_
#define WEFT_BINDINGS_PYTHON_NATIVE_OBJECTS_H_

#define Py_LIMITED_API 0x030A0000
#include <Python.h>

#include <cstdint>
#include <exception>
#include <functional>
#include <initializer_list>
#include <memory>
#include <string_view>
#include <typeinfo>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "weft/framework/status.h"
#include "weft/framework/support/value_or_throw.h"

namespace weft::internal::python {

class PythonError : public std::exception {};

template <typename T>
T Take(absl::StatusOr<T> result) {
  ThrowIfError(result.status());
  return *std::move(result);
}

// Owns one reference.
class Ref {
 public:
  // Takes over what a function of Python's returned, which is null if that failed.
  explicit Ref(PyObject* result) : object_(result) {
    if (result == nullptr) throw PythonError();
  }
  static Ref To(PyObject* borrowed) { return Ref(Py_XNewRef(borrowed)); }

  Ref(const Ref& other) : object_(Py_NewRef(other.object_)) {}
  Ref& operator=(const Ref&) = delete;
  ~Ref() { Py_DecRef(object_); }

  operator PyObject*() const { return object_; }
  PyObject* NewReference() const { return Py_NewRef(object_); }

 private:
  PyObject* const object_;
};

// A reference that any thread may copy or drop without the GIL. The object itself goes at the next
// DropReleased.
using SharedRef = std::shared_ptr<PyObject>;
SharedRef Share(PyObject* object);
void DropReleased();

inline Ref None() { return Ref::To(Py_None); }
inline Ref Bool(bool value) { return Ref(PyBool_FromLong(value)); }
inline Ref Int(int64_t value) { return Ref(PyLong_FromLongLong(value)); }
inline Ref Float(double value) { return Ref(PyFloat_FromDouble(value)); }
Ref Bytes(std::string_view bytes);
// What is not UTF-8 is replaced.
Ref Text(std::string_view text);
// A str if it is UTF-8, and otherwise bytes.
Ref TextOrBytes(std::string_view bytes);
Ref Tuple(std::initializer_list<Ref> items);
void Append(PyObject* list, PyObject* item);

template <typename Items, typename Convert>
Ref List(const Items& items, Convert convert) {
  Ref list(PyList_New(0));
  for (const auto& item : items) Append(list, std::invoke(convert, item));
  return list;
}

int64_t IntOf(PyObject* number);
double FloatOf(PyObject* number);
// Of a str or of bytes. It lasts as long as the object.
std::string_view TextOf(PyObject* text);
std::vector<Ref> ItemsOf(PyObject* iterable);
std::vector<std::pair<Ref, Ref>> EntriesOf(PyObject* dict);
bool IsInstance(PyObject* object, PyObject* type);

Ref Call(PyObject* function, std::initializer_list<Ref> arguments = {});
Ref Attribute(PyObject* object, const char* name);
bool HasAttribute(PyObject* object, const char* name);

// The items of a tuple, such as a function's arguments.
class Arguments {
 public:
  explicit Arguments(PyObject* tuple) : tuple_(tuple) {}
  Ref operator[](int index) const { return Ref::To(PyTuple_GetItem(tuple_, index)); }

 private:
  PyObject* tuple_;
};

// What the package's Python side gives to `connect`. _native.pyi describes each.
struct Hooks {
  PyObject* make_error;
  PyObject* describe_array;
  PyObject* make_tensor;
  PyObject* message_class;
  PyObject* message_type;
  PyObject* bool_types;
};
Hooks& GetHooks();

// Calls `body`. Whatever that throws becomes a PythonError.
void WithPythonErrors(absl::FunctionRef<void()> body);

// The body of a function of the module.
PyObject* Guard(Ref (*body)(Arguments), PyObject* arguments);

template <Ref (*kBody)(Arguments)>
PyMethodDef Function(const char* name) {
  return {name, [](PyObject*, PyObject* arguments) { return Guard(kBody, arguments); },
          METH_VARARGS, nullptr};
}

// Each file's part of the module.
using Functions = std::vector<PyMethodDef>;
Functions CalculatorFunctions();
Functions GraphFunctions();
Functions MessageFunctions();
Functions TaskFunctions();
Functions TensorFunctions();
Functions ThreadFunctions();

// An opaque object that owns `value`.
template <typename T>
Ref Capsule(std::unique_ptr<T> value) {
  Ref capsule(PyCapsule_New(value.get(), typeid(T).name(), [](PyObject* self) {
    delete static_cast<T*>(PyCapsule_GetPointer(self, typeid(T).name()));
    DropReleased();
  }));
  std::ignore = value.release();
  return capsule;
}

template <typename T>
bool IsCapsule(PyObject* object) {
  return PyCapsule_IsValid(object, typeid(T).name()) != 0;
}

template <typename T>
T& Inside(PyObject* capsule) {
  void* const value = PyCapsule_GetPointer(capsule, typeid(T).name());
  if (value == nullptr) throw PythonError();
  return *static_cast<T*>(value);
}

}  // namespace weft::internal::python

#endif  // WEFT_BINDINGS_PYTHON_NATIVE_OBJECTS_H_
