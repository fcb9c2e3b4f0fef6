#include <cmath>
#include <cstdint>
#include <utility>
#include <vector>

#include "mediapipe/calculators/tflite/ssd_anchors_calculator.pb.h"
#include "weft/calculators/common/option_limits.h"
#include "weft/framework/node.h"

namespace weft::internal {
namespace {

using mediapipe::Anchor;
using AnchorOptions = mediapipe::SsdAnchorsCalculatorOptions;

constexpr int64_t kMostAnchors = 10'000'000;

struct Extent {
  float width;
  float height;
};

Extent ExtentOf(float scale, float aspect_ratio) {
  return {scale * std::sqrt(aspect_ratio), scale / std::sqrt(aspect_ratio)};
}

// Cell (x, y) has its centre at ((x + offset) * step, likewise), and an anchor of each extent.
struct Grid {
  int64_t columns;
  int64_t rows;
  double offset_x, offset_y;
  double step_x, step_y;
  std::vector<Extent> extents;
};

int64_t CellsIn(int64_t pixels, int64_t stride) { return (pixels + stride - 1) / stride; }

float ScaleOf(const AnchorOptions& options, int layer) {
  const int last = options.num_layers() - 1;
  if (layer > last) return 1;
  const float along = last == 0 ? 0.5f : static_cast<float>(layer) / static_cast<float>(last);
  return std::lerp(options.min_scale(), options.max_scale(), along);
}

void AddExtents(const AnchorOptions& options, int layer, std::vector<Extent>& extents) {
  const auto add = [&](float scale, float ratio) {
    extents.push_back(options.fixed_anchor_size() ? Extent{1, 1} : ExtentOf(scale, ratio));
  };
  const float scale = ScaleOf(options, layer);
  if (layer == 0 && options.reduce_boxes_in_lowest_layer()) {
    add(0.1f, 1);
    add(scale, 2);
    add(scale, 0.5f);
    return;
  }
  for (const float ratio : options.aspect_ratios()) add(scale, ratio);
  if (const float ratio = options.interpolated_scale_aspect_ratio(); ratio > 0) {
    add(std::sqrt(scale * ScaleOf(options, layer + 1)), ratio);
  }
}

absl::StatusOr<std::vector<Grid>> LayerGrids(const AnchorOptions& options) {
  const int layers = options.num_layers();
  if (layers < 1 || options.strides_size() != layers) {
    return InvalidArgument() << "num_layers is " << layers << ", but there are "
                             << options.strides_size() << " strides";
  }
  const bool has_maps = options.feature_map_width_size() + options.feature_map_height_size() > 0;
  if (has_maps &&
      (options.feature_map_width_size() != layers || options.feature_map_height_size() != layers)) {
    return InvalidArgument()
           << "feature_map_width and feature_map_height need a value for each layer";
  }
  std::vector<Grid> grids;
  for (int layer = 0; layer < layers; ++layer) {
    const int stride = options.strides(layer);
    if (stride < 1) return InvalidArgument() << "a stride must be positive, not " << stride;
    if (layer == 0 || stride != options.strides(layer - 1)) {
      const int64_t columns =
          has_maps ? options.feature_map_width(layer) : CellsIn(options.input_size_width(), stride);
      const int64_t rows = has_maps ? options.feature_map_height(layer)
                                    : CellsIn(options.input_size_height(), stride);
      grids.push_back({columns, rows, options.anchor_offset_x(), options.anchor_offset_y(),
                       1 / static_cast<double>(columns), 1 / static_cast<double>(rows)});
    }
    AddExtents(options, layer, grids.back().extents);
  }
  return grids;
}

absl::StatusOr<std::vector<Grid>> MultiscaleGrids(const AnchorOptions& options) {
  const int octave = options.scales_per_octave();
  if (options.min_level() < 0 || options.max_level() < options.min_level() ||
      options.max_level() > 30 || octave < 1 || octave > 100) {
    return InvalidArgument() << "min_level and max_level must rise within 0 to 30, and "
                                "scales_per_octave be from 1 to 100";
  }
  const int width = options.input_size_width(), height = options.input_size_height();
  const float unit_x = options.normalize_coordinates() ? 1.0f / static_cast<float>(width) : 1;
  const float unit_y = options.normalize_coordinates() ? 1.0f / static_cast<float>(height) : 1;
  std::vector<Grid> grids;
  for (int level = options.min_level(); level <= options.max_level(); ++level) {
    const int step = 1 << level;
    Grid& grid = grids.emplace_back(Grid{CellsIn(width, step), CellsIn(height, step),
                                         width % step == 0 ? 0.5 : 0, height % step == 0 ? 0.5 : 0,
                                         1.0 * step * unit_x, 1.0 * step * unit_y});
    for (const float ratio : options.aspect_ratios()) {
      for (int i = 0; i < octave; ++i) {
        const double scale = options.anchor_scale() * std::exp2(level + 1.0 * i / octave);
        const Extent pixels = ExtentOf(static_cast<float>(scale), ratio);
        grid.extents.push_back({pixels.width * unit_x, pixels.height * unit_y});
      }
    }
  }
  return grids;
}

absl::StatusOr<std::vector<Grid>> GridsOf(const AnchorOptions& options) {
  if (options.fixed_anchors_size() > 0) {
    if (!options.has_num_layers() && !options.multiscale_anchor_generation())
      return std::vector<Grid>();
    return InvalidArgument() << "fixed_anchors cannot go with options that generate anchors";
  }
  WEFT_ASSIGN_OR_RETURN(std::vector<Grid> grids, options.multiscale_anchor_generation()
                                                     ? MultiscaleGrids(options)
                                                     : LayerGrids(options));
  double anchors = 0;
  for (const Grid& grid : grids) {
    if (grid.columns < 1 || grid.rows < 1 || grid.extents.empty()) {
      return InvalidArgument() << "a layer has no anchors: it needs aspect_ratios, and a positive "
                                  "input_size_width and input_size_height, or feature map";
    }
    anchors +=
        static_cast<double>(grid.columns * grid.rows) * static_cast<double>(grid.extents.size());
  }
  if (anchors <= kMostAnchors) return grids;
  return ResourceExhausted() << anchors << " anchors are over the limit of " << kMostAnchors;
}

class SsdAnchorsCalculator : public Node {
 public:
  static constexpr SideOutput<std::vector<Anchor>> kAnchors{
      "",
      "The anchors, for TensorsToDetectionsCalculator, in fractions of the model's input unless "
      "normalize_coordinates says otherwise. They go grid by grid and row by row, with all the "
      "shapes of one cell together."};
  WEFT_NODE_CONTRACT(
      Summary("Lists the anchors of a single-shot detector: the boxes that its raw outputs are "
              "relative to. The options describe them in one of three ways: by layers "
              "(num_layers), by the levels of a pyramid (multiscale_anchor_generation), or one by "
              "one (fixed_anchors). It generates at most ten million."),
      kAnchors, ReadsOptions<AnchorOptions>());

