#include "weft/calculators/tests/image_fixture.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "opencv2/core.hpp"
#include "weft/calculators/image/picture_ports.h"
#include "weft/formats/wrap.h"
#include "weft/framework/support/value_or_throw.h"

namespace weft {
namespace {

using internal::ValueOrThrow;

constexpr std::pair<int, ElementType> kDepths[] = {{CV_8U, ElementType::kUInt8},
                                                   {CV_8S, ElementType::kInt8},
                                                   {CV_16U, ElementType::kUInt16},
                                                   {CV_32F, ElementType::kFloat32}};

}  // namespace

cv::Mat Noise(int width, int height, int type) {
  cv::Mat noise(height, width, type);
  const double most = noise.depth() == CV_32F ? 1 : noise.depth() == CV_16U ? 65536 : 256;
  cv::RNG(width * height + type).fill(noise, cv::RNG::UNIFORM, 0, most);
  return noise;
}

Packet PicturePacket(const cv::Mat& pixels) {
  cv::Mat padded = cv::Mat(pixels.rows, pixels.cols + 3, pixels.type()).colRange(0, pixels.cols);
  pixels.copyTo(padded);
  const auto* depth =
      std::ranges::find(kDepths, pixels.depth(), &std::pair<int, ElementType>::first);
  Tensor tensor = ValueOrThrow(WrapHostMemory(
      depth->second, {pixels.rows, pixels.cols, pixels.channels()}, padded.data,
      {.layout = Layout{.row_stride = static_cast<int64_t>(padded.step)}, .release = [padded] {}}));
  if (pixels.channels() == 2)
    internal::ThrowIfError(tensor.SetPixelFormat(PixelFormat::kGrayAlpha));
  return MakePacket<Image>(ValueOrThrow(Image::FromTensor(tensor)));
}

cv::Mat MatOf(const Tensor& tensor) {
  const int64_t* const end = tensor.shape().dims.end();
  const auto* depth =
      std::ranges::find(kDepths, tensor.element_type(), &std::pair<int, ElementType>::second);
  cv::Mat mat(static_cast<int>(end[-3]), static_cast<int>(end[-2]),
              CV_MAKETYPE(depth->first, static_cast<int>(end[-1])));
  std::ranges::copy(tensor.GetCpuReadView().elements<uint8_t>(), mat.data);
  return mat;
}

cv::Mat MatOf(const Packet& packet) {
  if (packet.Has<Tensor>()) return MatOf(packet.Get<Tensor>());
  return MatOf(ValueOrThrow(internal::image::Unwrap(packet)).tensor());
}

double Distance(const cv::Mat& a, const cv::Mat& b) { return cv::norm(a, b, cv::NORM_INF); }

std::vector<Packet> ImageTest::RunAll(const std::string& calculator, const std::string& options,
                                      const Inputs& inputs,
                                      const std::vector<const char*>& outputs) {
  const auto port = [](const char* tag, const char* prefix) {
    return absl::StrCat("'", tag, *tag != 0 ? ":" : "", prefix, absl::AsciiStrToLower(tag), "' ");
  };
  std::string node = "calculator: '" + calculator + "Calculator' ";
  for (const auto& [tag, packet] : inputs) node += "input_stream: " + port(tag, "in");
  for (const auto& [tag, packet] : sides_) node += "input_side_packet: " + port(tag, "side");
  for (const char* tag : outputs) node += "output_stream: " + port(tag, "out");
  if (!options.empty()) {
    const bool is_own = calculator.starts_with("Background") || calculator == "RegionBlur";
    absl::StrAppend(&node, "node_options { [type.googleapis.com/", is_own ? "weft." : "mediapipe.",
                    calculator, "CalculatorOptions] {", options, "} }");
  }
  Harness harness(node);
  for (const auto& [tag, packet] : sides_) harness.SetSide(tag, packet);
  internal::ThrowIfError(harness.graph().SetServiceObject(kGpuService, gpu_));
  for (const auto& [tag, packet] : inputs) {
    if (!packet.IsEmpty()) internal::ThrowIfError(harness.Send(tag, packet.At(Timestamp(0))));
  }
  internal::ThrowIfError(harness.Finish());
  std::vector<Packet> results;
  for (const char* tag : outputs) {
    const std::vector<Packet> sent = harness.Take(tag);
    results.push_back(sent.empty() ? Packet() : sent[0]);
  }
  return results;
}

cv::Mat ImageTest::Filter(const std::string& calculator, const std::string& options,
                          const cv::Mat& picture, Inputs others) {
  others.emplace_back("IMAGE_GPU", PicturePacket(picture));
  return MatOf(RunAll(calculator, options, others, {"IMAGE_GPU"})[0]);
}

std::string ImageTest::ErrorOf(const std::string& calculator, const std::string& options,
                               const Inputs& inputs, const char* output) {
  try {
    RunAll(calculator, options, inputs, {output});
  } catch (const StatusError& error) {
    return error.what();
  }
  return "no error";
}

int64_t ImageTest::Dispatches() const {
  return gpu_->Stats().gl_dispatches + gpu_->Stats().cl_dispatches;
}

INSTANTIATE_TEST_SUITE_P(, ImageTest, testing::Values(GpuApi::kNone, GpuApi::kGl, GpuApi::kCl),
                         [](const auto& info) {
                           return info.param == GpuApi::kNone ? "Cpu"
                                  : info.param == GpuApi::kGl ? "Gl"
                                                              : "Cl";
                         });

}  // namespace weft
