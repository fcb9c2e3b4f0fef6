// Feeds a graph RGBA GpuBuffers.

#include "weft/examples/video/demo.h"
#include "weft/formats/gpu_buffer.h"

namespace {

// Starts the upload, and does not wait for it.
absl::StatusOr<weft::Packet> ToGpuBuffer(const weft::Image& frame, weft::Gpu& gpu) {
  WEFT_ASSIGN_OR_RETURN(const weft::Placement texture,
                        gpu.GetPlacement(weft::GpuApi::kAuto, weft::GpuMemory::kTexture));
  WEFT_ASSIGN_OR_RETURN(const weft::Tensor uploaded, frame.tensor().WithHome(texture));
  WEFT_ASSIGN_OR_RETURN(weft::Image image, weft::Image::FromTensor(uploaded));
  return weft::MakePacket<weft::GpuBuffer>(std::move(image));
}

}  // namespace

int main(int argc, char** argv) {
  return video_demo::Main(argc, argv, {video_demo::Pixels::kRgba, ToGpuBuffer});
}
