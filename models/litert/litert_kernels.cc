#include "weft/models/litert/litert_kernels.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "weft/models/network/evaluate.h"

namespace weft::internal::litert {
namespace {

using network::Array;
using network::Extents;
using network::Operation;

constexpr int kDone = 0, kRefused = 1;

Extents ExtentsOf(const Layout& layout) {
  return {layout.dims, layout.dims + std::min(layout.rank(), std::size(layout.dims))};
}

// A model may give a matrix, or the points of a region, any shape that has the right size.
Extents AsInput(const Operation& operation, size_t input, const Layout& layout) {
  Extents extents = ExtentsOf(layout);
  if (std::holds_alternative<network::RegionMatrix>(operation)) {
    return {network::Product(extents) / 3, 3};
  }
  return input == 1 && network::Product(extents) == 16 ? Extents{1, 4, 4} : extents;
}

// Null unless the buffer is float32, and on the host.
float* ElementsOf(Handle buffer, TensorType& type) {
  const Api& api = **Api::Get();
  void* elements = nullptr;
  const bool suits = api.GetTensorBufferTensorType(buffer, &type) == kDone &&
                     type.element == TensorType::kFloat32 &&
                     api.GetTensorBufferHostMemory(buffer, &elements) == kDone;
  return suits ? static_cast<float*>(elements) : nullptr;
}

int OutputLayouts(void* own, size_t inputs, const Layout* in, size_t outputs, Layout* out) {
  const auto& operation = *static_cast<const Operation*>(own);
  std::vector<Extents> given(inputs);
  for (size_t i = 0; i < inputs; ++i) given[i] = AsInput(operation, i, in[i]);
  const absl::StatusOr<Extents> extents = network::ResultExtents(operation, given);
  if (outputs != 1 || !extents.ok()) return kRefused;
  *out = {.rank_and_flags = static_cast<uint32_t>(extents->size())};
  std::ranges::copy(*extents, out->dims);
  return kDone;
}

bool TryToRun(const Operation& operation, std::span<const Handle> in, std::span<Handle> out) {
  TensorType type;
  std::vector<Extents> given(in.size());
  std::vector<Array> inputs(in.size());
  for (size_t i = 0; i < in.size(); ++i) {
    inputs[i].elements = ElementsOf(in[i], type);
    if (inputs[i].elements == nullptr) return false;
    inputs[i].extents = given[i] = AsInput(operation, i, type.layout);
  }
  float* const result = out.size() == 1 ? ElementsOf(out[0], type) : nullptr;
  const absl::StatusOr<Extents> extents = network::ResultExtents(operation, given);
  if (result == nullptr || !extents.ok() || *extents != ExtentsOf(type.layout)) return false;
  network::Evaluate(operation, inputs, *extents, result);
  return true;
}

thread_local const Operation* refuser = nullptr;

int Run(void* own, size_t inputs, const Handle* in, size_t outputs, Handle* out) {
  const auto* const op = static_cast<const Operation*>(own);
  if (TryToRun(*op, {in, inputs}, {out, outputs})) return kDone;
  if (refuser == nullptr) refuser = op;  // Those after it fail only for want of its output.
  return kRefused;
}

constexpr Kernel kKernel = {.init = [](void*, const void*, size_t) { return kDone; },
                            .output_layouts = OutputLayouts,
                            .run = Run,
                            .destroy = [](void*) { return kDone; }};

}  // namespace

int AddKernels(const Api& api, const Operators& operators, Handle options) {
  for (const auto& [name, own] : operators) {
    void* const user = const_cast<Operation*>(&own);
    if (const int status = api.AddCustomOpKernelOption(options, name.c_str(), 1, &kKernel, user)) {
      return status;
    }
  }
  return kDone;
}

absl::Status TakeRefusal(const Operators& operators) {
  const Operation* const culprit = std::exchange(refuser, nullptr);
  for (const auto& [name, own] : operators) {
    if (&own != culprit) continue;
    return InvalidArgument() << "the model's operator " << name << " does not fit its tensors";
  }
  return absl::OkStatus();
}

}  // namespace weft::internal::litert
