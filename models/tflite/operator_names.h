// The names of the format's built-in operators.

#ifndef WEFT_MODELS_TFLITE_OPERATOR_NAMES_H_
#define WEFT_MODELS_TFLITE_OPERATOR_NAMES_H_

#include <cstdint>
#include <string>

namespace weft::internal::tflite {

// "CONV_2D", or "number 200" for one that has no name here.
std::string BuiltinName(int32_t code);

}  // namespace weft::internal::tflite

#endif  // WEFT_MODELS_TFLITE_OPERATOR_NAMES_H_
