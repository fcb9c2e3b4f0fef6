// How the one output of a YOLO-style detector is laid out.

#ifndef WEFT_CALCULATORS_DETECTION_ANCHOR_FREE_LAYOUT_H_
#define WEFT_CALCULATORS_DETECTION_ANCHOR_FREE_LAYOUT_H_

#include <cstdint>
#include <tuple>
#include <utility>

#include "mediapipe/calculators/tensor/tensors_to_detections_calculator.pb.h"
#include "weft/formats/shape.h"
#include "weft/framework/status.h"

namespace weft::internal {

struct AnchorFreeLayout {
  using Options = mediapipe::TensorsToDetectionsCalculatorOptions;
  using Free = Options::AnchorFree;

  // Goes by the form in the options, then by the shape, and last by the number of classes, which
  // may come from a faulty label file. The result has yet to pass Check.
  static absl::StatusOr<AnchorFreeLayout> Of(const Shape& shape, const Options& options);

  // Fails if the form is unknown, or has another number of classes. 0 stands for any number.
  absl::Status Check(const Shape& shape, int64_t classes) const;

  int64_t first_score() const { return form == Free::OBJECTNESS ? 5 : 4; }

  int64_t boxes, values;         // Values for each box.
  int64_t box_step, value_step;  // In elements.
  int boxes_per_cell = 0;        // 0 if the boxes match no usual grids.
  Free::Form form = Free::DETECT;

 private:
  static constexpr int kCocoClasses = 80;

  static int64_t Cells(const Free& input, int finest_stride, int coarsest_stride);
  static int BoxesPerCell(const Free& input, int64_t boxes);
  Free::Form UsualForm(const Free& input, int64_t classes, bool by_rows) const;
  bool Fits(int64_t classes) const;
};

inline int64_t AnchorFreeLayout::Cells(const Free& input, int finest_stride, int coarsest_stride) {
  int64_t cells = 0;
  for (int stride = finest_stride; stride <= coarsest_stride; stride *= 2)
    cells += int64_t{input.input_width() / stride} * (input.input_height() / stride);
  return cells;
}

inline int AnchorFreeLayout::BoxesPerCell(const Free& input, int64_t boxes) {
  for (const auto& [finest, coarsest] : {std::pair(8, 32), {8, 64}, {4, 32}}) {
    for (const int each : {1, 3}) {
      if (boxes > 0 && boxes == each * Cells(input, finest, coarsest)) return each;
    }
  }
  return boxes > 0 && boxes == 3 * Cells(input, 16, 32) ? 3 : 0;  // As in the tiny models.
}

inline AnchorFreeLayout::Free::Form AnchorFreeLayout::UsualForm(const Free& input, int64_t classes,
                                                                bool by_rows) const {
  constexpr int kUsualSelected = 300;
  if (by_rows && values == 6) {
    const bool are_few = boxes <= kUsualSelected || 2 * boxes <= Cells(input, 8, 32);
    if (boxes == kUsualSelected || (boxes_per_cell == 0 && (are_few || classes > 2)))
      return Free::SELECTED;
  }
  if (boxes_per_cell == 3) return Free::OBJECTNESS;
  if (!by_rows && (boxes_per_cell == 1 || values != 5 + kCocoClasses)) return Free::CLASS_SCORES;
  // Exports of both forms have this shape.
  if (classes > 0) return values == 5 + classes ? Free::OBJECTNESS : Free::CLASS_SCORES;
  if (values == 5 + kCocoClasses) return Free::OBJECTNESS;
  return values <= 5 || values == 4 + kCocoClasses ? Free::CLASS_SCORES : Free::DETECT;
}

inline bool AnchorFreeLayout::Fits(int64_t classes) const {
  if (form == Free::SELECTED) return values == 6;
  return classes > 0 ? values == first_score() + classes : values > first_score();
}

inline absl::StatusOr<AnchorFreeLayout> AnchorFreeLayout::Of(const Shape& shape,
                                                             const Options& options) {
  const Dims& dims = shape.dims;
  if (dims.size() != 2 && (dims.size() != 3 || dims[0] != 1)) {
    return InvalidArgument() << "a detector's only output must be [1, values, boxes] or [1, boxes, "
                             << "values], but is " << shape;
  }
  const Free& given = options.anchor_free();
  const int64_t height = dims[dims.size() - 2], width = dims.back();
  AnchorFreeLayout columns = {width, height, 1, width}, rows = {height, width, width, 1};
  for (AnchorFreeLayout* const layout : {&columns, &rows}) {
    layout->boxes_per_cell = BoxesPerCell(given, layout->boxes);
    layout->form = given.form() != Free::DETECT
                       ? given.form()
                       : layout->UsualForm(given, options.num_classes(), layout == &rows);
  }
  const auto likelihood = [&](const AnchorFreeLayout& layout) {
    return std::tuple(layout.Fits(0), layout.form == Free::SELECTED, layout.boxes_per_cell > 0,
                      layout.Fits(options.num_classes()),
                      layout.values == 4 + kCocoClasses || layout.values == 5 + kCocoClasses,
                      layout.values <= layout.boxes);
  };
  const AnchorFreeLayout& best = likelihood(rows) > likelihood(columns) ? rows : columns;
  if (best.Fits(0)) return best;
  return InvalidArgument() << "the output " << shape << " cannot hold boxes of the form "
                           << Free::Form_Name(best.form);
}

inline absl::Status AnchorFreeLayout::Check(const Shape& shape, int64_t classes) const {
  if (form == Free::DETECT) {
    return InvalidArgument() << "the output " << shape << " may hold " << values - 4
                             << " classes, or an objectness and " << values - 5
                             << "; set the option `form` to CLASS_SCORES, as for YOLOv8, or to "
                                "OBJECTNESS, as for YOLOX and YOLOv5";
  }
  if (Fits(classes)) return absl::OkStatus();
  return InvalidArgument() << "there are " << classes << " labels or classes, but the output is "
                           << shape << ", which holds " << values - first_score() << " in the form "
                           << Free::Form_Name(form) << "; give one label for each class, or set "
                           << "the option `form` if the model has another";
}

}  // namespace weft::internal

#endif  // WEFT_CALCULATORS_DETECTION_ANCHOR_FREE_LAYOUT_H_
