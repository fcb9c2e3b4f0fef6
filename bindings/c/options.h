// What the C API makes a graph with.

#ifndef WEFT_BINDINGS_C_OPTIONS_H_
#define WEFT_BINDINGS_C_OPTIONS_H_

#include <memory>

#include "weft/framework/graph_options.h"
#include "weft/framework/resources.h"
#include "weft/gpu/gpu.h"

struct weft_options {
  weft::GraphOptions run;
  weft::GpuOptions gpu_options;
  std::shared_ptr<weft::Gpu> gpu;              // Made from `gpu_options`, for every graph.
  bool is_gpu_chosen = false;                  // Whether any of `gpu_options` was set.
  std::shared_ptr<weft::Resources> resources;  // Null for the default.
};

#endif  // WEFT_BINDINGS_C_OPTIONS_H_
