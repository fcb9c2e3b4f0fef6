// Tasks and their options.

#include <cstdio>
#include <future>
#include <optional>
#include <thread>

#include "weft/bindings/c/boundary.h"
#include "weft/bindings/c/handles.h"
#include "weft/bindings/c/options.h"
#include "weft/bindings/c/result.h"
#include "weft/tasks/task_runner.h"

struct weft_task_options {
  std::string task;  // Empty to infer it from the file.
  std::map<std::string, std::string> values;
  weft::RunningMode mode = weft::RunningMode::kImage;
  weft::TaskRunner::Callback callback;
};

// A runner makes its last callbacks while it is being destroyed, and they must not call it then. So
// each call borrows the runner, and the destructor first stops lending and waits for the borrowers.
struct weft_task {
 public:
  explicit weft_task(std::unique_ptr<weft::TaskRunner> runner)
      : name(runner->name()), runner_(std::move(runner)) {
    labels.Assign(runner_->labels());
    const auto returned = std::make_shared<std::promise<void>>();  // libc++ copies a deleter.
    all_returned_ = returned->get_future();
    lender_.reset(runner_.get(), [returned](weft::TaskRunner*) { returned->set_value(); });
    loan_ = lender_;
  }

  ~weft_task() {
    lender_.reset();
    all_returned_.wait();
    runner_.reset();
  }

  // Null once the task is being freed.
  std::shared_ptr<weft::TaskRunner> Borrow() const { return loan_.lock(); }

  const std::string name;
  weft::internal::NameList labels;

 private:
  std::unique_ptr<weft::TaskRunner> runner_;
  std::shared_ptr<weft::TaskRunner> lender_;
  std::weak_ptr<weft::TaskRunner> loan_;
  std::future<void> all_returned_;
};

namespace weft::internal {
namespace {

static_assert(RunningMode{WEFT_MODE_IMAGE} == RunningMode::kImage &&
              RunningMode{WEFT_MODE_LIVE_STREAM} == RunningMode::kLiveStream);

TaskRunner::Callback Adapt(weft_task_callback callback, UserData owner) {
  return [callback, user_data = std::make_shared<UserData>(std::move(owner))](
             absl::StatusOr<TaskRunner::Results> packets, const Image& frame, int64_t ms) {
    const CallbackScope scope;
    std::optional<weft_result> result;
    weft_status* const error = Guard([&] {
      if (!packets.ok()) return packets.status();
      result.emplace(*std::move(packets));
      return absl::OkStatus();
    });
    const weft_image image(frame.tensor());
    callback(user_data->get(), error, result ? &*result : nullptr, &image, ms);
    weft_status_free(error);
  };
}

absl::StatusOr<BaseOptions> Holding(std::string_view file) {
  if (file.empty()) return InvalidArgument() << "the task's file has no bytes";
  return BaseOptions{.model_asset_buffer = std::string(file)};
}

// The body of a function that makes a task.
weft_status* MakeTask(const weft_task_options* task_options, const weft_options* options,
                      weft_task** task, absl::FunctionRef<absl::StatusOr<BaseOptions>()> find) {
  return Guard([&]() -> absl::Status {
    WEFT_REQUIRE(task);
    const weft_task_options chosen = task_options != nullptr ? *task_options : weft_task_options();
    WEFT_ASSIGN_OR_RETURN(BaseOptions base, find());
    base.running_mode = chosen.mode;
    if (options != nullptr && options->is_gpu_chosen) base.shared_gpu = options->gpu;
    WEFT_ASSIGN_OR_RETURN(auto runner, TaskRunner::Create(std::move(base), chosen.task,
                                                          chosen.values, chosen.callback));
    *task = new weft_task(std::move(runner));
    return absl::OkStatus();
  });
}

using Processing = ImageProcessingOptions;

// The body of a function that runs one.
weft_status* RunTask(
    const weft_task* task, const weft_image* image, const weft_rect* region, int32_t degrees,
    absl::FunctionRef<absl::Status(TaskRunner&, const Image&, const Processing&)> run) {
  return Guard([&]() -> absl::Status {
    WEFT_REQUIRE(task, image);
    const std::shared_ptr<TaskRunner> runner = task->Borrow();
    if (runner == nullptr) return absl::CancelledError("the task is being freed");
    WEFT_ASSIGN_OR_RETURN(const Image picture, Image::FromTensor(image->tensor.get()));
    Processing processing = {.rotation_degrees = degrees};
    if (region != nullptr) {
      processing.region_of_interest = {region->left, region->top, region->right, region->bottom};
    }
    return run(*runner, picture, processing);
  });
}

absl::Status Give(absl::StatusOr<TaskRunner::Results> packets, weft_result** result) {
  if (!packets.ok()) return packets.status();
  *result = new weft_result(*std::move(packets));
  return absl::OkStatus();
}

}  // namespace
}  // namespace weft::internal

