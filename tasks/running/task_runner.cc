#include "weft/tasks/task_runner.h"

#include <numbers>
#include <utility>

#include "mediapipe/framework/formats/rect.pb.h"
#include "weft/calculators/inference/model_list.h"
#include "weft/framework/calculator_graph.h"
#include "weft/gpu/gpu_service.h"
#include "weft/tasks/planning/task_graph.h"
#include "weft/tasks/planning/task_options.h"
#include "weft/tasks/running/live_feed.h"

namespace weft {
namespace {

using internal::MutexLock;
namespace task = internal::task;

const char* Describe(RunningMode mode) {
  if (mode == RunningMode::kImage) return "image mode, and takes pictures without timestamps";
  if (mode == RunningMode::kVideo) return "video mode, and takes frames with timestamps";
  return "live stream mode, and gives its results to its callback";
}

absl::StatusOr<task::File> OpenFile(BaseOptions& base) {
  const std::string& path = base.model_asset_path;
  if (!base.model_asset_buffer.empty()) {
    return task::File::Hold(std::move(base.model_asset_buffer),
                            path.empty() ? "model_asset_buffer" : path);
  }
  if (!path.empty()) return task::File::Load(path);
  return InvalidArgument() << "a task needs either model_asset_path or model_asset_buffer";
}

// The rectangle within which the part to look at is upright.
absl::StatusOr<mediapipe::NormalizedRect> RegionOf(const Image& picture,
                                                   const ImageProcessingOptions& processing) {
  const int degrees = processing.rotation_degrees;
  if (degrees % 90 != 0) {
    return InvalidArgument() << "rotation_degrees must be a multiple of 90, not " << degrees;
  }
  const auto [left, top, right, bottom] =
      processing.region_of_interest.value_or(ImageProcessingOptions::Region());
  const bool is_within =
      0 <= left && left < right && right <= 1 && 0 <= top && top < bottom && bottom <= 1;
  if (!is_within) {
    return InvalidArgument() << "region_of_interest must be within 0 to 1, with left before right "
                                "and top before bottom";
  }
  mediapipe::NormalizedRect rect;
  rect.set_x_center(static_cast<float>((left + right) / 2));
  rect.set_y_center(static_cast<float>((top + bottom) / 2));
  rect.set_rotation(static_cast<float>(-(degrees % 360) * std::numbers::pi / 180));
  const double width = right - left, height = bottom - top;
  const bool is_sideways = degrees % 180 != 0;
  rect.set_width(
      static_cast<float>(is_sideways ? height * picture.height() / picture.width() : width));
  rect.set_height(
      static_cast<float>(is_sideways ? width * picture.width() / picture.height() : height));
  return rect;
}

}  // namespace

class TaskRunner::State {
 public:
  static absl::StatusOr<std::unique_ptr<TaskRunner>> Start(const task::Definition& definition,
                                                           const task::File& file,
                                                           const BaseOptions& base,
                                                           const google::protobuf::Message& options,
                                                           Callback callback) {
    if ((base.running_mode == RunningMode::kLiveStream) != (callback != nullptr)) {
      return InvalidArgument() << "live stream mode needs a callback, and no other mode takes one";
    }
    const task::Use use = {.tracks = base.running_mode != RunningMode::kImage};
    WEFT_ASSIGN_OR_RETURN(task::Graph graph, task::MakeGraph(definition, file, options, use));
    auto state = std::make_unique<State>(definition, base.running_mode, std::move(callback));
    WEFT_ASSIGN_OR_RETURN(std::shared_ptr<Gpu> gpu,
                          base.shared_gpu != nullptr ? base.shared_gpu : Gpu::Create(base.gpu));
    WEFT_RETURN_IF_ERROR(state->Load(std::move(graph), std::move(gpu)));
    return std::unique_ptr<TaskRunner>(new TaskRunner(std::move(state)));
  }

  State(const task::Definition& definition, RunningMode mode, Callback callback)
      : definition_(definition), mode_(mode), callback_(std::move(callback)) {
    if (callback_) feed_.emplace();
  }

  // `ms` is ignored in image mode.
  absl::StatusOr<Results> Run(RunningMode mode, const Image& picture, int64_t ms,
                              const ImageProcessingOptions& processing)
      ABSL_LOCKS_EXCLUDED(mutex_) {
    const MutexLock lock(mutex_);
    WEFT_ASSIGN_OR_RETURN(const Frame frame, Accept(mode, picture, ms, processing));
    return Process(frame);
  }

  absl::Status RunAsync(const Image& picture, int64_t ms, const ImageProcessingOptions& processing)
      ABSL_LOCKS_EXCLUDED(mutex_) {
    task::LiveFeed::Job dropped;
    const MutexLock lock(mutex_);
    WEFT_ASSIGN_OR_RETURN(Frame frame, Accept(RunningMode::kLiveStream, picture, ms, processing));
    dropped = feed_->Offer(
        [this, frame = std::move(frame)] { callback_(Process(frame), frame.picture, frame.ms); });
    return absl::OkStatus();
  }

  absl::Status Reset() ABSL_LOCKS_EXCLUDED(mutex_) {
    if (feed_) return FailedPrecondition() << "a task in live stream mode cannot be reset";
    const MutexLock lock(mutex_);
    last_ms_ = -1;
    return Restart();
  }

  const std::string& name() const { return definition_.name; }
  const std::vector<std::string>& labels() const { return labels_; }
  const std::vector<std::string>& head_names() const { return head_names_; }

