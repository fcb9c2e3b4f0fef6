// The limit that Raster is measured against: copying as many bytes, with no rearrangement.

#ifndef WEFT_BENCHMARKS_PLAIN_COPY_H_
#define WEFT_BENCHMARKS_PLAIN_COPY_H_

#include <functional>
#include <vector>

#include "absl/status/statusor.h"
#include "weft/formats/tensor.h"

namespace weft::internal {

// Does one piece of work, or queues it on a GPU.
using Job = std::function<absl::Status()>;

// The ways to copy `source` within its home: memcpy on the host; on a GPU, the driver's own copy
// and two kernels. Which is fastest depends on the device.
absl::StatusOr<std::vector<Job>> PlainCopies(const Tensor& source);

}  // namespace weft::internal

#endif  // WEFT_BENCHMARKS_PLAIN_COPY_H_
