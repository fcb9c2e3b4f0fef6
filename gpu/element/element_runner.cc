#include "weft/gpu/element/element_runner.h"

#include <algorithm>
#include <bit>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "weft/formats/shapes/sizes.h"
#include "weft/framework/status.h"
#include "weft/gpu/element/loop_guard.h"

namespace weft::internal {
namespace {

constexpr int kGroupSize = 128;              // What every GL allows.
constexpr int64_t kMaxElements = INT32_MAX;  // A body's indices are ints.
constexpr size_t kMostCompiled = 4;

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

absl::Status CheckBindings(const Kernel& kernel, const Device& device) {
  const DeviceLimits& limits = device.limits();
  const int64_t textures = std::ranges::count_if(
      kernel.objects, [](const KernelObject& object) { return object.texture.has_value(); });
  const int64_t buffers = std::ssize(kernel.objects) - textures;
  if (buffers > limits.kernel_buffers) {
    return ResourceExhausted() << "the kernel needs " << buffers << " buffer bindings of up to "
                               << device.window_bytes() << " bytes each, but " << device.info()
                               << " has " << limits.kernel_buffers;
  }
  if (textures > limits.kernel_textures) {
    return ResourceExhausted() << "the kernel needs " << textures << " texture bindings, but "
                               << device.info() << " has " << limits.kernel_textures;
  }
  return absl::OkStatus();
}

}  // namespace

struct ElementRunner::Compiled {
  std::shared_ptr<Device> device;
  std::vector<ObjectForm> forms;
  std::shared_ptr<const Program> program;
  int group_size = 0;
  std::vector<Surface> constants;
  std::unique_ptr<LoopGuard> guard;  // Null where no loop could be cut short.
};

// The objects of one run, in the order of MakeKernel.
struct ElementRunner::Call {
  absl::Status Add(const Shape& shape, const Arrangement& arrangement, const Surface& surface) {
    if (const int64_t elements = ElementsIn(surface.bytes, arrangement.footprint.type);
        elements > kMaxElements) {
      return ResourceExhausted() << "a tensor of " << elements << " elements is over the "
                                 << kMaxElements << " that a kernel can address";
    }
    ObjectForm& form = forms.emplace_back(
        ObjectForm{arrangement.footprint.type, shape.rank(), arrangement.layout});
    if (surface.texture != nullptr)
      form.texture = {surface.texture->format.lane, surface.texture->format.normalized};
    surfaces.push_back(surface);
    parameters.insert(parameters.end(), shape.dims.begin(), shape.dims.end());
    return absl::OkStatus();
  }

  absl::Status AddRead(const Shape& shape, const Arrangement& arrangement, const Surface& surface) {
    WEFT_RETURN_IF_ERROR(Add(shape, arrangement, surface));
    forms.back().windows = static_cast<int>(DivideUp(surface.bytes, window_bytes));
    return absl::OkStatus();
  }

