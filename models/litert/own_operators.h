// Finds the nodes of a .tflite model that Weft has to run for the engine.

#ifndef WEFT_MODELS_LITERT_OWN_OPERATORS_H_
#define WEFT_MODELS_LITERT_OWN_OPERATORS_H_

#include <map>
#include <string>

#include "weft/models/model.h"
#include "weft/models/network/operations.h"

namespace weft::internal {

using Operators = std::map<std::string, network::Operation>;

struct ModelWithOperators {
  ModelFile file;
  Operators operators;  // By their names in `file`, where each is at version 1.
};

// LiteRT finds custom operators at version 1 only, and does not tell a kernel which node it is
// running. So in a copy of the model, each such node becomes an operator with a name of its own.
// A model without any is not copied. `file` has passed CheckTflite.
absl::StatusOr<ModelWithOperators> BindOwnOperators(ModelFile file);

}  // namespace weft::internal

#endif  // WEFT_MODELS_LITERT_OWN_OPERATORS_H_
