#include <cmath>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "weft/formats/gpu_buffer.h"
#include "weft/formats/image_frame.h"
#include "weft/formats/raster/testing/naive.h"
#include "weft/formats/raster/testing/random_case.h"
#include "weft/formats/testing/tensors.h"
#include "weft/framework/calculator_graph.h"
#include "weft/framework/testing/status_matchers.h"
#include "weft/gpu/gpu_service.h"

namespace weft::internal::raster {
namespace {

using std::abs;
using std::min;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using enum ElementType;
using enum Layout::Kind;
using Ops = std::vector<Op>;
using Tensors = std::vector<Tensor>;

template <typename T>
Tensor Holding(ElementType type, const std::vector<T>& values) {
  Tensor tensor(type, {std::ssize(values)});
  std::ranges::copy(values, tensor.GetCpuWriteView().buffer<T>());
  return tensor;
}

template <typename T>
std::vector<T> Elements(const Tensor& tensor) {
  const auto view = tensor.GetCpuReadView();
  return {view.elements<T>().begin(), view.elements<T>().end()};
}

class KernelCalculatorTest : public testing::TestWithParam<GpuApi> {
 protected:
  absl::Status Start(const std::string& options, int inputs, int outputs) {
    std::string ports;
    for (int i = 0; i < inputs; ++i) absl::StrAppend(&ports, " input_stream: 'in", i, "'");
    for (int i = 0; i < outputs; ++i) absl::StrAppend(&ports, " output_stream: 'out", i, "'");
    graph_ = std::make_unique<CalculatorGraph>();
    WEFT_ASSIGN_OR_RETURN(
        GraphSource source,
        ParseGraph(absl::Substitute("$0 node { calculator: 'KernelCalculator' $0 node_options { "
                                    "[type.googleapis.com/weft.KernelCalculatorOptions] { $1 } } }",
                                    ports, options)));
    WEFT_RETURN_IF_ERROR(graph_->Initialize(std::move(source)));
    WEFT_RETURN_IF_ERROR(graph_->SetServiceObject(kGpuService, gpu_));
    return graph_->StartRun();
  }

  absl::StatusOr<Tensors> Process(const Tensors& inputs) {
    PacketMap packets;
    for (const Tensor& input : inputs)
      packets.emplace(absl::StrCat("in", packets.size()), MakePacket<Tensor>(input));
    WEFT_ASSIGN_OR_RETURN(const PacketMap results, graph_->Process(Timestamp(time_++), packets));
    Tensors outputs;
    for (const auto& [name, packet] : results) outputs.push_back(packet.Get<Tensor>());
    return outputs;
  }

  absl::StatusOr<Tensor> Run(const std::string& options, const Tensor& input) {
    WEFT_RETURN_IF_ERROR(Start(options, 1, 1));
    WEFT_ASSIGN_OR_RETURN(const Tensors outputs, Process({input}));
    return outputs.at(0);
  }

  Placement Place(GpuMemory memory, const Layout& layout) {
    return ValueOrThrow(gpu_->GetPlacement(GetParam(), memory)).With(layout);
  }

  int64_t Dispatches() const { return gpu_->Stats().gl_dispatches + gpu_->Stats().cl_dispatches; }

