// How many threads a model is worth.

#ifndef WEFT_MODELS_CORES_THREAD_CHOOSER_H_
#define WEFT_MODELS_CORES_THREAD_CHOOSER_H_

#include <chrono>

namespace weft::internal {

// Learns the number from the times of one model's runs. The first few runs have one thread, and
// their time shows how much work there is to share. After that, each doubling of the threads must
// add a fifth of one thread's speed. If it does not, the model scales badly or other programs have
// the cores. The chooser then halves the threads, and tries more again later. Not thread-safe.
class ThreadChooser {
 public:
  using Time = std::chrono::duration<double, std::milli>;

  // For the next run: a power of two, and at most `cores`.
  int Choose(int cores) const;

  // Call it as a run starts, with the number of this model's runs in progress, including that one.
  // Two may be for one frame's two hands. More mean that frames are queueing, and one thread for
  // each run is then the fastest.
  void NoteOverlap(int runs);

  void NoteRun(int threads, Time time);

 private:
  static constexpr int kMostThreads = 8;
  // The runs after which more threads are tried again. It doubles with each failure.
  static constexpr int kLeastPatience = 64, kMostPatience = 4096;

  Time MostLateness() const;
  void SetLimit(int threads);

  int flooded_for_ = 0;  // How many more runs get one thread because frames were queueing.
  int runs_alone_ = 0;
  Time time_alone_{};  // With one thread.
  int limit_ = kMostThreads;
  int runs_at_limit_ = 0;
  int patience_ = kLeastPatience;
  Time lateness_{};  // By how much the latest runs together have missed their due speed.
};

}  // namespace weft::internal

#endif  // WEFT_MODELS_CORES_THREAD_CHOOSER_H_
