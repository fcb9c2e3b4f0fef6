// A kernel whose body computes one element of its outputs, whatever their storage and layout.
// docs/kernels.md has the language.

#ifndef WEFT_GPU_ELEMENT_ELEMENT_KERNEL_H_
#define WEFT_GPU_ELEMENT_ELEMENT_KERNEL_H_

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "weft/formats/shape.h"

namespace weft::internal {

struct ElementKernel {
  // What the body takes an element for.
  enum class Values {
    kFloat,
    kInteger,
    kNormalized,  // A float that is 1 at an integer type's largest value.
  };

  struct Object {
    std::string name;
    Values values = Values::kFloat;
  };

  struct Constant {
    std::string name;
    Shape shape;
    std::vector<float> values;
  };

  // -1 if there is none. An output with an input's name starts as that input's element.
  int FindInput(const std::string& name) const;

  // Finds what is wrong whatever the tensors, apart from the body's own faults.
  absl::Status Check() const;

  std::vector<std::string> index;  // Names for the element's position, one for each axis.
  std::vector<Object> inputs;
  std::vector<Object> outputs;
  std::vector<Constant> constants;
  std::vector<std::string> parameters;  // Floats, which may change without a new compilation.
  std::string body;
};

}  // namespace weft::internal

#endif  // WEFT_GPU_ELEMENT_ELEMENT_KERNEL_H_