  std::shared_ptr<Gpu> gpu_ = ValueOrThrow(Gpu::Create({.api = GetParam(), .program_cache = ""}));
  std::unique_ptr<CalculatorGraph> graph_;
  int64_t time_ = 0;
};

INSTANTIATE_TEST_SUITE_P(, KernelCalculatorTest, testing::Values(GpuApi::kGl, GpuApi::kCl),
                         [](const auto& info) { return info.param == GpuApi::kGl ? "Gl" : "Cl"; });

TEST_P(KernelCalculatorTest, OneBodyServesEveryStorageLayoutAndShape) {
  WEFT_ASSERT_OK(Start(R"(
      index: ["n", "y", "x", "c"] input { name: "src" } output { name: "dst" like: "src" }
      constant { name: "gain" shape: [2, 1] value: [1, -2] } parameter { name: "lift" value: 4 }
      body: "dst = src(n, y, x - 1, src_size(-1) - 1 - c) * gain(n, 7) + lift;")",
                       1, 1));
  const Ops same = {Flip{{3}}, Pad{{0, 0, 1, 0, 0, 0, -1, 0}, Pad::Mode::kEdge},
                    Cast{kFloat32, {1, -2}, {4}, 0}};
  const Layout layouts[] = {{},
                            {kPhwc4},
                            {kNc4hw4, Layout::Axes::kNchw},
                            {.kind = kLinearized, .half_precision = true},
                            {.kind = kTiled, .tile_x = 2, .tile_y = 2}};
  for (const GpuMemory memory : {GpuMemory::kBuffer, GpuMemory::kTexture}) {
    for (const Layout& layout : layouts) {
      for (const Shape& shape : {Shape{2, 5, 7, 3}, Shape{2, 3, 2, 21}}) {
        const Tensor input = OnlyAt(Place(memory, layout), RandomTensor(kFloat32, shape, 1));
        const int64_t before = Dispatches();
        WEFT_ASSERT_OK_AND_ASSIGN(const Tensors outputs, Process({input}));
        if (memory == GpuMemory::kBuffer || layout.kind != kTiled) {
          EXPECT_EQ(Dispatches() - before, 1);
        }
        EXPECT_EQ(outputs[0].home().storage, input.home().storage);
        EXPECT_EQ(outputs[0].home().layout.kind, layout.kind);
        EXPECT_EQ(Difference(outputs[0], RunNaively(same, {input})), "") << layout.kind << shape;
      }
    }
  }
}

TEST_P(KernelCalculatorTest, NewShapesCompileNothing) {
  WEFT_ASSERT_OK(
      Start("index: 'i' input { name: 'a' } output { name: 'b' } body: 'b = a(i) + 1.0;'", 1, 1));
  for (const int64_t size : {1, 0, 5, 1000}) {
    WEFT_ASSERT_OK_AND_ASSIGN(const Tensors outputs,
                              Process({TensorOf(std::vector<uint8_t>(size, 6))}));
    EXPECT_EQ(ReadBytes(outputs[0]), std::vector<uint8_t>(size, 7));
  }
  EXPECT_EQ(gpu_->Stats().programs_compiled, 1);
}

TEST_P(KernelCalculatorTest, ReadsAndStoresEveryKindOfValue) {
  WEFT_ASSERT_OK(Start(R"(
      index: "i"
      input { name: "big" integer: true } input { name: "unit" normalized: true } input { name: "wide" }
      output { name: "next" integer: true }
      output { name: "bytes" type: UINT8 }
      output { name: "same" like: "unit" normalized: true }
      output { name: "fraction" type: FLOAT64 }
      body: "next = big(i) + 1; bytes = wide(i); same = unit(i); fraction = unit(i);")",
                       3, 4));
  const Tensor unit = Holding<uint8_t>(kUInt8, {0, 255, 1, 128, 254});
  WEFT_ASSERT_OK_AND_ASSIGN(const Tensors outputs,
                            Process({Holding<int32_t>(kInt32, {1 << 30, -7, 0, 1, 2}),
                                     OnlyAt(Place(GpuMemory::kTexture, {.normalized = true}), unit),
                                     Holding<double>(kFloat64, {0.5, 1.5, -3, 300, NAN})}));
  EXPECT_THAT(Elements<int32_t>(outputs[0]), ElementsAre((1 << 30) + 1, -6, 1, 2, 3));
  EXPECT_THAT(ReadBytes(outputs[1]), ElementsAre(0, 2, 0, 255, 0));
  EXPECT_EQ(ReadBytes(outputs[2]), ReadBytes(unit));
  EXPECT_THAT(Elements<double>(outputs[3]),
              ElementsAre(0, 1, testing::DoubleNear(1 / 255.0, 1e-9), testing::_, testing::_));
}