using weft::Image;
using weft::TaskRunner;
using weft::internal::Give;
using weft::internal::Guard;
using weft::internal::Holding;
using weft::internal::MakeTask;
using weft::internal::Processing;
using weft::internal::RunTask;
using Found = absl::StatusOr<weft::BaseOptions>;

weft_status* weft_task_options_new(const char* task, weft_task_options** options) {
  return Guard([&]() -> absl::Status {
    WEFT_REQUIRE(options);
    *options = new weft_task_options{.task = task != nullptr ? task : ""};
    return absl::OkStatus();
  });
}

weft_status* weft_task_options_set(weft_task_options* options, const char* name,
                                   const char* value) {
  return Guard([&]() -> absl::Status {
    WEFT_REQUIRE(options, name, value);
    options->values[name] = value;
    return absl::OkStatus();
  });
}

weft_status* weft_task_options_set_running_mode(weft_task_options* options,
                                                weft_running_mode mode) {
  return Guard([&]() -> absl::Status {
    WEFT_REQUIRE(options);
    if (mode < WEFT_MODE_IMAGE || mode > WEFT_MODE_LIVE_STREAM) {
      return weft::InvalidArgument() << mode << " is no running mode";
    }
    options->mode = weft::RunningMode{mode};
    return absl::OkStatus();
  });
}

weft_status* weft_task_options_set_callback(weft_task_options* options, weft_task_callback callback,
                                            weft_release release, void* user_data) {
  weft::internal::UserData owner(release, user_data);
  return Guard([&]() -> absl::Status {
    WEFT_REQUIRE(options, callback);
    options->callback = weft::internal::Adapt(callback, std::move(owner));
    return absl::OkStatus();
  });
}

void weft_task_options_free(weft_task_options* options) { delete options; }

weft_status* weft_task_from_file(const char* path, const weft_task_options* task_options,
                                 const weft_options* options, weft_task** task) {
  return MakeTask(task_options, options, task, [&]() -> Found {
    WEFT_REQUIRE(path);
    // A copy, since a loader may replace itself in the options.
    const auto resources = options != nullptr ? options->resources : nullptr;
    if (resources == nullptr) return weft::BaseOptions{.model_asset_path = path};
    WEFT_ASSIGN_OR_RETURN(const auto file, resources->Get(path));
    WEFT_ASSIGN_OR_RETURN(weft::BaseOptions base, Holding(file->ToStringView()));
    base.model_asset_path = path;
    return base;
  });
}

weft_status* weft_task_from_bytes(const void* data, size_t size,
                                  const weft_task_options* task_options,
                                  const weft_options* options, weft_task** task) {
  return MakeTask(task_options, options, task, [&]() -> Found {
    WEFT_REQUIRE_ARRAY(data, size);
    return Holding({static_cast<const char*>(data), size});
  });
}

weft_status* weft_task_get_name(const weft_task* task, const char** name) {
  return Guard([&]() -> absl::Status {
    WEFT_REQUIRE(task, name);
    *name = task->name.c_str();
    return absl::OkStatus();
  });
}

weft_status* weft_task_get_labels(const weft_task* task, const char* const** labels,
                                  size_t* count) {
  return Guard([&]() -> absl::Status {
    WEFT_REQUIRE(task, labels);
    return task->labels.Lend(labels, count);
  });
}

weft_status* weft_task_run(weft_task* task, const weft_image* image, const weft_rect* region,
                           int32_t rotation_degrees, weft_result** result) {
  return RunTask(
      task, image, region, rotation_degrees,
      [&](TaskRunner& runner, const Image& picture, const Processing& how) -> absl::Status {
        WEFT_REQUIRE(result);
        return Give(runner.Run(picture, how), result);
      });
}

weft_status* weft_task_run_for_video(weft_task* task, const weft_image* image, int64_t timestamp_ms,
                                     const weft_rect* region, int32_t rotation_degrees,
                                     weft_result** result) {
  return RunTask(
      task, image, region, rotation_degrees,
      [&](TaskRunner& runner, const Image& picture, const Processing& how) -> absl::Status {
        WEFT_REQUIRE(result);
        return Give(runner.RunForVideo(picture, timestamp_ms, how), result);
      });
}

weft_status* weft_task_run_async(weft_task* task, const weft_image* image, int64_t timestamp_ms,
                                 const weft_rect* region, int32_t rotation_degrees) {
  return RunTask(task, image, region, rotation_degrees,
                 [&](TaskRunner& runner, const Image& picture, const Processing& how) {
                   return runner.RunAsync(picture, timestamp_ms, how);
                 });
}

void weft_task_free(weft_task* task) {
  if (task == nullptr || !weft::internal::CallbackScope::IsActive()) {
    delete task;
    return;
  }
  weft_status* const status = Guard([&] {
    std::thread(std::default_delete<weft_task>(), task).detach();
    return absl::OkStatus();
  });
  if (status != nullptr) {
    std::fprintf(stderr, "weft: cannot free a task: %s\n", weft_status_message(status));
  }
  weft_status_free(status);
}
