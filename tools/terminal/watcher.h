// A thread that takes the signals which end a process, and keeps time.

#ifndef WEFT_TOOLS_TERMINAL_WATCHER_H_
#define WEFT_TOOLS_TERMINAL_WATCHER_H_

#include <signal.h>

#include <atomic>
#include <functional>
#include <thread>

namespace weft::internal {

// Must be made before any other thread. The signals stay blocked when it is gone.
class Watcher {
 public:
  // Which of Ctrl-C, SIGTERM and SIGHUP only interrupt, the first time.
  enum class Gentle { kCtrlC, kAll };

  // Both run on the watcher's thread: `tick` several times a second and at an interruption, and
  // `last_words` just before any other signal ends the process.
  Watcher(Gentle gentle, std::function<void()> tick, std::function<void()> last_words);
  ~Watcher() { Stop(); }

  // Neither function runs once this has returned.
  void Stop();

  // Does what a first Ctrl-C would. Thread-safe.
  void Interrupt() {
    int none = 0;
    interruption_.compare_exchange_strong(none, SIGINT);
  }

  bool interrupted() const { return interruption_ != 0; }
  // By the shells' custom, for a process that the interruption has kept from finishing its work.
  int exit_status() const { return 128 + interruption_; }

 private:
  void Watch(const std::function<void()>& tick, const std::function<void()>& last_words);

  const Gentle gentle_;
  sigset_t signals_;
  std::atomic<int> interruption_ = 0;  // Its signal.
  std::atomic<bool> stopping_ = false;
  std::thread thread_;
};

}  // namespace weft::internal

#endif  // WEFT_TOOLS_TERMINAL_WATCHER_H_