  absl::Status AddInput(const Tensor& input) {
    WEFT_ASSIGN_OR_RETURN(Lease lease, storages.ReadInPlace(input));
    if (MemoryOf(lease).arrangement.layout.row_stride != 0) {
      WEFT_ASSIGN_OR_RETURN(lease, input.Read<PlacementView>(storages.At(GpuMemory::kBuffer)));
    }
    const DeviceAllocation& memory = MemoryOf(leases.emplace_back(std::move(lease)));
    WEFT_ASSIGN_OR_RETURN(const Surface surface, storages.SurfaceOf(memory));
    return AddRead(input.shape(), memory.arrangement, surface);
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

  size_t first_output() const { return surfaces.size() - results.size(); }
  int64_t TexelBytes(size_t output) const {
    return 4 * ElementSize(results[output].footprint.type);
  }

  // Each launch reads all of the inputs, and writes as much of the outputs as a binding holds.
  absl::InlinedVector<Launch, 1> Launches(const Compiled& compiled) const {
    Launch common = {.program = compiled.program.get(),
                     .parameters = {parameters.begin(), parameters.end()}};
    for (size_t i = 0; i < first_output(); ++i) {
      for (int window = 0; window < forms[i].windows; ++window) {
        common.bindings.push_back(
            surfaces[i].window(Access::kRead, window * window_bytes, window_bytes));
      }
    }
    int64_t step = INT64_MAX;
    for (size_t i = 0; i < results.size(); ++i) step = std::min(step, window_bytes / TexelBytes(i));
    const int64_t end = std::ranges::max(texels);
    absl::InlinedVector<Launch, 1> launches;
    for (int64_t first = 0; first < end; first += step) {
      Launch& launch = launches.emplace_back(common);
      for (size_t i = 0; i < results.size(); ++i) {
        const Surface& output = surfaces[first_output() + i];
        // One output may have fewer spare texels than another, and so end sooner.
        const bool slides = output.texture == nullptr && first < texels[i];
        launch.bindings.push_back(
            output.window(Access::kWrite, slides ? first * TexelBytes(i) : 0, window_bytes));
      }
      launch.parameters.push_back(first);
      launch.groups = DivideUp(std::min(step, end - first), compiled.group_size);
    }
    return launches;
  }

  Storages& storages;
  const int64_t window_bytes = storages.device()->window_bytes();
  absl::InlinedVector<Lease, 4> leases;
  absl::InlinedVector<ObjectForm, 4> forms;
  absl::InlinedVector<Surface, 4> surfaces;
  absl::InlinedVector<uint32_t, 32> parameters;
  // For each output.
  absl::InlinedVector<Arrangement, 1> results;
  absl::InlinedVector<int64_t, 1> texels;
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

  absl::Status refusal;
  if (!needs_stand_in_ || storages->stand_in() == nullptr) {
    refusal = RunAt(where, inputs, parameters, outputs);
    if (!absl::IsResourceExhausted(refusal) || storages->stand_in() == nullptr) return refusal;
  }
  const absl::StatusOr<Placement> stand_in = storages->stand_in()();
  if (!stand_in.ok()) {
    return ResourceExhausted() << refusal.message() << (refusal.ok() ? "" : "; ")
                               << "no other device can run it: " << stand_in.status().message();
  }
  WEFT_RETURN_IF_ERROR(RunAt(*stand_in, inputs, parameters, outputs));
  needs_stand_in_ = true;
  for (Tensor& output : outputs) {
    WEFT_ASSIGN_OR_RETURN(output, output.WithHome(where));
  }
  return absl::OkStatus();
}

absl::Status ElementRunner::RunAt(const Placement& where, std::span<const Tensor> inputs,
                                  std::span<const float> parameters, std::span<Tensor> outputs) {
  const std::shared_ptr<Storages> storages = Storages::Of(where);
  Call call{*storages};
  for (const Tensor& input : inputs) WEFT_RETURN_IF_ERROR(call.AddInput(input));
  for (const ElementKernel::Constant& constant : kernel_.constants) {
    WEFT_RETURN_IF_ERROR(
        call.AddRead(constant.shape, {.footprint = {ElementType::kFloat32}},
                     {.bytes = std::ssize(std::as_bytes(std::span(constant.values)))}));
  }
  for (const Tensor& output : outputs) WEFT_RETURN_IF_ERROR(call.AddOutput(output, where));
  WEFT_ASSIGN_OR_RETURN(const auto compiled, CompiledFor(storages->device(), call.forms));
  std::ranges::copy(compiled->constants, call.surfaces.begin() + std::ssize(inputs));

  call.parameters.insert(call.parameters.end(), call.texels.begin(), call.texels.end());
  for (const float value : parameters) call.parameters.push_back(std::bit_cast<uint32_t>(value));
  auto launches = call.Launches(*compiled);
  WEFT_RETURN_IF_ERROR(compiled->guard != nullptr ? compiled->guard->Dispatch(launches)
                                                  : storages->device()->Dispatch(launches));

  for (size_t i = 0; i < outputs.size(); ++i) {
    WEFT_ASSIGN_OR_RETURN(auto kept, storages->Keep(call.surfaces[call.first_output() + i],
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
    const std::shared_ptr<Device>& device, std::span<const ObjectForm> forms) {
  const MutexLock lock(mutex_);
  for (const std::shared_ptr<const Compiled>& known : compiled_) {
    if (known->device == device && std::ranges::equal(known->forms, forms)) return known;
  }
  Compiled compiled = {device, {forms.begin(), forms.end()}};
  if (LoopGuard::IsNeeded(kernel_.body, *device)) {
    WEFT_ASSIGN_OR_RETURN(compiled.guard, LoopGuard::Create(device));
  }
  const GpuApi api = device->info().api;
  int group_limit = std::min(kGroupSize, device->limits().group_size);
  do {
    compiled.group_size = static_cast<int>(std::bit_floor<unsigned>(group_limit));
    Kernel whole = MakeKernel(kernel_, forms, {api, compiled.group_size, device->window_bytes()});
    if (compiled.guard != nullptr) LoopGuard::AddTo(whole);
    WEFT_RETURN_IF_ERROR(CheckBindings(whole, *device));
    const auto program = Compile(whole, *device);
    if (!program.ok()) return Explain(program.status(), GenerateSource(whole, api), kernel_);
    compiled.program = *program;
    group_limit = compiled.program->group_limit;
  } while (compiled.group_size > group_limit);
  for (const ElementKernel::Constant& constant : kernel_.constants) {
    WEFT_ASSIGN_OR_RETURN(compiled.constants.emplace_back(),
                          device->NewConstant(std::as_bytes(std::span(constant.values))));
  }
  if (compiled_.size() == kMostCompiled) compiled_.erase(compiled_.begin());
  return compiled_.emplace_back(std::make_shared<Compiled>(std::move(compiled)));
}

}  // namespace weft::internal
