// How the one output of a YOLO-style detector is laid out.

#ifndef WEFT_CALCULATORS_DETECTION_ANCHOR_FREE_LAYOUT_H_
#define WEFT_CALCULATORS_DETECTION_ANCHOR_FREE_LAYOUT_H_

#include <cstdint>
#include <tuple>

#include "mediapipe/calculators/tensor/tensors_to_detections_calculator.pb.h"
#include "weft/formats/shape.h"
#include "weft/framework/status.h"

namespace weft::internal {

struct AnchorFreeLayout {
  using Options = mediapipe::TensorsToDetectionsCalculatorOptions;
  using Form = Options::AnchorFree::Form;

  // Goes by the options as far as they are set, and then by what such models usually give.
  static absl::StatusOr<AnchorFreeLayout> Of(const Shape& shape, const Options& options);

  int64_t boxes, values;         // Values for each box.
  int64_t box_step, value_step;  // In elements.
  Form form;
};

inline absl::StatusOr<AnchorFreeLayout> AnchorFreeLayout::Of(const Shape& shape,
                                                             const Options& options) {
  using Free = Options::AnchorFree;
  constexpr int kCocoClasses = 80, kUsualSelected = 300;
  const Dims& dims = shape.dims;
  if (dims.size() != 2 && (dims.size() != 3 || dims[0] != 1)) {
    return InvalidArgument() << "a detector's only output must be [1, values, boxes] or [1, boxes, "
                             << "values], but is " << shape;
  }
  const Free& given = options.anchor_free();
  const int64_t classes = options.num_classes();
  // Such a model has one box, or three, for each cell of its grids.
  int64_t cells = 0;
  for (const int stride : {8, 16, 32})
    cells += int64_t{given.input_width() / stride} * (given.input_height() / stride);

  const auto form_of = [&](int64_t boxes, int64_t values, bool by_rows) {
    if (given.form() != Free::DETECT) return given.form();
    if (by_rows && values == 6 && (boxes == kUsualSelected || classes > 2)) return Free::SELECTED;
    const bool has_objectness =
        classes > 0 ? values == 5 + classes
                    : values == 5 + kCocoClasses || boxes == 3 * cells ||
                          (by_rows && boxes != cells && values != 4 + kCocoClasses && values > 5);
    return has_objectness ? Free::OBJECTNESS : Free::CLASS_SCORES;
  };
  const auto fits = [&](const AnchorFreeLayout& layout) {
    if (layout.form == Free::SELECTED) return layout.values == 6;
    const int64_t scores = layout.values - (layout.form == Free::OBJECTNESS ? 5 : 4);
    return classes > 0 ? scores == classes : scores > 0;
  };
  const auto likelihood = [&](const AnchorFreeLayout& layout) {
    return std::tuple(fits(layout), layout.boxes == cells || layout.boxes == 3 * cells,
                      layout.values == 4 + kCocoClasses || layout.values == 5 + kCocoClasses,
                      layout.values <= layout.boxes);
  };
  const int64_t height = dims[dims.size() - 2], width = dims.back();
  const AnchorFreeLayout columns = {width, height, 1, width, form_of(width, height, false)};
  const AnchorFreeLayout rows = {height, width, width, 1, form_of(height, width, true)};
  const AnchorFreeLayout& best = likelihood(rows) > likelihood(columns) ? rows : columns;
  if (fits(best)) return best;
  if (classes == 0) return InvalidArgument() << "the output " << shape << " cannot hold boxes";
  return InvalidArgument() << "there are " << classes << " labels or classes, so each box needs "
                           << 4 + classes << " values, or " << 5 + classes
                           << " with objectness, but the output is " << shape;
}

}  // namespace weft::internal

#endif  // WEFT_CALCULATORS_DETECTION_ANCHOR_FREE_LAYOUT_H_
