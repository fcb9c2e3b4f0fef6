#include "weft/tools/model/sections.h"

#include <algorithm>
#include <ostream>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "weft/framework/status.h"
#include "weft/models/metadata/count_operators.h"
#include "weft/models/metadata/describe_model.h"
#include "weft/models/tflite/operators.h"
#include "weft/tools/model/gpu_verdict.h"
#include "weft/tools/terminal/printable.h"

namespace weft::internal {
namespace {

constexpr size_t kLineWidth = 100;
constexpr char kDetail[] = "      ";

constexpr std::string_view kLiteRtsOwnOperators[] = {"custom TFLite_Detection_PostProcess",
                                                     "custom AudioSpectrogram", "custom Mfcc",
                                                     "custom NumericVerify"};

std::string NumbersText(const std::vector<float>& numbers) {
  const std::string list = absl::StrJoin(numbers, ", ");
  return numbers.size() == 1 ? list : "[" + list + "]";
}

std::string ShapeText(const std::vector<int64_t>& dims) {
  const auto extent = [](std::string* out, int64_t value) {
    *out += value < 0 ? "any" : absl::StrCat(value);
  };
  return "[" + absl::StrJoin(dims, ", ", extent) + "]";
}

void PrintTensor(const TensorInfo& info, std::ostream& out) {
  const Slot& slot = info.slot;
  out << "  " << QuotedName(slot.name) << ": "
      << (slot.type == ElementType::kNone ? "a type that Weft lacks" : ElementTypeName(slot.type))
      << (slot.any_rank ? ", with no declared shape" : " " + ShapeText(slot.dims)) << '\n';
  if (!info.name.empty() && info.name != slot.name) {
    out << kDetail << "Name in the metadata: " << QuotedName(info.name) << '\n';
  }
  if (slot.quantization != QuantizationParameters() && slot.quantization.scale != 0) {
    out << kDetail
        << absl::StrFormat("Quantisation: scale %.9g, zero point %d\n", slot.quantization.scale,
                           slot.quantization.zero_point);
  }
  if (info.normalization) {
    out << kDetail << "Normalisation: mean " << NumbersText(info.normalization->mean) << ", std "
        << NumbersText(info.normalization->std) << '\n';
  }
  if (info.score_threshold) out << kDetail << "Score threshold: " << *info.score_threshold << '\n';
  if (info.calibration) out << kDetail << "Its scores are calibrated\n";
  if (!info.labels.empty()) out << kDetail << "Labels: " << info.labels.size() << '\n';
  if (!info.display_names.empty()) {
    const auto locale = [](std::string* list, const auto& names) {
      *list += QuotedName(names.first);
    };
    out << kDetail << "Locales: " << absl::StrJoin(info.display_names, ", ", locale) << '\n';
  }
}

// Each follows the number of its class, and none is split between lines.
void PrintLabels(const TensorInfo& info, std::ostream& out) {
  if (info.labels.empty()) return;
  out << "\nLabels of " << QuotedName(info.slot.name) << '\n';
  std::string line;
  for (size_t i = 0; i < info.labels.size(); ++i) {
    const std::string item = absl::StrCat("  ", i, " ", QuotedName(info.labels[i]));
    if (!line.empty() && line.size() + item.size() > kLineWidth) {
      out << std::exchange(line, "") << '\n';
    }
    line += item;
  }
  out << line << '\n';
}

void PrintOperators(const OperatorCounts& counts, std::ostream& out) {
  std::vector<std::pair<std::string, int>> rows(counts.begin(), counts.end());
  std::ranges::sort(rows, {}, [](const auto& row) { return std::pair(-row.second, row.first); });
  out << "\nOperators\n" << (rows.empty() ? "  None\n" : "");
  for (const auto& [name, count] : rows) {
    out << absl::StrFormat("%6d  %s\n", count, Printable(name));
  }
}

// Only an engine knows all that it has, but these are all the custom operators that are known.
bool IsForeignOperator(const std::string& name, bool is_tflite) {
  if (is_tflite) {
    return name.starts_with("custom ") && tflite::FindOperator(name) == nullptr &&
           std::ranges::count(kLiteRtsOwnOperators, name) == 0;
  }
  return name.find('.') != std::string::npos && !name.starts_with("ai.onnx.") &&
         !name.starts_with("com.microsoft.");
}

void PrintEngine(const ModelFile& file, const ModelMetadata& model, const OperatorCounts& operators,
                 const ModelPlace& place, bool is_task, std::ostream& out) {
  const GpuVerdict verdict = AskGpuCompiler(file, model, place.gpu);
  const std::string cpu = file.IsTflite() ? "litert" : "onnxruntime";
  out << "\nEngine\n  ";
  if (verdict.refuses) {
    out << cpu << ", on the CPU\n";
  } else if (!place.gpu) {
    out << cpu << ", on the CPU, because " << place.why_no_gpu << '\n';
  } else if (is_task && !place.tasks_use_gpu) {
    out << cpu << ", on the CPU, for a task without --gpu\n  " << place.gpu_engine
        << ", for a graph, or a task with --gpu auto\n";
  } else {
    out << place.gpu_engine << '\n';
  }
  out << "  The GPU compiler " << Printable(verdict.text) << ".\n";
  for (const auto& [name, count] : operators) {
    if (!IsForeignOperator(name, file.IsTflite())) continue;
    out << "  The CPU's engine will probably refuse the operator " << Printable(name) << ".\n";
  }
  for (const auto* const side : {&model.inputs, &model.outputs}) {
    for (const TensorInfo& info : *side) {
      if (info.slot.type != ElementType::kNone) continue;
      out << "  Weft cannot run it at all, because of the type of " << QuotedName(info.slot.name)
          << ".\n";
    }
  }
}

}  // namespace

absl::Status PrintModelSections(const ModelFile& file, const ModelPlace& place, bool is_task,
                                std::ostream& out) {
  ExportRecord record;
  WEFT_ASSIGN_OR_RETURN(ModelMetadata model, DescribeModel(file, &record));
  WEFT_ASSIGN_OR_RETURN(const OperatorCounts operators, CountOperators(file));
  for (TensorInfo& output : model.outputs) {
    // SSD's last operator leaves its outputs looking like scalars.
    if (record.ssd_classes > 0 && output.slot.dims.empty()) output.slot.any_rank = true;
  }
  if (!model.name.empty()) out << "Name: " << QuotedName(model.name) << '\n';
  if (!record.task.empty()) out << "Exported for: " << QuotedName(record.task) << '\n';
  if (file.IsTflite() && !model.is_described) out << "Metadata: none\n";
  out << "\nInputs\n";
  for (const TensorInfo& input : model.inputs) PrintTensor(input, out);
  out << "\nOutputs\n";
  for (const TensorInfo& output : model.outputs) PrintTensor(output, out);
  if (record.has_unreadable_names) out << "\nLabels\n  The file's own cannot be read\n";
  for (const TensorInfo& output : model.outputs) PrintLabels(output, out);
  PrintOperators(operators, out);
  PrintEngine(file, model, operators, place, is_task, out);
  return absl::OkStatus();
}

}  // namespace weft::internal
