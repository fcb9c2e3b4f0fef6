#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "weft/calculators/common/decoder_node.h"
#include "weft/calculators/common/option_limits.h"
#include "weft/calculators/common/ports.h"
#include "weft/calculators/detection/anchor_free_layout.h"
#include "weft/calculators/detection/detection_steps.h"
#include "weft/calculators/detection/labels.h"
#include "weft/calculators/detection/scores.h"
#include "weft/calculators/detection/tensors_to_objects_calculator.pb.h"
#include "weft/calculators/region/relative_box.h"
#include "weft/framework/support/suggestion.h"
#include "weft/models/metadata/picture_model.h"

namespace weft::internal {
namespace {

using enum DetectorKind;
using mediapipe::Detection;
using Detections = std::vector<Detection>;
using Decoding = mediapipe::TensorsToDetectionsCalculatorOptions;

// -1 if the metadata gives no output that name.
int OutputNamed(const ModelMetadata& model, std::string_view name) {
  const auto found = std::ranges::find(model.outputs, name, &TensorInfo::name);
  return found != model.outputs.end() ? static_cast<int>(found - model.outputs.begin()) : -1;
}

// For a model whose metadata does not name its outputs. TensorFlow 1 exports boxes, classes, scores
// and count, and TensorFlow 2 exports scores, boxes, count and classes.
void MapSsdOutputs(std::span<const Tensor> tensors, Decoding::TensorMapping& mapping) {
  const bool is_first = tensors[0].shape().rank() == 3;
  mapping.set_detections_tensor_index(is_first ? 0 : 1);
  mapping.set_classes_tensor_index(is_first ? 1 : 3);
  mapping.set_scores_tensor_index(is_first ? 2 : 0);
  mapping.set_num_detections_tensor_index(is_first ? 3 : 2);
}

absl::StatusOr<Decoding> SsdOutputsOf(const ModelMetadata& model) {
  Decoding decoding;
  const int boxes = OutputNamed(model, "location"), classes = OutputNamed(model, "category"),
            scores = OutputNamed(model, "score"),
            count = OutputNamed(model, "number of detections");
  if (std::min({boxes, classes, scores, count}) >= 0) {
    Decoding::TensorMapping& mapping = *decoding.mutable_tensor_mapping();
    mapping.set_detections_tensor_index(boxes);
    mapping.set_classes_tensor_index(classes);
    mapping.set_scores_tensor_index(scores);
    mapping.set_num_detections_tensor_index(count);
  }
  const auto output =
      std::ranges::find_if(model.outputs, [](const auto& info) { return info.box.has_value(); });
  if (output == model.outputs.end()) return decoding;
  if (output->box->kind != BoxLayout::Kind::kBoundaries || output->box->in_pixels)
    return InvalidArgument() << "the model's boxes must be BOUNDARIES, as a RATIO of the picture";
  Decoding::BoxBoundariesIndices& order = *decoding.mutable_box_boundaries_indices();
  order.set_xmin(output->box->order[0]);
  order.set_ymin(output->box->order[1]);
  order.set_xmax(output->box->order[2]);
  order.set_ymax(output->box->order[3]);
  return decoding;
}

Decoding AnchoredOutputsOf(const ModelMetadata& model) {
  const DetectorDecoding& given = *model.detector;
  Decoding decoding;
  const bool boxes_first = OutputNamed(model, "location") == 0;
  decoding.mutable_tensor_mapping()->set_detections_tensor_index(boxes_first ? 0 : 1);
  decoding.mutable_tensor_mapping()->set_scores_tensor_index(boxes_first ? 1 : 0);
  decoding.set_num_classes(given.num_classes);
  decoding.set_num_boxes(given.num_boxes);
  decoding.set_num_coords(given.num_coords);
  decoding.set_keypoint_coord_offset(given.keypoint_coord_offset);
  decoding.set_num_keypoints(given.num_keypoints);
  if (given.num_keypoints > 0) decoding.set_num_values_per_keypoint(given.num_values_per_keypoint);
  decoding.set_x_scale(given.x_scale);
  decoding.set_y_scale(given.y_scale);
  decoding.set_w_scale(given.w_scale);
  decoding.set_h_scale(given.h_scale);
  decoding.set_apply_exponential_on_box_size(given.apply_exponential_on_box_size);
  decoding.set_sigmoid_score(given.sigmoid_score);
  return decoding;
}

// An SSD model may give one box several times, with a class each.
Detections JoinEqualBoxes(Detections detections) {
  std::map<std::array<float, 4>, size_t> places;
  Detections joined;
  for (Detection& one : detections) {
    const auto [left, top, right, bottom] = RelativeBoxOf(one.location_data());
    const auto [place, is_new] = places.try_emplace({left, top, right, bottom}, joined.size());
    if (is_new) {
      joined.push_back(std::move(one));
    } else {
      joined[place->second].add_label_id(one.label_id(0));
      joined[place->second].add_score(one.score(0));
    }
  }
  return joined;
}

bool IsBackground(const std::string& label) {
  const std::string word = absl::AsciiStrToLower(absl::StrReplaceAll(label, {{"_", ""}}));
  return word == "???" || word == "background" || word == "unlabeled";
}

// 0 if the model does not say.
size_t ClassCountOf(const ModelMetadata& model, const ExportRecord& record) {
  if (model.detector) return std::max(model.detector->num_classes, 0);
  return record.ssd_classes > 0 ? record.ssd_classes : LabelsOf(model, "").size();
}

// A name that no class has matches nothing.
void WarnOfUnknown(const auto& names, const Labels& labels, CalculatorContext* cc) {
  std::vector<std::string_view> known;
  for (const auto& [id, label] : labels) known.emplace_back(label.name());
  for (const std::string& name : names) {
    if (std::ranges::count(known, name) == 0)
      cc->Warn(absl::StrCat("no class has the label \"", name, "\"", DidYouMean(name, known)));
  }
}

absl::StatusOr<ClassFilter> FilterByLabel(const Labels& labels,
                                          const TensorsToObjectsCalculatorOptions& options) {
  const auto &allowed = options.allow_labels(), &ignored = options.ignore_labels();
  ClassFilter filter;
  if (allowed.empty() && ignored.empty()) return filter;
  if (labels.empty())
    return InvalidArgument() << "classes are chosen by their labels, but the model has none";
  if (!allowed.empty()) filter.Allow(-1);
  for (const auto& [id, label] : labels) {
    if (std::ranges::count(allowed, label.name()) > 0) filter.Allow(static_cast<int>(id));
    if (std::ranges::count(ignored, label.name()) > 0) filter.Ignore(static_cast<int>(id));
  }
  return filter;
}

class TensorsToObjectsCalculator : public DecoderNode {
 public:
  using Options = TensorsToObjectsCalculatorOptions;

