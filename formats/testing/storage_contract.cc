#include "weft/formats/testing/storage_contract.h"

#include <thread>

#include "weft/formats/wrap.h"
#include "weft/framework/testing/status_matchers.h"

namespace weft {
namespace {

// Whether the CPU can read that memory as it is.
bool ServesHost(const Placement& placement) {
  const Tensor byte(ElementType::kUInt8, {1});
  std::vector<Replica> places = {{placement}};
  ValueOrThrow(placement.storage->Allocate(byte.spec(), placement.layout))->AddAliases(places);
  return std::ranges::count(places, Placement::Host(), &Replica::placement) > 0;
}

TEST_P(StorageContract, KeepsEveryByteOfAnySize) {
  const Placement placement = GetParam()();
  for (int64_t size : {0, 1, 3, 16, 17, 541 * 3, 4096, (5 << 20) + 1}) {
    const std::vector<uint8_t> bytes = RandomBytes(size, size);
    const Tensor tensor = OnlyAt(placement, TensorOf(bytes));
    EXPECT_EQ(tensor.home(), placement);
    EXPECT_EQ(tensor.ready_on_cpu(), ServesHost(placement));
    EXPECT_TRUE(ReadBytes(tensor) == bytes) << size;
    const auto address = reinterpret_cast<uintptr_t>(tensor.GetCpuReadView().buffer<char>());
    EXPECT_EQ(address % HostAllocation::kAlignment, 0) << size;
  }
}

TEST_P(StorageContract, KeepsEveryTypeExactly) {
  using enum ElementType;
  const Placement placement = GetParam()();
  for (const ElementType type : {kFloat16, kFloat32, kFloat64, kInt8, kInt16, kInt32, kInt64,
                                 kUInt8, kUInt16, kUInt32, kUInt64, kBool, kChar}) {
    const Tensor tensor = TensorOfRandomBytes(type, {2, 31, 17, 5});
    EXPECT_TRUE(ReadBytes(OnlyAt(placement, tensor)) == ReadBytes(tensor)) << type;
  }
}

TEST_P(StorageContract, KeepsEveryRankAndEmptyTensors) {
  const Placement placement = GetParam()();
  std::vector<Shape> shapes = {{}, {3, 0, 3}, {0, 2, 2, 4}};
  for (Shape shape; shape.rank() < kMaxRank; shapes.push_back(shape)) {
    shape.dims.push_back(1 + (shape.rank() + 2) % 3);
  }
  for (const Shape& shape : shapes) {
    const Tensor tensor = TensorOfRandomBytes(ElementType::kFloat32, shape);
    EXPECT_EQ(ReadBytes(OnlyAt(placement, tensor)), ReadBytes(tensor)) << shape;
  }
}

TEST_P(StorageContract, KeepsPicturesWithTightOrPaddedRows) {
  using enum ElementType;
  const Placement placement = GetParam()();
  for (const auto& [type, channels] :
       {std::pair(kUInt8, 1), {kUInt8, 3}, {kUInt8, 4}, {kFloat32, 1}}) {
    for (const int64_t width : {1, 3, 5, 541}) {
      const int64_t row = width * channels * ElementSize(type);
      for (const int64_t stride : {row, row + 12}) {
        std::vector<uint8_t> memory = RandomBytes(2 * stride + row, width);
        const Layout rows = {.row_stride = stride};
        const Tensor moved =
            OnlyAt(placement,
                   ValueOrThrow(WrapHostMemory(type, {3, width, channels}, memory.data(), {rows})));
        const auto view = ValueOrThrow(moved.Read<HostView>(rows));
        for (const int64_t start : {int64_t{0}, stride, 2 * stride}) {
          EXPECT_TRUE(std::ranges::equal(view.elements<uint8_t>().subspan(start, row),
                                         std::span(memory).subspan(start, row)))
              << type << " " << moved.shape() << " with stride " << stride;
        }
      }
    }
  }
}

TEST_P(StorageContract, CopiesWithinItselfForAWriterThatShares) {
  const Placement placement = GetParam()();
  const std::vector<uint8_t> bytes = RandomBytes(1001, 1);
  const Tensor original = OnlyAt(placement, TensorOf(bytes));
  const Tensor copy = OnlyAt(placement, original);
  EXPECT_FALSE(copy.SharesContentsWith(original));
  EXPECT_EQ(original.ready_on_cpu(), ServesHost(placement));
  EXPECT_EQ(ReadBytes(copy), bytes);
  EXPECT_EQ(ReadBytes(original), bytes);
}

TEST_P(StorageContract, SeesEachWriteThoughTransfersAreInFlight) {
  const Placement placement = GetParam()();
  std::vector<uint8_t> bytes = RandomBytes(1 << 16, 2);
  Tensor tensor = TensorOf(bytes);
  for (int round = 0; round < 50; ++round) {
    tensor = OnlyAt(placement, std::move(tensor));
    WEFT_ASSERT_OK(tensor.WithHome(Placement::Host()));
    WEFT_ASSERT_OK_AND_ASSIGN(const auto view, tensor.Update<HostView>());
    view.buffer<uint8_t>()[round * 1000] = bytes[round * 1000] = round;
  }
  EXPECT_TRUE(ReadBytes(tensor) == bytes);
}

TEST_P(StorageContract, KeepsTensorsApartWhileRecyclingMemory) {
  const Placement placement = GetParam()();
  std::vector<Tensor> kept;
  for (int i = 0; i < 60; ++i) {
    const Tensor tensor = OnlyAt(placement, TensorOf(RandomBytes(1 << 16, i)));
    WEFT_ASSERT_OK(tensor.WithHome(Placement::Host()));  // Most are dropped in mid-flight.
    if (i % 3 == 0) kept.push_back(tensor);
  }
  for (int i = 0; i < 20; ++i) EXPECT_TRUE(ReadBytes(kept[i]) == RandomBytes(1 << 16, 3 * i)) << i;
}

TEST_P(StorageContract, ExchangesWithAnotherOfItsKind) {
  const std::vector<uint8_t> bytes = RandomBytes(777, 3);
  EXPECT_EQ(ReadBytes(OnlyAt(GetParam()(), OnlyAt(GetParam()(), TensorOf(bytes)))), bytes);
}

TEST_P(StorageContract, ServesManyThreadsAtOnce) {
  const Placement placement = GetParam()();
  for (int round = 0; round < 25; ++round) {
    const std::vector<uint8_t> bytes = RandomBytes(5000, round);
    const Tensor shared = OnlyAt(placement, TensorOf(bytes));
    std::vector<std::jthread> threads;
    threads.reserve(4);
    for (int i = 0; i < 4; ++i) {
      threads.emplace_back(
          [&, i] { EXPECT_TRUE(ReadBytes(i % 2 ? shared : OnlyAt(placement, shared)) == bytes); });
    }
  }
}

TEST_P(StorageContract, OutlivesItsOwnerAndIsFreedOnAnotherThread) {
  const std::vector<uint8_t> bytes = RandomBytes(300, 4);
  Tensor tensor = OnlyAt(GetParam()(), TensorOf(bytes));
  std::jthread([&bytes, moved = std::move(tensor)]() mutable {
    // Only memory that the storage may have lent is left.
    const Tensor on_host = OnlyAt(Placement::Host(), std::move(moved));
    EXPECT_EQ(ReadBytes(on_host), bytes);
  }).join();
}

}  // namespace
}  // namespace weft
