// Runs one image calculator on each back end, with OpenCV's matrices as pictures.

#ifndef WEFT_CALCULATORS_TESTS_IMAGE_FIXTURE_H_
#define WEFT_CALCULATORS_TESTS_IMAGE_FIXTURE_H_

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "opencv2/core/mat.hpp"
#include "weft/formats/image.h"
#include "weft/framework/testing/harness.h"
#include "weft/framework/testing/status_matchers.h"
#include "weft/gpu/gpu_service.h"

namespace weft {

cv::Mat Noise(int width, int height, int type);
// Its rows are padded.
Packet PicturePacket(const cv::Mat& pixels);
cv::Mat MatOf(const Tensor& tensor);
// The packet has any type of picture.
cv::Mat MatOf(const Packet& packet);
// The largest difference between two elements. Throws if the sizes or types differ.
double Distance(const cv::Mat& a, const cv::Mat& b);

class ImageTest : public testing::TestWithParam<GpuApi> {
 protected:
  using Inputs = std::vector<std::pair<const char*, Packet>>;

  // Gives a node with these inputs and outputs, by tag, one timestamp's packets. `options` is the
  // text of mediapipe.<calculator>Options. Throws StatusError if the node is refused or fails.
  std::vector<Packet> RunAll(const std::string& calculator, const std::string& options,
                             const Inputs& inputs, const std::vector<const char*>& outputs);

  // From IMAGE_GPU to IMAGE_GPU.
  cv::Mat Filter(const std::string& calculator, const std::string& options, const cv::Mat& picture,
                 Inputs others = {});
  std::string ErrorOf(const std::string& calculator, const std::string& options,
                      const Inputs& inputs, const char* output);

  Tensor AtHome(const Tensor& tensor) { return *tensor.WithHome(*gpu_->GetPlacement()); }
  Packet AtHome(const cv::Mat& pixels) {
    return MakePacket<Image>(
        *Image::FromTensor(AtHome(PicturePacket(pixels).Get<Image>().tensor())));
  }
  int64_t Dispatches() const;

  const std::shared_ptr<Gpu> gpu_ = *Gpu::Create({.api = GetParam()});
  Inputs sides_;  // The side packets of the nodes that are run.
};

}  // namespace weft

#endif  // WEFT_CALCULATORS_TESTS_IMAGE_FIXTURE_H_
