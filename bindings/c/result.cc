#include "weft/bindings/c/result.h"

#include <array>
#include <limits>
#include <span>
#include <variant>
#include <vector>

#include "weft/bindings/c/boundary.h"
#include "weft/bindings/c/handles.h"
#include "weft/tasks/vision.h"

namespace weft::internal {
namespace {

using Landmarks = std::vector<weft_landmark>;
using Categories = std::vector<weft_category>;
using Floats = std::span<const float>;

struct Detection {
  Categories categories;
  std::vector<weft_keypoint> keypoints;
  weft_detection plain;  // It points into the two.
};

// Its strings and floats are those of the packet.
using Item =
    std::variant<int32_t, Landmarks, Categories, std::unique_ptr<Detection>, Floats, Image>;
constexpr const char* kItemNames[] = {"ids",        "landmarks", "categories",
                                      "detections", "floats",    "masks"};

template <typename List>
  requires requires(const List& list) { list.landmark(); }
Item ItemOf(const List& list) {
  constexpr float kNone = std::numeric_limits<float>::quiet_NaN();
  Landmarks landmarks;
  landmarks.reserve(list.landmark_size());
  for (const auto& point : list.landmark()) {
    landmarks.push_back({point.x(), point.y(), point.z(),
                         point.has_visibility() ? point.visibility() : kNone,
                         point.has_presence() ? point.presence() : kNone});
  }
  return landmarks;
}

Item ItemOf(const mediapipe::ClassificationList& list) {
  Categories categories;
  categories.reserve(list.classification_size());
  for (const mediapipe::Classification& one : list.classification()) {
    categories.push_back({one.has_index() ? one.index() : -1, one.score(), one.label().c_str(),
                          one.display_name().c_str()});
  }
  return categories;
}

Item ItemOf(const mediapipe::Detection& found) {
  auto made = std::make_unique<Detection>();
  for (int i = 0; i < found.score_size(); ++i) {
    made->categories.push_back(
        {i < found.label_id_size() ? found.label_id(i) : -1, found.score(i),
         i < found.label_size() ? found.label(i).c_str() : "",
         i < found.display_name_size() ? found.display_name(i).c_str() : ""});
  }
  for (const auto& point : found.location_data().relative_keypoints()) {
    made->keypoints.push_back({point.x(), point.y()});
  }
  const auto& box = found.location_data().relative_bounding_box();
  made->plain = {{box.xmin(), box.ymin(), box.xmin() + box.width(), box.ymin() + box.height()},
                 made->categories.data(),
                 made->categories.size(),
                 made->keypoints.data(),
                 made->keypoints.size()};
  return made;
}

Item ItemOf(int32_t id) { return id; }
Item ItemOf(Floats values) { return values; }
Item ItemOf(const Image& mask) { return mask; }

// What a task gives singly is blank if it was not found.
bool IsBlank(const google::protobuf::Message& list) { return list.ByteSizeLong() == 0; }
bool IsBlank(const Image& mask) { return !mask; }
bool IsBlank(Floats values) { return values.empty(); }
bool IsBlank(int32_t /*id*/) { return false; }

// Takes a T or a list of them, and does nothing with a packet of another type.
template <typename T>
void AddItems(const Packet& packet, std::vector<Item>& items) {
  if (packet.Has<T>() && !IsBlank(packet.Get<T>())) items.push_back(ItemOf(packet.Get<T>()));
  if (!packet.Has<std::vector<T>>()) return;
  for (const T& value : packet.Get<std::vector<T>>()) items.push_back(ItemOf(value));
}

template <typename... Types>
std::vector<Item> ItemsOf(const Packet& packet) {
  std::vector<Item> items;
  (AddItems<Types>(packet, items), ...);
  return items;
}

}  // namespace

class ResultLists {
 public:
  explicit ResultLists(TaskRunner::Results packets) : packets_(std::move(packets)) {
    for (const auto& [name, packet] : packets_) {
      lists_[name] = ItemsOf<int32_t, mediapipe::NormalizedLandmarkList, mediapipe::LandmarkList,
                             mediapipe::ClassificationList, mediapipe::Detection,
                             std::vector<float>, std::array<float, 16>, Image>(packet);
    }
  }

  absl::StatusOr<std::span<const Item>> Find(const char* list) const {
    if (const auto found = lists_.find(list); found != lists_.end()) return found->second;
    std::string names;
    for (const auto& [other, unused] : lists_) names += " \"" + other + "\"";
    return NotFound() << "the result has no list \"" << list << "\"; it has:" << names;
  }

