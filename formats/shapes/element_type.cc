#include "weft/formats/element_type.h"

#include <ostream>

namespace weft {

std::string_view ElementTypeName(ElementType type) {
  using enum ElementType;
  switch (type) {
    case kNone:
      return "none";
    case kFloat16:
      return "float16";
    case kFloat32:
      return "float32";
    case kUInt8:
      return "uint8";
    case kInt8:
      return "int8";
    case kInt32:
      return "int32";
    case kInt64:
      return "int64";
    case kChar:
      return "char";
    case kBool:
      return "bool";
    case kFloat64:
      return "float64";
    case kInt16:
      return "int16";
    case kUInt16:
      return "uint16";
    case kUInt32:
      return "uint32";
    case kUInt64:
      return "uint64";
  }
  return "unknown";
}

std::ostream& operator<<(std::ostream& out, ElementType type) {
  return out << ElementTypeName(type);
}

}  // namespace weft
