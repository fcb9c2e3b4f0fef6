// The module weft._native. weft/_native.pyi describes its functions.

#include "weft/bindings/python/native/objects.h"

namespace weft::internal::python {
namespace {

Ref Connect(Arguments arguments) {
  const auto keep = [&](int index) { return arguments[index].NewReference(); };
  GetHooks() = {keep(0), keep(1), keep(2), keep(3), keep(4), keep(5)};
  return None();
}

Ref Version(Arguments /*arguments*/) { return Text(WEFT_VERSION); }

PyObject* MakeModule() {
  static Functions& all =
      *new Functions{Function<Connect>("connect"), Function<Version>("version")};
  for (const Functions& part : {CalculatorFunctions(), GraphFunctions(), MessageFunctions(),
                                TaskFunctions(), TensorFunctions(), ThreadFunctions()}) {
    all.insert(all.end(), part.begin(), part.end());
  }
  all.emplace_back();
  static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "weft._native", nullptr, -1, all.data()};
  return PyModule_Create(&definition);
}

}  // namespace
}  // namespace weft::internal::python

PyMODINIT_FUNC PyInit__native() { return weft::internal::python::MakeModule(); }
