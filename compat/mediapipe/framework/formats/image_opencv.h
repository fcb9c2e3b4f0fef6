// An Image as a cv::Mat. It needs OpenCV, which Weft does not.

#ifndef WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_FORMATS_IMAGE_OPENCV_H_
#define WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_FORMATS_IMAGE_OPENCV_H_

#include <memory>

#include "mediapipe/framework/formats/image.h"
#include "mediapipe/framework/formats/image_frame_opencv.h"

namespace mediapipe::formats {

// The image's own pixels, which the result keeps alive.
inline std::shared_ptr<cv::Mat> MatView(const Image* image) {
  const std::shared_ptr<const ImageFrame> frame = image->GetImageFrameSharedPtr();
  if (frame == nullptr) return std::make_shared<cv::Mat>();
  return {new cv::Mat(MatView(frame.get())), [frame](const cv::Mat* view) { delete view; }};
}

}  // namespace mediapipe::formats

#endif  // WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_FORMATS_IMAGE_OPENCV_H_
