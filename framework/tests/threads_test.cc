#include <filesystem>
#include <fstream>
#include <span>
#include <string>
#include <vector>

#include "gtest/gtest.h"
#include "weft/framework/threads/fast_cores.h"
#include "weft/framework/threads/spin.h"

namespace weft::internal {
namespace {

class FastCoresTest : public testing::Test {
 protected:
  ~FastCoresTest() override { std::filesystem::remove_all(root_); }

  void Write(const std::string& path, const std::string& line) {
    std::filesystem::create_directories((root_ / path).parent_path());
    std::ofstream(root_ / path) << line << '\n';
  }

  int Among(const std::vector<int>& cores = {0, 1, 2, 3, 4, 5, 6, 7}) {
    return FastCoresAmong(cores, root_);
  }

 private:
  const std::filesystem::path root_ = testing::TempDir() + "/machine";
};

TEST_F(FastCoresTest, AllCountWhereTheSystemSaysNothing) { EXPECT_EQ(Among(), 8); }

TEST_F(FastCoresTest, LittleCoresCountOnlyWhenThereAreNoOthers) {
  int core = 0;
  for (const char* capacity : {"280", "280", "280", "280", "850", "850", "850", "1024"})
    Write("sys/devices/system/cpu/cpu" + std::to_string(core++) + "/cpu_capacity", capacity);
  EXPECT_EQ(Among(), 4);
  EXPECT_EQ(Among({0, 1, 2}), 3);
}

TEST_F(FastCoresTest, TheLeastQuotaOfTheGroupAndThoseAboveItHolds) {
  Write("proc/self/cgroup", "1:cpu:/other\n0::/outer/inner");
  Write("sys/fs/cgroup/outer/inner/cpu.max", "max 100000");
  EXPECT_EQ(Among(), 8);
  Write("sys/fs/cgroup/outer/inner/cpu.max", "650000 100000");
  EXPECT_EQ(Among(), 6);
  Write("sys/fs/cgroup/outer/cpu.max", "300000 100000");
  EXPECT_EQ(Among(), 3);
  Write("sys/fs/cgroup/cpu.max", "50000 100000");
  EXPECT_EQ(Among(), 1);
}

TEST_F(FastCoresTest, AQuotaOfTheFirstVersionHolds) {
  Write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000");
  Write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1");
  EXPECT_EQ(Among(), 8);
  Write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "200000");
  EXPECT_EQ(Among(), 2);
}

using Spin = decltype(&SpinUntil);

// How many of these get to spin, when each starts while those before it are spinning.
int CountSpinners(std::span<const Spin> spins) {
  if (spins.empty()) return 0;
  int asked = 0, later = 0;
  const auto done = [&] {
    if (++asked == 2) later = CountSpinners(spins.subspan(1));
    return asked == 2;
  };
  return spins[0](done, std::chrono::hours(1)) ? 1 + later : CountSpinners(spins.subspan(1));
}

TEST(SpinTest, RoomIsKeptForTheThreadsOfAGpu) {
  const Spin gpu = SpinUntil, spare = SpinOnSpareCoreUntil;
  const ScopedSpinnerLimit limit(3);
  EXPECT_EQ(CountSpinners({{gpu, gpu, gpu, gpu, spare}}), 3);
  EXPECT_EQ(CountSpinners({{spare, spare}}), 1);
  EXPECT_EQ(CountSpinners({{spare, spare, gpu, gpu}}), 3);
  EXPECT_EQ(CountSpinners({{gpu, gpu, spare}}), 3);
}

TEST(SpinTest, EndsWithItsPatience) {
  const ScopedSpinnerLimit limit(1);
  EXPECT_FALSE(SpinUntil([] { return false; }, std::chrono::microseconds(50)));
}

}  // namespace
}  // namespace weft::internal
