#include "weft/gpu/kernel/element_runner.h"

#include <algorithm>
#include <bit>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "weft/formats/sizes.h"
#include "weft/framework/status.h"

namespace weft::internal {
namespace {

constexpr int kGroupSize = 128;  // What every GL allows.

struct Diagnostic {
  int line = 0;
  std::string message;
};

// Compilers give its place as "file:3:5:", "0:3(5):" or "0(3) :".
Diagnostic FirstError(absl::string_view log) {
  for (const absl::string_view text : absl::StrSplit(log, '\n')) {
    if (!absl::StrContains(text, "error")) continue;
    for (size_t i = 1; i < text.size(); ++i) {
      if (!absl::ascii_isdigit(text[i]) || (text[i - 1] != ':' && text[i - 1] != '(')) continue;
      const size_t spelling = text.find(">: ", i);  // Where a macro was defined.
      const size_t message =
          std::min(text.find_first_not_of("0123456789:()> ", spelling == text.npos ? i : spelling),
                   text.size());
      return {std::stoi(std::string(text.substr(i, 9))), std::string(text.substr(message))};
    }
  }
  return {};
}

// Restates a compiler's log of `source` in the lines of the body.
absl::Status Explain(const absl::Status& error, const std::string& source,
                     const ElementKernel& kernel) {
  std::vector<std::pair<std::string, std::string>> ours = {
      {"weft_user_", ""}, {"_cl_", ""}, {"; candidates are:", ""}};
  for (size_t i = 0; i < kernel.inputs.size(); ++i)
    ours.emplace_back(absl::StrCat("weft_", i, "_read(bool, "), kernel.inputs[i].name + "(");
  const auto [line, message] = FirstError(absl::StrReplaceAll(error.message(), ours));
  const int64_t mark =
      1 + std::count(source.begin(), source.begin() + source.find(kBodyMark), '\n');
  const int64_t in_body = line - mark;
  if (!absl::IsInvalidArgument(error) || in_body < 1) return error;
  const std::vector<absl::string_view> lines =
      absl::StrSplit(absl::StripTrailingAsciiWhitespace(kernel.body), '\n');
  if (in_body > std::ssize(lines)) {
    return InvalidArgument() << "after line " << lines.size()
                             << " of the body, which may lack a ; or a brace: " << message;
  }
  return InvalidArgument() << "line " << in_body << " of the body, `"
                           << absl::StripAsciiWhitespace(lines[in_body - 1]) << "`: " << message;
}

}  // namespace

// The objects of one run, in the order of MakeKernel.
struct ElementRunner::Call {
  absl::Status Add(const Shape& shape, const Arrangement& arrangement, const Surface& surface) {
    const int64_t limit = storages.device()->window_bytes();
    if (surface.bytes > limit) {
      return ResourceExhausted() << "a tensor of " << surface.bytes << " bytes is over the "
                                 << limit << " that a kernel can address";
    }
    ObjectForm& form = forms.emplace_back(
        ObjectForm{arrangement.footprint.type, shape.rank(), arrangement.layout});
    if (surface.texture != nullptr)
      form.texture = {surface.texture->format.lane, surface.texture->format.normalized};
    surfaces.push_back(surface);
    parameters.insert(parameters.end(), shape.dims.begin(), shape.dims.end());
    return absl::OkStatus();
  }

  absl::Status AddInput(const Tensor& input) {
    WEFT_ASSIGN_OR_RETURN(Lease lease, storages.ReadInPlace(input));
    if (MemoryOf(lease).arrangement.layout.row_stride != 0) {
      WEFT_ASSIGN_OR_RETURN(lease, input.Read<PlacementView>(storages.At(GpuMemory::kBuffer)));
    }
    const DeviceAllocation& memory = MemoryOf(leases.emplace_back(std::move(lease)));
    WEFT_ASSIGN_OR_RETURN(const Surface surface, storages.SurfaceOf(memory));
    return Add(input.shape(), memory.arrangement, surface);
  }

  absl::Status AddOutput(const Tensor& output, const Placement& where) {
    const GpuMemory memory = storages.KindOf(where);
    WEFT_ASSIGN_OR_RETURN(const Arrangement arrangement,
                          storages.Arrange(memory, output.spec(), where.layout));
    const Footprint& footprint = arrangement.footprint;
    texels.push_back(DivideUp(ElementsIn(footprint.bytes, footprint.type), 4));
    WEFT_ASSIGN_OR_RETURN(
        const Surface surface,
        storages.device()->TakeSurface(texels.back() * 4 * ElementSize(footprint.type),
                                       storages.BindableTexture(memory, arrangement)));
    results.push_back(arrangement);
    return Add(output.shape(), arrangement, surface);
  }