TEST_P(KernelCalculatorTest, AnObjectThatIsReadAndWrittenReadsItsOldElements) {
  const Tensor input = OnlyAt(Place(GpuMemory::kTexture, {}), TensorOf({1, 2, 3, 4, 5}));
  WEFT_ASSERT_OK_AND_ASSIGN(const Tensor sums, Run(R"(
      index: "i" input { name: "v" integer: true } output { name: "v" }
      body: "if (i > 0) v += v(i - 1);")",
                                                   input));
  EXPECT_THAT(ReadBytes(sums), ElementsAre(1, 3, 5, 7, 9));
  EXPECT_THAT(ReadBytes(input), ElementsAre(1, 2, 3, 4, 5));
}

TEST_P(KernelCalculatorTest, AnOutputCanKeepSomeExtentsAndABodyCanReturn) {
  const Tensor input = ValueOrThrow(TensorOf({1, 2, 3, 4, 5, 6}).Reshape({3, 2}));
  WEFT_ASSERT_OK_AND_ASSIGN(const Tensor sums, Run(R"(
      index: ["y", "x"] input { name: "a" } output { name: "b" like: "a" shape: [0, 1] }
      parameter { name: "min" value: 9 }
      body: "b = a(y, 0) + a(y, 1); if (y == 1) return; else b = abs(b - min);")",
                                                   input));
  EXPECT_EQ(sums.shape(), Shape({3, 1}));
  EXPECT_THAT(ReadBytes(sums), ElementsAre(6, 7, 2));
}

TEST_P(KernelCalculatorTest, TheLanguageMeansTheSameInBoth) {
  const std::pair<const char*, double> cases[] = {
      {"abs(-in(0))", 2.5},
      {"to_float(abs(-3))", 3},
      {"round(in(0))", 2},
      {"floor(-in(0))", -3},
      {"ceil(in(0))", 3},
      {"trunc(-in(0))", -2},
      {"fract(-in(0) - 0.25)", 0.25},
      {"mod(-in(0), 2.0)", 1.5},
      {"sign(-in(0))", -1},
      {"clamp(in(0), 0.0, 1.0)", 1},
      {"mix(1.0, in(0), 0.5)", 1.75},
      {"step(3.0, in(0))", 0},
      {"smoothstep(2.0, 3.0, in(0))", 0.5},
      {"min(in(0), 2.0) + max(in(0), 2.0)", 4.5},
      {"to_float(clamp(to_int(-in(0)), -9, 9) + min(1, 2))", -1},
      {"sqrt(in(0))", std::sqrt(2.5)},
      {"pow(in(0), 2.0)", 6.25},
      {"exp(in(0)) + exp2(in(0))", std::exp(2.5) + std::exp2(2.5)},
      {"log(in(0)) + log2(in(0))", std::log(2.5) + std::log2(2.5)},
      {"sin(in(0)) + cos(in(0)) + tan(in(0))", std::sin(2.5) + std::cos(2.5) + std::tan(2.5)},
      {"asin(0.2 * in(0)) + acos(0.2 * in(0)) + atan(in(0))", M_PI / 2 + std::atan(2.5)},
      {"atan2(in(0), -1.0)", std::atan2(2.5, -1)},
      {"tanh(in(0))", std::tanh(2.5)},
      {"half + x", 3.5},
      {"clamp(in(0), 0, 2) + max(3, in(0))", 5},
      {"float(int(in(0)))", 2},
      {"to_float(out_size(0) > 9 ? 1 : 0)", 1}};
  std::string body = "float half = 0.0; for (int sample = 0; sample < 2; ++sample) half += 0.25; ";
  for (size_t i = 0; i < std::size(cases); ++i)
    absl::SubstituteAndAppend(&body, "if (y == $0) out = $1; ", i, cases[i].first);
  WEFT_ASSERT_OK_AND_ASSIGN(
      const Tensor results,
      Run(absl::Substitute("index: 'y' input { name: 'in' } output { name: 'out' shape: $0 } "
                           "parameter { name: 'x' value: 3 } body: '$1'",
                           std::size(cases), body),
          Holding<float>(kFloat32, {2.5})));
  for (size_t i = 0; i < std::size(cases); ++i) {
    EXPECT_NEAR(Elements<float>(results)[i], cases[i].second, 1e-3) << cases[i].first;
  }
}

