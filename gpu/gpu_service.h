// How calculators reach the GPU.

#ifndef WEFT_GPU_GPU_SERVICE_H_
#define WEFT_GPU_GPU_SERVICE_H_

#include "weft/framework/graph_service.h"
#include "weft/gpu/gpu.h"

namespace weft {

// A graph makes its own with the default options, unless it is given one:
//
//   WEFT_ASSIGN_OR_RETURN(std::shared_ptr<Gpu> gpu, Gpu::Create({.api = GpuApi::kCl}));
//   WEFT_RETURN_IF_ERROR(graph.SetServiceObject(kGpuService, gpu));
inline constexpr GraphService<Gpu> kGpuService{"weft.Gpu", kAllowDefaultInitialization};

}  // namespace weft

#endif  // WEFT_GPU_GPU_SERVICE_H_
