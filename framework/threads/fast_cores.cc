#include "weft/framework/threads/fast_cores.h"

#include <sched.h>

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <vector>

#include "absl/strings/str_cat.h"

namespace weft::internal {
namespace {

constexpr int64_t kUnlimited = INT32_MAX;

// Zero if the file is missing, or starts with no number.
int64_t NumberIn(const std::string& file) {
  int64_t number = 0;
  std::ifstream(file) >> number;
  return number;
}

int64_t WholeCores(int64_t quota, int64_t period) {
  return quota > 0 && period > 0 ? quota / period : kUnlimited;
}

// A container sees its own group at the top. With version 2, every group above ours counts too.
int64_t CoresInQuota(const std::string& root) {
  const std::string top = root + "/sys/fs/cgroup";
  int64_t cores =
      WholeCores(NumberIn(top + "/cpu/cpu.cfs_quota_us"), NumberIn(top + "/cpu/cpu.cfs_period_us"));
  std::ifstream groups(root + "/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    if (!line.starts_with("0::/")) continue;
    const std::string path = line.substr(3) + "/";
    for (size_t end = 0; end != std::string::npos; end = path.find('/', end + 1)) {
      int64_t quota = 0, period = 0;
      std::ifstream(absl::StrCat(top, path.substr(0, end), "/cpu.max")) >> quota >> period;
      cores = std::min(cores, WholeCores(quota, period));
    }
  }
  return cores;
}

}  // namespace

int FastCoresAmong(std::span<const int> cores, const std::string& root) {
  std::vector<int64_t> capacities;
  int64_t most = 0;
  for (const int core : cores) {
    capacities.push_back(
        NumberIn(absl::StrCat(root, "/sys/devices/system/cpu/cpu", core, "/cpu_capacity")));
    most = std::max(most, capacities.back());
  }
  const int64_t fast =
      std::ranges::count_if(capacities, [&](int64_t capacity) { return 2 * capacity >= most; });
  return static_cast<int>(std::max<int64_t>(1, std::min(fast, CoresInQuota(root))));
}

int FastCores() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return 1;
  std::vector<int> cores;
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &allowed)) cores.push_back(core);
  }
  return FastCoresAmong(cores, "");
}

}  // namespace weft::internal
