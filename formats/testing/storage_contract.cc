#include "weft/formats/testing/storage_contract.h"

#include <thread>

#include "weft/framework/testing/status_matchers.h"

namespace weft {
namespace {

TEST_P(StorageContract, KeepsEveryByteOfAnySize) {
  const Placement placement = GetParam()();
  for (int64_t size : {0, 1, 3, 16, 17, 541 * 3, 4096, (5 << 20) + 1}) {
    const std::vector<uint8_t> bytes = RandomBytes(size, size);
    const Tensor tensor = OnlyAt(placement, TensorOf(bytes));
    EXPECT_EQ(tensor.home(), placement);
    EXPECT_EQ(tensor.ready_on_cpu(), placement.on_host());
    EXPECT_TRUE(ReadBytes(tensor) == bytes) << size;
    const auto address = reinterpret_cast<uintptr_t>(tensor.GetCpuReadView().buffer<char>());
    EXPECT_EQ(address % HostAllocation::kAlignment, 0) << size;
  }
}

TEST_P(StorageContract, CopiesWithinItselfForAWriterThatShares) {
  const Placement placement = GetParam()();
  const std::vector<uint8_t> bytes = RandomBytes(1001, 1);
  const Tensor original = OnlyAt(placement, TensorOf(bytes));
  const Tensor copy = OnlyAt(placement, original);
  EXPECT_FALSE(copy.SharesContentsWith(original));
  EXPECT_EQ(original.ready_on_cpu(), placement.on_host());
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