 private:
  const TaskRunner::Results packets_;
  std::map<std::string, std::vector<Item>> lists_;
};

namespace {

// The body of a function that gives an item.
template <typename T>
weft_status* WithItem(const weft_result* result, const char* list, size_t index,
                      absl::FunctionRef<absl::Status(const T&)> give) {
  return Guard([&]() -> absl::Status {
    WEFT_REQUIRE(result, list);
    WEFT_ASSIGN_OR_RETURN(const std::span<const Item> items, result->lists->Find(list));
    if (index >= items.size()) {
      return OutOfRange() << "\"" << list << "\" is a list of " << items.size()
                          << ", so it has no item " << index;
    }
    if (const T* const item = std::get_if<T>(&items[index])) return give(*item);
    return InvalidArgument() << "\"" << list << "\" holds " << kItemNames[items[index].index()]
                             << ", not " << kItemNames[Item(T()).index()];
  });
}

template <typename Array>
weft_status* LendArray(const weft_result* result, const char* list, size_t index,
                       const typename Array::value_type** values, size_t* count) {
  return WithItem<Array>(result, list, index, [&](const Array& item) -> absl::Status {
    WEFT_REQUIRE(values, count);
    *values = item.data();
    *count = item.size();
    return absl::OkStatus();
  });
}

}  // namespace
}  // namespace weft::internal

using weft::internal::Guard;
using weft::internal::LendArray;
using weft::internal::WithItem;

weft_result::weft_result(std::map<std::string, weft::Packet> packets)
    : lists(std::make_shared<const weft::internal::ResultLists>(std::move(packets))) {}

weft_status* weft_result_get_count(const weft_result* result, const char* list, size_t* count) {
  return Guard([&]() -> absl::Status {
    WEFT_REQUIRE(result, list, count);
    WEFT_ASSIGN_OR_RETURN(const auto items, result->lists->Find(list));
    *count = items.size();
    return absl::OkStatus();
  });
}

weft_status* weft_result_get_id(const weft_result* result, const char* list, size_t index,
                                int32_t* id) {
  return WithItem<int32_t>(result, list, index, [&](int32_t item) -> absl::Status {
    WEFT_REQUIRE(id);
    *id = item;
    return absl::OkStatus();
  });
}

weft_status* weft_result_get_landmarks(const weft_result* result, const char* list, size_t index,
                                       const weft_landmark** landmarks, size_t* count) {
  return LendArray<weft::internal::Landmarks>(result, list, index, landmarks, count);
}

weft_status* weft_result_get_categories(const weft_result* result, const char* list, size_t index,
                                        const weft_category** categories, size_t* count) {
  return LendArray<weft::internal::Categories>(result, list, index, categories, count);
}

weft_status* weft_result_get_detection(const weft_result* result, const char* list, size_t index,
                                       const weft_detection** detection) {
  using Held = std::unique_ptr<weft::internal::Detection>;
  return WithItem<Held>(result, list, index, [&](const Held& item) -> absl::Status {
    WEFT_REQUIRE(detection);
    *detection = &item->plain;
    return absl::OkStatus();
  });
}

weft_status* weft_result_get_floats(const weft_result* result, const char* list, size_t index,
                                    const float** values, size_t* count) {
  return LendArray<weft::internal::Floats>(result, list, index, values, count);
}

weft_status* weft_result_get_mask(const weft_result* result, const char* list, size_t index,
                                  weft_image** mask) {
  return WithItem<weft::Image>(result, list, index, [&](const weft::Image& item) -> absl::Status {
    WEFT_REQUIRE(mask);
    *mask = new weft_image(item.tensor());
    return absl::OkStatus();
  });
}

weft_status* weft_result_clone(const weft_result* result, weft_result** clone) {
  return Guard([&]() -> absl::Status {
    WEFT_REQUIRE(result, clone);
    *clone = new weft_result(*result);
    return absl::OkStatus();
  });
}

void weft_result_free(weft_result* result) { delete result; }

weft_status* weft_cosine_similarity(const float* one, size_t one_count, const float* other,
                                    size_t other_count, double* similarity) {
  return Guard([&]() -> absl::Status {
    WEFT_REQUIRE_ARRAY(one, one_count);
    WEFT_REQUIRE_ARRAY(other, other_count);
    WEFT_REQUIRE(similarity);
    WEFT_ASSIGN_OR_RETURN(*similarity,
                          weft::CosineSimilarity({one, one_count}, {other, other_count}));
    return absl::OkStatus();
  });
}
