#include "weft/calculators/image/ops/warp.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "weft/formats/memory/yuv_storage.h"

namespace weft::internal::image {
namespace {

using enum ElementType;

constexpr int kSteps = Positions::kSteps;

// These two set (u, v), the position in the picture, in steps. Before rounding, u is about
// u_x * x + u_y * y + u_0, and v is likewise.
constexpr char kLocateAffine[] = R"(
float far = 16777216.0;
float u = round(clamp(float(x) * u_x + (float(y) * u_y + u_0), -far, far)) * steps_per_unit;
float v = round(clamp(float(x) * v_x + (float(y) * v_y + v_0), -far, far)) * steps_per_unit;
)";
// The CPU rounds a position from doubles, which GPUs lack. A float finds the whole steps, and
// integers find the first 24 bits of the fraction, so both round alike but for an exact tie.
constexpr char kLocateInPerspective[] = R"(
float $;
{
  float along = float(x) * $_x + float(y) * $_y, bend = float(x) * w_x + float(y) * w_y;
  int upper = x * int($_x_upper) + y * int($_y_upper) + int($_0_upper);
  int lower = x * int($_x_lower) + y * int($_y_lower) + int($_0_lower);
  int bits = (((upper & 4095) << 12) + lower) & 16777215;
  float rest = float(x) * $_x_rest + float(y) * $_y_rest + $_0_rest - along * bend / (1.0 + bend);
  float past_half = float(bits - 8388608) / 16777216.0;
  float below = round(along + $_0 - 0.5 - past_half);
  past_half += rest;
  $ = abs(past_half) < 1e-10 ? 2.0 * round((below + 0.5) / 2.0) : below + floor(past_half) + 1.0;
}
)";

// With bytes and a reach of 1, every product is exact in a float, so this rounds as SampleBytes.
constexpr char kSample[] = R"(
u *= 0.03125;
v *= 0.03125;
float border = c == 0 ? border_red : c == 1 ? border_green : c == 2 ? border_blue : border_alpha;
float sum = 0.0;
for (int tap = 0; tap < 4 * reach * reach; ++tap) {
  int column = int(floor(u)) + tap % (2 * reach) + 1 - reach;
  int row = int(floor(v)) + tap / (2 * reach) + 1 - reach;
  $READ
  if (!inside && replicate == 0.0) value = border;
  for (int axis = 0; axis < 2; ++axis) {
    float d = abs(axis == 0 ? u - float(column) : v - float(row));
    value *= reach == 1 ? 1.0 - d
           : d <= 1.0 ? (1.25 * d - 2.25) * d * d + 1.0 : ((3.75 - 0.75 * d) * d - 6.0) * d + 3.0;
  }
  sum += value;
}
if (is_bytes > 0.0) sum = floor(sum + 0.5);
dst = max(sum * scale_high + bias, -1e38) + sum * scale_low;  // A compiler must not regroup these.
)";

// These two set `value` to colour c of the pixel nearest to (column, row), and `inside` to whether
// the picture has that very pixel. With YUV, the inputs are YuvSheets.
constexpr char kReadPixel[] = R"(
bool inside = column >= 0 && column < src_size(1) && row >= 0 && row < src_size(0);
float value = src(row, column, c);
)";
constexpr char kReadYuv[] = R"(
int down = clamp(row, 0, int(last_row)), across = clamp(column, 0, int(last_column));
int luma = int(src(down, across)), black = int(luma_black), gain = int(luma_gain);
int chroma_row = int(chroma_top) + (down >> 1), chroma_column = (across >> 1) * int(chroma_step);
int cb = int(cbs(chroma_row, int(cb_left) + chroma_column));
int cr = int(crs(chroma_row, int(cr_left) + chroma_column));
bool inside = down == row && across == column;
int by_cb = int(c == 0 ? 0.0 : c == 1 ? green_by_cb : blue_by_cb);
int by_cr = int(c == 0 ? red_by_cr : c == 1 ? green_by_cr : 0.0);
float value = float($LEVEL);
)";

