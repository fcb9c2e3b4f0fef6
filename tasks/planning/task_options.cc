#include "weft/tasks/planning/task_options.h"

#include <cmath>
#include <string_view>
#include <utility>
#include <vector>

#include "google/protobuf/message.h"
#include "weft/framework/config/set_field.h"
#include "weft/framework/status.h"

namespace weft::internal::task {
namespace {

namespace pb = google::protobuf;

constexpr std::pair<std::string_view, const char*> kOtherNames[] = {
    {"canned_gesture_classifier_options", "canned_gestures_classifier_options"},
    {"custom_gesture_classifier_options", "custom_gestures_classifier_options"},
    {"min_face_landmarks_confidence", "min_face_presence_confidence"},
    {"min_pose_landmarks_confidence", "min_pose_presence_confidence"},
    {"output_segmentation_mask", "output_pose_segmentation_masks"}};

absl::Status CheckField(const pb::Message& options, const pb::FieldDescriptor* field) {
  const pb::Reflection& reflection = *options.GetReflection();
  const std::string_view name = field->name();
  if (field->message_type() != nullptr) {
    WEFT_RETURN_IF_ERROR(CheckOptions(reflection.GetMessage(options, field))) << name;
  } else if (name.starts_with("min_")) {
    const float value = reflection.GetFloat(options, field);
    if (value >= 0 && value <= 1) return absl::OkStatus();
    return InvalidArgument() << name << " must be from 0 to 1, not " << value;
  } else if (name.starts_with("num_") && reflection.GetInt32(options, field) < 1) {
    return InvalidArgument() << name << " must be at least 1, not "
                             << reflection.GetInt32(options, field);
  } else if (name == "max_results" && reflection.GetInt32(options, field) == 0) {
    return InvalidArgument() << "max_results cannot be 0; -1 gives all results";
  } else if (name == "score_threshold" && std::isnan(reflection.GetFloat(options, field))) {
    return InvalidArgument() << "score_threshold must be a number";
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status SetOption(pb::Message& options, const std::string& name, const std::string& value) {
  const std::string first = name.substr(0, name.find('.'));
  for (const auto& [other, own] : kOtherNames) {
    if (first == other && options.GetDescriptor()->FindFieldByName(own) != nullptr) {
      return SetField(options, own + name.substr(first.size()), value);
    }
  }
  return SetField(options, name, value);
}

absl::Status CheckOptions(const pb::Message& options) {
  std::vector<const pb::FieldDescriptor*> fields;
  options.GetReflection()->ListFields(options, &fields);
  int lists = 0;
  for (const pb::FieldDescriptor* field : fields) {
    WEFT_RETURN_IF_ERROR(CheckField(options, field));
    lists += field->name() == "category_allowlist" || field->name() == "category_denylist";
  }
  if (lists < 2) return absl::OkStatus();
  return InvalidArgument() << "category_allowlist and category_denylist exclude each other";
}

}  // namespace weft::internal::task
