// The four GPU storages: what they hold, and how tensors get from each to every other.

#include "weft/formats/testing/layouts.h"
#include "weft/formats/testing/storage_contract.h"
#include "weft/framework/testing/status_matchers.h"
#include "weft/gpu/testing/raw_access.h"
#include "weft/gpu/testing/spy.h"

namespace weft {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::FieldsAre;
using ::testing::FloatNear;
using ::testing::HasSubstr;
using ::testing::Pointwise;
using enum absl::StatusCode;
using enum ElementType;
using GpuApi::kCl;
using GpuApi::kGl;
using enum GpuMemory;
using enum Layout::Kind;

std::shared_ptr<Gpu> NewGpu(GpuBudget budget = {}) {
  return ValueOrThrow(Gpu::Create(SpiedOptions(budget)));
}

template <GpuApi kApi, GpuMemory kMemory, int64_t kPinnedBytes = GpuBudget().pinned_bytes>
Placement Open() {
  return ValueOrThrow(NewGpu({.pinned_bytes = kPinnedBytes})->GetPlacement(kApi, kMemory));
}

INSTANTIATE_TEST_SUITE_P(GlBuffer, StorageContract, testing::Values(&Open<kGl, kBuffer>));
INSTANTIATE_TEST_SUITE_P(GlTexture, StorageContract, testing::Values(&Open<kGl, kTexture>));
INSTANTIATE_TEST_SUITE_P(ClBuffer, StorageContract, testing::Values(&Open<kCl, kBuffer>));
INSTANTIATE_TEST_SUITE_P(ClImage, StorageContract, testing::Values(&Open<kCl, kTexture>));
INSTANTIATE_TEST_SUITE_P(ScarcePinnedMemory, StorageContract,
                         testing::Values(&Open<kGl, kBuffer, 100'000>,
                                         &Open<kCl, kBuffer, 100'000>));

// A storage that nothing outside this file knows of.
class Shelf final : public Storage {
 public:
  using Made = absl::StatusOr<std::shared_ptr<Allocation>>;

  std::string_view name() const override { return "SHELF"; }
  Made Allocate(const TensorSpec& spec, const Layout& /*layout*/) override {
    auto box = std::make_shared<Box>();
    box->bytes.resize(spec.bytes);
    return box;
  }
  Made Upload(const TensorSpec& spec, const HostAllocation& from,
              const Layout& /*layout*/) override {
    auto box = std::make_shared<Box>();
    box->bytes.assign(from.data(), from.data() + spec.bytes);
    return box;
  }
  Made Copy(const TensorSpec& /*spec*/, const Replica& from, const Layout& /*layout*/) override {
    return std::make_shared<Box>(static_cast<Box&>(*from.allocation));
  }
  absl::StatusOr<std::shared_ptr<HostAllocation>> Download(const TensorSpec& spec,
                                                           const Replica& from) override {
    WEFT_ASSIGN_OR_RETURN(const auto made, Placement::Host().storage->Allocate(spec, {}));
    auto host = std::static_pointer_cast<HostAllocation>(made);
    std::ranges::copy(static_cast<Box&>(*from.allocation).bytes, host->data());
    return host;
  }

 private:
  struct Box : Allocation {
    std::vector<std::byte> bytes;
  };
};

std::vector<std::string> Routes(const std::vector<GpuStats::Transfer>& before,
                                const std::vector<GpuStats::Transfer>& after) {
  std::vector<std::string> routes;
  for (const GpuStats::Transfer& route : after) {
    const auto is_same = [&](const GpuStats::Transfer& old) {
      return old.from == route.from && old.to == route.to && old.count == route.count;
    };
    if (std::ranges::none_of(before, is_same)) routes.push_back(route.from + ">" + route.to);
  }
  return routes;
}

TEST(ConversionTest, EveryStorageReachesEveryOtherByTheShortestRoute) {
  const auto gpu = NewGpu();
  std::vector<Placement> places = {Placement::Host(), {std::make_shared<Shelf>()}};
  for (const GpuApi api : {kGl, kCl}) {
    for (const GpuMemory memory : {kBuffer, kTexture}) {
      places.push_back(ValueOrThrow(gpu->GetPlacement(api, memory)));
    }
  }
  const Tensor original = TensorOfRandomBytes(kFloat32, {2, 3, 7, 5});
  const int64_t finishes = Finishes();
  for (const Placement& from : places) {
    for (const Placement& to : places) {
      if (from == to) continue;
      const std::string source(from.storage->name());
      const std::string target(to.storage->name());
      SCOPED_TRACE(testing::Message() << source << " to " << target);
      const Tensor start = OnlyAt(from, original);
      const GpuStats before = gpu->Stats();
      const Tensor end = OnlyAt(to, start);
      const GpuStats after = gpu->Stats();

      std::vector<std::string> transfers;
      std::vector<std::string> conversions;
      if (source.starts_with(target.substr(0, 3))) {
        conversions.push_back(std::string(source).append(">").append(target));
      } else {
        if (source[2] == '_') transfers.push_back(source + ">HOST");
        if (target[2] == '_') transfers.push_back("HOST>" + target);
      }
      EXPECT_THAT(Routes(before.transfers, after.transfers),
                  testing::UnorderedElementsAreArray(transfers));
      EXPECT_EQ(Routes(before.conversions, after.conversions), conversions);
      EXPECT_EQ(ReadBytes(end), ReadBytes(original));
    }
  }
  EXPECT_EQ(Finishes(), finishes);
}

class StoragesTest : public testing::TestWithParam<std::tuple<GpuApi, GpuMemory>> {
 protected:
  static GpuApi api() { return std::get<0>(GetParam()); }
  static GpuMemory memory() { return std::get<1>(GetParam()); }
  Placement Place() const { return ValueOrThrow(gpu_->GetPlacement(api(), memory())); }

  std::vector<float> Lanes(const Tensor& tensor, const Layout& layout) {
    if (api() == kGl) {
      return RawLanes(ValueOrThrow(GlContext::Create(*gpu_)), tensor, memory(), layout, footprint_);
    }
    return RawLanes(ValueOrThrow(ClQueue::Create(*gpu_)), tensor, memory(), layout, footprint_);
  }

  std::shared_ptr<Gpu> gpu_ = NewGpu();
  Footprint footprint_;
};
using TexturesTest = StoragesTest;

std::string NameOf(const testing::TestParamInfo<StoragesTest::ParamType>& info) {
  const auto [api, memory] = info.param;
  return std::string(api == kGl ? "Gl" : "Cl") + (memory == kBuffer ? "Buffer" : "Texture");
}
INSTANTIATE_TEST_SUITE_P(, StoragesTest,
                         testing::Combine(testing::Values(kGl, kCl),
                                          testing::Values(kBuffer, kTexture)),
                         NameOf);
INSTANTIATE_TEST_SUITE_P(, TexturesTest,
                         testing::Combine(testing::Values(kGl, kCl), testing::Values(kTexture)),
                         NameOf);

TEST_P(StoragesTest, HoldsEachLayoutByItsFormula) {
  for (const LayoutCase& test : LayoutCases()) {
    const Tensor original = test.MakeTensor();
    // Leaves rubbish in the pools, which spare lanes must not show.
    OnlyAt(Place().With(test.layout), TensorOfRandomBytes(kFloat32, original.shape()));
    const Tensor packed = OnlyAt(Place().With(test.layout), original);
    EXPECT_EQ(Lanes(packed, test.layout), test.ExpectedLanes()) << test;
    EXPECT_THAT(footprint_, FieldsAre(test.layout.half_precision ? kFloat16 : kFloat32, testing::_,
                                      test.textures, test.width, test.height, testing::_))
        << test;
    EXPECT_EQ(ReadBytes(packed), ReadBytes(original)) << test;
  }
}

TEST_P(StoragesTest, GoesFromEachLayoutToAnyOtherOnTheDevice) {
  const Tensor original = TensorOfRandomBytes(kUInt8, {2, 6, 7, 5});
  Tensor tensor = original;
  for (const Layout& layout :
       {Layout{kPhwc4}, Layout{.kind = kTiled, .axes = Layout::Axes::kNchw, .tile_y = 3},
        Layout{kDense}, Layout{kLinearized}, Layout{kNc4hw4}, Layout{kAligned}}) {
    tensor = OnlyAt(Place().With(layout), tensor);
  }
  tensor = OnlyAt(Place().With({kPhwc4}), ValueOrThrow(tensor.Reshape({4, 5, 7, 3})));
  EXPECT_EQ(gpu_->Stats().transfers.size(), 1);
  EXPECT_EQ(ReadBytes(tensor), ReadBytes(original));
}

TEST_P(StoragesTest, RoundsToHalfPrecisionAsTheHostDoes) {
  Tensor tensor = TensorOfRandomBytes(kFloat32, {50, 40, 3});
  // From below the smallest float16 to above the largest, and half of them near a tie.
  for (const auto view = tensor.GetCpuWriteView(); uint32_t& bits : view.elements<uint32_t>()) {
    bits = (bits & (bits % 2 == 0 ? 0x807ff000 : 0x807fffff)) | (100 + bits % 45) << 23;
  }
  Placement place = Place();
  place.layout.half_precision = true;
  const Tensor rounded = ValueOrThrow(tensor.WithHome(place));
  EXPECT_FALSE(rounded.ready_on_cpu());
  EXPECT_TRUE(ReadBytes(rounded) ==
              ReadBytes(OnlyAt(Placement::Host().With({.half_precision = true}), tensor)));
}

TEST_P(StoragesTest, SteadyStateAllocatesAndCompilesNothing) {
  const auto frame = [&] {
    Tensor tensor = ValueOrThrow(Tensor::CreateFor(Place(), kUInt8, {90, 160, 3}));
    std::ranges::fill(tensor.GetCpuWriteView().bytes(), std::byte{5});
    EXPECT_EQ(ReadBytes(OnlyAt(Place(), tensor)).back(), 5);
  };
  frame();
  const GpuStats first = gpu_->Stats();
  for (int i = 0; i < 100; ++i) frame();
  // A pool takes a second or third block when it finds the first still busy.
  const GpuStats warm = gpu_->Stats();
  EXPECT_LE(warm.allocations, 3 * first.allocations);
  EXPECT_EQ(warm.programs_compiled, first.programs_compiled);
}

TEST_P(StoragesTest, PinnedMemoryIsLentWithinItsBudget) {
  gpu_ = NewGpu({.pinned_bytes = 3 << 10});
  const Placement place = Place();
  std::vector<Tensor> held;
  for (int i = 0; i < 10; ++i) {
    held.push_back(ValueOrThrow(Tensor::CreateFor(place, kUInt8, {16, 16, 4})));
    std::ranges::fill(held.back().GetCpuWriteView().elements<uint8_t>(), i);
  }
  EXPECT_EQ(gpu_->Stats().allocations, 3);
  for (int i = 0; i < 10; ++i) EXPECT_EQ(ReadBytes(OnlyAt(place, held[i])).back(), i);
}

TEST_P(StoragesTest, ATensorPastTheDevicesLimitIsRefusedAndKept) {
  gpu_ = NewGpu({.buffer_bytes = 4096});
  Tensor tensor = TensorOfRandomBytes(kUInt8, {50, 25, 4});
  EXPECT_THAT(tensor.Update<PlacementView>(Place()),
              StatusIs(kResourceExhausted, AllOf(HasSubstr("5000"), HasSubstr("4096"))));
  EXPECT_EQ(ReadBytes(tensor).size(), 5000);
}

TEST_P(TexturesTest, AreReadAsNormalized) {
  const Layout layout = {.kind = kAligned, .normalized = true};
  const auto check = [&]<typename T>(ElementType type, std::vector<T> values,
                                     const std::vector<float>& read) {
    const Tensor tensor = ValueOrThrow(WrapHostMemory(type, {1, 1, 3}, values.data()));
    const Tensor moved = OnlyAt(Place().With(layout), tensor);
    EXPECT_THAT(Lanes(moved, layout), Pointwise(FloatNear(1e-6), read)) << type;
    EXPECT_EQ(ReadBytes(moved), ReadBytes(tensor)) << type;
  };
  check(kUInt8, std::vector<uint8_t>{255, 51, 1}, {1, 0.2, 1 / 255.0, 0});
  check(kInt8, std::vector<int8_t>{127, -128, 1}, {1, -1, 1 / 127.0, 0});
  check(kUInt16, std::vector<uint16_t>{65535, 13107, 1}, {1, 0.2, 1 / 65535.0, 0});
  check(kInt16, std::vector<int16_t>{32767, -32768, 1}, {1, -1, 1 / 32767.0, 0});
}

TEST_P(TexturesTest, WhatIsTooWideIsLinearizedAndCounted) {
  gpu_ = NewGpu({.texture_side = 64});
  const LayoutCase test = {1, 8, 3, 65, {kLinearized}, 1, 16, 25};
  const Tensor tensor = OnlyAt(Place(), test.MakeTensor());
  EXPECT_EQ(Lanes(tensor, {kAligned}), test.ExpectedLanes());
  EXPECT_TRUE(footprint_.linearized);
  EXPECT_EQ(gpu_->Stats().linearized_textures, 1);
  EXPECT_THAT(tensor.WithHome(Place().With({kPhwc4})),
              StatusIs(kResourceExhausted, AllOf(HasSubstr("65x6"), HasSubstr("64x64"))));
}

TEST_P(TexturesTest, MayBeLargerThanAKernelCanBind) {
  const Tensor tensor = TensorOfRandomBytes(kFloat32, {2900, 2901, 4});  // Over Mesa's 128 MiB.
  EXPECT_TRUE(ReadBytes(OnlyAt(Place(), tensor)) == ReadBytes(tensor));
  EXPECT_THAT(gpu_->Stats().transfers,
              ElementsAre(FieldsAre("HOST", testing::_, 1, tensor.bytes()),
                          FieldsAre(testing::_, "HOST", 1, tensor.bytes())));
}

}  // namespace
}  // namespace weft
