#include "weft/models/metadata/metadata.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "weft/framework/support/value_or_throw.h"
#include "weft/models/bundle/archive.h"
#include "weft/models/metadata/label_file.h"
#include "weft/models/tflite/check_tflite.h"
#include "weft/models/tflite/signature.h"
#include "weft/models/tflite/tflite_reader.h"

namespace weft::internal {
namespace {

using flatbuffers::Table;

// Numbers in the schemas. Each table that has a name has it as field 0.
constexpr int kName = 0;
enum EntryField { kEntryBuffer = 1 };
enum RootField { kSubgraphs = 3 };
enum SubgraphField { kInputs = 2, kOutputs, kCustomEntries = 9 };
enum TensorField { kContent = 3, kProcessUnits, kFiles = 6 };
enum UnionField { kKind, kValue };  // Of Content and of ProcessUnit.
enum ContentKind { kBoundingBox = 3 };
enum BoxField { kBoxOrder, kBoxKind, kCoordinateKind };
enum UnitKind { kNormalization = 1, kCalibration, kThresholding };
enum NormalizationField { kMean, kStd };
enum CalibrationField { kTransformation, kDefaultScore };
enum FileField { kFileKind = 2, kLocale };
enum FileKind { kAxisLabels = 2, kValueLabels, kCalibrationTable };
enum CustomField { kCustomData = 1 };
enum DetectorField { kAnchorOptions = 1, kDecodingOptions };

[[noreturn]] void Refuse(std::string_view fault) { throw StatusError(InvalidArgument() << fault); }

void Require(bool holds, std::string_view fault) {
  if (!holds) Refuse(fault);
}

// A FlatBuffer within another. It is copied, since nothing keeps it aligned there.
class Nested {
 public:
  explicit Nested(std::string_view bytes) : bytes_(bytes), reader(bytes_) {}

  const Table& Root() {
    const Table* const root = reader.Model();
    Check();
    return *root;
  }
  void Check() const { Require(reader.status().ok(), "it is cut short or corrupt"); }

  template <typename Enum>
  Enum Choice(const Table& table, int field, Enum last, std::string_view what) {
    const int number = reader.Scalar<uint8_t>(table, field);
    if (number > static_cast<int>(last)) Refuse("it has an unknown " + std::string(what));
    return static_cast<Enum>(number);
  }

 private:
  const std::string bytes_;

 public:
  TfliteReader reader;
};

DetectorDecoding ReadDetector(std::string_view bytes) {
  Nested nested(bytes);
  TfliteReader& reader = nested.reader;
  const Table& root = nested.Root();
  DetectorDecoding detector;
  if (const Table* const options = reader.Child(root, kDecodingOptions)) {
    int field = 0;
    for (int* const count : {&detector.num_classes, &detector.num_boxes, &detector.num_coords,
                             &detector.keypoint_coord_offset, &detector.num_keypoints,
                             &detector.num_values_per_keypoint})
      *count = reader.Scalar<int32_t>(*options, field++);
    for (float* const scale :
         {&detector.x_scale, &detector.y_scale, &detector.w_scale, &detector.h_scale})
      *scale = reader.Scalar<float>(*options, field++);
    for (bool* const flag : {&detector.apply_exponential_on_box_size, &detector.sigmoid_score})
      *flag = reader.Scalar<uint8_t>(*options, field++) != 0;
  }
  const Table* const options = reader.Child(root, kAnchorOptions);
  if (const Table* const fixed = options != nullptr ? reader.Child(*options, 0) : nullptr) {
    for (const Table* const anchor : reader.Tables(*fixed, 0)) {
      const auto number = [&](int field) { return reader.Scalar<float>(*anchor, field); };
      detector.anchors.push_back({number(0), number(1), number(2), number(3)});
    }
  }
  nested.Check();
  return detector;
}

ModelMetadata::Activation ReadSegmenter(std::string_view bytes) {
  Nested nested(bytes);
  const auto activation =
      nested.Choice(nested.Root(), 0, ModelMetadata::Activation::kSoftmax, "activation");
  nested.Check();
  return activation;
}

std::optional<ScoreCalibration::Sigmoid> ParseSigmoid(const std::string& line) {
  if (line.empty()) return std::nullopt;
  constexpr std::string_view kFault =
      "a line of its score calibration is not a scale, a slope, an offset and an optional minimum";
  std::vector<float> numbers;
  for (const absl::string_view text : absl::StrSplit(line, ',')) {
    float& number = numbers.emplace_back();
    Require(absl::SimpleAtof(text, &number) && std::isfinite(number), kFault);
  }
  Require((numbers.size() == 3 || numbers.size() == 4) && numbers[0] >= 0, kFault);
  return {{numbers[0], numbers[1], numbers[2],
           numbers.size() == 4 ? std::optional(numbers[3]) : std::nullopt}};
}

// Reads the entry TFLITE_METADATA. Errors are thrown.
class Description {
 public:
  Description(const ModelFile& file, std::string_view bytes)
      : file_(file), nested_(Spend(bytes)), reader_(nested_.reader) {
    Require(bytes.size() >= 8 && bytes.substr(4, 4) == "M001", "it is of an unknown version");
  }

