#include "weft/formats/raster/testing/random_case.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <numeric>
#include <random>
#include <sstream>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "weft/formats/raster/testing/naive.h"

namespace weft::internal::raster {
namespace {

using enum ElementType;
using List = std::vector<int64_t>;

class Generator {
 public:
  Generator(uint64_t seed, int64_t max_elements) : random_(seed), max_elements_(max_elements) {}

  RandomCase Make() {
    const bool casts = OneIn(3);
    const ElementType type = AnyType();
    const Shape shape = AnyShape();
    const auto add_input = [&](const Shape& extents) {
      made_.inputs.push_back(
          RandomTensor(type, extents, random_(), casts ? Values::kFinite : Values::kAnyBits));
    };
    add_input(shape);
    made_.expected = made_.inputs[0];
    if (shape.rank() > 0 && OneIn(5)) {
      const int64_t axis = Between(0, shape.rank() - 1);
      for (int64_t more = Between(1, 3); more > 0; --more) {
        Shape other = shape;
        other.dims[axis] = Between(0, shape.dims[axis]);
        add_input(other);
      }
      Apply(Concat{Spell(axis, shape)});
    } else if (OneIn(5)) {
      if (OneIn(2)) add_input(AnyShape());
      Apply(AnyRegions(made_.inputs));
    }
    for (int64_t count = Between(1, 4); std::ssize(made_.ops) < count;) Apply(AnyOp(casts));
    return made_;
  }

 private:
  int64_t Between(int64_t low, int64_t high) { return low + random_() % (high - low + 1); }
  bool OneIn(int n) { return Between(1, n) == 1; }
  int64_t Spell(int64_t axis, const Shape& shape) { return OneIn(3) ? axis - shape.rank() : axis; }

  void Apply(const Op& op) {
    made_.expected =
        RunNaively({&op, 1}, made_.ops.empty() ? made_.inputs : std::vector{made_.expected});
    made_.ops.push_back(op);
  }

  ElementType AnyType() {
    if (OneIn(2)) return OneIn(2) ? kUInt8 : kFloat32;
    return static_cast<ElementType>(Between(static_cast<int>(kFloat16), static_cast<int>(kUInt64)));
  }

  List Shuffled(int64_t count) {
    List order(count);
    std::iota(order.begin(), order.end(), 0);
    for (int64_t i = count - 1; i > 0; --i) std::swap(order[i], order[Between(0, i)]);
    return order;
  }

  // Mixes channel-like axes with long ones.
  Shape AnyShape() {
    const int rank = OneIn(5) ? Between(0, kMaxRank) : Between(2, 4);
    List extents(rank);
    int64_t room = max_elements_;
    int left = rank;
    for (int64_t axis : Shuffled(rank)) {
      const auto share = static_cast<int64_t>(std::pow(room, 1.0 / left--));
      extents[axis] =
          std::min(room, OneIn(3) ? Between(1, 4) : Between((share + 1) / 2, share + 1));
      room /= extents[axis];
      if (OneIn(100)) extents[axis] = 0;
    }
    return extents;
  }

  Op AnyOp(bool casts) {
    const Shape& shape = made_.expected.shape();
    if (casts && OneIn(2)) return AnyCast(shape);
    switch (Between(0, 12)) {
      case 0:
      case 1:
        return Transpose{OneIn(6) ? List{} : Shuffled(shape.rank())};
      case 2:
      case 3:
        return AnySlice(shape);
      case 4:
        return Flip{SomeAxes(shape)};
      case 5:
        return AnyReshape(shape);
      case 6:
        return AnyRegions({made_.expected});
      case 7:
        return AnyExpand(shape);
      case 8:
        return AnyTile(shape);
      case 9:
        return AnyBlocks(shape);
      case 10:
        return AnyRearrange(shape);
      default:
        return AnyPad(shape);
    }
  }

  List SomeAxes(const Shape& shape) {
    List axes = Shuffled(shape.rank());
    if (!axes.empty()) axes.resize(Between(1, std::min(shape.rank(), 3)));
    for (int64_t& axis : axes) axis = Spell(axis, shape);
    return axes;
  }