  static absl::Status UpdateContract(CalculatorContract* cc) {
    const auto& options = cc->Options<AnchorOptions>();
    WEFT_RETURN_IF_ERROR(CheckLimits(
        options,
        {{kPositive, {"min_scale", "max_scale", "aspect_ratios", "anchor_scale"}},
         {kFinite, {"anchor_offset_x", "anchor_offset_y", "interpolated_scale_aspect_ratio"}}}));
    return GridsOf(options).status();
  }

  absl::Status Open(CalculatorContext* cc) override {
    const auto& options = cc->Options<AnchorOptions>();
    WEFT_ASSIGN_OR_RETURN(const std::vector<Grid> grids, GridsOf(options));
    std::vector<Anchor> anchors(options.fixed_anchors().begin(), options.fixed_anchors().end());
    for (const Grid& grid : grids) {
      for (int y = 0; y < grid.rows; ++y) {
        for (int x = 0; x < grid.columns; ++x) {
          for (const Extent extent : grid.extents) {
            Anchor& anchor = anchors.emplace_back();
            anchor.set_x_center(static_cast<float>((x + grid.offset_x) * grid.step_x));
            anchor.set_y_center(static_cast<float>((y + grid.offset_y) * grid.step_y));
            anchor.set_w(extent.width);
            anchor.set_h(extent.height);
          }
        }
      }
    }
    kAnchors(cc).Set(std::move(anchors));
    return absl::OkStatus();
  }

  absl::Status Process(CalculatorContext* /*cc*/) override { return absl::OkStatus(); }
};
WEFT_REGISTER_CALCULATOR(SsdAnchorsCalculator);

}  // namespace
}  // namespace weft::internal