  void AddTo(ModelMetadata& model) {
    const Table& root = nested_.Root();
    model.is_described = true;
    model.name = Text(root, kName);
    const std::vector<const Table*> subgraphs = reader_.Tables(root, kSubgraphs);
    if (!subgraphs.empty()) AddSubgraph(*subgraphs[0], model);
    nested_.Check();
  }

 private:
  // Many tables may share one long text or file, so every use counts.
  std::string_view Spend(std::string_view bytes) {
    bytes_left_ -= std::ssize(bytes);
    if (bytes_left_ >= 0) return bytes;
    throw StatusError(ResourceExhausted() << "with its files, it is larger than the limit of "
                                          << (kMostMetadataBytes >> 20) << " MiB");
  }

  std::string_view Text(const Table& table, int field) {
    return Spend(reader_.Bytes(table, field));
  }

  void AddSubgraph(const Table& subgraph, ModelMetadata& model) {
    for (const auto& [field, infos] :
         {std::pair(kInputs, &model.inputs), {kOutputs, &model.outputs}}) {
      const std::vector<const Table*> tensors = reader_.Tables(subgraph, field);
      for (size_t i = 0; i < std::min(tensors.size(), infos->size()); ++i) {
        AddTensor(*tensors[i], (*infos)[i]);
      }
    }
    for (const Table* const entry : reader_.Tables(subgraph, kCustomEntries)) {
      const std::string_view name = Text(*entry, kName), data = reader_.Bytes(*entry, kCustomData);
      if (name == "DETECTOR_METADATA" && !model.detector) model.detector = ReadDetector(data);
      if (name == "SEGMENTER_METADATA" && !model.segmenter_activation)
        model.segmenter_activation = ReadSegmenter(data);
    }
  }

  void AddTensor(const Table& tensor, TensorInfo& info) {
    info.name = Text(tensor, kName);
    const Table* const content = reader_.Child(tensor, kContent);
    if (content != nullptr && reader_.Scalar<uint8_t>(*content, kKind) == kBoundingBox) {
      if (const Table* const box = reader_.Child(*content, kValue)) info.box = ReadBox(*box);
    }
    for (const Table* const unit : reader_.Tables(tensor, kProcessUnits)) AddUnit(*unit, info);
    for (const Table* const file : reader_.Tables(tensor, kFiles)) AddFile(*file, info);
    Require(!info.calibration || !info.calibration->sigmoids.empty(),
            "it asks for score calibration, but has no file for that");
  }

  BoxLayout ReadBox(const Table& box) {
    BoxLayout layout = {
        .kind = nested_.Choice(box, kBoxKind, BoxLayout::Kind::kCenter, "kind of box"),
        .in_pixels = reader_.Scalar<uint8_t>(box, kCoordinateKind) != 0};
    const std::vector<int32_t> order = reader_.Integers(box, kBoxOrder);
    Require(order.empty() || std::ranges::is_permutation(order, layout.order),
            "the order of a box's numbers is not a permutation of 0, 1, 2 and 3");
    std::ranges::copy(order, layout.order.begin());
    return layout;
  }