  Expand AnyExpand(const Shape& shape) {
    Expand op{List(Between(0, std::min(shape.rank() + 1, kMaxRank)))};
    for (int back = 1; back <= std::ssize(op.shape); ++back) {
      const int64_t extent = back <= shape.rank() ? shape.dims.end()[-back] : 1;
      op.shape.end()[-back] = OneIn(2) ? 1 : extent == 1 ? Between(2, 3) : extent;
    }
    return op;
  }

  Tile AnyTile(const Shape& shape) {
    Tile op{List(shape.rank(), 1)};
    int64_t room = 4 * max_elements_ / std::max<int64_t>(shape.num_elements(), 1);
    for (const int64_t axis : Shuffled(shape.rank())) {
      op.repeats[axis] = OneIn(50) ? 0 : Between(1, std::clamp<int64_t>(room, 1, 3));
      room /= std::max<int64_t>(op.repeats[axis], 1);
    }
    return op;
  }

  Op AnyBlocks(const Shape& shape) {
    if (shape.rank() != 4) return AnyRearrange(shape);
    const DepthOrder mode = OneIn(2) ? DepthOrder::kDcr : DepthOrder::kCrd;
    for (const int64_t block : {3, 2}) {
      if (shape.dims[1] % (block * block) == 0) return DepthToSpace{block, mode};
      if (shape.dims[2] % block == 0 && shape.dims[3] % block == 0)
        return SpaceToDepth{block, mode};
    }
    return SpaceToDepth{1, mode};
  }

  Op AnyRearrange(const Shape& shape) {
    if (shape.num_elements() == 0) return Flip{};
    Rearrange op;
    char name = 'a';
    for (int64_t extent : shape.dims) {
      op.pattern += "(";
      for (const int64_t factor : {2, 3}) {
        if (extent % factor != 0 || OneIn(3)) continue;
        extent /= factor;
        op.axes.push_back({{name}, factor});
        op.pattern += {name++, ' '};
      }
      op.pattern += {name++, ')'};
    }
    op.pattern += " -> (";
    int rank = 1;
    for (const int64_t part : Shuffled(name - 'a')) {
      op.pattern += {static_cast<char>('a' + part), ' '};
      if (OneIn(2) && rank++ < kMaxRank) op.pattern += ")(";
    }
    op.pattern += ")";
    return op;
  }

  Slice AnySlice(const Shape& shape) {
    Slice op{.axes = SomeAxes(shape)};
    for (int64_t axis : op.axes) {
      const int64_t extent = shape.dims[axis < 0 ? axis + shape.rank() : axis];
      int64_t start = OneIn(20) ? Between(-extent - 2, extent + 2) : Between(0, extent / 3);
      int64_t end =
          OneIn(3) ? std::numeric_limits<int64_t>::max() : extent - Between(0, extent / 3);
      int64_t step = OneIn(2) ? 1 : Between(2, 4);
      if (OneIn(3)) {  // The same, from the other end.
        start = -1 - start;
        end = -1 - end;
        step = -step;
      }
      op.starts.push_back(start);
      op.ends.push_back(end);
      op.steps.push_back(step);
    }
    return op;
  }

  Reshape AnyReshape(const Shape& shape) {
    if (shape.num_elements() == 0) return {{-1}};
    Reshape op{List(Between(1, 5), 1)};
    // Dealing the prime factors out in order mostly splits and joins axes; at random, it cuts
    // across.
    const bool in_order = OneIn(2);
    int64_t axis = 0;
    for (int64_t extent : shape.dims) {
      for (int64_t factor = 2; extent > 1; ++factor) {
        for (; extent % factor == 0; extent /= factor) {
          axis = in_order ? axis + OneIn(2) : Between(0, std::ssize(op.shape) - 1);
          op.shape[std::min(axis, std::ssize(op.shape) - 1)] *= factor;
        }
      }
    }
    if (shape.rank() > 0 && op.shape[0] == shape.dims[0]) op.shape[0] = 0;
    if (OneIn(2)) op.shape[Between(0, std::ssize(op.shape) - 1)] = -1;
    return op;
  }

