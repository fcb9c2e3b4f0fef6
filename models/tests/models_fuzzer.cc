// Any bytes must give an error, or a valid network that can be simplified, compiled and evaluated.
// The readers of bundles and of metadata get the same bytes.

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <vector>

#include "weft/models/bundle/archive.h"
#include "weft/models/gpu/generate.h"
#include "weft/models/gpu/schedule.h"
#include "weft/models/metadata/describe_model.h"
#include "weft/models/metadata/picture_model.h"
#include "weft/models/network/evaluate.h"
#include "weft/models/network/simplify.h"
#include "weft/models/onnx/read_onnx.h"
#include "weft/models/tflite/read_tflite.h"

namespace weft::internal {
namespace {

constexpr int64_t kOpenExtent = 6;
constexpr double kMostWork = 20'000;
constexpr uint64_t kLargestEntry = 1 << 20;

void Check(bool holds) {
  if (!holds) std::abort();
}

// Checks each value's extents, and gives the cost of evaluating them all.
double CheckedCost(const network::Network& network) {
  double cost = 0;
  for (const network::Value& value : network.values) {
    cost += network::Product(value.extents);
    if (!value.operation) continue;
    std::vector<network::Extents> inputs;
    inputs.reserve(value.inputs.size());
    for (const network::ValueId input : value.inputs) inputs.push_back(network[input].extents);
    Check(network::ResultExtents(*value.operation, inputs).value() == value.extents);
    cost += network::EvaluationCost(*value.operation, inputs, value.extents);
  }
  for (const auto& [id, shape] : network.outputs) {
    Check(network::Product(shape) == network::Product(network[id].extents));
  }
  return cost;
}

// As far as that needs no GPU.
void Compile(const network::Network& network) {
  const absl::StatusOr<network::KernelPlan> plan =
      network::MakePlan(network, {.buffer_bytes = 1 << 22});
  if (plan.ok()) network::Generate(*plan).IgnoreError();
}

void Describe(const ModelFile& file) {
  const absl::StatusOr<ModelMetadata> model = DescribeModel(file);
  if (!model.ok()) return;
  Check(!model->inputs.empty() && !model->outputs.empty());
  DetectorKindOf(*model).IgnoreError();
  PictureInputOf(*model).IgnoreError();
}

void Unpack(const ModelFile& file, int depth) {
  const absl::StatusOr<Archive> archive = Archive::Open(file);
  if (!archive.ok()) return;
  for (const std::string& name : archive->names()) {
    const absl::StatusOr<ModelFile> entry = archive->Read(name, kLargestEntry);
    Check(!absl::IsNotFound(entry.status()));
    if (!entry.ok()) continue;
    Check(entry->bytes.size() <= kLargestEntry &&
          reinterpret_cast<uintptr_t>(entry->bytes.data()) % 16 == 0);
    Describe(*entry);
    if (depth > 0) Unpack(*entry, depth - 1);
  }
}

void Fuzz(const ModelFile& file) {
  Describe(file);
  Unpack(file, 1);
  const auto source = file.IsTflite() ? ReadTflite(file) : ReadOnnx(file);
  if (!source.ok()) return;
  std::vector<Shape> shapes;
  for (const Slot& slot : (*source)->signature().inputs) {
    Dims& dims = shapes.emplace_back(slot.dims).dims;
    std::ranges::replace_if(dims, [](int64_t extent) { return extent < 0; }, kOpenExtent);
  }
  const absl::StatusOr<network::Network> read = (*source)->ToNetwork(shapes);
  if (!read.ok()) return;
  CheckedCost(*read);
  const absl::StatusOr<network::Network> network = network::Simplify(*read);
  Check(network.ok() || absl::IsResourceExhausted(network.status()));
  if (!network.ok()) return;
  for (size_t i = 0; i < read->outputs.size(); ++i) {
    Check((*network)[network->outputs[i].value].extents == (*read)[read->outputs[i].value].extents);
  }
  Compile(*network);
  if (CheckedCost(*network) > kMostWork) return;
  std::vector<std::vector<float>> inputs;
  inputs.reserve(shapes.size());
  for (const Shape& shape : shapes) inputs.emplace_back(shape.num_elements(), 0.5f);
  network::Evaluate(*network, inputs);
}

}  // namespace
}  // namespace weft::internal

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  weft::internal::Fuzz({.bytes = {reinterpret_cast<const char*>(data), size}});
  return 0;
}