  Storages& storages;
  std::vector<Lease> leases;
  std::vector<ObjectForm> forms;
  std::vector<Surface> surfaces;
  std::vector<uint32_t> parameters;
  // For each output.
  std::vector<Arrangement> results;
  std::vector<int64_t> texels;
};

absl::Status ElementRunner::Run(std::span<const Tensor> inputs, std::span<const float> parameters,
                                const Placement& where, std::span<Tensor> outputs) {
  WEFT_RET_CHECK(parameters.size() == kernel_.parameters.size());
  WEFT_RETURN_IF_ERROR(CheckShapes(inputs, outputs));
  const std::shared_ptr<Storages> storages = Storages::Of(where);
  if (storages == nullptr) return FailedPrecondition() << "a kernel needs OpenGL ES or OpenCL";
  if (outputs[0].bytes() == 0) {
    for (Tensor& output : outputs)
      WEFT_RETURN_IF_ERROR(output.Write<PlacementView>(where).status());
    return absl::OkStatus();
  }

  Call call{*storages};
  for (const Tensor& input : inputs) WEFT_RETURN_IF_ERROR(call.AddInput(input));
  for (const ElementKernel::Constant& constant : kernel_.constants) {
    WEFT_RETURN_IF_ERROR(call.Add(constant.shape, {.footprint = {ElementType::kFloat32}}, {}));
  }
  const size_t first_output = call.surfaces.size();
  for (const Tensor& output : outputs) WEFT_RETURN_IF_ERROR(call.AddOutput(output, where));
  WEFT_ASSIGN_OR_RETURN(const auto compiled, CompiledFor(storages->device(), call.forms));
  std::ranges::copy(compiled->constants, call.surfaces.begin() + std::ssize(inputs));

  Launch launch = {.program = compiled->program.get(),
                   .parameters = {call.parameters.begin(), call.parameters.end()}};
  for (size_t i = 0; i < call.surfaces.size(); ++i) {
    launch.bindings.push_back(
        call.surfaces[i].binding(i < first_output ? Access::kRead : Access::kWrite));
  }
  launch.parameters.insert(launch.parameters.end(), call.texels.begin(), call.texels.end());
  for (const float value : parameters) launch.parameters.push_back(std::bit_cast<uint32_t>(value));
  launch.groups = (std::ranges::max(call.texels) - 1) / kGroupSize + 1;
  WEFT_RETURN_IF_ERROR(storages->device()->Dispatch({&launch, 1}));

  for (size_t i = 0; i < outputs.size(); ++i) {
    WEFT_ASSIGN_OR_RETURN(auto kept, storages->Keep(call.surfaces[first_output + i],
                                                    storages->KindOf(where), call.results[i]));
    outputs[i].Adopt(where, std::move(kept));
  }
  return absl::OkStatus();
}

absl::Status ElementRunner::CheckShapes(std::span<const Tensor> inputs,
                                        std::span<const Tensor> outputs) const {
  WEFT_RET_CHECK(inputs.size() == kernel_.inputs.size() &&
                 outputs.size() == kernel_.outputs.size());
  const Shape& shape = outputs[0].shape();
  const std::string& first = kernel_.outputs[0].name;
  if (shape.rank() != std::ssize(kernel_.index)) {
    return InvalidArgument() << first << " is " << shape << ", but there are "
                             << kernel_.index.size() << " index names";
  }
  for (size_t i = 0; i < outputs.size(); ++i) {
    const std::string& name = kernel_.outputs[i].name;
    const int input = kernel_.FindInput(name);
    for (const Shape& other : {outputs[i].shape(), input >= 0 ? inputs[input].shape() : shape}) {
      if (other != shape)
        return InvalidArgument() << name << " is " << other << ", but output " << first << " is "
                                 << shape;
    }
  }
  for (size_t i = 0; i < inputs.size() && shape.num_elements() > 0; ++i) {
    if (inputs[i].bytes() == 0) {
      return InvalidArgument() << kernel_.inputs[i].name << " is " << inputs[i].shape()
                               << ", so it has no element to read";
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<std::shared_ptr<const ElementRunner::Compiled>> ElementRunner::CompiledFor(
    const std::shared_ptr<Device>& device, const std::vector<ObjectForm>& forms) {
  const std::lock_guard lock(mutex_);
  if (latest_ != nullptr && latest_->device == device && latest_->forms == forms) return latest_;
  const Kernel whole = MakeKernel(kernel_, forms, kGroupSize);
  const auto program = Compile(whole, *device);
  if (!program.ok())
    return Explain(program.status(), GenerateSource(whole, device->info().api), kernel_);
  Compiled compiled = {device, forms, *program};
  for (const ElementKernel::Constant& constant : kernel_.constants) {
    WEFT_ASSIGN_OR_RETURN(compiled.constants.emplace_back(),
                          device->NewConstant(std::as_bytes(std::span(constant.values))));
  }
  return latest_ = std::make_shared<Compiled>(std::move(compiled));
}

}  // namespace weft::internal
