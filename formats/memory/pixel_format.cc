#include "weft/formats/pixel_format.h"

#include <ostream>

namespace weft {
namespace {

struct Description {
  const char* name;
  int channels;
};

Description Describe(PixelFormat format) {
  switch (format) {
    case PixelFormat::kGray:
      return {"gray", 1};
    case PixelFormat::kGrayAlpha:
      return {"gray+alpha", 2};
    case PixelFormat::kRgb:
      return {"RGB", 3};
    case PixelFormat::kRgba:
      return {"RGBA", 4};
    case PixelFormat::kBgra:
      return {"BGRA", 4};
    case PixelFormat::kNone:
      break;
  }
  return {"none", 0};
}

}  // namespace

int ChannelCount(PixelFormat format) { return Describe(format).channels; }

std::ostream& operator<<(std::ostream& out, PixelFormat format) {
  return out << Describe(format).name;
}

}  // namespace weft
