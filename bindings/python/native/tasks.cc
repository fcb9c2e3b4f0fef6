// The functions behind weft.Task.

#include "weft/bindings/python/native/gpu_choice.h"
#include "weft/bindings/python/native/threads.h"
#include "weft/bindings/python/native/values.h"
#include "weft/tasks/task_runner.h"

namespace weft::internal::python {
namespace {

static_assert(RunningMode{0} == RunningMode::kImage && RunningMode{2} == RunningMode::kLiveStream);

struct Task {
  RunningMode mode;
  std::shared_ptr<Gpu> gpu;
  std::unique_ptr<TaskRunner> runner;
};

TaskRunner::Callback CallbackTo(const Listener& listener) {
  return [listener](absl::StatusOr<TaskRunner::Results> results, const Image& frame, int64_t ms) {
    const auto deliver = [&](PyObject* object) {
      ThrowIfError(results.status());
      Call(Attribute(object, "deliver"),
           {PacketsToPython(*results), TensorToPython(frame.tensor()), Int(ms)});
    };
    listener.Tell(deliver).IgnoreError();  // The listener has been told.
  };
}

Ref MakeTask(Arguments arguments) {
  enum { kListener, kPath, kContents, kTask, kOptions, kMode, kGpu };
  const auto task = std::make_shared<Task>();
  task->mode = static_cast<RunningMode>(IntOf(arguments[kMode]));
  task->gpu = GpuFrom(Arguments(arguments[kGpu]));
  BaseOptions base = {.model_asset_path = std::string(TextOf(arguments[kPath])),
                      .model_asset_buffer = std::string(TextOf(arguments[kContents])),
                      .running_mode = task->mode,
                      .shared_gpu = task->gpu};
  const std::string name(TextOf(arguments[kTask]));
  std::map<std::string, std::string> options;
  for (const auto& [key, value] : EntriesOf(arguments[kOptions])) {
    options.emplace(TextOf(key), TextOf(value));
  }
  TaskRunner::Callback callback;
  if (task->mode == RunningMode::kLiveStream) callback = CallbackTo(Listener(arguments[kListener]));
  task->runner = Take(
      WithoutGil([&] { return TaskRunner::Create(std::move(base), name, options, callback); }));
  return Tuple({MakeHandle(task), Text(task->runner->name()), List(task->runner->labels(), Text),
                List(task->runner->head_names(), Text), Bool(!task->gpu->DevicesInUse().empty())});
}

Ref RunTask(Arguments arguments) {
  enum { kTask, kPixels, kMilliseconds, kRotation, kRegion };
  const std::shared_ptr<Task> task = Use<Task>(arguments[kTask]);
  const int64_t ms = IntOf(arguments[kMilliseconds]);
  ImageProcessingOptions processing = {.rotation_degrees =
                                           static_cast<int>(IntOf(arguments[kRotation]))};
  if (arguments[kRegion] != Py_None) {
    const Arguments edges(arguments[kRegion]);
    processing.region_of_interest = {FloatOf(edges[0]), FloatOf(edges[1]), FloatOf(edges[2]),
                                     FloatOf(edges[3])};
  }
  const bool is_live = task->mode == RunningMode::kLiveStream;
  Loans loans;
  const std::optional<Image> picture =
      ImageFrom(arguments[kPixels], {is_live ? nullptr : &loans, task->gpu->LikelyDestination()});
  if (!picture) throw StatusError(InvalidArgument() << "the picture must be an array");
  TaskRunner& runner = *task->runner;
  if (is_live) {
    ThrowIfError(WithoutGil([&] { return runner.RunAsync(*picture, ms, processing); }));
    return None();
  }
  return PacketsToPython(Take(WithoutGil([&] {
    return task->mode == RunningMode::kImage ? runner.Run(*picture, processing)
                                             : runner.RunForVideo(*picture, ms, processing);
  })));
}

Ref ResetTask(Arguments arguments) {
  const std::shared_ptr<Task> task = Use<Task>(arguments[0]);
  ThrowIfError(WithoutGil([&] { return task->runner->Reset(); }));
  return None();
}

}  // namespace

Functions TaskFunctions() {
  return {Function<MakeTask>("make_task"), Function<RunTask>("run_task"),
          Function<ResetTask>("reset_task")};
}

}  // namespace weft::internal::python
