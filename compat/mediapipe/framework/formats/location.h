// A LocationData that is a box or the whole picture. Masks are not supported.

#ifndef WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_FORMATS_LOCATION_H_
#define WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_FORMATS_LOCATION_H_

#include <utility>
#include <vector>

#include "mediapipe/framework/formats/location_data.pb.h"
#include "mediapipe/framework/port/logging.h"
#include "mediapipe/framework/port/rectangle.h"

namespace mediapipe {

class Location {
 public:
  Location() = default;
  explicit Location(LocationData data) : data_(std::move(data)) {}

  static Location CreateGlobalLocation() { return Location(DataOf(LocationData::GLOBAL)); }

  static Location CreateBBoxLocation(int xmin, int ymin, int width, int height) {
    Location location(DataOf(LocationData::BOUNDING_BOX));
    SetBox(*location.data_.mutable_bounding_box(), xmin, ymin, width, height);
    return location;
  }
  static Location CreateBBoxLocation(const Rectangle_i& box) {
    return CreateBBoxLocation(box.xmin(), box.ymin(), box.Width(), box.Height());
  }

  static Location CreateRelativeBBoxLocation(float xmin, float ymin, float width, float height) {
    Location location(DataOf(LocationData::RELATIVE_BOUNDING_BOX));
    SetBox(*location.data_.mutable_relative_bounding_box(), xmin, ymin, width, height);
    return location;
  }
  static Location CreateRelativeBBoxLocation(const Rectangle_f& box) {
    return CreateRelativeBBoxLocation(box.xmin(), box.ymin(), box.Width(), box.Height());
  }

  LocationData::Format GetFormat() const { return data_.format(); }

  // Each requires its format.
  template <typename T = Rectangle_i>
  T GetBBox() const {
    ABSL_CHECK_EQ(GetFormat(), LocationData::BOUNDING_BOX);
    return RectangleOf<T>(data_.bounding_box());
  }
  Rectangle_f GetRelativeBBox() const {
    ABSL_CHECK_EQ(GetFormat(), LocationData::RELATIVE_BOUNDING_BOX);
    return RectangleOf<Rectangle_f>(data_.relative_bounding_box());
  }

  // From any format, for a picture of that size.
  template <typename T = Rectangle_i>
  T ConvertToBBox(int width, int height) const {
    if (GetFormat() == LocationData::BOUNDING_BOX) return GetBBox<T>();
    const Rectangle_f box = ConvertToRelativeBBox(width, height);
    return T(static_cast<int>(box.xmin() * width), static_cast<int>(box.ymin() * height),
             static_cast<int>(box.Width() * width), static_cast<int>(box.Height() * height));
  }
  Rectangle_f ConvertToRelativeBBox(int width, int height) const {
    if (GetFormat() == LocationData::GLOBAL) return {0, 0, 1, 1};
    if (GetFormat() != LocationData::BOUNDING_BOX) return GetRelativeBBox();
    const auto box = GetBBox<Rectangle_f>();
    return {box.xmin() / width, box.ymin() / height, box.Width() / width, box.Height() / height};
  }

  void SetRelativeKeypoints(const std::vector<Point2_f>& points) {
    data_.clear_relative_keypoints();
    for (const Point2_f& point : points) {
      LocationData::RelativeKeypoint& keypoint = *data_.add_relative_keypoints();
      keypoint.set_x(point.x());
      keypoint.set_y(point.y());
    }
  }
  std::vector<Point2_f> GetRelativeKeypoints() const {
    std::vector<Point2_f> points;
    for (const auto& point : data_.relative_keypoints()) points.emplace_back(point.x(), point.y());
    return points;
  }

  LocationData ConvertToProto() const { return data_; }
  void ConvertToProto(LocationData* data) const { *data = data_; }
  void SetFromProto(const LocationData& data) { data_ = data; }

 private:
  static LocationData DataOf(LocationData::Format format) {
    LocationData data;
    data.set_format(format);
    return data;
  }

  template <typename Box, typename T>
  static void SetBox(Box& box, T xmin, T ymin, T width, T height) {
    box.set_xmin(xmin);
    box.set_ymin(ymin);
    box.set_width(width);
    box.set_height(height);
  }

  template <typename T, typename Box>
  static T RectangleOf(const Box& box) {
    return T(box.xmin(), box.ymin(), box.width(), box.height());
  }

  LocationData data_;
};

}  // namespace mediapipe

#endif  // WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_FORMATS_LOCATION_H_
