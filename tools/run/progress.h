// A line on standard error that counts a run's packets or files. It shows only on a terminal.

#ifndef WEFT_TOOLS_RUN_PROGRESS_H_
#define WEFT_TOOLS_RUN_PROGRESS_H_

#include <unistd.h>

#include <atomic>
#include <chrono>
#include <cstdint>

namespace weft::internal {

// Thread-safe.
class Progress {
 public:
  // `unit` is a plural noun.
  explicit Progress(const char* unit) : unit_(unit) {}
  ~Progress() { Erase(); }

  // A total of 0 is unknown.
  void Expect(int64_t total) { total_ = total; }
  void Count() { ++count_; }
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

  void Draw(bool stopping);
  void Erase();

 private:
  using Clock = std::chrono::steady_clock;

  const char* const unit_;
  const bool terminal_ = isatty(STDERR_FILENO) != 0;
  const Clock::time_point start_ = Clock::now();
  std::atomic<int64_t> total_ = 0;
  std::atomic<int64_t> count_ = 0;
  std::atomic<bool> drawn_ = false;
};

}  // namespace weft::internal

#endif  // WEFT_TOOLS_RUN_PROGRESS_H_