  static constexpr Input<std::vector<Tensor>> kTensors{"TENSORS", "All the model's outputs."};
  static constexpr Input<Padding>::Optional kPadding{
      "LETTERBOX_PADDING",
      "The padding, from ImageToModelInputCalculator. A YOLO model's boxes are cut to what lies "
      "within it."};
  static constexpr SideInput<ModelFile> kModel{"MODEL", "The detector, from ModelFileCalculator."};
  static constexpr SideInput<std::string>::Optional kLabels{
      "LABELS_PATH",
      "A UTF-8 text file with one label on each line, which replaces the model's own labels and "
      "must have as many. Even if it is connected, it need not be supplied. Its lines may be "
      "numbered from 0. A first line such as \"???\" or \"background\" is skipped if the model has "
      "no class for it."};
  static constexpr SideInput<bool>::Optional kRangeIsGuessed{
      "RANGE_IS_GUESSED",
      "From ImageToModelInputCalculator. If it is true, an output that may be YOLOX's is an error, "
      "because YOLOX takes other pixels than the models whose outputs look the same."};
  static constexpr Output<Detections> kOut{
      "DETECTIONS",
      "The objects, highest score first or, for an SSD model, in the model's order. Each has a box "
      "in fractions of the model's input, a score, a label_id, and a label if its class has one. A "
      "box that an SSD model gives for several classes has all of them. The list may be empty."};
  WEFT_NODE_CONTRACT(
      Summary("Turns an object detector's outputs into named objects, and works out from the "
              "model's file how to do so. It knows SSD models with four outputs, models with two "
              "outputs and anchors in their metadata, such as EfficientDet-Lite, and YOLO models."),
      kTensors, kPadding, kModel, kLabels, kRangeIsGuessed, kOut,
      ReadsOptions<Options>({"min_score_thresh", "min_suppression_threshold", "max_results"}));

  static absl::Status UpdateContract(CalculatorContract* cc) {
    const auto& options = cc->Options<Options>();
    if (!options.allow_labels().empty() && !options.ignore_labels().empty())
      return InvalidArgument() << "it cannot have both allow_labels and ignore_labels";
    constexpr Limit kScore = {-INFINITY, 1, "at most 1, which stands for 100%"};
    return CheckLimits(
        options, {{kScore, {"min_score_thresh"}}, {kFraction, {"min_suppression_threshold"}}});
  }

