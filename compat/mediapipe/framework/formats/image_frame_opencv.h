// An ImageFrame as a cv::Mat. It needs OpenCV, which Weft does not.

#ifndef WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_FORMATS_IMAGE_FRAME_OPENCV_H_
#define WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_FORMATS_IMAGE_FRAME_OPENCV_H_

#include <cstdint>

#include "mediapipe/framework/formats/image_frame.h"
#include "mediapipe/framework/port/opencv_core_inc.h"

namespace mediapipe::formats {

// The depth of a channel: CV_8U, CV_16U or CV_32F.
inline int GetMatType(ImageFormat::Format format) {
  const int bytes = ImageFrame::ChannelSizeForFormat(format);
  return bytes == 1 ? CV_8U : bytes == 2 ? CV_16U : CV_32F;
}

// The frame's own pixels, which must outlive the result. cv::Mat has no const form: do not write to
// the view of an input.
inline cv::Mat MatView(const ImageFrame* frame) {
  if (frame->IsEmpty()) return {};
  return {frame->Height(), frame->Width(),
          CV_MAKETYPE(GetMatType(frame->Format()), frame->NumberOfChannels()),
          const_cast<uint8_t*>(frame->PixelData()), static_cast<size_t>(frame->WidthStep())};
}

// For writing. A frame that shares a tensor's pixels gets its own first.
inline cv::Mat MatView(ImageFrame* frame) {
  frame->MutablePixelData();
  return MatView(static_cast<const ImageFrame*>(frame));
}

}  // namespace mediapipe::formats

#endif  // WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_FORMATS_IMAGE_FRAME_OPENCV_H_
