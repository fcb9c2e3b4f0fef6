#include "weft/media/io/pipes.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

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
bool HasWaitingStopped() { return stopped; }

std::optional<char> PeekAtStandardInput() {
  char first = 0;
  if (pread(STDIN_FILENO, &first, 1, 0) == 1) return first;
  int copy[2];
  if (isatty(STDIN_FILENO) || !WaitForInput(STDIN_FILENO) || pipe2(copy, O_CLOEXEC) != 0) return {};
  const bool has_one = tee(STDIN_FILENO, copy[1], 1, 0) == 1 && read(copy[0], &first, 1) == 1;
  for (const int end : copy) close(end);
  return has_one ? std::optional(first) : std::nullopt;
}

}  // namespace weft::internal