  absl::Status Open(CalculatorContext* cc) override {
    const ModelFile& file = *kModel(cc);
    const auto& options = cc->Options<Options>();
    ExportRecord record;
    WEFT_ASSIGN_OR_RETURN(const ModelMetadata model, DescribeModel(file, &record),
                          _ << NameOf(file));
    WEFT_RETURN_IF_ERROR(CheckExport(record, !kLabels(cc).IsEmpty())) << NameOf(file);
    WEFT_ASSIGN_OR_RETURN(kind_, DetectorKindOf(model), _ << NameOf(file));
    usual_threshold_ = kind_ == kYolo ? 0.25f : 0.5f;
    for (const TensorInfo& output : model.outputs) {
      usual_threshold_ = output.score_threshold.value_or(usual_threshold_);
      if (output.calibration) calibration_ = output.calibration;
    }
    const size_t classes = ClassCountOf(model, record);
    WEFT_RETURN_IF_ERROR(LoadLabels(cc, model, classes));
    WEFT_ASSIGN_OR_RETURN(classes_, FilterByLabel(labels_, options));
    WarnOfUnknown(options.allow_labels(), labels_, cc);
    WarnOfUnknown(options.ignore_labels(), labels_, cc);
    if (kind_ == kSsd) {
      WEFT_ASSIGN_OR_RETURN(decoding_, SsdOutputsOf(model));
    } else if (kind_ == kAnchored) {
      decoding_ = AnchoredOutputsOf(model);
      for (const auto& [x, y, width, height] : model.detector->anchors)
        anchors_.push_back({y, x, height, width});
    } else {
      decoding_.set_num_classes(static_cast<int>(labels_.size()));
      decoding_.mutable_anchor_free()->set_form(options.form());
      file_counts_classes_ = !kLabels(cc).IsEmpty() && classes == 0;
      WEFT_ASSIGN_OR_RETURN(const PictureInput input, PictureInputOf(model), _ << NameOf(file));
      decoding_.mutable_anchor_free()->set_input_width(input.width);
      decoding_.mutable_anchor_free()->set_input_height(input.height);
    }
    return absl::OkStatus();
  }

  absl::Status Decode(CalculatorContext* cc) override {
    if (kTensors(cc).IsEmpty()) return absl::OkStatus();
    const auto options = cc->CurrentOptions<Options>();
    WEFT_ASSIGN_OR_RETURN(Detections objects, Candidates(*kTensors(cc), *options));
    if (kind_ == kYolo && kRangeIsGuessed(cc).GetOr(false)) {
      WEFT_RETURN_IF_ERROR(CheckIsNotYolox(kTensors(cc)->front().shape()));
    }
    if (file_counts_classes_) WarnIfLabelsChoseForm(kTensors(cc)->front().shape(), cc);
    if (kind_ == kSsd) {
      if (options->max_results() > 0 && options->max_results() < std::ssize(objects))
        objects.resize(options->max_results());
      objects = JoinEqualBoxes(std::move(objects));
    } else {
      WEFT_ASSIGN_OR_RETURN(objects, SuppressOverlaps(objects, SuppressionFor(*options)));
    }
    if (kind_ == kYolo) CutToPicture(kPadding(cc).GetOr(Padding()), objects);
    for (Detection& object : objects) AddLabels(labels_, object);
    kOut(cc).Send(std::move(objects));
    return absl::OkStatus();
  }

 private:
  bool ReadsAllTensors() const override { return true; }

  static absl::Status CheckExport(const ExportRecord& record, bool has_label_file) {
    if (!record.task.empty() && record.task != "detect") {
      return InvalidArgument() << "it was exported for the task \"" << record.task
                               << "\", but Weft decodes only the task \"detect\"";
    }
    if (!record.has_unreadable_names || has_label_file) return absl::OkStatus();
    return InvalidArgument() << "the class names that it records cannot be read; give a label file";
  }

  absl::Status CheckIsNotYolox(const Shape& shape) const {
    WEFT_ASSIGN_OR_RETURN(const auto layout, AnchorFreeLayout::Of(shape, decoding_));
    if (layout.form != Decoding::AnchorFree::OBJECTNESS || layout.boxes_per_cell != 1) return {};
    return InvalidArgument()
           << "the output " << shape << " may be YOLOX's or YOLOv6's, and they "
           << "take different pixels; set the option `pixels` to BGR_0_TO_255 for "
           << "YOLOX or to RGB_0_TO_1 for YOLOv6, as in --set prepare.pixels=...";
  }

