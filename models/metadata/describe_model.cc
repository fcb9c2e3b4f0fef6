#include "weft/models/metadata/describe_model.h"

#include <algorithm>
#include <climits>
#include <map>
#include <set>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "flatbuffers/flexbuffers.h"
#include "weft/framework/support/protobuf_versions.h"
#include "weft/models/bundle/archive.h"
#include "weft/models/metadata/onnx_description.pb.h"
#include "weft/models/tflite/tflite_reader.h"

namespace weft::internal {
namespace {

// Takes a string in either kind of quotes from the start of `text`.
std::optional<std::string> TakeQuoted(absl::string_view& text) {
  if (text.empty() || (text[0] != '"' && text[0] != '\'')) return std::nullopt;
  size_t end = 1;
  while (end < text.size() && text[end] != text[0]) end += text[end] == '\\' ? 2 : 1;
  std::string value;
  if (end >= text.size() || !absl::CUnescape(text.substr(1, end - 1), &value) || !IsUtf8(value))
    return std::nullopt;
  text.remove_prefix(end + 1);
  return value;
}

// Takes the 5 of `5:`, `"5":` or `'5':` from the start of `text`, up to the colon.
std::optional<size_t> TakeKey(absl::string_view& text) {
  const absl::string_view key = text.substr(0, text.find(':'));
  text.remove_prefix(key.size());
  absl::string_view quoted = key;
  size_t id;
  if (!absl::SimpleAtoi(TakeQuoted(quoted).value_or(std::string(key)), &id)) return std::nullopt;
  return id;
}

// From Python's {0: 'person', 1: 'bicycle'} in any order, from a list, or from either in JSON.
// Nothing if it is anything else, or if a class is missing.
std::optional<std::vector<std::string>> ParseNames(absl::string_view text) {
  const auto take = [&text](absl::string_view mark) {
    if (!absl::ConsumePrefix(&text, mark)) return false;
    text = absl::StripLeadingAsciiWhitespace(text);
    return true;
  };
  take("");
  const bool is_list = take("[");
  if (!is_list && !take("{")) return std::nullopt;
  std::map<size_t, std::string> by_class;
  while (!take(is_list ? "]" : "}")) {
    const std::optional<size_t> id = is_list ? by_class.size() : TakeKey(text);
    if (!id || (!is_list && !take(":"))) return std::nullopt;
    std::optional<std::string> name = TakeQuoted(text);
    if (!name || !by_class.emplace(*id, *std::move(name)).second) return std::nullopt;
    take("");
    take(",");
  }
  std::vector<std::string> names;
  for (auto& [id, name] : by_class) {
    if (id != names.size()) return std::nullopt;
    names.push_back(std::move(name));
  }
  return names;
}

void AddNames(absl::string_view text, TensorInfo& output, ExportRecord& record) {
  std::optional<std::vector<std::string>> names = ParseNames(text);
  record.has_unreadable_names = !names;
  if (names) output.labels = *std::move(names);
}

// What follows that key, in a dictionary that Python or JSON wrote.
std::optional<absl::string_view> AfterKey(absl::string_view text, const std::string& key) {
  for (const std::string& mark : {'"' + key + "\":", '\'' + key + "':"}) {
    const size_t at = text.find(mark);
    if (at != absl::string_view::npos)
      return absl::StripLeadingAsciiWhitespace(text.substr(at + mark.size()));
  }
  return std::nullopt;
}

// The exporters append a dictionary to a .tflite model, under a name that depends on their version.
absl::Status AddExported(const ModelFile& file, TensorInfo& output, ExportRecord& record) {
  const absl::StatusOr<Archive> archive = Archive::Open(file);
  for (const char* const name : {"metadata.json", "temp_meta.txt", "meta.txt"}) {
    if (!archive.ok() || !archive->Has(name)) continue;
    WEFT_ASSIGN_OR_RETURN(const ModelFile entry, archive->Read(name, kMostMetadataBytes));
    const std::string text(entry.bytes);
    if (const auto names = AfterKey(text, "names")) AddNames(*names, output, record);
    if (auto task = AfterKey(text, "task")) record.task = TakeQuoted(*task).value_or("");
  }
  return absl::OkStatus();
}

// Requires a file that has passed CheckTflite.
size_t SsdClassesOf(std::string_view file) {
  TfliteReader reader(file);
  const auto& model = *reader.Model();
  const auto& subgraph = reader.MainSubgraph(model);
  const auto codes = reader.Tables(model, TfliteReader::kOperatorCodes);
  for (const auto* const op : reader.Tables(subgraph, TfliteReader::kOperators)) {
    const auto code = reader.Scalar<uint32_t>(*op, TfliteReader::kCode);
    if (reader.Bytes(*codes[code], TfliteReader::kCustomName) != "TFLite_Detection_PostProcess")
      continue;
    const std::string_view bytes = reader.Bytes(*op, TfliteReader::kAttributes);
    const std::vector<uint8_t> aligned(bytes.begin(), bytes.end());
    if (aligned.empty() || !flexbuffers::VerifyBuffer(aligned.data(), aligned.size())) break;
    return std::max(flexbuffers::GetRoot(aligned).AsMap()["num_classes"].AsInt32(), 0);
  }
  return 0;
}

TensorInfo InfoOf(const onnx::Description::Port& port) {
  using enum ElementType;
  constexpr ElementType kTypes[] = {kNone,  kFloat32, kUInt8, kInt8,    kUInt16,  kInt16,  kInt32,
                                    kInt64, kNone,    kBool,  kFloat16, kFloat64, kUInt32, kUInt64};
  const onnx::Description::TensorType& tensor = port.type().tensor();
  const int type = tensor.element();
  Slot slot = {.name = port.name(),
               .type = type >= 0 && type < std::ssize(kTypes) ? kTypes[type] : kNone,
               .any_rank = !tensor.has_shape()};
  for (const auto& extent : tensor.shape().extent()) slot.dims.push_back(extent.value());
  return {.slot = std::move(slot)};
}

// `size` is "[height, width]".
void FillOpenSides(const std::string& size, std::vector<int64_t>& dims) {
  const std::vector<absl::string_view> sides =
      absl::StrSplit(size, absl::ByAnyChar("[], "), absl::SkipEmpty());
  if (dims.size() != 4 || sides.size() != 2) return;
  for (int i = 0; i < 2; ++i) {
    if (int side; dims[2 + i] < 0 && absl::SimpleAtoi(sides[i], &side)) dims[2 + i] = side;
  }
}

absl::StatusOr<ModelMetadata> DescribeOnnx(std::string_view bytes, ExportRecord& record) {
  onnx::Description file;
  if (bytes.size() >= INT_MAX || !file.ParseFromArray(bytes.data(), bytes.size()) ||
      !file.has_graph())
    return InvalidArgument() << "the model is cut short or corrupt; copy or download it again";
  std::set<std::string_view> weights;
  for (const auto& tensor : file.graph().initializer()) weights.insert(tensor.name());
  ModelMetadata model;
  for (const auto& port : file.graph().input()) {
    if (!weights.contains(port.name())) model.inputs.push_back(InfoOf(port));
  }
  for (const auto& port : file.graph().output()) model.outputs.push_back(InfoOf(port));
  if (model.inputs.empty() || model.outputs.empty())
    return InvalidArgument() << "the model has no input or no output";
  for (const auto& property : file.property()) {
    if (property.key() == "names") AddNames(property.value(), model.outputs[0], record);
    if (property.key() == "task") record.task = property.value();
    if (property.key() == "imgsz") FillOpenSides(property.value(), model.inputs[0].slot.dims);
  }
  return model;
}

}  // namespace

absl::StatusOr<ModelMetadata> DescribeModel(const ModelFile& file, ExportRecord* record) {
  ExportRecord unwanted;
  if (record == nullptr) record = &unwanted;
  if (!file.IsTflite()) return DescribeOnnx(file.bytes, *record);
  WEFT_ASSIGN_OR_RETURN(ModelMetadata model, ReadMetadata(file));
  WEFT_RETURN_IF_ERROR(AddExported(file, model.outputs[0], *record));
  record->ssd_classes = SsdClassesOf(file.bytes);
  return model;
}

}  // namespace weft::internal
