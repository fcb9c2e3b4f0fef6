// What the CPU and GPU demos share, which is all but the type of packet that they feed.

#ifndef WEFT_EXAMPLES_VIDEO_DEMO_H_
#define WEFT_EXAMPLES_VIDEO_DEMO_H_

#include "weft/formats/image.h"
#include "weft/gpu/gpu.h"
#include "weft/media/io/pixels.h"

namespace video_demo {

using weft::internal::Pixels;

struct InputFormat {
  Pixels pixels;
  absl::StatusOr<weft::Packet> (*make_packet)(const weft::Image& frame, weft::Gpu& gpu);
};

// Returns the exit status.
int Main(int argc, char** argv, const InputFormat& format);

}  // namespace video_demo

#endif  // WEFT_EXAMPLES_VIDEO_DEMO_H_
