#include "weft/models/network/operations.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <optional>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "weft/framework/status.h"

namespace weft::internal::network {
namespace {

using Inputs = std::span<const Extents>;
using Result = std::optional<Extents>;  // Empty if the operation does not suit its inputs.

constexpr bool IsWithin(int64_t value, int64_t least, int64_t most = kMaxElements) {
  return value >= least && value <= most;
}

bool IsValid(const Extents& extents) {
  int64_t count = 1;
  for (const int64_t extent : extents) {
    if (!IsWithin(extent, 1, kMaxElements / count)) return false;
    count *= extent;
  }
  return IsWithin(std::ssize(extents), 1, kMaxAxes);
}

bool IsAxisOf(int axis, const Extents& extents) {
  return IsWithin(axis, 0, std::ssize(extents) - 1);
}

bool IsMatrix(const Extents& extents) { return extents == Extents{1, 4, 4}; }

Result Swept(const Window& window, Extents picture) {
  if (picture.size() != 4) return {};
  for (int axis = 1; const auto& [size, stride, dilation, before, after] : window) {
    if (!IsWithin(size, 1) || !IsWithin(stride, 1) || !IsWithin(dilation, 1) ||
        !IsWithin(before, 0) || !IsWithin(after, 0)) {
      return {};
    }
    const int64_t room = picture[axis] + before + after - (size - 1) * dilation;
    if (room < 1) return {};
    picture[axis++] = (room - 1) / stride + 1;
  }
  return picture;
}

Result ResultOf(const Map& map, Inputs in) {
  if (std::ssize(in) != DefinitionOf(map.function).inputs) return {};
  Extents result = in[0];
  for (const Extents& input : in) {
    if (input.size() != result.size()) return {};
    for (size_t axis = 0; axis < result.size(); ++axis) {
      if (result[axis] == 1) result[axis] = input[axis];
      if (input[axis] != 1 && input[axis] != result[axis]) return {};
    }
  }
  return result;
}

Result ResultOf(const Conv& conv, Inputs in) {
  if (in.size() != 3 || !IsWithin(conv.groups, 1)) return {};
  Result result = Swept(conv.window, in[0]);
  const int64_t channels = in[0].back(), outputs = in[1][0];
  const Extents weights = {outputs, conv.window[0].size, conv.window[1].size,
                           channels / conv.groups};
  if (!result || channels % conv.groups != 0 || outputs % conv.groups != 0 || in[1] != weights ||
      in[2] != Extents{outputs}) {
    return {};
  }
  result->back() = outputs;
  return result;
}

Result ResultOf(const Pool& pool, Inputs in) {
  if (in.size() != 1) return {};
  Result result = Swept(pool.window, in[0]);
  if (!result || pool.window[0].size * pool.window[1].size > kMaxElements) return {};
  for (int axis = 1; const Sweep& sweep : pool.window) {
    const int64_t last_start = ((*result)[axis] - 1) * sweep.stride - sweep.before;
    if (sweep.before > (sweep.size - 1) * sweep.dilation || last_start >= in[0][axis] ||
        (sweep.before > 0 && sweep.dilation > in[0][axis])) {
      return {};
    }
    ++axis;
  }
  return result;
}

Result ResultOf(const Reduce& reduce, Inputs in) {
  if (in.size() != 1 || !IsAxisOf(reduce.last, in[0]) || !IsWithin(reduce.first, 0, reduce.last))
    return {};
  Extents result = in[0];
  std::fill(result.begin() + reduce.first, result.begin() + reduce.last + 1, 1);
  return result;
}

Result ResultOf(const Resize& resize, Inputs in) {
  const auto is_finite = [](const Resize::Axis& axis) {
    return std::isfinite(axis.step) && std::isfinite(axis.start);
  };
  if (in.size() != 1 || in[0].size() != 4 || !std::ranges::all_of(resize.axes, is_finite))
    return {};
  return Extents{in[0][0], resize.axes[0].extent, resize.axes[1].extent, in[0][3]};
}

Result ResultOf(const Reshape& reshape, Inputs in) {
  if (in.size() != 1 || !IsValid(reshape.extents) || Product(reshape.extents) != Product(in[0]))
    return {};
  return reshape.extents;
}

Result ResultOf(const Transpose& transpose, Inputs in) {
  if (in.size() != 1) return {};
  std::vector<int> axes(in[0].size());
  std::iota(axes.begin(), axes.end(), 0);
  if (!std::ranges::is_permutation(transpose.order, axes)) return {};
  Extents result;
  for (const int axis : transpose.order) result.push_back(in[0][axis]);
  return result;
}

Result ResultOf(const Gather& gather, Inputs in) {
  if (in.size() != 1 || !IsAxisOf(gather.axis, in[0])) return {};
  Extents result = in[0];
  const auto exists = [&](int32_t index) { return IsWithin(index, 0, result[gather.axis] - 1); };
  if (!std::ranges::all_of(gather.indices, exists)) return {};
  result[gather.axis] = std::ssize(gather.indices);
  return result;
}

Result ResultOf(const Pad& pad, Inputs in) {
  if (in.size() != 1 || !IsAxisOf(pad.axis, in[0]) || !IsWithin(pad.before, 0) ||
      !IsWithin(pad.after, 0)) {
    return {};
  }
  Extents result = in[0];
  result[pad.axis] += pad.before + pad.after;
  return result;
}

Result ResultOf(const Concat& concat, Inputs in) {
  if (in.empty() || !IsAxisOf(concat.axis, in[0])) return {};
  Extents result = in[0];
  result[concat.axis] = 0;
  for (Extents input : in) {
    if (input.size() != result.size()) return {};
    input[concat.axis] = result[concat.axis] += input[concat.axis];
    if (input != result) return {};
  }
  return result;
}

Result ResultOf(const RegionMatrix& region, Inputs in) {
  if (in.size() != 1 || in[0].back() != 3 || region.subset.empty()) return {};
  const int64_t highest = std::max({region.left, region.right, std::ranges::max(region.subset)});
  if (highest >= Product(in[0]) / 3) return {};
  return Extents{1, 4, 4};
}

Result ResultOf(const SampleRegion& sample, Inputs in) {
  if (in.size() != 2 || in[0].size() != 4 || in[0][0] != 1 || !IsMatrix(in[1])) return {};
  return Extents{1, sample.height, sample.width, in[0][3]};
}

Result ResultOf(const MapPoints& /*map*/, Inputs in) {
  if (in.size() != 2 || in[0].back() < 2 || !IsMatrix(in[1])) return {};
  return in[0];
}

}  // namespace

int64_t Product(std::span<const int64_t> extents) {
  return std::accumulate(extents.begin(), extents.end(), int64_t{1}, std::multiplies());
}

const char* NameOf(const Operation& operation) {
  constexpr const char* kNames[] = {
      "map",    "conv", "pool",   "reduce",        "resize",        "reshape",   "transpose",
      "gather", "pad",  "concat", "region_matrix", "sample_region", "map_points"};
  static_assert(std::size(kNames) == std::variant_size_v<Operation>);
  if (const auto* map = std::get_if<Map>(&operation)) return DefinitionOf(map->function).name;
  return kNames[operation.index()];
}

absl::StatusOr<Extents> ResultExtents(const Operation& operation, Inputs inputs) {
  if (std::ranges::all_of(inputs, IsValid)) {
    Result result = std::visit([&](const auto& kind) { return ResultOf(kind, inputs); }, operation);
    if (result && IsValid(*result)) return *std::move(result);
    if (result && std::ranges::min(*result) > 0) {
      return ResourceExhausted() << "one of its tensors, or a product within an operator, has over "
                                 << kMaxElements << " elements";
    }
  }
  const auto print = [](std::string* out, const Extents& extents) {
    absl::StrAppend(out, "[", absl::StrJoin(extents, ", "), "]");
  };
  return InvalidArgument() << "its " << NameOf(operation) << " does not suit inputs of shape "
                           << absl::StrJoin(inputs, ", ", print);
}

}  // namespace weft::internal::network
