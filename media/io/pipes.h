// Waiting for a pipe in a way that Ctrl-C can end.

#ifndef WEFT_MEDIA_IO_PIPES_H_
#define WEFT_MEDIA_IO_PIPES_H_

#include <optional>

namespace weft::internal {

// Waits until a read of `descriptor` would not block. False if StopWaitingForPipes came first.
bool WaitForInput(int descriptor);

// From now on, and for the whole process, a pipe with nothing to read is at its end. A signal
// handler may call this.
void StopWaitingForPipes();
// Whether that has been called. Other waits that have no end of their own ask this.
bool HasWaitingStopped();

// Waits for the first byte of standard input, and leaves it there. Nothing if it is empty, or is
// neither a pipe nor a file.
std::optional<char> PeekAtStandardInput();

}  // namespace weft::internal

#endif  // WEFT_MEDIA_IO_PIPES_H_