  // A file that is one line too short or too long would have chosen the other form.
  void WarnIfLabelsChoseForm(const Shape& shape, CalculatorContext* cc) const {
    Decoding unlabelled = decoding_;
    unlabelled.clear_num_classes();
    const auto with = AnchorFreeLayout::Of(shape, decoding_);
    const auto without = AnchorFreeLayout::Of(shape, unlabelled);
    if (!with.ok() || !without.ok() || with->form == without->form) return;
    cc->Warn(absl::StrCat(
        "only the number of labels, ", labels_.size(), ", says that the output has the form ",
        Decoding::AnchorFree::Form_Name(with->form), "; set the option `form` to confirm that"));
  }

  absl::Status LoadLabels(CalculatorContext* cc, const ModelMetadata& model, size_t classes) {
    if (kLabels(cc).IsEmpty()) {
      labels_ = LabelsOf(model, cc->Options<Options>().display_names_locale());
      return absl::OkStatus();
    }
    const std::string& path = *kLabels(cc);
    WEFT_ASSIGN_OR_RETURN(auto lines, ReadLabels(cc->GetResources(), path));
    WEFT_ASSIGN_OR_RETURN(auto names, LabelsByClass(std::move(lines)), _ << path);
    if (IsBackground(names[0]) && (kind_ == kSsd || (classes > 0 && names.size() == classes + 1)))
      names.erase(names.begin());
    if (classes > 0 && names.size() != classes) {
      return InvalidArgument() << path << " has " << names.size() << " labels, but the model has "
                               << classes << " classes; give one line for each class";
    }
    labels_ = NumberLabels(names);
    return absl::OkStatus();
  }

  // Decodes the boxes that pass the threshold. Each has exactly one class.
  absl::StatusOr<Detections> Candidates(std::span<const Tensor> tensors,
                                        const Options& options) const {
    const float threshold =
        options.has_min_score_thresh() ? options.min_score_thresh() : usual_threshold_;
    Decoding decoding = decoding_;
    if (!calibration_) decoding.set_min_score_thresh(threshold);
    if (kind_ == kYolo && !tensors.empty()) tensors = tensors.first(1);
    if (tensors.size() == 4 && !decoding.has_tensor_mapping())
      MapSsdOutputs(tensors, *decoding.mutable_tensor_mapping());
    WEFT_ASSIGN_OR_RETURN(Detections found,
                          DecodeDetections(tensors, decoding, classes_, anchors_));
    if (!calibration_) return found;
    for (Detection& one : found)
      one.set_score(0, Calibrated(*calibration_, one.label_id(0), one.score(0)));
    std::erase_if(found, [&](const Detection& one) { return !(one.score(0) >= threshold); });
    return found;
  }

  mediapipe::NonMaxSuppressionCalculatorOptions SuppressionFor(const Options& options) const {
    const bool is_yolo = kind_ == kYolo;
    mediapipe::NonMaxSuppressionCalculatorOptions suppression;
    suppression.set_overlap_type(suppression.INTERSECTION_OVER_UNION);
    suppression.set_multiclass_nms(is_yolo);
    suppression.set_min_suppression_threshold(is_yolo ? 0.45f : 0.3f);
    if (options.has_min_suppression_threshold())
      suppression.set_min_suppression_threshold(options.min_suppression_threshold());
    if (options.max_results() > 0) suppression.set_max_num_detections(options.max_results());
    return suppression;
  }

  static void CutToPicture(const Padding& padding, Detections& objects) {
    const Box picture = {padding[0], padding[1], 1 - padding[2], 1 - padding[3]};
    const auto part_of = [&](const Detection& object) {
      return RelativeBoxOf(object.location_data()).SharedWith(picture);
    };
    std::erase_if(objects, [&](const Detection& object) { return !part_of(object).IsValid(); });
    for (Detection& object : objects)
      SetRelativeBox(*object.mutable_location_data(), part_of(object));
  }

  DetectorKind kind_ = kYolo;
  bool file_counts_classes_ = false;  // Only the label file gives a YOLO model's class count.
  float usual_threshold_ = 0;
  std::optional<ScoreCalibration> calibration_;
  Labels labels_;
  ClassFilter classes_;
  Decoding decoding_;
  std::vector<BoxAnchor> anchors_;
};
WEFT_REGISTER_CALCULATOR(TensorsToObjectsCalculator);

}  // namespace
}  // namespace weft::internal
