// How long one dispatch of a model takes on its GPU.

#ifndef WEFT_MODELS_GPU_KERNEL_TIME_H_
#define WEFT_MODELS_GPU_KERNEL_TIME_H_

#include <chrono>
#include <string>

namespace weft::internal {

struct KernelTime {
  std::string name;
  std::chrono::nanoseconds time;
};

}  // namespace weft::internal

#endif  // WEFT_MODELS_GPU_KERNEL_TIME_H_
