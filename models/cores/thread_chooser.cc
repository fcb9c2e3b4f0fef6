#include "weft/models/cores/thread_chooser.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace weft::internal {
namespace {

using Time = ThreadChooser::Time;

// The first run is slow, and a single picture should not pay for compiling the model again.
constexpr int kFirstRunsAlone = 3;
// Less than this would not be worth waking a thread, and waiting for it after each layer.
constexpr Time kLeastWorkOfThread{0.5};
constexpr double kLeastGainOfDoubling = 0.2;
constexpr int kFloodMemory = 1024;  // In runs.

}  // namespace

int ThreadChooser::Choose(int cores) const {
  if (runs_alone_ < kFirstRunsAlone || flooded_for_ > 0) return 1;
  const double worth = std::clamp<double>(time_alone_ / kLeastWorkOfThread, 1, limit_);
  return static_cast<int>(std::bit_floor<unsigned>(std::min(static_cast<int>(worth), cores)));
}

void ThreadChooser::NoteOverlap(int runs) {
  flooded_for_ = runs > 2 ? kFloodMemory : std::max(0, flooded_for_ - 1);
}

void ThreadChooser::NoteRun(int threads, Time time) {
  if (threads == 1) {
    // Noise only adds time, so this falls at once and rises slowly.
    time_alone_ = runs_alone_ == 0 ? time : std::min(time, time_alone_ + (time - time_alone_) / 8);
    runs_alone_ = std::min(runs_alone_ + 1, kFirstRunsAlone);
  } else if (threads <= limit_) {
    const Time due = time_alone_ / (1 + kLeastGainOfDoubling * std::log2(threads));
    lateness_ = std::max(Time(), lateness_ + time - due);
  }

  if (threads > 1 && lateness_ > MostLateness()) {
    patience_ = std::min(2 * patience_, kMostPatience);
    SetLimit(threads / 2);
  } else if (++runs_at_limit_ >= patience_) {
    if (limit_ == kMostThreads) patience_ = std::max(patience_ / 2, kLeastPatience);
    SetLimit(std::min(2 * limit_, kMostThreads));
  }
}

// Enough that one run which the system interrupts changes nothing.
Time ThreadChooser::MostLateness() const { return Time(30) + 2 * time_alone_; }

void ThreadChooser::SetLimit(int threads) {
  if (threads != limit_) lateness_ = {};
  limit_ = threads;
  runs_at_limit_ = 0;
}

}  // namespace weft::internal