// `reach` is how many pixels count on each side of a position. `parameters` are those of `locate`.
ElementKernel WarpKernel(int reach, const std::string& locate,
                         std::vector<std::string> parameters) {
  parameters.insert(parameters.end(),
                    {"replicate", "border_red", "border_green", "border_blue", "border_alpha",
                     "is_bytes", "scale_high", "scale_low", "bias"});
  return {.index = {"y", "x", "c"},
          .inputs = {{"src"}},
          .outputs = {{"dst"}},
          .parameters = std::move(parameters),
          .body = absl::StrCat("int reach = ", reach, ";", locate, kSample)};
}

// These two complete a WarpKernel.
ElementKernel OnPixels(ElementKernel kernel) {
  absl::StrReplaceAll({{"$READ", kReadPixel}}, &kernel.body);
  return kernel;
}

ElementKernel OnYuv(ElementKernel kernel) {
  kernel.inputs.insert(kernel.inputs.end(), {{"cbs"}, {"crs"}});
  kernel.parameters.insert(
      kernel.parameters.end(),
      {"luma_black", "luma_gain", "last_row", "last_column", "chroma_top", "chroma_step", "cb_left",
       "cr_left", "red_by_cr", "green_by_cb", "green_by_cr", "blue_by_cb"});
  absl::StrReplaceAll({{"$READ", absl::StrReplaceAll(kReadYuv, {{"$LEVEL", kYuvLevelText}})}},
                      &kernel.body);
  return kernel;
}

ElementKernel AffineKernel(int reach) {
  return WarpKernel(reach, kLocateAffine,
                    {"u_x", "u_y", "u_0", "v_x", "v_y", "v_0", "steps_per_unit"});
}

// The four parameters that hold one term of kLocateInPerspective.
struct TermNames {
  const char* value;  // As near as a float can hold it.
  const char* upper;  // The first 12 bits of its fraction, when that is rounded to 24.
  const char* lower;  // The next 12 bits.
  const char* rest;   // What that rounding lost.
};

struct PerspectiveAxis {
  const char* name;
  int row;  // Where its row of the Perspective starts.
  TermNames x, y, constant;
};

constexpr PerspectiveAxis kPerspectiveAxes[] = {
    {.name = "u",
     .row = 0,
     .x = {"u_x", "u_x_upper", "u_x_lower", "u_x_rest"},
     .y = {"u_y", "u_y_upper", "u_y_lower", "u_y_rest"},
     .constant = {"u_0", "u_0_upper", "u_0_lower", "u_0_rest"}},
    {.name = "v",
     .row = 3,
     .x = {"v_x", "v_x_upper", "v_x_lower", "v_x_rest"},
     .y = {"v_y", "v_y_upper", "v_y_lower", "v_y_rest"},
     .constant = {"v_0", "v_0_upper", "v_0_lower", "v_0_rest"}}};

ElementKernel PerspectiveKernel() {
  std::string locate;
  std::vector<std::string> parameters = {"w_x", "w_y"};
  for (const PerspectiveAxis& axis : kPerspectiveAxes) {
    locate += absl::StrReplaceAll(kLocateInPerspective, {{"$", axis.name}});
    for (const TermNames& term : {axis.x, axis.y, axis.constant}) {
      parameters.insert(parameters.end(), {term.value, term.upper, term.lower, term.rest});
    }
  }
  return WarpKernel(1, locate, std::move(parameters));
}

void AddTerm(const TermNames& names, double term, Arguments& arguments) {
  const double nearest = std::round(term * 0x1p24);
  const auto bits = static_cast<int64_t>(nearest);
  arguments.insert(arguments.end(), {{names.value, static_cast<float>(term)},
                                     {names.upper, static_cast<float>(bits >> 12 & 4095)},
                                     {names.lower, static_cast<float>(bits & 4095)},
                                     {names.rest, static_cast<float>(term - nearest * 0x1p-24)}});
}

