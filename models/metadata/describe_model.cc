#include "weft/models/metadata/describe_model.h"

#include <climits>
#include <set>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "weft/framework/support/protobuf_versions.h"
#include "weft/models/bundle/archive.h"
#include "weft/models/metadata/onnx_description.pb.h"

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

// From Python's {0: 'person', 1: 'bicycle'}, or from the same in JSON. None if it is anything else.
std::vector<std::string> ParseNames(absl::string_view text) {
  const auto take = [&text](absl::string_view mark) {
    if (!absl::ConsumePrefix(&text, mark)) return false;
    text = absl::StripLeadingAsciiWhitespace(text);
    return true;
  };
  std::vector<std::string> names;
  take("");
  while (take(names.empty() ? "{" : ",")) {
    const std::string id = std::to_string(names.size());
    if (!take(id + ":") && !take('"' + id + "\":")) return {};
    std::optional<std::string> name = TakeQuoted(text);
    if (!name) return {};
    names.push_back(*std::move(name));
    take("");
  }
  return take("}") ? names : std::vector<std::string>();
}

// The exporters append a dictionary to a .tflite model, under a name that depends on their version.
absl::Status AddExportedNames(const ModelFile& file, TensorInfo& output) {
  const absl::StatusOr<Archive> archive = Archive::Open(file);
  for (const char* const name : {"metadata.json", "temp_meta.txt", "meta.txt"}) {
    if (!archive.ok() || !archive->Has(name)) continue;
    WEFT_ASSIGN_OR_RETURN(const ModelFile entry, archive->Read(name, kMostMetadataBytes));
    const std::string text(entry.bytes);
    for (const std::string_view key : {"\"names\":", "'names':"}) {
      const size_t at = text.find(key);
      if (at != std::string::npos) output.labels = ParseNames(text.c_str() + at + key.size());
    }
  }
  return absl::OkStatus();
}

TensorInfo InfoOf(const onnx::Description::Port& port) {
  using enum ElementType;
  constexpr ElementType kTypes[] = {kNone,  kFloat32, kUInt8, kInt8, kUInt16,  kInt16,
                                    kInt32, kInt64,   kNone,  kBool, kFloat16, kFloat64};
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

absl::StatusOr<ModelMetadata> DescribeOnnx(std::string_view bytes) {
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
    if (property.key() == "names") model.outputs[0].labels = ParseNames(property.value());
    if (property.key() == "imgsz") FillOpenSides(property.value(), model.inputs[0].slot.dims);
  }
  return model;
}

}  // namespace

absl::StatusOr<ModelMetadata> DescribeModel(const ModelFile& file) {
  if (!file.IsTflite()) return DescribeOnnx(file.bytes);
  WEFT_ASSIGN_OR_RETURN(ModelMetadata model, ReadMetadata(file));
  WEFT_RETURN_IF_ERROR(AddExportedNames(file, model.outputs[0]));
  return model;
}

}  // namespace weft::internal
