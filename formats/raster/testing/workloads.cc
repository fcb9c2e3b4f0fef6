#include "weft/formats/raster/testing/workloads.h"

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <numeric>
#include <random>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "weft/formats/raster/testing/random_case.h"

namespace weft::internal::raster {
namespace {

class WorkloadMaker {
 public:
  WorkloadMaker(uint64_t seed, int64_t bytes) : random_(seed), bytes_(bytes) {}

  Workload Turn() {
    const Operand input = Pixels(PixelChannels());
    return {"turn", {Transpose{{0, 2, 1, 3}}, Flip{{OneOf({1, 2})}}}, {input}};
  }

  Workload Mirror() {
    const std::vector<int64_t> axes[] = {{2}, {1, 2}, {3}, {2, 3}};
    const std::vector<int64_t>& chosen = axes[Between(0, 3)];
    const int64_t channels = std::max<int64_t>(PixelChannels(), chosen.back() == 3 ? 2 : 1);
    return {"flip_" + absl::StrJoin(chosen, ""), {Flip{chosen}}, {Pixels(channels)}};
  }

  Workload PixelsToPlanes() { return {"to_planes", {ToPlanes()}, {Pixels(Channels())}}; }

  Workload PlanesToPixels() { return {"to_pixels", {ToPixels()}, {Planes(Channels())}}; }

  Workload AddChannels() {
    const int64_t channels = OneOf({1, 3, 3, 3, 2, 5, 6, 13}), added = 4 - channels % 4;
    bytes_ = bytes_ * channels / (channels + added);
    return {"add_channels",
            {Pad{.pads = {0, 0, 0, 0, 0, 0, 0, added}, .value = 1}},
            {Pixels(channels)}};
  }

  Workload DropChannels() {
    const int64_t channels = OneOf({4, 4, 4, 3, 6, 8, 21, 85});
    const int64_t kept = channels == 4 ? 3 : Between(channels / 2, channels - 1);
    const int64_t first = Between(0, 1) * (channels - kept);
    return {absl::StrCat("keep_", kept), {Slice{{first}, {first + kept}, {3}}}, {Pixels(channels)}};
  }

  Workload JoinChannels() {
    std::vector<int64_t> channels(Between(2, 4));
    const int64_t most = OneOf({3, 8, 64});
    for (int64_t& count : channels) count = Between(1, most);
    const Operand whole = Pixels(std::reduce(channels.begin(), channels.end()));
    Workload work = {"concat_" + absl::StrJoin(channels, "_"), {Concat{3}}};
    for (const int64_t count : channels) work.inputs.emplace_back(whole).shape.dims[3] = count;
    return work;
  }

  Workload Patches() {
    const int64_t side = OneOf({4, 7, 8, 14, 16, 16, 32});
    const bool from_planes = Between(0, 2) > 0, to_planes = from_planes && Between(0, 1) == 0;
    const std::string pattern = absl::StrCat(from_planes ? "(n)(c)(h y)(w x)" : "(n)(h y)(w x)(c)",
                                             " -> (n)(h w)", to_planes ? "(c y x)" : "(y x c)");
    return {absl::StrCat("patches_", side, to_planes ? "_cyx" : "_yxc"),
            {Rearrange{pattern, {{"y", side}, {"x", side}}}},
            {from_planes ? Planes(3, side) : Pixels(3, side)}};
  }

  Workload Blocks() {
    const int64_t block = OneOf({2, 2, 3, 4}), channels = OneOf({1, 3, 4, 8, 16});
    const auto order = OneOf({DepthOrder::kDcr, DepthOrder::kCrd});
    const bool folds = Between(0, 1) == 0;
    const Op op = folds ? Op(SpaceToDepth{block, order}) : DepthToSpace{block, order};
    const std::string name = absl::StrCat(folds ? "space_to_depth_" : "depth_to_space_", block,
                                          order == DepthOrder::kDcr ? "_dcr" : "_crd");
    const int64_t depth = folds ? channels : channels * block * block, step = folds ? block : 1;
    if (Between(0, 1) == 0) return {name, {op}, {Planes(depth, step)}};
    return {name + "_pixels", {ToPlanes(), op, ToPixels()}, {Pixels(depth, step)}};
  }

  Workload Crop() {
    const Operand input = Pixels(PixelChannels());
    const int64_t height = input.shape.dims[1], width = input.shape.dims[2];
    const Slice crop = {{Between(0, height / 4), Between(0, width / 4)},
                        {height - Between(0, height / 4), width - Between(0, width / 4)},
                        {1, 2},
                        std::vector<int64_t>(2, OneOf({1, 1, 2}))};
    return {crop.steps[0] == 1 ? "crop" : "subsample", {crop}, {input}};
  }

  Workload Margins() {
    const int64_t by = OneOf({1, 2, 3, 16});
    const auto mode = OneOf({Pad::Mode::kConstant, Pad::Mode::kEdge, Pad::Mode::kReflect});
    const std::string name = absl::StrCat("pad_", by, "_mode", mode);
    if (Between(0, 1) == 0) {
      return {name, {Pad{{0, by, by, 0, 0, by, by, 0}, mode}}, {Pixels(PixelChannels())}};
    }
    return {name + "_planes", {Pad{{0, 0, by, by, 0, 0, by, by}, mode}}, {Planes(Channels())}};
  }

  Workload Enlarge() {
    const int64_t times = Between(2, 4);
    bytes_ /= times * times;
    const Operand input = Pixels(Between(0, 1) == 0 ? PixelChannels() : Channels());
    const auto& dims = input.shape.dims;
    return {
        absl::StrCat("enlarge_", times),
        {Reshape{{dims[0], dims[1], 1, dims[2], 1, dims[3]}}, Expand{{1, 1, times, 1, times, 1}}},
        {input}};
  }