// For kLocateInPerspective, which computes c + (a x + b y) / (1 + w_x x + w_y y) on each axis.
// Empty if a position is so far away that a float cannot tell its whole steps.
Arguments PerspectiveArguments(const Perspective& p, Size size) {
  constexpr double kFarthest = 1 << 20;
  const double w_x = p[6] / p[8], w_y = p[7] / p[8];
  Arguments arguments = {{"w_x", static_cast<float>(w_x)}, {"w_y", static_cast<float>(w_y)}};
  for (const PerspectiveAxis& axis : kPerspectiveAxes) {
    const double scale = kSteps / p[8], c = p[axis.row + 2] * scale;
    const double a = p[axis.row] * scale - c * w_x, b = p[axis.row + 1] * scale - c * w_y;
    if (!(std::abs(a) * size.width + std::abs(b) * size.height + std::abs(c) < kFarthest))
      return {};
    AddTerm(axis.x, a, arguments);
    AddTerm(axis.y, b, arguments);
    AddTerm(axis.constant, c, arguments);
  }
  return arguments;
}

// For kLocateAffine. `m` and `shift` are as in LocateAffine.
Arguments AffineArguments(const std::array<float, 6>& m, int shift) {
  const auto [u_x, u_y, u_0, v_x, v_y, v_0] = m;
  return {{"u_x", u_x},
          {"u_y", u_y},
          {"u_0", u_0},
          {"v_x", v_x},
          {"v_y", v_y},
          {"v_0", v_0},
          {"steps_per_unit", static_cast<float>(1 << shift)}};
}

// For kSample.
void AddSampleArguments(const Warp& warp, bool is_bytes, Arguments& arguments) {
  const auto border = [&](int c) { return warp.border ? (*warp.border)[c] * 1.0f : 0.0f; };
  const FusedScale by(warp.scale, warp.bias);
  arguments.insert(arguments.end(), {{"replicate", warp.border ? 0.0f : 1.0f},
                                     {"border_red", border(0)},
                                     {"border_green", border(1)},
                                     {"border_blue", border(2)},
                                     {"border_alpha", border(3)},
                                     {"is_bytes", is_bytes ? 1.0f : 0.0f},
                                     {"scale_high", by.high},
                                     {"scale_low", by.low},
                                     {"bias", by.bias}});
}

// For kReadYuv.
void AddYuvArguments(const YuvPlanes& planes, const YuvSheets& sheets, Arguments& arguments) {
  const YuvWeights weights = WeightsOf(planes.colors);
  const auto add = [&](const char* name, int64_t value) {
    arguments.push_back({name, static_cast<float>(value)});
  };
  add("luma_black", weights.black);
  add("luma_gain", weights.gain);
  add("last_row", planes.luma.shape().dims[0] - 1);
  add("last_column", planes.luma.shape().dims[1] - 1);
  add("chroma_top", sheets.chroma_top);
  add("chroma_step", sheets.chroma_step);
  add("cb_left", sheets.cb_left);
  add("cr_left", sheets.cr_left);
  add("red_by_cr", weights.by_cr[0]);
  add("green_by_cb", weights.by_cb[1]);
  add("green_by_cr", weights.by_cr[1]);
  add("blue_by_cb", weights.by_cb[2]);
}

// The picture's planes, unless its pixels are at hand, or the warp is larger than a model's input
// and so has more to convert than the picture does.
std::shared_ptr<YuvAllocation> PlanesToSample(const Image& picture, const Warp& warp) {
  constexpr int64_t kLargestModelInput = 640 * 640, kPixelsPerSample = 8;
  const int64_t samples = int64_t{warp.size.width} * warp.size.height;
  const bool is_little = samples <= kLargestModelInput ||
                         samples * kPixelsPerSample <= int64_t{picture.width()} * picture.height();
  const Tensor& pixels = picture.tensor();
  if (!is_little || warp.sampling == Warp::kCubic || pixels.IsCurrent(pixels.home())) return {};
  return YuvAllocation::Of(pixels);
}

// Whether the perspective differs from the matrix only by rounding.
bool IsNearItsMatrix(const Warp& warp) {
  const auto& a = warp.matrix;
  const Perspective& p = *warp.perspective;
  for (const double x : {0, warp.size.width / 2, warp.size.width}) {
    for (const double y : {0, warp.size.height / 2, warp.size.height}) {
      const auto miss = [&](int i) {
        return (p[i] * x + p[i + 1] * y + p[i + 2]) / (p[6] * x + p[7] * y + p[8]) -
               (a[i] * x + a[i + 1] * y + a[i + 2]);
      };
      if (!(std::hypot(miss(0), miss(3)) < 2.0 / kSteps)) return false;
    }
  }
  return true;
}

