#include "weft/media/tables/csv.h"

#include <algorithm>
#include <charconv>
#include <optional>
#include <string_view>
#include <type_traits>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "mediapipe/framework/formats/classification.pb.h"
#include "mediapipe/framework/formats/detection.pb.h"
#include "mediapipe/framework/formats/landmark.pb.h"
#include "mediapipe/framework/formats/rect.pb.h"

namespace weft::internal {
namespace {

// A spreadsheet takes a cell for a formula by its first character, unless an apostrophe hides that.
std::string Cell(const std::string& text) {
  constexpr std::string_view kFormulaSigns = "=+-@\t\r";
  const size_t first = text.find_first_not_of(" \n");
  const bool is_risky = first != text.npos && kFormulaSigns.find(text[first]) != text.npos;
  std::string safe = is_risky ? "'" + text : text;
  // Some spreadsheets also split at a semicolon or a tab.
  if (text.find_first_of(",\"\r\n;\t") == text.npos) return safe;
  return absl::StrCat("\"", absl::StrReplaceAll(safe, {{"\"", "\"\""}}), "\"");
}

std::string Cell(bool value) { return value ? "true" : "false"; }

// With the fewest digits that read back as the same value.
template <typename Number>
  requires std::is_arithmetic_v<Number>
std::string Cell(Number value) {
  char digits[32];
  return {digits, std::to_chars(digits, std::end(digits), value).ptr};
}

template <typename T>
std::string Cell(const std::optional<T>& value) {
  return value ? Cell(*value) : "";
}

template <typename T>
std::optional<T> OnlyIf(bool is_set, T value) {
  return is_set ? std::optional(value) : std::nullopt;
}

// The rows of one packet.
class Rows {
 public:
  Rows(const std::string& input, Timestamp time)
      : start_(Cell(input) + "," + (time.IsRangeValue() ? Cell(time.Value()) : "")) {}

  void Add(const auto&... values) {
    text += start_;
    (absl::StrAppend(&text, ",", Cell(values)), ...);
    text += '\n';
  }

  std::string text;

 private:
  const std::string start_;
};

// Each form has its columns, and adds the rows of one item. `number` is the item's place in a list.

struct LandmarkRows {
  static constexpr char kColumns[] = "subject,index,x,y,z,visibility";
  static void Add(const auto& list, int number, Rows& rows) {
    for (int index = 0; const auto& point : list.landmark()) {
      rows.Add(number, index++, point.x(), point.y(), point.z(),
               OnlyIf(point.has_visibility(), point.visibility()));
    }
  }
};

struct ClassRows {
  static constexpr char kColumns[] = "subject,index,label,score";
  static void Add(const mediapipe::ClassificationList& list, int number, Rows& rows) {
    for (const mediapipe::Classification& one : list.classification()) {
      rows.Add(number, OnlyIf(one.has_index(), one.index()), one.label(), one.score());
    }
  }
};

struct DetectionRows {
  static constexpr char kColumns[] = "subject,label,score,xmin,ymin,width,height";
  static void Add(const mediapipe::Detection& found, int number, Rows& rows) {
    const auto best =
        static_cast<int>(std::ranges::max_element(found.score()) - found.score().begin());
    std::string label = best < found.label_id_size() ? Cell(found.label_id(best)) : "";
    if (best < found.label_size()) label = found.label(best);
    const auto add = [&](const auto& box) {
      const bool has_score = best < found.score_size();
      rows.Add(number, label, OnlyIf(has_score, has_score ? found.score(best) : 0), box.xmin(),
               box.ymin(), box.width(), box.height());
    };
    const mediapipe::LocationData& place = found.location_data();
    const bool is_in_pixels = place.has_bounding_box() && !place.has_relative_bounding_box();
    is_in_pixels ? add(place.bounding_box()) : add(place.relative_bounding_box());
  }
  static void Add(const mediapipe::DetectionList& list, int /*number*/, Rows& rows) {
    for (int number = 0; const auto& found : list.detection()) Add(found, number++, rows);
  }
};

struct RectRows {
  static constexpr char kColumns[] = "subject,x_center,y_center,width,height,rotation";
  static void Add(const auto& rect, int number, Rows& rows) {
    rows.Add(number, rect.x_center(), rect.y_center(), rect.width(), rect.height(),
             rect.rotation());
  }
};

struct ValueRows {
  static constexpr char kColumns[] = "index,value";
  static void Add(const auto& value, int number, Rows& rows) { rows.Add(number, value); }
};

struct RowForm {
  TypeId type;
  const char* columns;
  void (*add)(const Packet&, Rows&);
};

template <typename Form, typename Item>
constexpr RowForm kOne = {kTypeId<Item>, Form::kColumns, [](const Packet& packet, Rows& rows) {
                            Form::Add(packet.Get<Item>(), 0, rows);
                          }};

template <typename Form, typename Item>
constexpr RowForm kList = {kTypeId<std::vector<Item>>, Form::kColumns,
                           [](const Packet& packet, Rows& rows) {
                             int number = 0;
                             for (const Item& item : packet.Get<std::vector<Item>>()) {
                               Form::Add(item, number++, rows);
                             }
                           }};

constexpr RowForm kRowForms[] = {
    kOne<LandmarkRows, mediapipe::NormalizedLandmarkList>,
    kList<LandmarkRows, mediapipe::NormalizedLandmarkList>,
    kOne<LandmarkRows, mediapipe::LandmarkList>,
    kList<LandmarkRows, mediapipe::LandmarkList>,
    kOne<ClassRows, mediapipe::ClassificationList>,
    kList<ClassRows, mediapipe::ClassificationList>,
    kOne<DetectionRows, mediapipe::Detection>,
    kList<DetectionRows, mediapipe::Detection>,
    kOne<DetectionRows, mediapipe::DetectionList>,
    kOne<RectRows, mediapipe::NormalizedRect>,
    kList<RectRows, mediapipe::NormalizedRect>,
    kOne<ValueRows, int>,
    kList<ValueRows, int>,
    kOne<ValueRows, float>,
    kList<ValueRows, float>,
    kOne<ValueRows, int64_t>,
    kOne<ValueRows, double>,
    kOne<ValueRows, bool>,
    kOne<ValueRows, std::string>,
};

absl::StatusOr<const RowForm*> RowFormOf(TypeId type) {
  const auto* const form = std::ranges::find(kRowForms, type, &RowForm::type);
  if (form != std::end(kRowForms)) return form;
  return InvalidArgument()
         << "a .csv file cannot hold a " << type.name()
         << "; it takes landmarks, detections, classes, rectangles, numbers and text";
}

}  // namespace

absl::StatusOr<std::string> CsvHeaderFor(TypeId type) {
  WEFT_ASSIGN_OR_RETURN(const RowForm* const form, RowFormOf(type));
  return absl::StrCat("file,t,", form->columns, "\n");
}

absl::StatusOr<std::string> CsvRowsOf(const Packet& packet, const std::string& input) {
  WEFT_ASSIGN_OR_RETURN(const RowForm* const form, RowFormOf(packet.GetTypeId()));
  Rows rows(input, packet.Timestamp());
  form->add(packet, rows);
  return std::move(rows.text);
}

}  // namespace weft::internal
