#include "weft/models/cores/threaded_model.h"

#include <algorithm>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/hash/hash.h"
#include "weft/framework/mutex.h"
#include "weft/models/cores/thread_chooser.h"

namespace weft::internal {
namespace {

using Now = std::function<std::chrono::steady_clock::time_point()>;

// A run on one thread, which every copy of the model must repeat.
class Sample {
 public:
  // Copies the inputs, whose memory may be the application's.
  static absl::StatusOr<Sample> Take(Model& model, std::span<const Tensor> inputs) {
    Sample sample;
    for (const Tensor& input : inputs) {
      WEFT_ASSIGN_OR_RETURN(Tensor copy, Tensor::Create(input.element_type(), input.shape()));
      {
        WEFT_ASSIGN_OR_RETURN(const auto source, input.Read<HostView>());
        WEFT_ASSIGN_OR_RETURN(const auto target, copy.Write<HostView>());
        std::copy_n(source.bytes().data(), source.bytes().size(), target.bytes().data());
      }
      sample.inputs_.push_back(std::move(copy));
    }
    WEFT_ASSIGN_OR_RETURN(sample.digest_, sample.DigestFrom(model));
    return sample;
  }

  absl::Status Check(Model& model) const {
    WEFT_ASSIGN_OR_RETURN(const size_t digest, DigestFrom(model));
    if (digest != digest_) return FailedPrecondition() << "the results differ";
    return absl::OkStatus();
  }

 private:
  static bool ShowsRounding(const Tensor& output) {
    using enum ElementType;
    const ElementType type = output.element_type();
    return output.bytes() > 0 && type != kBool && type != kInt32 && type != kInt64;
  }

  absl::StatusOr<size_t> DigestFrom(Model& model) const {
    WEFT_ASSIGN_OR_RETURN(const std::vector<Tensor> outputs, model.Run(inputs_));
    if (std::ranges::none_of(outputs, ShowsRounding))
      return FailedPrecondition() << "indices and flags would hide a difference";
    size_t digest = 0;
    for (const Tensor& output : outputs) {
      WEFT_ASSIGN_OR_RETURN(const auto view, output.Read<HostView>());
      const std::string_view bytes(view.buffer<char>(), view.bytes().size());
      digest = absl::HashOf(digest, output.shape(), bytes);
    }
    return digest;
  }

  std::vector<Tensor> inputs_;
  size_t digest_ = 0;
};

// Keeps its number of threads, and tells the crowd that their cores are taken.
class FixedThreads final : public Model {
 public:
  FixedThreads(std::unique_ptr<Model> model, int threads, Crowd& crowd)
      : model_(std::move(model)), threads_(threads), crowd_(crowd) {}

  const Signature& signature() const override { return model_->signature(); }

  absl::StatusOr<std::vector<Tensor>> Run(std::span<const Tensor> inputs) override {
    const Crowd::Member member(crowd_, threads_);
    return model_->Run(inputs);
  }

 private:
  const std::unique_ptr<Model> model_;
  const int threads_;
  Crowd& crowd_;
};

class ChangingThreads final : public Model {
 public:
  // `model` has one thread.
  ChangingThreads(std::unique_ptr<Model> model, ModelLoader load, Crowd& crowd, Now now)
      : signature_(model->signature()),
        load_(std::move(load)),
        crowd_(crowd),
        now_(std::move(now)),
        model_(std::move(model)) {}

  const Signature& signature() const override { return signature_; }

  absl::StatusOr<std::vector<Tensor>> Run(std::span<const Tensor> inputs) override {
    const Crowd::Member member(crowd_);
    std::shared_ptr<Model> model;
    int threads;
    {
      const MutexLock lock(mutex_);
      chooser_.NoteOverlap(++running_);
      ChangeThreads(inputs, member.share());
      model = model_;
      threads = threads_;
    }

    const auto start = now_();
    absl::StatusOr<std::vector<Tensor>> outputs = model->Run(inputs);
    const auto time = now_() - start;

    const MutexLock lock(mutex_);
    --running_;
    if (outputs.ok()) chooser_.NoteRun(threads, time);
    return outputs;
  }

 private:
  void ChangeThreads(std::span<const Tensor> inputs, int cores)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    if (!shapes_) {
      shapes_.emplace();
      for (const Tensor& input : inputs) shapes_->push_back(input.shape());
    }
    // How an engine divides its work depends on the shapes, so the sample says nothing of others.
    if (!std::ranges::equal(inputs, *shapes_, {}, &Tensor::shape)) keeps_to_one_ = true;
    const int wanted = keeps_to_one_ ? 1 : chooser_.Choose(cores);
    if (wanted == threads_ || is_stuck_ || Reload(inputs, wanted).ok()) return;
    keeps_to_one_ = true;
    is_stuck_ = wanted == 1;
  }

  absl::Status Reload(std::span<const Tensor> inputs, int threads)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    if (!sample_) {
      WEFT_ASSIGN_OR_RETURN(sample_, Sample::Take(*model_, inputs));
    }
    WEFT_ASSIGN_OR_RETURN(std::unique_ptr<Model> copy, load_(threads));
    WEFT_RET_CHECK(copy->signature().inputs.size() == signature_.inputs.size());
    WEFT_RETURN_IF_ERROR(sample_->Check(*copy));
    model_ = std::move(copy);
    threads_ = threads;
    return absl::OkStatus();
  }

  const Signature signature_;
  const ModelLoader load_;
  Crowd& crowd_;
  const Now now_;

  Mutex mutex_;
  // Runs that are under way may hold an earlier one.
  std::shared_ptr<Model> model_ ABSL_GUARDED_BY(mutex_);
  int threads_ ABSL_GUARDED_BY(mutex_) = 1;
  int running_ ABSL_GUARDED_BY(mutex_) = 0;
  ThreadChooser chooser_ ABSL_GUARDED_BY(mutex_);
  std::optional<std::vector<Shape>> shapes_ ABSL_GUARDED_BY(mutex_);  // Of the first run's inputs.
  std::optional<Sample> sample_ ABSL_GUARDED_BY(mutex_);
  bool keeps_to_one_ ABSL_GUARDED_BY(mutex_) = false;
  // Not even a copy with one thread would do: the file has changed.
  bool is_stuck_ ABSL_GUARDED_BY(mutex_) = false;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Model>> LoadWithThreads(ModelLoader load, int threads, Crowd& crowd,
                                                       Now now) {
  const int at_first = threads == kIdleCores ? 1 : threads;
  WEFT_ASSIGN_OR_RETURN(std::unique_ptr<Model> model, load(at_first));
  if (threads != kIdleCores || model->signature().keeps_state)
    return std::make_unique<FixedThreads>(std::move(model), at_first, crowd);
  return std::make_unique<ChangingThreads>(std::move(model), std::move(load), crowd,
                                           std::move(now));
}

}  // namespace weft::internal