// Finds the positions of a warp's rows.
struct Locator {
  static absl::StatusOr<Locator> Of(const Warp& warp) {
    Locator locator = {warp.perspective && IsNearItsMatrix(warp) ? warp.perspective : std::nullopt,
                       warp.sampling == Warp::kNearest ? Positions::kStepBits : 0};
    for (size_t i = 0; i < warp.matrix.size(); ++i) {
      if (!(std::abs(warp.matrix[i]) < 1e12)) {
        return InvalidArgument() << "the region's place, size or angle is not a usable number";
      }
      locator.m[i] = static_cast<float>(warp.matrix[i] * (kSteps >> locator.shift));
    }
    return locator;
  }

  void Locate(int row, Positions& at) const {
    perspective ? LocateInPerspective(*perspective, row, at) : LocateAffine(m, shift, row, at);
  }

  std::optional<Perspective> perspective;
  int shift;
  std::array<float, 6> m;
};

// The four pixels that count along one axis, with their weights.
struct Taps {
  Taps(int32_t position, bool is_cubic) : first((position >> Positions::kStepBits) - 1) {
    for (int i = 0; i < 4; ++i) {
      const float d = std::abs(static_cast<float>(position - (first + i) * kSteps)) / kSteps;
      weight[i] = !is_cubic ? std::max(1 - d, 0.0f)
                  : d <= 1  ? (1.25f * d - 2.25f) * d * d + 1
                            : ((3.75f - 0.75f * d) * d - 6) * d + 3;
    }
  }

  int first;
  float weight[4];
};

// One pixel at a time, for what sampling.h has no loop for.
template <typename T>
void SampleAny(const Source& source, const Warp& warp, const Positions& at, std::span<float> out) {
  const int channels = source.pixel_bytes / sizeof(T);
  const bool is_cubic = warp.sampling == Warp::kCubic;
  std::ranges::fill(out, 0);
  for (int x = 0; x < at.count; ++x) {
    const Taps across(at.x[x], is_cubic), down(at.y[x], is_cubic);
    for (int tap = 0; tap < 16; ++tap) {
      const float weight = across.weight[tap % 4] * down.weight[tap / 4];
      if (weight == 0) continue;
      const int u = across.first + tap % 4, column = std::clamp(u, 0, source.width - 1);
      const int v = down.first + tap / 4, row = std::clamp(v, 0, source.height - 1);
      const bool is_border = warp.border && (column != u || row != v);
      const T* const pixel =
          reinterpret_cast<const T*>(source.pixels + row * source.stride) + column * channels;
      for (int c = 0; c < channels; ++c) {
        out[x * channels + c] += (is_border ? (*warp.border)[c] : pixel[c]) * weight;
      }
    }
  }
}

class CpuWarp {
 public:
  CpuWarp(const Image& picture, const Source& source, const Warp& warp, const Image& result)
      : source_(source),
        warp_(warp),
        is_bytes_(picture.element_type() == kUInt8),
        type_(result.element_type()),
        channels_(result.channels()),
        count_(result.width() * result.channels()) {}

  void Write(const Locator& locator, const Band& band) const {
    const bool is_linear = warp_.sampling != Warp::kCubic;
    const bool is_mask = !is_bytes_ && channels_ == 1 && source_.border == 0;
    std::vector<uint8_t> bytes = ScratchRow<uint8_t>(count_);
    std::vector<float> floats(is_linear && (is_bytes_ || is_mask) ? 0 : count_);
    Positions at(warp_.size.width), next(warp_.size.width);
    locator.Locate(band.begin, next);
    for (int y = band.begin; y < band.end; ++y) {
      std::swap(at, next);
      locator.Locate(y + 1, next);
      if (is_bytes_) Prefetch(source_, next);
      if (!floats.empty()) {
        (is_bytes_ ? SampleAny<uint8_t> : SampleAny<float>)(source_, warp_, at, floats);
        ConvertElements(kFloat32, floats.data(), type_, band[y], count_);
      } else if (is_mask) {
        SampleFloats(source_, at, reinterpret_cast<float*>(band[y]));
      } else {
        SampleBytes(source_, at, channels_, bytes.data());
        Store(bytes.data(), band[y]);
      }
    }
  }

