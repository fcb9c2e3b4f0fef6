#include "weft/tools/model/model.h"

#include <algorithm>
#include <filesystem>
#include <iostream>
#include <memory>
#include <sstream>
#include <utility>

#include "absl/strings/match.h"
#include "weft/framework/support/read_file.h"
#include "weft/gpu/gpu.h"
#include "weft/gpu/storage/storages.h"
#include "weft/models/gpu/compiled_network.h"
#include "weft/tasks/planning/task_graph.h"
#include "weft/tools/model/sections.h"
#include "weft/tools/terminal/printable.h"

namespace weft::internal {
namespace {

constexpr int kDeepestBundle = 4;

enum class ModelFormat { kTflite, kOnnx, kBundle };

// From the start of the file alone, so that a large file of another kind is refused at once.
absl::StatusOr<ModelFormat> FormatOfFile(const std::string& path) {
  if (std::error_code error; !std::filesystem::is_regular_file(path, error) && !error) {
    return InvalidArgument() << path << ": it is not a plain file";
  }
  WEFT_ASSIGN_OR_RETURN(const std::string start, ReadFile(path, 256));
  if (ModelFile{start}.IsTflite()) return ModelFormat::kTflite;
  if (StartsAsBundle({start})) return ModelFormat::kBundle;
  WEFT_RETURN_IF_ERROR(CheckIsNoPlaceholder(start)) << path;
  if (absl::EndsWithIgnoreCase(path, ".onnx")) return ModelFormat::kOnnx;
  return InvalidArgument() << path << ": it is no .tflite model or .task bundle, and an ONNX "
                           << "model's name must end in .onnx";
}

// As InferenceCalculator and the ready graphs choose.
absl::StatusOr<ModelPlace> PlaceFor(const ModelOptions& options) {
  const GpuApi api = options.gpu_api.value_or(GpuApi::kAuto);
  WEFT_ASSIGN_OR_RETURN(const auto gpu, Gpu::Create({.api = api, .device = options.gpu_device}));
  WEFT_ASSIGN_OR_RETURN(const Placement fastest, gpu->GetFastestPlacement());
  const std::shared_ptr<Storages> storages = fastest.on_host() ? nullptr : Storages::Of(fastest);
  if (storages == nullptr || storages->is_last_resort()) {
    return ModelPlace{.why_no_gpu = api == GpuApi::kNone ? "--gpu is none"
                                    : options.gpu_device ? "that device runs in software"
                                                         : "this machine has no hardware GPU"};
  }
  const Device& device = *storages->device();
  std::ostringstream engine;
  engine << (device.info().api == GpuApi::kGl ? "gl" : "cl") << ", on " << device.info();
  return ModelPlace{.gpu = network::TargetOf(device),
                    .gpu_engine = engine.str(),
                    .tasks_use_gpu = options.gpu_api || options.gpu_device};
}

class ModelReport {
 public:
  explicit ModelReport(ModelPlace place) : place_(std::move(place)) {}

  absl::Status AddOnnx(const std::string& path) {
    if (std::error_code error; std::filesystem::file_size(path, error) >= INT32_MAX && !error) {
      return InvalidArgument() << path << ": an .onnx file cannot have 2 GiB or more";
    }
    WEFT_ASSIGN_OR_RETURN(const std::string bytes, ReadFile(path));
    out_ << Printable(path) << ": an ONNX model\n"
         << "Task: none, because only a graph runs an .onnx file\n";
    WEFT_RETURN_IF_ERROR(PrintModelSections({.bytes = bytes, .path = path}, place_, false, out_))
        << path;
    return absl::OkStatus();
  }

  absl::Status AddTfliteOrBundle(const task::File& file, int depth = 0) {
    out_ << (depth > 0 ? "\n== " : "") << Printable(file.name())
         << (file.is_bundle() ? ": a bundle\n" : ": a TFLite model\n");
    if (depth == 0) AddTask(file);
    if (file.is_bundle()) return AddEntries(file, depth);
    WEFT_RETURN_IF_ERROR(PrintModelSections(file.contents(), place_, is_task_, out_))
        << file.name();
    return absl::OkStatus();
  }

  std::string text() const { return out_.str(); }

 private:
  void AddTask(const task::File& file) {
    const absl::StatusOr<const task::Definition*> task = task::Recognize(file);
    is_task_ = task.ok();
    if (!is_task_) {
      out_ << "Task: none that Weft " << (file.is_bundle() ? "has" : "can tell from the file")
           << '\n';
      return;
    }
    out_ << "Task: " << (*task)->name << '\n';
    const absl::Status fault = task::MakeGraph(**task, file, (*task)->options(), {}).status();
    if (!fault.ok()) out_ << "The task refuses " << Printable(std::string(fault.message())) << '\n';
  }

  absl::Status AddEntries(const task::File& bundle, int depth) {
    if (depth > kDeepestBundle) {
      return InvalidArgument() << bundle.name() << ": its bundles are nested too deeply";
    }
    WEFT_ASSIGN_OR_RETURN(const Archive archive, Archive::Open(bundle.contents()));
    const auto holds_models = [](const std::string& name) {
      return name.ends_with(".tflite") || name.ends_with(".task");
    };
    if (std::ranges::none_of(archive.names(), holds_models)) {
      return InvalidArgument() << bundle.name() << ": it is a ZIP archive with no .tflite model";
    }
    out_ << "\nFiles\n";
    for (const std::string& name : archive.names()) out_ << "  " << QuotedName(name) << '\n';
    for (const std::string& name : archive.names()) {
      if (!holds_models(name)) continue;
      WEFT_ASSIGN_OR_RETURN(const task::File entry, bundle.Entry(name));
      if (!entry.is_bundle() && !entry.contents().IsTflite()) {
        WEFT_RETURN_IF_ERROR(CheckIsNoPlaceholder(entry.contents().bytes)) << entry.name();
        return InvalidArgument() << entry.name() << ": it is not a .tflite model";
      }
      WEFT_RETURN_IF_ERROR(AddTfliteOrBundle(entry, depth + 1));
    }
    return absl::OkStatus();
  }

  const ModelPlace place_;
  bool is_task_ = false;
  std::ostringstream out_;
};

absl::StatusOr<std::string> ReportOn(const ModelOptions& options) {
  WEFT_ASSIGN_OR_RETURN(const ModelFormat format, FormatOfFile(options.file));
  WEFT_ASSIGN_OR_RETURN(ModelPlace place, PlaceFor(options));
  ModelReport report(std::move(place));
  if (format == ModelFormat::kOnnx) {
    WEFT_RETURN_IF_ERROR(report.AddOnnx(options.file));
  } else {
    WEFT_ASSIGN_OR_RETURN(const task::File file, task::File::Load(options.file));
    WEFT_RETURN_IF_ERROR(report.AddTfliteOrBundle(file));
  }
  return report.text();
}

}  // namespace

absl::Status ModelCommand(const ModelOptions& options) {
  const absl::StatusOr<std::string> report = ReportOn(options);
  if (!report.ok()) {  // The message may quote the file.
    return {report.status().code(), Printable(std::string(report.status().message()))};
  }
  std::cout << *report;
  return absl::OkStatus();
}

}  // namespace weft::internal
