#include "weft/models/runner/model_runner.h"

#include <algorithm>
#include <utility>

#include "weft/framework/tracing/tracer.h"
#include "weft/models/gpu/compiled_network.h"
#include "weft/models/litert/litert_model.h"
#include "weft/models/network/simplify.h"
#include "weft/models/onnx/read_onnx.h"
#include "weft/models/onnxruntime/onnx_model.h"
#include "weft/models/tflite/read_tflite.h"

namespace weft::internal {
namespace {

// Compiling takes as long as hundreds of runs, so further sets of input shapes run on the CPU.
constexpr size_t kMostVariants = 4;

}  // namespace

absl::StatusOr<std::unique_ptr<ModelRunner>> ModelRunner::Create(ModelFile file, int threads,
                                                                 const Gpu& expected) {
  std::unique_ptr<ModelRunner> runner(new ModelRunner(std::move(file), threads));
  const MutexLock lock(runner->mutex_);
  if (expected != nullptr && runner->ReadSource().ok()) {
    runner->signature_ = runner->source_->signature();
    runner->expected_ = expected;
  } else {
    WEFT_RETURN_IF_ERROR(runner->LoadEngine());
    runner->signature_ = runner->engine_->signature();
  }
  return runner;
}

ModelRunner::ModelRunner(ModelFile file, int threads) : file_(std::move(file)), threads_(threads) {}

ModelRunner::~ModelRunner() = default;

bool ModelRunner::CanStandFor(const ModelFile& file, int threads) {
  const MutexLock lock(mutex_);
  const bool has_state = engine_ != nullptr && engine_->signature().keeps_state;
  return !has_state && threads == threads_ && file.path == file_.path && file.bytes == file_.bytes;
}

absl::StatusOr<std::vector<Tensor>> ModelRunner::Run(std::span<const Tensor> inputs, const Gpu& gpu,
                                                     Warn warn) {
  network::CompiledNetwork* compiled = nullptr;
  Model* engine = nullptr;
  {
    const MutexLock lock(mutex_);
    Variant* const variant = gpu != nullptr ? VariantFor(inputs, gpu, warn) : nullptr;
    if (variant != nullptr) compiled = variant->compiled.get();
    ++(compiled != nullptr ? variant->runs : runs_on_cpu_);
    if (compiled == nullptr) WEFT_RETURN_IF_ERROR(LoadEngine());
    engine = engine_.get();
  }
  return compiled != nullptr ? compiled->Run(inputs) : engine->Run(inputs);
}

ModelRunner::Report ModelRunner::MakeReport() {
  const MutexLock lock(mutex_);
  int64_t runs_on_gpu = 0;
  for (const Variant& variant : variants_) runs_on_gpu += variant.runs;
  const auto name_of = [](const Gpu& gpu) {
    return gpu->device()->info().api == GpuApi::kGl ? "gl" : "cl";
  };
  if (runs_on_gpu + runs_on_cpu_ == 0 && expected_ != nullptr) return {name_of(expected_)};
  if (runs_on_gpu <= runs_on_cpu_) return {file_.IsTflite() ? "litert" : "onnxruntime"};
  const Variant& most = *std::ranges::max_element(variants_, {}, &Variant::runs);
  return {name_of(most.gpu), most.compiled->dispatches(),
          most.compiled->TimeKernels().value_or(std::vector<KernelTime>())};
}

absl::Status ModelRunner::LoadEngine() {
  if (engine_ != nullptr) return absl::OkStatus();
  WEFT_ASSIGN_OR_RETURN(engine_, file_.IsTflite() ? LoadOnLiteRt(file_, threads_)
                                                  : LoadOnOnnxRuntime(file_, threads_));
  return absl::OkStatus();
}

absl::Status ModelRunner::ReadSource() {
  if (source_ != nullptr) return absl::OkStatus();
  WEFT_ASSIGN_OR_RETURN(source_, file_.IsTflite() ? ReadTflite(file_) : ReadOnnx(file_));
  return absl::OkStatus();
}

ModelRunner::Variant* ModelRunner::VariantFor(std::span<const Tensor> inputs, const Gpu& gpu,
                                              Warn warn) {
  for (Variant& variant : variants_) {
    if (variant.gpu == gpu && std::ranges::equal(inputs, variant.shapes, {}, &Tensor::shape))
      return &variant;
  }
  absl::Status status = FailedPrecondition() << "the shapes of its inputs keep changing";
  if (variants_.size() < kMostVariants) {
    Variant& variant = variants_.emplace_back(Variant{gpu});
    for (const Tensor& input : inputs) variant.shapes.push_back(input.shape());
    status = Compile(variant);
    if (status.ok()) return &variant;
  }
  if (!std::exchange(has_warned_, true)) {
    warn(std::string(status.message()));
  }
  return nullptr;
}

absl::Status ModelRunner::Compile(Variant& variant) {
  const auto start = Tracer::Clock::now();
  WEFT_RETURN_IF_ERROR(ReadSource());
  WEFT_ASSIGN_OR_RETURN(network::Network network, source_->ToNetwork(variant.shapes));
  WEFT_ASSIGN_OR_RETURN(network, network::Simplify(network));
  WEFT_ASSIGN_OR_RETURN(variant.compiled, network::CompiledNetwork::Create(network, variant.gpu));
  if (const Tracer& tracer = Tracer::Current()) {
    tracer.Record(TraceSpan::Kind::kPlan, "compiling the model", start);
  }
  return absl::OkStatus();
}

}  // namespace weft::internal