 private:
  void Store(const uint8_t* bytes, uint8_t* out) const {
    if (type_ == kFloat32) {
      ScaleBytes(bytes, {warp_.scale, warp_.bias}, count_, reinterpret_cast<float*>(out));
    } else if (type_ == kUInt8 && warp_.scale == 1 && warp_.bias == 0) {
      std::copy_n(bytes, count_, out);
    } else {
      ConvertElements(kUInt8, bytes, type_, out, count_, warp_.scale, warp_.bias);
    }
  }

  const Source source_;
  const Warp& warp_;
  const bool is_bytes_;
  const ElementType type_;
  const int channels_, count_;
};

absl::StatusOr<Image> WarpOnCpu(const Image& picture, const YuvAllocation* yuv, const Warp& warp,
                                const Locator& locator, const Image& result) {
  Source source = {.width = picture.width(),
                   .height = picture.height(),
                   .replicate = !warp.border,
                   .border = std::bit_cast<uint32_t>(warp.border.value_or(Warp::Color()))};
  const auto write = [&] {
    const CpuWarp cpu(picture, source, warp, result);
    return WriteBands(result, [&](const Band& band) { cpu.Write(locator, band); });
  };
  if (yuv != nullptr) {
    WEFT_ASSIGN_OR_RETURN(const HostYuv planes, HostYuv::Of(yuv->planes()));
    source.yuv = &planes.rows();
    source.pixel_bytes = 4;
    return write();
  }
  WEFT_ASSIGN_OR_RETURN(const HostRows rows, HostRows::Of(picture));
  source.pixels = rows[0];
  source.stride = rows.stride();
  source.pixel_bytes = picture.channels() * static_cast<int>(ElementSize(picture.element_type()));
  return write();
}

}  // namespace

Warper::Warper()
    : runner_(OnPixels(AffineKernel(1))),
      cubic_runner_(OnPixels(AffineKernel(2))),
      perspective_runner_(OnPixels(PerspectiveKernel())),
      yuv_runner_(OnYuv(AffineKernel(1))),
      yuv_perspective_runner_(OnYuv(PerspectiveKernel())) {}

absl::StatusOr<Image> Warper::Run(const Image& picture, const Warp& warp) {
  const bool is_bytes = picture.element_type() == kUInt8;
  WEFT_RET_CHECK(is_bytes || picture.element_type() == kFloat32);
  WEFT_ASSIGN_OR_RETURN(const Locator locator, Locator::Of(warp));
  const PixelFormat format =
      warp.drop_alpha && picture.channels() == 4 ? PixelFormat::kRgb : picture.format();
  WEFT_ASSIGN_OR_RETURN(const Image result, Image::Create(format, warp.size.width, warp.size.height,
                                                          is_bytes ? warp.type : kFloat32));
  const std::shared_ptr<YuvAllocation> yuv = PlanesToSample(picture, warp);
  if (!picture.UsesGpu()) return WarpOnCpu(picture, yuv.get(), warp, locator, result);

  const bool is_cubic = warp.sampling == Warp::kCubic;
  ElementRunner* runner = yuv ? &yuv_perspective_runner_ : &perspective_runner_;
  Arguments arguments;
  if (locator.perspective && !is_cubic)
    arguments = PerspectiveArguments(*locator.perspective, warp.size);
  if (arguments.empty()) {
    runner = yuv ? &yuv_runner_ : is_cubic ? &cubic_runner_ : &runner_;
    arguments = AffineArguments(locator.m, locator.shift);
  }
  AddSampleArguments(warp, is_bytes, arguments);
  if (!yuv) return WriteByKernel(result, *runner, {picture.tensor()}, arguments);
  WEFT_ASSIGN_OR_RETURN(const YuvSheets sheets, yuv->SheetsFor(picture.tensor().home()));
  AddYuvArguments(yuv->planes(), sheets, arguments);
  return WriteByKernel(result, picture.tensor(), *runner, {sheets.luma, sheets.cb, sheets.cr},
                       arguments);
}

}  // namespace weft::internal::image
