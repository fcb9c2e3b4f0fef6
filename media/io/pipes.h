// Waiting for a pipe in a way that Ctrl-C can end.

#ifndef WEFT_MEDIA_IO_PIPES_H_
#define WEFT_MEDIA_IO_PIPES_H_

namespace weft::internal {

// Waits until a read of `descriptor` would not block. False if StopWaitingForPipes came first.
bool WaitForInput(int descriptor);

// From now on, and for the whole process, a pipe with nothing to read is at its end. A signal
// handler may call this.
void StopWaitingForPipes();

}  // namespace weft::internal

#endif  // WEFT_MEDIA_IO_PIPES_H_