  Pad AnyPad(const Shape& shape) {
    Pad op{List(2 * shape.rank()), static_cast<Pad::Mode>(Between(0, 2)), Between(-4, 600) / 2.0};
    int64_t room = 4 * max_elements_ / std::max<int64_t>(shape.num_elements(), 1);
    if (shape.num_elements() == 0) op.mode = Pad::Mode::kConstant;
    for (int64_t axis : Shuffled(shape.rank())) {
      const int64_t extent = std::max<int64_t>(shape.dims[axis], 1);
      if (room < 2 || OneIn(3)) continue;
      const int64_t most = std::min((room - 1) * extent / 2, OneIn(5) ? 3 * extent : 3);
      const int64_t least = OneIn(5) ? -(extent - 1) / 2 : 0;
      const int64_t before = op.pads[axis] = Between(least, most);
      const int64_t after = op.pads[shape.rank() + axis] = Between(least, most);
      room = room * extent / std::max(extent + before + after, extent);
    }
    return op;
  }

  Cast AnyCast(const Shape& shape) {
    Cast op{AnyType()};
    if (OneIn(3)) return op;
    int64_t entries = 1;
    if (shape.rank() > 0 && !OneIn(4)) {
      const int64_t axis = OneIn(2) ? shape.rank() - 1 : Between(0, shape.rank() - 1);
      op.axis = Spell(axis, shape);
      entries = std::max<int64_t>(shape.dims[axis], 1);
    }
    op.scale.resize(OneIn(5) ? Between(0, 1) : entries);
    op.bias.resize(OneIn(5) ? Between(0, 1) : entries);
    for (float& scale : op.scale) scale = Between(1, 3000) / (OneIn(4) ? -1000.0F : 1000.0F);
    for (float& bias : op.bias) bias = Between(-200, 200) / 6.0F;
    return op;
  }

  // Places `view` so that the item lies within `elements`. False if it cannot.
  bool Place(const List& size, int64_t elements, Regions::View& view) {
    int64_t low = 0;
    int64_t high = 0;
    for (size_t i = 0; i < size.size(); ++i) {
      (view.stride[i] < 0 ? low : high) += (size[i] - 1) * view.stride[i];
    }
    if (high - low >= elements) return false;
    view.offset = Between(-low, elements - 1 - high);
    return true;
  }

  // Strides that visit no element twice: nested in any order, or two loops that interleave.
  List DistinctStrides(const List& size) {
    if (size.size() == 2 && OneIn(4)) return {size[1], size[1] + 1};
    List strides(size.size());
    int64_t next = OneIn(4) ? Between(2, 3) : 1;
    for (int64_t loop : Shuffled(size.size())) {
      strides[loop] = OneIn(5) ? -next : next;
      next = next * size[loop] + (OneIn(2) ? 0 : Between(0, 5));
    }
    return strides;
  }

  Regions AnyRegions(const std::vector<Tensor>& inputs) {
    const Shape shape = AnyShape();
    Regions op{{shape.dims.begin(), shape.dims.end()}, Between(-3, 9) / 2.0};
    for (int64_t tries = OneIn(8) ? 600 : Between(0, 12); tries > 0; --tries) {
      Regions::Item item{Between(0, std::ssize(inputs) - 1),
                         List(OneIn(8) ? Between(0, 8) : Between(1, 3))};
      const auto most =
          static_cast<int64_t>(std::pow(shape.num_elements() / 2, 1.0 / (item.size.size() + 0.1)));
      for (int64_t& size : item.size)
        size = Between(1, std::clamp<int64_t>(most, 2, max_elements_));
      item.dst.stride = DistinctStrides(item.size);
      item.src.stride = DistinctStrides(item.size);
      for (int64_t& stride : item.src.stride) stride = OneIn(5) ? Between(-2, 2) : stride;
      if (Place(item.size, shape.num_elements(), item.dst) &&
          Place(item.size, inputs[item.input].shape().num_elements(), item.src)) {
        op.regions.push_back(item);
      }
    }
    return op;
  }

