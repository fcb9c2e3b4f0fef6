#include "weft/models/litert/litert_kernels.h"

#include <algorithm>
#include <utility>
#include <vector>

namespace weft::internal::litert {
namespace {

using Operand = Operator::Operand;

constexpr int kDone = 0, kRefused = 1;

Operand OperandOf(const Layout& layout) {
  return {{layout.dims, layout.dims + std::min(layout.rank(), std::size(layout.dims))}};
}

// Without values unless the buffer is float32, and on the host.
Operand OperandOf(const Api& api, Handle buffer) {
  TensorType type;
  void* values = nullptr;
  if (api.GetTensorBufferTensorType(buffer, &type) != kDone ||
      type.element != TensorType::kFloat32 ||
      api.GetTensorBufferHostMemory(buffer, &values) != kDone) {
    return {};
  }
  return {OperandOf(type.layout).extents, static_cast<float*>(values)};
}

int OutputLayouts(void* own, size_t inputs, const Layout* in, size_t outputs, Layout* out) {
  std::vector<Operand> operands(inputs);
  for (size_t i = 0; i < inputs; ++i) operands[i] = OperandOf(in[i]);
  const auto extents = static_cast<const Operator*>(own)->OutputExtents(operands);
  if (outputs != 1 || !extents) return kRefused;
  *out = {.rank_and_flags = static_cast<uint32_t>(extents->size())};
  std::ranges::copy(*extents, out->dims);
  return kDone;
}

bool TryToRun(const Operator& op, std::span<const Handle> in, std::span<Handle> out) {
  if (out.size() != 1) return false;
  const Api& api = **Api::Get();
  std::vector<Operand> operands(in.size());
  for (size_t i = 0; i < in.size(); ++i) operands[i] = OperandOf(api, in[i]);
  const Operand output = OperandOf(api, out[0]);
  if (!std::ranges::all_of(operands, &Operand::values) || output.values == nullptr ||
      op.OutputExtents(operands) != output.extents) {
    return false;
  }
  op.Run(operands, output);
  return true;
}

thread_local const Operator* refuser = nullptr;

int Run(void* own, size_t inputs, const Handle* in, size_t outputs, Handle* out) {
  const auto* const op = static_cast<const Operator*>(own);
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
    void* const user = const_cast<Operator*>(own.get());
    if (const int status = api.AddCustomOpKernelOption(options, name.c_str(), 1, &kKernel, user)) {
      return status;
    }
  }
  return kDone;
}

absl::Status TakeRefusal(const Operators& operators) {
  const Operator* const culprit = std::exchange(refuser, nullptr);
  for (const auto& [name, own] : operators) {
    if (own.get() != culprit) continue;
    return InvalidArgument() << "the model's operator " << name << " does not fit its tensors";
  }
  return absl::OkStatus();
}

}  // namespace weft::internal::litert
