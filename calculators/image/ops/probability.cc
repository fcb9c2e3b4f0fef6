#include "weft/calculators/image/ops/probability.h"

#include <algorithm>
#include <cmath>
#include <string>

namespace weft::internal::image {
namespace {

constexpr char kOwnBody[] = R"(
dst = src(y, x, int(channel));
if (sigmoid > 0.0) dst = 1.0 / (1.0 + exp(clamp(-dst, -80.0, 80.0)));
)";

constexpr char kSoftmaxBody[] = R"(
float own = src(y, x, int(channel));
float sum = 0.0;
for (int k = 0; k < src_size(2); ++k) sum += exp(clamp(src(y, x, k) - own, -80.0, 80.0));
dst = 1.0 / sum;
)";

ElementKernel KernelOf(const char* body, std::vector<std::string> parameters) {
  return {.index = {"y", "x", "c"},
          .inputs = {{"src"}},
          .outputs = {{"dst"}},
          .parameters = std::move(parameters),
          .body = body};
}

void Softmax(const float* logits, int count, float* out) {
  const float largest = *std::max_element(logits, logits + count);
  float sum = 0;
  for (int k = 0; k < count; ++k) sum += out[k] = std::exp(logits[k] - largest);
  for (int k = 0; k < count; ++k) out[k] /= sum;
}

// Goes through the scores once, so that each row is in the cache for all its classes.
absl::Status WriteOnCpu(const Tensor& scores, Activation activation, int first,
                        std::span<Image> planes) {
  const int64_t width = scores.shape().dims[1];
  const auto classes = static_cast<int>(scores.shape().dims[2]);
  // The softmax of two is the sigmoid of their difference, which is much quicker.
  const bool is_pair = activation == Activation::kSoftmax && classes == 2;
  const bool is_softmax = activation == Activation::kSoftmax && !is_pair;
  WEFT_ASSIGN_OR_RETURN(const HostView::Reader source, scores.Read<HostView>());
  std::vector<HostView::Writer> targets;
  for (Image& plane : planes) {
    WEFT_ASSIGN_OR_RETURN(HostView::Writer target, plane.Write<HostView>());
    targets.push_back(std::move(target));
  }
  std::vector<float> shares(is_softmax ? width * classes : 0), row = ScratchRow<float>(width);
  for (int64_t y = 0; y < scores.shape().dims[0]; ++y) {
    const float* in = source.buffer<float>() + y * width * classes;
    if (is_softmax) {
      for (int64_t at = 0; at < width * classes; at += classes)
        Softmax(in + at, classes, &shares[at]);
      in = shares.data();
    }
    for (int k = first; const HostView::Writer& target : targets) {
      if (is_pair) {
        for (int64_t x = 0; x < width; ++x) row[x] = in[2 * x + k] - in[2 * x + 1 - k];
      } else {
        for (int64_t x = 0; x < width; ++x) row[x] = in[x * classes + k];
      }
      if (is_pair || activation == Activation::kSigmoid) SigmoidRow(row.data(), width);
      std::copy_n(row.data(), width, target.buffer<float>() + y * width);
      ++k;
    }
  }
  return absl::OkStatus();
}

}  // namespace

ProbabilityFinder::ProbabilityFinder()
    : own_runner_(KernelOf(kOwnBody, {"channel", "sigmoid"})),
      softmax_runner_(KernelOf(kSoftmaxBody, {"channel"})) {}

absl::StatusOr<std::vector<Image>> ProbabilityFinder::Run(const Tensor& scores,
                                                          Activation activation, int first,
                                                          int count) {
  const Dims& dims = scores.shape().dims;
  WEFT_RET_CHECK(scores.element_type() == ElementType::kFloat32 && dims.size() == 3 &&
                 first + count <= dims[2]);
  if (activation == Activation::kNone && dims[2] == 1) {
    WEFT_ASSIGN_OR_RETURN(Image only, Image::FromTensor(scores));
    return std::vector{std::move(only)};
  }
  std::vector<Image> planes(count);
  for (Image& plane : planes) {
    WEFT_ASSIGN_OR_RETURN(
        plane, Image::Create(PixelFormat::kGray, dims[1], dims[0], ElementType::kFloat32));
  }
  if (Storages::Of(scores.home()) == nullptr) {
    WEFT_RETURN_IF_ERROR(WriteOnCpu(scores, activation, first, planes));
    return planes;
  }
  const bool is_softmax = activation == Activation::kSoftmax;
  for (int k = first; Image & plane : planes) {
    Arguments arguments = {{"channel", static_cast<float>(k++)}};
    if (!is_softmax) arguments.push_back({"sigmoid", activation == Activation::kNone ? 0.f : 1.f});
    WEFT_ASSIGN_OR_RETURN(plane, WriteByKernel(plane, is_softmax ? softmax_runner_ : own_runner_,
                                               {scores}, arguments));
  }
  return planes;
}

absl::StatusOr<Image> ProbabilityFinder::Run(const Image& logits, int channel) {
  const auto activation = logits.channels() == 1 ? Activation::kSigmoid : Activation::kSoftmax;
  WEFT_ASSIGN_OR_RETURN(std::vector<Image> planes, Run(logits.tensor(), activation, channel, 1));
  return std::move(planes[0]);
}

}  // namespace weft::internal::image
