// The models that a graph has loaded, for its statistics and its later runs.

#ifndef WEFT_CALCULATORS_INFERENCE_MODEL_LIST_H_
#define WEFT_CALCULATORS_INFERENCE_MODEL_LIST_H_

#include <map>
#include <memory>
#include <string>
#include <utility>

#include "weft/framework/graph_service.h"
#include "weft/framework/mutex.h"
#include "weft/models/runner/model_runner.h"

namespace weft::internal {

// It keeps the models after their nodes have closed. Thread-safe.
class ModelList {
 public:
  using Reports = std::map<std::string, ModelRunner::Report>;  // By node.

  // As ModelRunner::Create, unless the node has such a model from an earlier run.
  absl::StatusOr<std::shared_ptr<ModelRunner>> Load(const std::string& node, const ModelFile& file,
                                                    int threads, const ModelRunner::Gpu& expected)
      ABSL_LOCKS_EXCLUDED(mutex_) {
    std::shared_ptr<ModelRunner> model = Find(node);
    if (model != nullptr && model->CanStandFor(file, threads)) return model;
    WEFT_ASSIGN_OR_RETURN(model, ModelRunner::Create(file, threads, expected));
    const MutexLock lock(mutex_);
    return models_[node] = std::move(model);
  }

  // This adds to the GPU's count of dispatches.
  Reports MakeReports() ABSL_LOCKS_EXCLUDED(mutex_) {
    const MutexLock lock(mutex_);
    Reports reports;
    for (const auto& [node, model] : models_) reports[node] = model->MakeReport();
    return reports;
  }

 private:
  std::shared_ptr<ModelRunner> Find(const std::string& node) ABSL_LOCKS_EXCLUDED(mutex_) {
    const MutexLock lock(mutex_);
    const auto found = models_.find(node);
    return found != models_.end() ? found->second : nullptr;
  }

  Mutex mutex_;
  std::map<std::string, std::shared_ptr<ModelRunner>> models_ ABSL_GUARDED_BY(mutex_);
};

inline constexpr GraphService<ModelList> kModelListService{"weft.ModelList"};

}  // namespace weft::internal

#endif  // WEFT_CALCULATORS_INFERENCE_MODEL_LIST_H_
