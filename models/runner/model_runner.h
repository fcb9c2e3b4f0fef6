// Runs a model's file on a GPU where it can, and else on the CPU's engine for that format.

#ifndef WEFT_MODELS_RUNNER_MODEL_RUNNER_H_
#define WEFT_MODELS_RUNNER_MODEL_RUNNER_H_

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "weft/framework/mutex.h"
#include "weft/models/gpu/kernel_time.h"
#include "weft/models/model.h"

namespace weft::internal {

class ModelSource;
class Storages;
namespace network {
class CompiledNetwork;
}

// Loads an engine, or compiles for a GPU and a set of input shapes, when it first needs to.
// Thread-safe, and runs may overlap unless the model keeps state.
class ModelRunner {
 public:
  using Gpu = std::shared_ptr<Storages>;  // Null is the CPU.
  using Warn = absl::FunctionRef<void(const std::string&)>;

  // Where the model has run most often or, before its first run, where it is expected to run.
  struct Report {
    std::string engine;  // "gl", "cl", "litert" or "onnxruntime".
    int dispatches = 0;
    std::vector<KernelTime> kernels;
  };

  // `file` is a TFLite model, or else is taken for ONNX. `threads` is the number of CPU threads for
  // one run, or kIdleCores. `expected` is where the model is likely to run. The file is read for
  // that device at once, so that a bad file fails here.
  static absl::StatusOr<std::unique_ptr<ModelRunner>> Create(ModelFile file, int threads,
                                                             const Gpu& expected);
  ~ModelRunner();

  const Model::Signature& signature() const { return signature_; }
  // Whether it gives the results that a new runner with these arguments would.
  bool CanStandFor(const ModelFile& file, int threads);

  // The inputs fit their slots. If the GPU cannot run the model, `warn` is told why, once, in words
  // that follow "because".
  absl::StatusOr<std::vector<Tensor>> Run(std::span<const Tensor> inputs, const Gpu& gpu,
                                          Warn warn);

  // It runs each kernel many times, to time it.
  Report MakeReport();

 private:
  struct Variant {
    Gpu gpu;
    std::vector<Shape> shapes;
    std::unique_ptr<network::CompiledNetwork> compiled;  // Null if it runs on the CPU.
    int64_t runs = 0;                                    // Of `compiled`.
  };

  ModelRunner(ModelFile file, int threads);

  absl::Status LoadEngine() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  absl::Status ReadSource() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  Variant* VariantFor(std::span<const Tensor> inputs, const Gpu& gpu, Warn warn)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  absl::Status Compile(Variant& variant) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const ModelFile file_;
  const int threads_;
  Model::Signature signature_;

  Mutex mutex_;
  // Never replaced once it is loaded, so a run uses it without the lock.
  std::unique_ptr<Model> engine_ ABSL_GUARDED_BY(mutex_);
  std::unique_ptr<ModelSource> source_ ABSL_GUARDED_BY(mutex_);
  std::vector<Variant> variants_ ABSL_GUARDED_BY(mutex_);
  bool has_warned_ ABSL_GUARDED_BY(mutex_) = false;
  int64_t runs_on_cpu_ ABSL_GUARDED_BY(mutex_) = 0;
  Gpu expected_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace weft::internal

#endif  // WEFT_MODELS_RUNNER_MODEL_RUNNER_H_