  std::mt19937_64 random_;
  const int64_t max_elements_;
  RandomCase made_;
};

template <typename... Lists>
std::string Show(const Lists&... lists) {
  return absl::StrCat(absl::StrCat(" [", absl::StrJoin(lists, ", "), "]")...);
}

std::string Fields(const Transpose& op) { return Show(op.perm); }
std::string Fields(const Reshape& op) { return Show(op.shape); }
std::string Fields(const Slice& op) { return Show(op.starts, op.ends, op.axes, op.steps); }
std::string Fields(const Expand& op) { return Show(op.shape); }
std::string Fields(const Flip& op) { return Show(op.axes); }
std::string Fields(const Concat& op) { return absl::StrCat(" ", op.axis); }
std::string Fields(const Pad& op) { return absl::StrCat(Show(op.pads), " mode ", op.mode); }

std::string Fields(const Tile& op) { return Show(op.repeats); }
std::string Fields(const SpaceToDepth& op) {
  return absl::StrCat(" ", op.block, " mode ", op.mode);
}
std::string Fields(const DepthToSpace& op) {
  return absl::StrCat(" ", op.block, " mode ", op.mode);
}
std::string Fields(const Rearrange& op) { return " " + op.pattern; }

std::string Fields(const Cast& op) {
  return absl::StrCat(" ", std::string(ElementTypeName(op.type)), " with ", op.scale.size(),
                      " scales and ", op.bias.size(), " biases on axis ", op.axis);
}

std::string Fields(const Regions& op) {
  return absl::StrCat(Show(op.shape), " from ", op.regions.size());
}

}  // namespace

std::vector<Operand> RandomCase::operands() const {
  std::vector<Operand> operands;
  operands.reserve(inputs.size());
  for (const Tensor& input : inputs) operands.push_back({input.element_type(), input.shape()});
  return operands;
}

std::string RandomCase::ToString() const {
  std::ostringstream text;
  for (const Tensor& input : inputs) text << input.element_type() << input.shape() << " ";
  for (const Op& op : ops) {
    std::visit([&](const auto& fields) { text << "\n  " << fields.kName << Fields(fields); }, op);
  }
  return text.str();
}

RandomCase MakeRandomCase(uint64_t seed, int64_t max_elements) {
  return Generator(seed, max_elements).Make();
}

Tensor RandomTensor(ElementType type, const Shape& shape, uint64_t seed, Values values) {
  std::mt19937_64 random(seed);
  Tensor tensor(type, shape);
  const auto view = tensor.GetCpuWriteView();
  const bool floats = type == kFloat16 || type == kFloat32 || type == kFloat64;
  const bool any_bits = type != kBool && (values == Values::kAnyBits || ElementSize(type) == 1);
  const int64_t step = any_bits ? sizeof(uint64_t) : ElementSize(type);
  for (int64_t at = 0; at < tensor.bytes(); at += step) {
    std::byte* const element = &view.bytes()[at];
    const uint64_t bits = random();
    if (type == kBool) {
      *element = static_cast<std::byte>(bits & 1);
    } else if (any_bits || (!floats && bits >> 63 != 0)) {
      std::memcpy(element, &bits, std::min(step, tensor.bytes() - at));
    } else {
      // Halves are ties when rounded to integers; sevenths fill the significand.
      const int64_t count = static_cast<int64_t>(bits >> 1 & 2047) - 700;
      StoreNaively(count / (bits % 2 == 0 ? 2.0L : 7.0L), type, element);
    }
  }
  return tensor;
}

std::string Difference(const Tensor& actual, const Tensor& expected) {
  std::ostringstream text;
  if (actual.element_type() != expected.element_type() || actual.shape() != expected.shape()) {
    text << actual.element_type() << actual.shape() << " should be " << expected.element_type()
         << expected.shape();
    return text.str();
  }
  const auto got = actual.GetCpuReadView();
  const auto wanted = expected.GetCpuReadView();
  const int64_t byte = std::ranges::mismatch(got.bytes(), wanted.bytes()).in1 - got.bytes().begin();
  if (byte == actual.bytes()) return "";
  const int size = actual.element_size();
  const auto bits = [&](const Tensor::CpuReadView& view) {
    uint64_t value = 0;
    std::memcpy(&value, &view.bytes()[byte - byte % size], size);
    return value;
  };
  text << "element " << byte / size << " of " << actual.element_type() << actual.shape() << " is 0x"
       << std::hex << bits(got) << " and should be 0x" << bits(wanted);
  return text.str();
}

}  // namespace weft::internal::raster