 private:
  struct Frame {
    Image picture;
    mediapipe::NormalizedRect region;
    int64_t ms;
  };

  absl::Status Load(task::Graph graph, std::shared_ptr<Gpu> gpu) {
    labels_ = std::move(graph.labels);
    head_names_ = std::move(graph.head_names);
    WEFT_RETURN_IF_ERROR(graph_.SetServiceObject(internal::kModelListService,
                                                 std::make_shared<internal::ModelList>()));
    WEFT_RETURN_IF_ERROR(graph_.SetServiceObject(kGpuService, std::move(gpu)));
    WEFT_RETURN_IF_ERROR(graph_.SetServiceObject(kResourcesService, std::move(graph.resources)));
    WEFT_RETURN_IF_ERROR(graph_.Initialize(std::move(graph.source), graph.side_packets));
    WEFT_RETURN_IF_ERROR(graph_.StartRun());
    return graph_.WaitUntilIdle();  // The models load meanwhile.
  }

  absl::Status Restart() {
    graph_.Cancel();
    graph_.WaitUntilDone().IgnoreError();  // Whoever gave a picture that failed was told why.
    return graph_.StartRun();
  }

  absl::StatusOr<Frame> Accept(RunningMode mode, const Image& picture, int64_t ms,
                               const ImageProcessingOptions& processing)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    constexpr int64_t kMostMs = int64_t{1} << 53;  // Its microseconds fit in a Timestamp.
    if (mode != mode_) return FailedPrecondition() << "the task is in " << Describe(mode_);
    if (!picture) return InvalidArgument() << "the picture is empty";
    if (processing.region_of_interest && !definition_.takes_region) {
      return InvalidArgument() << name() << " does not take a region_of_interest";
    }
    WEFT_ASSIGN_OR_RETURN(mediapipe::NormalizedRect region, RegionOf(picture, processing));
    if (mode == RunningMode::kImage) ms = last_ms_ + 1;
    if (ms < 0 || ms > kMostMs) {
      return InvalidArgument() << "timestamp_ms must be from 0 to 2^53, not " << ms;
    }
    if (ms <= last_ms_) {
      return InvalidArgument() << "timestamps must rise, but " << ms << " ms came after "
                               << last_ms_;
    }
    last_ms_ = ms;
    return Frame{picture, std::move(region), ms};
  }

  // One call at a time: under the lock, or on the feed's thread.
  absl::StatusOr<Results> Process(const Frame& frame) {
    if (graph_.HasError()) WEFT_RETURN_IF_ERROR(Restart());
    return graph_.Process(Timestamp(frame.ms * 1000),
                          {{"in", MakePacket<Image>(frame.picture)},
                           {"region", MakePacket<mediapipe::NormalizedRect>(frame.region)}});
  }

  const task::Definition& definition_;
  const RunningMode mode_;
  const Callback callback_;
  std::vector<std::string> labels_;
  std::vector<std::string> head_names_;
  CalculatorGraph graph_;
  internal::Mutex mutex_;
  int64_t last_ms_ ABSL_GUARDED_BY(mutex_) = -1;
  std::optional<task::LiveFeed> feed_;  // Last, so that it finishes before the graph goes.
};

absl::StatusOr<std::unique_ptr<TaskRunner>> TaskRunner::Create(
    BaseOptions base, const google::protobuf::Message& options, Callback callback) {
  WEFT_ASSIGN_OR_RETURN(const task::Definition* const definition, task::FindByOptions(options));
  WEFT_ASSIGN_OR_RETURN(const task::File file, OpenFile(base));
  return State::Start(*definition, file, base, options, std::move(callback));
}

absl::StatusOr<std::unique_ptr<TaskRunner>> TaskRunner::Create(
    BaseOptions base, const std::string& task, const std::map<std::string, std::string>& options,
    Callback callback) {
  WEFT_ASSIGN_OR_RETURN(const task::File file, OpenFile(base));
  WEFT_ASSIGN_OR_RETURN(const task::Definition* const definition,
                        task.empty() ? task::Recognize(file) : task::Find(task));
  const std::unique_ptr<google::protobuf::Message> message(definition->options().New());
  for (const auto& [name, value] : options) {
    WEFT_RETURN_IF_ERROR(task::SetOption(*message, name, value)) << "the option " << name;
  }
  return State::Start(*definition, file, base, *message, std::move(callback));
}

TaskRunner::TaskRunner(std::unique_ptr<State> state) : state_(std::move(state)) {}
TaskRunner::~TaskRunner() = default;

absl::StatusOr<TaskRunner::Results> TaskRunner::Run(const Image& picture,
                                                    const ImageProcessingOptions& processing) {
  return state_->Run(RunningMode::kImage, picture, 0, processing);
}

absl::StatusOr<TaskRunner::Results> TaskRunner::RunForVideo(
    const Image& frame, int64_t timestamp_ms, const ImageProcessingOptions& processing) {
  return state_->Run(RunningMode::kVideo, frame, timestamp_ms, processing);
}

absl::Status TaskRunner::RunAsync(const Image& frame, int64_t timestamp_ms,
                                  const ImageProcessingOptions& processing) {
  return state_->RunAsync(frame, timestamp_ms, processing);
}

absl::Status TaskRunner::Reset() { return state_->Reset(); }

const std::string& TaskRunner::name() const { return state_->name(); }
const std::vector<std::string>& TaskRunner::labels() const { return state_->labels(); }
const std::vector<std::string>& TaskRunner::head_names() const { return state_->head_names(); }

}  // namespace weft
