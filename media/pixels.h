// Between Weft's images and FFmpeg's frames.

#ifndef WEFT_MEDIA_PIXELS_H_
#define WEFT_MEDIA_PIXELS_H_

#include "weft/formats/image.h"
#include "weft/framework/packet.h"
#include "weft/media/ffmpeg.h"
#include "weft/media/packet_io.h"

namespace weft::internal {

// The format in which a decoded frame becomes an Image. As stored, that is grey or RGB, with alpha
// if the frame has it, and of 16 bits if its samples are.
AVPixelFormat ImagePixelFormat(const AVFrame& frame, bool may_have_alpha, Pixels pixels);

// `frame` is in a format that ImagePixelFormat gave. `destination` is as for Tensor::CreateFor.
absl::StatusOr<Image> ImageFromFrame(const AVFrame& frame, const Placement& destination);

// Fails unless the packet holds a picture of uint8 or uint16.
absl::StatusOr<AvPtr<AVFrame>> FrameFromPacket(const Packet& packet);

}  // namespace weft::internal

#endif  // WEFT_MEDIA_PIXELS_H_