  Workload Permute() {
    Operand input = {Type()};
    std::vector<int64_t> order(Between(2, 5));
    std::iota(order.begin(), order.end(), 0);
    while (std::ranges::is_sorted(order)) std::ranges::shuffle(order, random_);
    std::vector<double> shares(order.size());
    for (double& share : shares) share = Between(1, 4);
    const double elements = static_cast<double>(bytes_) / ElementSize(input.type);
    for (const double share : shares) {
      const double extent = std::pow(elements, share / std::reduce(shares.begin(), shares.end()));
      input.shape.dims.push_back(std::max<int64_t>(std::llround(extent), 2));
    }
    return {"permute_" + absl::StrJoin(order, ""), {Transpose{order}}, {input}};
  }

  Workload ToModel() {
    const Cast cast = {OneOf({ElementType::kFloat32, ElementType::kFloat32, ElementType::kFloat16}),
                       {0.0171F, 0.0175F, 0.0174F},
                       {-2.118F, -2.036F, -1.804F}};
    type_ = ElementType::kUInt8;
    bytes_ /= ElementSize(cast.type);
    Workload work = {
        absl::StrCat("to_", std::string(ElementTypeName(cast.type))), {}, {Pixels(OneOf({3, 4}))}};
    const auto maybe = [&](const char* name, const std::vector<Op>& ops) {
      if (Between(0, 2) > 0) return;
      work.name += name;
      work.ops.insert(work.ops.end(), ops.begin(), ops.end());
    };
    work.ops = {Slice{{0}, {3}, {3}}, cast};
    maybe("_bgr", {Flip{{3}}});
    maybe("_turned", {Transpose{{0, 2, 1, 3}}, Flip{{2}}});
    maybe("_planes", {ToPlanes()});
    return work;
  }

  Workload FromModel() {
    type_ = OneOf({ElementType::kFloat32, ElementType::kFloat16});
    return {"to_uint8_pixels",
            {ToPixels(), Cast{ElementType::kUInt8, {255}}},
            {Planes(OneOf({1, 3, 3, 4}))}};
  }

 private:
  static Transpose ToPlanes() { return {{0, 3, 1, 2}}; }
  static Transpose ToPixels() { return {{0, 2, 3, 1}}; }

  int64_t Between(int64_t least, int64_t most) { return least + random_() % (most - least + 1); }

  template <typename T>
  T OneOf(std::initializer_list<T> choices) {
    return choices.begin()[random_() % choices.size()];
  }

  ElementType Type() {
    using enum ElementType;
    return type_ != kNone ? type_ : OneOf({kUInt8, kUInt8, kFloat16, kFloat32, kFloat32});
  }

  int64_t PixelChannels() { return OneOf({1, 2, 3, 3, 3, 4, 4, 5, 7}); }
  int64_t Channels() { return Between(2, OneOf({4, 8, 24, 96, 320})); }

  // NHWC, with sides that are multiples of `step`. Deep ones are small, as in a network.
  Operand Pixels(int64_t channels, int64_t step = 1) {
    const ElementType type = Type();
    const double pixels = static_cast<double>(bytes_) / (channels * ElementSize(type));
    const double most = channels > 24 ? OneOf({20, 80, 300}) : OneOf({250, 700, 1500, 3000});
    const int64_t batch = static_cast<int64_t>(std::ceil(pixels / (most * most)));
    const double side = std::sqrt(pixels / batch), stretch = Between(80, 150) / 100.0;
    if (Between(0, 1) == 0 && side > 32) step = std::lcm(step, 16);
    const auto fit = [step](double length) {
      return std::max<int64_t>(std::llround(length / step), 1) * step;
    };
    const int64_t width = fit(side * stretch);
    return {type, {batch, fit(side * side / width), width, channels}};
  }

  Operand Planes(int64_t channels, int64_t step = 1) {
    Operand operand = Pixels(channels, step);
    auto& dims = operand.shape.dims;
    std::rotate(dims.begin() + 1, dims.begin() + 3, dims.end());
    return operand;
  }

  std::mt19937_64 random_;
  int64_t bytes_;
  ElementType type_ = ElementType::kNone;  // Or else it is random.
};

}  // namespace

Workload RandomWorkload(uint64_t seed, int64_t bytes) {
  using Maker = WorkloadMaker;
  constexpr Workload (Maker::* kKinds[])() = {
      &Maker::Turn,        &Maker::Mirror,       &Maker::PixelsToPlanes, &Maker::PlanesToPixels,
      &Maker::AddChannels, &Maker::DropChannels, &Maker::JoinChannels,   &Maker::Patches,
      &Maker::Blocks,      &Maker::Crop,         &Maker::Margins,        &Maker::Enlarge,
      &Maker::Permute,     &Maker::ToModel,      &Maker::FromModel};
  return (Maker(seed, bytes).*kKinds[seed % std::size(kKinds)])();
}

std::vector<Tensor> RandomInputs(const Workload& work) {
  const auto is_cast = [](const Op& op) { return std::holds_alternative<Cast>(op); };
  const Values values = std::ranges::any_of(work.ops, is_cast) ? Values::kFinite : Values::kAnyBits;
  std::vector<Tensor> inputs;
  inputs.reserve(work.inputs.size());
  for (const auto& [type, shape] : work.inputs)
    inputs.push_back(RandomTensor(type, shape, inputs.size(), values));
  return inputs;
}

}  // namespace weft::internal::raster
