// Layouts on the host, and memory that belongs to others.

#include <cmath>
#include <numeric>

#include "weft/formats/dlpack.h"
#include "weft/formats/memory/dlpack_versioned.h"
#include "weft/formats/testing/layouts.h"
#include "weft/formats/testing/tensors.h"
#include "weft/formats/wrap.h"
#include "weft/framework/testing/status_matchers.h"

namespace weft {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::FieldsAre;
using ::testing::HasSubstr;
using enum absl::StatusCode;
using enum ElementType;
using enum Layout::Kind;

absl::StatusOr<Footprint> InTexture(const Shape& shape, const Layout& layout, int64_t side,
                                    ElementType type = kFloat32) {
  return FootprintOf(Tensor(type, shape).spec(), layout, side);
}

auto IsTexture(int64_t width, int64_t height, bool linearized) {
  return FieldsAre(testing::_, testing::_, 1, width, height, linearized);
}

TEST(LayoutTest, TheHostHoldsEachLayoutByItsFormula) {
  for (const LayoutCase& test : LayoutCases()) {
    const Tensor original = test.MakeTensor();
    const Tensor packed = OnlyAt(Placement::Host().With(test.layout), original);
    const auto view = ValueOrThrow(packed.Read<HostView>(test.layout));
    EXPECT_EQ(ToFloats(view.bytes(), test.layout.half_precision ? kFloat16 : kFloat32),
              test.ExpectedLanes())
        << test;
    EXPECT_EQ(ReadBytes(packed), ReadBytes(original)) << test;
  }
}

TEST(LayoutTest, EveryRankFoldsIntoImages) {
  EXPECT_THAT(*InTexture({}, {kAligned}, 64), IsTexture(1, 1, false));
  EXPECT_THAT(*InTexture({7}, {kAligned}, 64), IsTexture(1, 7, false));
  EXPECT_THAT(*InTexture({7, 9}, {kAligned}, 64), IsTexture(3, 7, false));
  EXPECT_THAT(*InTexture({7, 9, 5}, {kAligned}, 64), IsTexture(18, 7, false));
  EXPECT_THAT(*InTexture({2, 3, 1, 7, 9, 5}, {kAligned}, 64), IsTexture(18, 42, false));
  EXPECT_EQ(InTexture({3, 0, 3}, {kAligned}, 64)->textures, 0);
}

TEST(LayoutTest, WhatIsTooLargeIsLinearizedOrRefusedWithBothSizes) {
  EXPECT_THAT(*InTexture({1, 3, 65, 4}, {kAligned}, 64), IsTexture(8, 25, true));
  EXPECT_THAT(*InTexture({3000}, {kAligned}, 64), IsTexture(64, 47, true));  // Not 32 by 94.
  EXPECT_THAT(*InTexture({1, 40, 4}, {kAligned}, 64, kFloat64), IsTexture(4, 10, true));
  EXPECT_THAT(InTexture({4097}, {kAligned}, 64),
              StatusIs(kResourceExhausted, AllOf(HasSubstr("64x65"), HasSubstr("64x64"))));
  EXPECT_THAT(InTexture({3, 40, 8}, {.kind = kTiled, .tile_x = 2}, 64),
              StatusIs(kResourceExhausted, AllOf(HasSubstr("80x3"), HasSubstr("64x64"))));
}

TEST(LayoutTest, FieldsThatDoNotSuitAreRefused) {
  EXPECT_THAT(InTexture({4}, {.kind = kTiled, .tile_x = 0}, 64),
              StatusIs(kInvalidArgument, HasSubstr("from 1 to 256")));
  EXPECT_THAT(InTexture({4}, {.normalized = true}, 64, kInt32),
              StatusIs(kInvalidArgument, HasSubstr("not int32")));
}

TEST(LayoutTest, AReshapeSharesOnlyDenseCopies) {
  const LayoutCase test = LayoutCases().front();
  const Placement packed = Placement::Host().With(test.layout);
  const Tensor tensor = OnlyAt(packed, test.MakeTensor());
  const Tensor reshaped = ValueOrThrow(tensor.Reshape({1, 5, 3, 4}));
  EXPECT_FALSE(reshaped.IsCurrent(packed));
  // With four channels, the packed order is the dense one.
  const auto view = ValueOrThrow(reshaped.Read<HostView>(test.layout));
  EXPECT_EQ(ToFloats(view.bytes(), kFloat32),
            ToFloats(test.MakeTensor().GetCpuReadView().bytes(), kFloat32));
  EXPECT_TRUE(tensor.IsCurrent(packed));
}

TEST(LayoutTest, HalfPrecisionMakesNewContentsAndOnlyOnRequest) {
  float values[] = {2049, 2051, 0.1F, 1e6F, 1e-7F};
  const Tensor exact = ValueOrThrow(WrapHostMemory(kFloat32, {5}, values));
  const Layout half = {.half_precision = true};
  EXPECT_THAT(exact.Read<HostView>(half), StatusIs(kFailedPrecondition, HasSubstr("WithHome")));

  const Tensor rounded = ValueOrThrow(exact.WithHome(Placement::Host().With(half)));
  EXPECT_FALSE(rounded.SharesContentsWith(exact));
  EXPECT_THAT(ToFloats(rounded.GetCpuReadView().bytes(), kFloat32),
              ElementsAre(2048, 2052, 0x1.998p-4F, INFINITY, 0x1p-23F));
  EXPECT_EQ(exact.GetCpuReadView().buffer<float>()[0], 2049);
  EXPECT_TRUE(rounded.WithHome(Placement::Host().With({.kind = kPhwc4, .half_precision = true}))
                  ->SharesContentsWith(rounded));
}

TEST(TensorTest, HoldsMoreThanFourGiB) {
  const int64_t count = (int64_t{1} << 32) + 5;
  Tensor tensor(kUInt8, {count});
  tensor.GetCpuWriteView().elements<uint8_t>().back() = 7;
  EXPECT_EQ(tensor.GetCpuReadView().buffer<uint8_t>()[count - 1], 7);
  EXPECT_EQ(InTexture({count}, {kDense}, 1 << 16, kUInt8)->height, (1 << 15) + 1);
}

TEST(TensorTest, QuantizationParametersGoWithTheHandle) {
  Tensor tensor(kInt8, {4}, {.scale = 0.5, .zero_point = 3});
  tensor.GetCpuWriteView();
  EXPECT_THAT(tensor.Reshape({2, 2})->WithHome(Placement::Host())->quantization_parameters(),
              FieldsAre(0.5, 3));
}

TEST(WrapTest, SharesTheMemoryAfterItsFenceAndReleasesItAfterItsLastView) {
  uint8_t memory[3] = {};
  int released = 0;
  const auto ready = [&] {
    std::iota(memory, memory + 3, memory[0] + 1);
    return absl::OkStatus();
  };
  Tensor tensor =
      ValueOrThrow(WrapHostMemory(kUInt8, {3}, memory, {.release = [&] { ++released; }}, ready));
  EXPECT_THAT(ReadBytes(tensor), ElementsAre(1, 2, 3));
  {
    const auto view = std::exchange(tensor, {}).GetCpuReadView();
    EXPECT_EQ(view.buffer<uint8_t>(), memory);
    EXPECT_EQ(memory[0], 1);
    EXPECT_EQ(released, 0);
  }
  EXPECT_EQ(released, 1);
}

TEST(WrapTest, OnlyWritableMemoryIsWritten) {
  for (const bool writable : {false, true}) {
    uint8_t memory[] = {1, 2};
    Tensor tensor = ValueOrThrow(WrapHostMemory(kUInt8, {2}, memory, {.writable = writable}));
    tensor.Update<HostView>()->buffer<uint8_t>()[0] = 9;
    EXPECT_THAT(ReadBytes(tensor), ElementsAre(9, 2));
    EXPECT_EQ(memory[0], writable ? 9 : 1);
  }
}

TEST(WrapTest, BadMemoryIsRefusedAndNotReleased) {
  float memory[8] = {};
  const auto wrap = [&](void* data, int64_t stride) {
    return WrapHostMemory(kFloat32, {2, 3}, data,
                          {.layout = Layout{.row_stride = stride}, .release = [] { FAIL(); }});
  };
  EXPECT_THAT(wrap(memory, 8), StatusIs(kInvalidArgument, HasSubstr("rows have 12 bytes")));
  EXPECT_THAT(wrap(memory, 14), StatusIs(kInvalidArgument, HasSubstr("stride of 14")));
  EXPECT_THAT(wrap(memory, -16), StatusIs(kInvalidArgument, HasSubstr("stride of -16")));
  EXPECT_THAT(wrap(nullptr, 0), StatusIs(kInvalidArgument, HasSubstr("address")));
}

TEST(DlpackTest, AnExportSharesTheElementsAndOutlivesWrites) {
  Tensor tensor = ValueOrThrow(TensorOf({1, 2, 3, 4, 5, 6}).Reshape({2, 3}));
  DLManagedTensor* const managed = ValueOrThrow(ToDlpack(tensor));
  const DLTensor& exported = managed->dl_tensor;
  EXPECT_EQ(exported.data, tensor.GetCpuReadView().buffer<char>());
  EXPECT_THAT(exported.dtype, FieldsAre(kDLUInt, 8, 1));
  EXPECT_THAT(std::vector(exported.shape, exported.shape + exported.ndim), ElementsAre(2, 3));
  EXPECT_THAT(std::vector(exported.strides, exported.strides + exported.ndim), ElementsAre(3, 1));

  tensor.Update<HostView>()->buffer<uint8_t>()[0] = 9;
  const Tensor back = ValueOrThrow(FromDlpack(managed));
  EXPECT_EQ(back.GetCpuReadView().buffer<char>(), exported.data);
  EXPECT_THAT(ReadBytes(back), ElementsAre(1, 2, 3, 4, 5, 6));
}

TEST(DlpackTest, AVersionedExportIsReadOnly) {
  const Tensor tensor = ValueOrThrow(TensorOf({1, 2, 3, 4, 5, 6}).Reshape({2, 1, 3}));
  DLManagedTensorVersioned* const managed = ValueOrThrow(ToDlpackVersioned(tensor));
  const DLTensor& exported = managed->dl_tensor;
  EXPECT_THAT(managed->version, FieldsAre(1, 0));
  EXPECT_EQ(managed->flags, DLPACK_FLAG_BITMASK_READ_ONLY);
  EXPECT_THAT(std::vector(exported.strides, exported.strides + exported.ndim),
              ElementsAre(3, 3, 1));

  managed->version = {2, 0};
  EXPECT_THAT(FromDlpackVersioned(managed), StatusIs(kUnimplemented, HasSubstr("DLPack 2")));
  managed->version = {1, 9};
  const Tensor back = ValueOrThrow(FromDlpackVersioned(managed));
  EXPECT_EQ(back.GetCpuReadView().buffer<char>(), tensor.GetCpuReadView().buffer<char>());
}

TEST(DlpackTest, AnEmptyTensorHasNoAddress) {
  Tensor empty(ElementType::kFloat32, Shape{2, 0});
  WEFT_ASSERT_OK(empty.Write<HostView>().status());
  DLManagedTensorVersioned* const managed = ValueOrThrow(ToDlpackVersioned(empty));
  EXPECT_EQ(managed->dl_tensor.data, nullptr);
  EXPECT_EQ(ValueOrThrow(FromDlpackVersioned(managed)).shape(), empty.shape());
}

TEST(DlpackTest, ImportsAnyStrides) {
  uint8_t memory[] = {0, 1, 2, 3, 4, 5, 6, 7};
  int64_t shape[] = {2, 3};
  struct Case {
    std::vector<int64_t> strides;
    uint64_t offset;
    std::vector<uint8_t> expected;
    bool is_shared;
  };
  for (Case& test : std::vector<Case>{{{4, 1}, 1, {1, 2, 3, 5, 6, 7}, true},
                                      {{1, 2}, 0, {0, 2, 4, 1, 3, 5}, false},
                                      {{0, -1}, 7, {7, 6, 5, 7, 6, 5}, false}}) {
    int deleted = 0;
    DLManagedTensor managed = {
        {memory, {kDLCPU}, 2, {kDLUInt, 8, 1}, shape, test.strides.data(), test.offset},
        &deleted,
        [](DLManagedTensor* self) { ++*static_cast<int*>(self->manager_ctx); }};
    Tensor tensor = ValueOrThrow(FromDlpack(&managed));
    EXPECT_EQ(ReadBytes(tensor), test.expected);
    EXPECT_EQ(deleted, test.is_shared ? 0 : 1);
    tensor = {};
    EXPECT_EQ(deleted, 1);

    managed.dl_tensor.dtype.code = kDLBfloat;
    EXPECT_THAT(FromDlpack(&managed), StatusIs(kUnimplemented, HasSubstr("code 4")));
    managed.dl_tensor.device.device_type = kDLCUDA;
    EXPECT_THAT(FromDlpack(&managed), StatusIs(kUnimplemented, HasSubstr("host memory")));
    EXPECT_EQ(deleted, 1);
  }
}

}  // namespace
}  // namespace weft
