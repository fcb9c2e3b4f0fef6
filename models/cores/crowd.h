// The runs of models, and other long work, that compete for the CPU.

#ifndef WEFT_MODELS_CORES_CROWD_H_
#define WEFT_MODELS_CORES_CROWD_H_

#include "weft/framework/mutex.h"

namespace weft::internal {

// Shares the cores equally among as many runs as have lately overlapped. A run cannot give threads
// back, so it must leave room for those that are likely to start before it ends. Thread-safe.
class Crowd {
 public:
  // A peak is remembered for at least this many further runs, and at most twice as many.
  static constexpr int kMemory = 128;

  // One run, for as long as this lives.
  class Member {
   public:
    // A run whose number of threads is fixed counts as that many runs.
    explicit Member(Crowd& crowd, int fixed_threads = 1);
    Member(const Member&) = delete;
    Member& operator=(const Member&) = delete;
    ~Member();

    // The cores that it may take: at least one.
    int share() const { return share_; }

   private:
    Crowd& crowd_;
    const int weight_;
    int share_;
  };

  // Of every graph and engine.
  static Crowd& OfProcess();

  explicit Crowd(int cores) : cores_(cores) {}

 private:
  const int cores_;
  Mutex mutex_;
  int size_ ABSL_GUARDED_BY(mutex_) = 0;
  int runs_ ABSL_GUARDED_BY(mutex_) = 0;  // In this period of kMemory.
  int peak_ ABSL_GUARDED_BY(mutex_) = 0;
  int earlier_peak_ ABSL_GUARDED_BY(mutex_) = 0;
};

}  // namespace weft::internal

#endif  // WEFT_MODELS_CORES_CROWD_H_
