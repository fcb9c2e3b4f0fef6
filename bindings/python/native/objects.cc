#include "weft/bindings/python/native/objects.h"

#include <atomic>

#include "weft/bindings/python/native/threads.h"

namespace weft::internal::python {
namespace {

// A stack with no lock, which a fork could otherwise find taken.
struct Released {
  PyObject* object;
  Released* next;
};
std::atomic<Released*> released = nullptr;

}  // namespace

SharedRef Share(PyObject* object) {
  return {Py_NewRef(object), [](PyObject* unused) {
            auto* const entry = new Released{unused, released};
            while (!released.compare_exchange_weak(entry->next, entry)) {
            }
          }};
}

void DropReleased() {
  for (Released* entry = released.exchange(nullptr); entry != nullptr;) {
    const std::unique_ptr<Released> first(std::exchange(entry, entry->next));
    Py_DecRef(first->object);
  }
}

Ref Bytes(std::string_view bytes) {
  return Ref(PyBytes_FromStringAndSize(bytes.data(), bytes.size()));
}

Ref Text(std::string_view text) {
  return Ref(PyUnicode_DecodeUTF8(text.data(), text.size(), "replace"));
}

Ref TextOrBytes(std::string_view bytes) {
  if (PyObject* text = PyUnicode_DecodeUTF8(bytes.data(), bytes.size(), nullptr)) {
    return Ref(text);
  }
  PyErr_Clear();
  return Bytes(bytes);
}

Ref Tuple(std::initializer_list<Ref> items) {
  Ref tuple(PyTuple_New(std::ssize(items)));
  for (int index = 0; const Ref& item : items) PyTuple_SetItem(tuple, index++, item.NewReference());
  return tuple;
}

void Append(PyObject* list, PyObject* item) {
  if (PyList_Append(list, item) < 0) throw PythonError();
}

int64_t IntOf(PyObject* number) {
  const int64_t value = PyLong_AsLongLong(number);
  if (value == -1 && PyErr_Occurred() != nullptr) throw PythonError();
  return value;
}

double FloatOf(PyObject* number) {
  const double value = PyFloat_AsDouble(number);
  if (value == -1 && PyErr_Occurred() != nullptr) throw PythonError();
  return value;
}

std::string_view TextOf(PyObject* text) {
  if (PyBytes_Check(text)) return {PyBytes_AsString(text), static_cast<size_t>(PyBytes_Size(text))};
  Py_ssize_t size = 0;
  const char* const data = PyUnicode_AsUTF8AndSize(text, &size);
  if (data == nullptr) throw PythonError();
  return {data, static_cast<size_t>(size)};
}

std::vector<Ref> ItemsOf(PyObject* iterable) {
  const Ref tuple(PySequence_Tuple(iterable));
  std::vector<Ref> items;
  items.reserve(PyTuple_Size(tuple));
  for (int i = 0; i < PyTuple_Size(tuple); ++i) items.push_back(Arguments(tuple)[i]);
  return items;
}

std::vector<std::pair<Ref, Ref>> EntriesOf(PyObject* dict) {
  std::vector<std::pair<Ref, Ref>> entries;
  for (const Ref& entry : ItemsOf(Ref(PyMapping_Items(dict)))) {
    entries.emplace_back(Arguments(entry)[0], Arguments(entry)[1]);
  }
  return entries;
}

bool IsInstance(PyObject* object, PyObject* type) {
  const int answer = PyObject_IsInstance(object, type);
  if (answer < 0) throw PythonError();
  return answer > 0;
}

Ref Call(PyObject* function, std::initializer_list<Ref> arguments) {
  const Ref tuple = Tuple(arguments);
  PyObject* result = nullptr;
  SurviveExit([&] { result = PyObject_CallObject(function, tuple); });
  return Ref(result);
}

Ref Attribute(PyObject* object, const char* name) {
  // Python caches look-ups by the name's address, so a new string each time would only fill that.
  return Ref(PyObject_GetAttr(object, Ref(PyUnicode_InternFromString(name))));
}

bool HasAttribute(PyObject* object, const char* name) {
  return PyObject_HasAttr(object, Ref(PyUnicode_InternFromString(name))) != 0;
}

Hooks& GetHooks() {
  static Hooks hooks;
  return hooks;
}

void WithPythonErrors(absl::FunctionRef<void()> body) {
  absl::Status status;
  try {
    return body();
  } catch (const PythonError&) {
    throw;
  } catch (...) {
    status = CurrentExceptionStatus();
  }
  const Ref error = Call(GetHooks().make_error, {Text(absl::StatusCodeToString(status.code())),
                                                 Text(std::string(status.message()))});
  PyErr_SetObject(Ref(PyObject_Type(error)), error);
  throw PythonError();
}

PyObject* Guard(Ref (*body)(Arguments), PyObject* arguments) {
  PyObject* result = nullptr;
  try {
    WithPythonErrors([&] { result = body(Arguments(arguments)).NewReference(); });
  } catch (const PythonError&) {
    result = nullptr;
  }
  DropReleased();
  return result;
}

}  // namespace weft::internal::python
