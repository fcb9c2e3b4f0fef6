#include "weft/media/io/pipes.h"

#include <poll.h>

#include <atomic>
#include <cerrno>

namespace weft::internal {
namespace {

constexpr int kPollMilliseconds = 100;

std::atomic<bool> stopped = false;

}  // namespace

bool WaitForInput(int descriptor) {
  pollfd input = {.fd = descriptor, .events = POLLIN};
  do {
    const int ready = poll(&input, 1, kPollMilliseconds);
    if (ready > 0 || (ready < 0 && errno != EINTR)) return true;  // The read reports any error.
  } while (!stopped);
  return false;
}

void StopWaitingForPipes() { stopped = true; }

}  // namespace weft::internal