TEST_P(KernelCalculatorTest, ARemainderHasTheSignOfItsDividend) {
  // The compiler of this test gives each statement's right result.
  std::string body =
      "const int kTwo = 7 % 5; int r = 0; int n = in(0); int d = in(1); int t[kTwo];";
  std::vector<int32_t> expected;
#define CASE(...)                                                                     \
  {                                                                                   \
    [[maybe_unused]] int r = 0, n = -7, d = 5, t[2];                                  \
    __VA_ARGS__;                                                                      \
    absl::StrAppend(&body, "if (i == ", expected.size(), ") { " #__VA_ARGS__ "; } "); \
    expected.push_back(r);                                                            \
  }
  CASE(r = n % d)
  CASE(r = n % 4 + -7 % 3)
  CASE(r = -n % -d)
  CASE(r = 100 - 3 * n % d * 2)
  CASE(r = 90 / -d * -n % 11 % d)
  CASE(r = (n - 1) % (d % 3 + 1) + min(n, 0) % abs(d))
  CASE(t[1] = n; r = t[d % 2] % ~d)
  CASE(r = n++ % d; r = r * 100 + n)
  CASE(r = d++ - --n % 3; r = r * 100 + n)
  CASE(r = n; if (d > 0) r %= d > 9 ? 2 : d - 1)
  CASE(t[0] = n; t[1] = 1; t[r++] %= d; r += t[0] * 10)
  CASE(for (r = n; r < -3; r %= d, d = 0) n = 0)
#undef CASE
  WEFT_ASSERT_OK_AND_ASSIGN(
      const Tensor results,
      Run(absl::Substitute("index: 'i' input { name: 'in' integer: true } "
                           "output { name: 'out' integer: true type: INT32 shape: $0 } "
                           "body: '$1 /* 5 % */ out = r; // %('",
                           expected.size(), body),
          Holding<int32_t>(kInt32, {-7, 5})));
  EXPECT_EQ(Elements<int32_t>(results), expected);
}

TEST_P(KernelCalculatorTest, ACompileErrorGivesTheLineOfTheBody) {
  const auto error = [&](const std::string& body) {
    return Run("index: 'i' input { name: 'a' } output { name: 'b' } body: '" + body + "'",
               TensorOf({1}))
        .status()
        .ToString();
  };
  EXPECT_THAT(error(R"(float f;\n\n  b = f + misspelt;\nb += 1.0;)"),
              HasSubstr("line 3 of the body, `b = f + misspelt;`"));
  EXPECT_THAT(error(R"(b = 1.0;\nb = a(i, i);)"), HasSubstr("line 2 of the body"));
  EXPECT_THAT(error(R"(b = 1.0;\ncontinue;)"), HasSubstr("line 2 of the body"));
  EXPECT_THAT(error("float b = 1.0;"),
              AllOf(HasSubstr("line 1 of the body"), Not(HasSubstr("weft_"))));
  EXPECT_THAT(error(R"(b = float(i % 2);\nb = b % 2.0;)"), HasSubstr("line 2 of the body"));
  EXPECT_THAT(error(R"(b = 1.0;\nb = float(i %);)"), HasSubstr("line 2 of the body"));
  EXPECT_THAT(error("b = 1.0"), HasSubstr("line 1 of the body"));
}

TEST_P(KernelCalculatorTest, ItAndRasterTakeImageFramesAndGpuBuffers) {
  CalculatorGraph graph(ValueOrThrow(ParseGraph(R"(
      input_stream: "in" output_stream: ["doubled", "flipped"]
      node { calculator: "KernelCalculator" input_stream: "in" output_stream: "doubled"
             node_options { [type.googleapis.com/weft.KernelCalculatorOptions] {
               index: ["y", "x", "c"] input { name: "a" } output { name: "b" }
               body: "b = 2.0 * a(y, x, c);" } } }
      node { calculator: "RasterCalculator" input_stream: "in" output_stream: "flipped"
             node_options { [type.googleapis.com/weft.RasterCalculatorOptions] {
               op { flip { axes: 0 } } } } })")));
  WEFT_ASSERT_OK(graph.SetServiceObject(kGpuService, gpu_));
  WEFT_ASSERT_OK(graph.StartRun());
  const uint8_t pixels[] = {1, 2, 3, 4, 5, 6};
  ImageFrame padded;
  padded.CopyPixelData(ImageFormat::SRGB, 1, 2, pixels, 16);
  for (const Packet& in :
       {MakePacket<ImageFrame>(padded), MakePacket<GpuBuffer>(ValueOrThrow(padded.ToImage()))}) {
    WEFT_ASSERT_OK_AND_ASSIGN(PacketMap out, graph.Process(Timestamp(time_++), {{"in", in}}));
    EXPECT_THAT(ReadBytes(out["doubled"].Get<Tensor>()), ElementsAre(2, 4, 6, 8, 10, 12));
    EXPECT_THAT(ReadBytes(out["flipped"].Get<Tensor>()), ElementsAre(4, 5, 6, 1, 2, 3));
    EXPECT_EQ(out["flipped"].Get<Tensor>().pixel_format(), PixelFormat::kRgb);
  }
}

TEST_P(KernelCalculatorTest, RefusesWhatCannotWork) {
  const std::pair<const char*, const char*> cases[] = {
      {"output { name: 'b' }", "the options name 0 and 1"},
      {"input { name: 'a b' } output { name: 'b' }", "\"a b\" is no name"},
      {"input { name: 'i' } output { name: 'b' }", "name i is used twice"},
      {"input { name: 'a' } output { name: 'a_size' }", "name a_size is used twice"},
      {"input { name: 'a' integer: true normalized: true } output { name: 'b' }", "cannot be both"},
      {"input { name: 'a' } output { name: 'b' like: 'c' }", "\"c\", which is no input"},
      {"input { name: 'a' } output { name: 'b' shape: -1 }", "output b"},
      {"input { name: 'a' } output { name: 'b' } constant { name: 'k' shape: 3 value: 1 }",
       "[3] does not suit 1 values"},
      {"input { name: 'a' } output { name: 'b' shape: [2, 2] }",
       "b is [2, 2], but there are 1 index names"},
      {"input { name: 'a' } output { name: 'a' shape: 2 }", "a is [1], but output a is [2]"},
  };
  for (const auto& [options, message] : cases) {
    EXPECT_THAT(
        Run(absl::StrCat("index: 'i' body: ';' ", options), TensorOf({1})).status().ToString(),
        HasSubstr(message));
  }
  const std::string sound =
      "index: 'i' body: ';' input { name: 'a' } output { name: 'b' shape: 1 }";
  EXPECT_THAT(Run(sound, TensorOf({})).status().ToString(), HasSubstr("no element to read"));
  gpu_ = ValueOrThrow(Gpu::Create({.api = GpuApi::kNone}));
  EXPECT_THAT(Run(sound, TensorOf({1})).status().ToString(),
              HasSubstr("needs OpenGL ES or OpenCL"));
}

class DefaultGpuTest : public KernelCalculatorTest {
 protected:
  static Tensor Flat(const Shape& shape, uint8_t value) {
    return ValueOrThrow(TensorOf(std::vector<uint8_t>(shape.num_elements(), value)).Reshape(shape));
  }
};

INSTANTIATE_TEST_SUITE_P(, DefaultGpuTest, testing::Values(GpuApi::kAuto));

TEST_P(DefaultGpuTest, OneElementCanBeTheMeanOfAWholePicture) {
  WEFT_ASSERT_OK_AND_ASSIGN(const Tensor mean, Run(R"(
      index: "i" input { name: "src" } output { name: "dst" shape: 1 type: FLOAT32 }
      body: "for (int y = 0; y < src_size(0); ++y) "
            "for (int x = 0; x < src_size(1); ++x) dst += src(y, x, 0);"
            "dst /= to_float(src_size(0) * src_size(1));")",
                                                   Flat({480, 640, 3}, 200)));
  EXPECT_THAT(Elements<float>(mean), ElementsAre(testing::FloatEq(200)));
}

}  // namespace
}  // namespace weft::internal::raster
