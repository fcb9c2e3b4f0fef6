// The types that a tensor's elements can have.

#ifndef WEFT_FORMATS_ELEMENT_TYPE_H_
#define WEFT_FORMATS_ELEMENT_TYPE_H_

#include <iosfwd>
#include <string_view>

namespace weft {

enum class ElementType {
  kNone,  // Only a default-constructed Tensor has this type.
  kFloat16,
  kFloat32,
  kUInt8,
  kInt8,
  kInt32,
  kInt64,
  kChar,
  kBool,  // One byte, 0 or 1.
  kFloat64,
  kInt16,
  kUInt16,
  kUInt32,
  kUInt64,
};

// In bytes; 0 for kNone.
constexpr int ElementSize(ElementType type) {
  using enum ElementType;
  switch (type) {
    case kNone:
      return 0;
    case kUInt8:
    case kInt8:
    case kChar:
    case kBool:
      return 1;
    case kFloat16:
    case kInt16:
    case kUInt16:
      return 2;
    case kFloat32:
    case kInt32:
    case kUInt32:
      return 4;
    case kFloat64:
    case kInt64:
    case kUInt64:
      return 8;
  }
  return 0;
}

// As NumPy spells it: "float32", "uint8".
std::string_view ElementTypeName(ElementType type);

std::ostream& operator<<(std::ostream& out, ElementType type);

}  // namespace weft

#endif  // WEFT_FORMATS_ELEMENT_TYPE_H_
