#include "weft/models/cores/crowd.h"

#include <algorithm>
#include <utility>

#include "weft/framework/threads/fast_cores.h"

namespace weft::internal {

Crowd& Crowd::OfProcess() {
  static Crowd& crowd = *new Crowd(FastCores());
  return crowd;
}

Crowd::Member::Member(Crowd& crowd, int fixed_threads)
    : crowd_(crowd), weight_(std::max(1, fixed_threads)) {
  const MutexLock lock(crowd.mutex_);
  crowd.size_ += weight_;
  if (++crowd.runs_ == kMemory) {
    crowd.runs_ = 0;
    crowd.earlier_peak_ = std::exchange(crowd.peak_, 0);
  }
  crowd.peak_ = std::max(crowd.peak_, crowd.size_);
  share_ = std::max(1, crowd.cores_ / std::max(crowd.peak_, crowd.earlier_peak_));
}

Crowd::Member::~Member() {
  const MutexLock lock(crowd_.mutex_);
  crowd_.size_ -= weight_;
}

}  // namespace weft::internal
