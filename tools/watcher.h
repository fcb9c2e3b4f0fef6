// A thread that takes the signals which end a process, and keeps time.

#ifndef WEFT_TOOLS_WATCHER_H_
#define WEFT_TOOLS_WATCHER_H_

#include <signal.h>

#include <atomic>
#include <functional>
#include <thread>

namespace weft::internal {

// Must be made before any other thread. The signals stay blocked when it is gone.
class Watcher {
 public:
  // Both run on the watcher's thread: `tick` several times a second, and `last_words` just before
  // SIGTERM, SIGHUP or a second Ctrl-C ends the process.
  Watcher(std::function<void()> tick, std::function<void()> last_words);
  ~Watcher() { Stop(); }

  // Neither function runs once this has returned.
  void Stop();

  // Whether Ctrl-C has been pressed.
  bool interrupted() const { return interrupted_; }

 private:
  void Watch(const std::function<void()>& tick, const std::function<void()>& last_words);

  sigset_t signals_;
  std::atomic<bool> interrupted_ = false;
  std::atomic<bool> stopping_ = false;
  std::thread thread_;
};

}  // namespace weft::internal

#endif  // WEFT_TOOLS_WATCHER_H_
