// The arguments `gpu` and `device` of graphs and tasks.

#ifndef WEFT_BINDINGS_PYTHON_NATIVE_GPU_CHOICE_H_
#define WEFT_BINDINGS_PYTHON_NATIVE_GPU_CHOICE_H_

#include <memory>

#include "weft/bindings/python/native/objects.h"
#include "weft/gpu/gpu.h"

namespace weft::internal::python {

// `choice` is a GpuApi's number, and a device's index or None.
inline std::shared_ptr<Gpu> GpuFrom(Arguments choice) {
  static_assert(GpuApi{0} == GpuApi::kAuto && GpuApi{1} == GpuApi::kGl &&
                GpuApi{2} == GpuApi::kCl && GpuApi{3} == GpuApi::kNone);
  GpuOptions options = {.api = static_cast<GpuApi>(IntOf(choice[0]))};
  if (choice[1] != Py_None) options.device = static_cast<int>(IntOf(choice[1]));
  return Take(Gpu::Create(std::move(options)));
}

}  // namespace weft::internal::python

#endif  // WEFT_BINDINGS_PYTHON_NATIVE_GPU_CHOICE_H_
