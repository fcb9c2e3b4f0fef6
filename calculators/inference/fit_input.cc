#include "weft/calculators/inference/fit_input.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "weft/formats/memory/cpu_executor.h"
#include "weft/formats/raster/planner.h"

namespace weft::internal {
namespace {

absl::StatusOr<Tensor> GrayToRgb(const Tensor& gray) {
  const raster::Op expand = raster::Expand{{3}};
  const raster::Operand operand = {gray.element_type(), gray.shape()};
  WEFT_ASSIGN_OR_RETURN(const raster::Plan plan, raster::MakePlan({&expand, 1}, {&operand, 1}));
  return raster::RunOnCpu(plan, {&gray, 1});
}

absl::Status Misfit(const Tensor& tensor, const Slot& slot) {
  const auto extent = [](std::string* out, int64_t value) {
    *out += value < 0 ? "any" : absl::StrCat(value);
  };
  return InvalidArgument() << "the model's input \"" << slot.name << "\" is " << slot.type << " ["
                           << absl::StrJoin(slot.dims, ", ", extent) << "], but the tensor is "
                           << tensor.element_type() << " " << tensor.shape()
                           << "; ImageToTensor's options or a Raster node can make it fit";
}

}  // namespace

absl::StatusOr<Tensor> FitInput(const Tensor& tensor, const Slot& slot) {
  if (tensor.element_type() != slot.type) return Misfit(tensor, slot);
  if (slot.any_rank) return tensor;

  const bool expands =
      tensor.pixel_format() == PixelFormat::kGray && !slot.dims.empty() && slot.dims.back() == 3;
  std::vector<int64_t> dims(tensor.shape().dims.begin(), tensor.shape().dims.end());
  if (expands) dims.back() = 3;
  while (dims.size() > slot.dims.size() && dims.front() == 1) dims.erase(dims.begin());
  while (dims.size() < slot.dims.size()) dims.insert(dims.begin(), 1);
  const auto fits = [](int64_t given, int64_t taken) { return taken < 0 || given == taken; };
  if (!std::ranges::equal(dims, slot.dims, fits)) return Misfit(tensor, slot);

  WEFT_ASSIGN_OR_RETURN(const Shape shape, Shape::Create(dims));
  WEFT_ASSIGN_OR_RETURN(const Tensor whole, expands ? GrayToRgb(tensor) : tensor);
  return whole.Reshape(shape);
}

}  // namespace weft::internal
