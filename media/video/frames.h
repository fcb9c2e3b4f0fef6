// Between Weft's images and FFmpeg's frames.

#ifndef WEFT_MEDIA_VIDEO_FRAMES_H_
#define WEFT_MEDIA_VIDEO_FRAMES_H_

#include <string>

#include "weft/formats/image.h"
#include "weft/media/io/pixels.h"
#include "weft/media/video/ffmpeg.h"

namespace weft::internal {

// The format in which a decoded frame becomes an Image. It is the one that `pixels` asks for,
// except that it keeps any alpha.
AVPixelFormat ImagePixelFormat(const AVFrame& frame, Pixels pixels);

// A chain that gives `filters` planar RGB of 16 bits, and then converts to `format`.
std::string ThroughPlanarRgb(const std::string& filters, AVPixelFormat format);

// The matrix that players assume for a video which names none.
AVColorSpace UsualMatrix(int width, int height);

// `frame` is in a format that ImagePixelFormat gave. `destination` is as for Tensor::CreateFor.
absl::StatusOr<Image> ImageFromFrame(const AVFrame& frame, const Placement& destination);

// Whether the frame's format and colour tags are those of some YuvPlanes.
bool FitsYuvPlanes(const AVFrame& frame);

// For such a frame. Unless it is copied, the image holds a reference to it.
absl::StatusOr<Image> ImageFromYuvFrame(const AVFrame& frame, bool copies = false);

// `image` is as ConvertPixels gives it.
absl::StatusOr<AvPtr<AVFrame>> FrameFromImage(const Image& image);

}  // namespace weft::internal

#endif  // WEFT_MEDIA_VIDEO_FRAMES_H_
