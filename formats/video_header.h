// What a video stream says of itself, as its header or as a packet at PreStream.

#ifndef WEFT_FORMATS_VIDEO_HEADER_H_
#define WEFT_FORMATS_VIDEO_HEADER_H_

#include "mediapipe/framework/formats/image_format.pb.h"

namespace weft {

// Zero means unknown.
struct VideoHeader {
  mediapipe::ImageFormat::Format format = mediapipe::ImageFormat::UNKNOWN;
  int width = 0;
  int height = 0;
  float duration = 0;     // In seconds.
  double frame_rate = 0;  // Per second.
  int frame_rate_numerator = 0;
  int frame_rate_denominator = 0;
};

}  // namespace weft

#endif  // WEFT_FORMATS_VIDEO_HEADER_H_