  void AddUnit(const Table& unit, TensorInfo& info) {
    const Table* const options = reader_.Child(unit, kValue);
    if (options == nullptr) return;
    const int kind = reader_.Scalar<uint8_t>(unit, kKind);
    if (kind == kNormalization) {
      info.normalization = {Floats(*options, kMean), Floats(*options, kStd)};
      Require(std::ranges::count(info.normalization->std, 0) == 0, "it normalises with a std of 0");
    } else if (kind == kCalibration) {
      info.calibration = {nested_.Choice(*options, kTransformation,
                                         ScoreCalibration::Transformation::kInverseLogistic,
                                         "score transformation"),
                          reader_.Scalar<float>(*options, kDefaultScore)};
    } else if (kind == kThresholding) {
      info.score_threshold = reader_.Scalar<float>(*options, 0);
    }
  }

  std::vector<float> Floats(const Table& table, int field) {
    const auto* const list = reader_.List<float>(table, field);
    if (list == nullptr || list->size() == 0 ||
        !std::all_of(list->begin(), list->end(), [](float x) { return std::isfinite(x); }))
      Refuse("its normalisation lacks a finite mean or std");
    Spend({reinterpret_cast<const char*>(list->Data()), list->size() * sizeof(float)});
    return {list->begin(), list->end()};
  }

  void AddFile(const Table& file, TensorInfo& info) {
    const int kind = reader_.Scalar<uint8_t>(file, kFileKind);
    if (kind == kAxisLabels || kind == kValueLabels) {
      std::vector<std::string> labels = Lines(file);
      if (info.labels.empty()) info.labels = labels;
      const std::string_view locale = Text(file, kLocale);
      if (!locale.empty()) info.display_names.emplace(locale, std::move(labels));
    } else if (kind == kCalibrationTable && info.calibration) {
      info.calibration->sigmoids.clear();
      for (const std::string& line : Lines(file)) {
        info.calibration->sigmoids.push_back(ParseSigmoid(line));
      }
    }
  }

  std::vector<std::string> Lines(const Table& file) {
    const std::string_view name = Text(file, kName);
    Require(++files_read_ <= Archive::kMostEntries, "it names too many files");
    try {
      if (!archive_) archive_ = ValueOrThrow(Archive::Open(file_));
      const ModelFile text = ValueOrThrow(archive_->Read(name, kMostMetadataBytes));
      return ValueOrThrow(ParseLabelFile(Spend(text.bytes)));
    } catch (const StatusError& error) {
      throw StatusError(StatusBuilder(error.status()) << "the file \"" << name.substr(0, 100)
                                                      << "\", which should be packed in the model");
    }
  }

  const ModelFile& file_;
  int64_t bytes_left_ = kMostMetadataBytes;
  uint64_t files_read_ = 0;
  Nested nested_;
  TfliteReader& reader_;
  std::optional<Archive> archive_;
};

// Nothing if the model has no metadata.
absl::StatusOr<std::optional<std::string_view>> FindDescription(std::string_view file) {
  TfliteReader reader(file);
  const Table& model = *reader.Model();
  const std::vector<const Table*> buffers = reader.Tables(model, TfliteReader::kBuffers);
  std::optional<std::string_view> found;
  for (const Table* const entry : reader.Tables(model, TfliteReader::kMetadata)) {
    if (reader.Bytes(*entry, kName) != "TFLITE_METADATA") continue;
    const auto buffer = reader.Scalar<uint32_t>(*entry, kEntryBuffer);
    if (reader.Require(buffer < buffers.size())) found = reader.Contents(*buffers[buffer]);
  }
  WEFT_RETURN_IF_ERROR(reader.status());
  return found;
}

}  // namespace

absl::StatusOr<ModelMetadata> ReadMetadata(const ModelFile& file) {
  if (!file.IsTflite()) return InvalidArgument() << "it is not a .tflite model";
  WEFT_RETURN_IF_ERROR(CheckTflite(file.bytes));
  WEFT_ASSIGN_OR_RETURN(Model::Signature signature, tflite::ReadSignature(file.bytes));
  ModelMetadata model;
  for (Slot& slot : signature.inputs) model.inputs.push_back({.slot = std::move(slot)});
  for (Slot& slot : signature.outputs) model.outputs.push_back({.slot = std::move(slot)});
  WEFT_ASSIGN_OR_RETURN(const auto description, FindDescription(file.bytes));
  try {
    if (description) Description(file, *description).AddTo(model);
  } catch (const StatusError& error) {
    return StatusBuilder(error.status()) << "the model's metadata";
  }
  return model;
}

}  // namespace weft::internal
