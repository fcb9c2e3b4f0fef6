// The names of the format's operators.

#ifndef WEFT_MODELS_TFLITE_OPERATOR_NAMES_H_
#define WEFT_MODELS_TFLITE_OPERATOR_NAMES_H_

#include <string>

#include "weft/models/tflite/tflite_reader.h"

namespace weft::internal::tflite {

// Of one of a model's operator codes: "CONV_2D", "custom " and a name, or "number 200" for a
// built-in one that has no name here.
std::string OperatorName(TfliteReader& reader, const TfliteReader::Table& code);

}  // namespace weft::internal::tflite

#endif  // WEFT_MODELS_TFLITE_OPERATOR_NAMES_H_
