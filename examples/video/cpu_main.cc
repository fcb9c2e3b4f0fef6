// Feeds a graph RGB ImageFrames.

#include "weft/examples/video/demo.h"
#include "weft/formats/image_frame.h"

namespace {

absl::StatusOr<weft::Packet> ToImageFrame(const weft::Image& frame, weft::Gpu& /*gpu*/) {
  WEFT_ASSIGN_OR_RETURN(weft::ImageFrame image_frame, weft::ImageFrame::FromImage(frame));
  return weft::MakePacket<weft::ImageFrame>(std::move(image_frame));
}

}  // namespace

int main(int argc, char** argv) {
  return video_demo::Main(argc, argv, {video_demo::Pixels::kRgb, ToImageFrame});
}
