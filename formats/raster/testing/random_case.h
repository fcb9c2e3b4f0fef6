// Random Raster jobs with their right answers, for testing any executor bit for bit.

#ifndef WEFT_FORMATS_RASTER_TESTING_RANDOM_CASE_H_
#define WEFT_FORMATS_RASTER_TESTING_RANDOM_CASE_H_

#include <cstdint>
#include <string>
#include <vector>

#include "weft/formats/raster/ops.h"
#include "weft/formats/tensor.h"

namespace weft::internal::raster {

struct RandomCase {
  std::vector<Op> ops;
  std::vector<Tensor> inputs;
  Tensor expected;  // From naive.h.

  std::vector<Operand> operands() const;
  std::string ToString() const;
};

// A valid chain of one to four ops, on any element type and rank 0 to 8. No tensor has many more
// than `max_elements`; a few thousand or more reach the vector and tiled paths. Without a cast the
// elements are any bits at all. With one they are finite, since NaN payloads differ by device.
RandomCase MakeRandomCase(uint64_t seed, int64_t max_elements = 4096);

// Random elements: any bits, or numbers of moderate size.
enum class Values { kAnyBits, kFinite };
Tensor RandomTensor(ElementType type, const Shape& shape, uint64_t seed,
                    Values values = Values::kFinite);

// Where two tensors first differ in type, shape or bits. Empty if they do not.
std::string Difference(const Tensor& actual, const Tensor& expected);

}  // namespace weft::internal::raster

#endif  // WEFT_FORMATS_RASTER_TESTING_RANDOM_CASE_H_
