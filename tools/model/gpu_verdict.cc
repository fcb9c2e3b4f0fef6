#include "weft/tools/model/gpu_verdict.h"

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "weft/framework/status.h"
#include "weft/models/gpu/generate.h"
#include "weft/models/gpu/schedule.h"
#include "weft/models/network/simplify.h"
#include "weft/models/onnx/read_onnx.h"
#include "weft/models/tflite/read_tflite.h"

namespace weft::internal {
namespace {

constexpr int64_t kUsualSide = 224;

bool HasOpenAxis(const TensorInfo& input) {
  return std::ranges::any_of(input.slot.dims, [](int64_t extent) { return extent < 0; });
}

// A batch of one. If it may be a picture, it has three channels where its format usually has them.
absl::StatusOr<Shape> UsualShape(std::vector<int64_t> dims, bool is_tflite) {
  const size_t channels = is_tflite ? 3 : 1;
  const bool lacks_channels = dims.size() == 4 && dims[1] < 0 && dims[3] < 0;
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    if (dims[axis] >= 0) continue;
    dims[axis] = axis == 0 ? 1 : lacks_channels && axis == channels ? 3 : kUsualSide;
  }
  return Shape::Create(dims);
}

// `shapes` receives those that were tried.
absl::StatusOr<network::Network> UsualNetwork(const ModelSource& source, const ModelMetadata& model,
                                              bool is_tflite, std::vector<Shape>& shapes) {
  for (const TensorInfo& input : model.inputs) {
    WEFT_ASSIGN_OR_RETURN(const Shape shape, UsualShape(input.slot.dims, is_tflite));
    shapes.push_back(shape);
  }
  WEFT_ASSIGN_OR_RETURN(const network::Network network, source.ToNetwork(shapes));
  return network::Simplify(network);
}

absl::Status FitsOn(network::Network network, const network::Target& target) {
  WEFT_ASSIGN_OR_RETURN(const network::KernelPlan plan,
                        network::MakePlan(std::move(network), target));
  return network::Generate(plan).status();
}

std::string Cannot(const std::string& where, const absl::Status& reason) {
  return absl::StrCat("cannot run it", where, ", because ", reason.message());
}

}  // namespace

GpuVerdict AskGpuCompiler(const ModelFile& file, const ModelMetadata& model,
                          const std::optional<network::Target>& target) {
  const auto source = file.IsTflite() ? ReadTflite(file) : ReadOnnx(file);
  if (!source.ok()) return {true, Cannot("", source.status())};
  if (std::ranges::any_of(model.inputs, [](const TensorInfo& in) { return in.slot.any_rank; })) {
    return {false, "has all its operators, but the rest depends on the shapes of its inputs"};
  }
  std::vector<Shape> shapes;
  absl::StatusOr<network::Network> network = UsualNetwork(**source, model, file.IsTflite(), shapes);
  std::string given;
  if (!shapes.empty() && std::ranges::any_of(model.inputs, HasOpenAxis)) {
    given = " given " + absl::StrJoin(shapes, " and ", absl::StreamFormatter());
  }
  if (!network.ok()) return {true, Cannot(given, network.status())};
  const absl::Status fits = FitsOn(*std::move(network), target.value_or(network::Target()));
  if (fits.ok()) return {false, "can run it" + given};
  return {true, Cannot((target ? " on this GPU" : " on the smallest GPUs") + given, fits)};
}

}  // namespace weft::internal
