#include "weft/tools/terminal/watcher.h"

#include <pthread.h>

#include <chrono>
#include <optional>
#include <utility>

namespace weft::internal {
namespace {

void DieOf(int signal_number, const sigset_t& blocked) {
  signal(signal_number, SIG_DFL);
  pthread_sigmask(SIG_UNBLOCK, &blocked, nullptr);
  raise(signal_number);
}

}  // namespace

Watcher::Watcher(Gentle gentle, std::function<void()> tick, std::function<void()> last_words)
    : gentle_(gentle) {
  sigemptyset(&signals_);
  sigaddset(&signals_, SIGINT);
  sigaddset(&signals_, SIGTERM);
  struct sigaction hang_up;
  sigaction(SIGHUP, nullptr, &hang_up);
  if (hang_up.sa_handler != SIG_IGN) sigaddset(&signals_, SIGHUP);  // Unless under nohup.
  pthread_sigmask(SIG_BLOCK, &signals_, nullptr);  // Every later thread inherits this.
  thread_ = std::thread(&Watcher::Watch, this, std::move(tick), std::move(last_words));
}

void Watcher::Stop() {
  if (stopping_.exchange(true)) return;
  pthread_kill(thread_.native_handle(), SIGINT);  // Ends its wait.
  thread_.join();
}

void Watcher::Watch(const std::function<void()>& tick, const std::function<void()>& last_words) {
  constexpr timespec kPeriod = {.tv_nsec = 200'000'000};
  // `timeout` and other supervisors signal a process, and at once its group too.
  constexpr std::chrono::milliseconds kEcho(500);
  std::optional<std::chrono::steady_clock::time_point> first;
  while (true) {
    const int received = sigtimedwait(&signals_, nullptr, &kPeriod);
    if (stopping_) return;
    const bool is_gentle = received == SIGINT || gentle_ == Gentle::kAll;
    const auto now = std::chrono::steady_clock::now();
    if (received > 0 && is_gentle && !first) {
      first = now;
      interruption_ = received;
    } else if (received > 0 && (!is_gentle || now > *first + kEcho)) {
      last_words();
      DieOf(received, signals_);
    }
    tick();
  }
}

}  // namespace weft::internal
