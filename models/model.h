// A neural network, whichever engine runs it.

#ifndef WEFT_MODELS_MODEL_H_
#define WEFT_MODELS_MODEL_H_

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "weft/formats/tensor.h"

namespace weft::internal {

// The contents of a model's file.
struct ModelFile {
  bool IsTflite() const { return bytes.size() >= 8 && bytes.substr(4, 4) == "TFL3"; }

  std::string_view bytes;
  std::shared_ptr<const void> owner;
  std::string path;  // Empty if the bytes did not come from a file.
};

// One of a model's inputs or outputs, as its file declares it. Only a run tells an output's shape.
struct Slot {
  std::string name;
  ElementType type = ElementType::kNone;
  std::vector<int64_t> dims;  // A negative one may be anything.
  bool any_rank = false;
  QuantizationParameters quantization;
};

class Model {
 public:
  struct Signature {
    std::vector<Slot> inputs;
    std::vector<Slot> outputs;
    bool keeps_state = false;  // A run then depends on those before it.
  };

  virtual ~Model() = default;

  virtual const Signature& signature() const = 0;

  // The inputs fit their slots. Thread-safe, and runs may overlap unless the model keeps state.
  virtual absl::StatusOr<std::vector<Tensor>> Run(std::span<const Tensor> inputs) = 0;
};

// As a number of threads, it means that each run takes the cores that other runs leave idle.
inline constexpr int kIdleCores = 0;

}  // namespace weft::internal

#endif  // WEFT_MODELS_MODEL_H_
