// A stream of pictures, shown in a window.

#ifndef WEFT_MEDIA_WINDOW_WINDOW_WRITER_H_
#define WEFT_MEDIA_WINDOW_WINDOW_WRITER_H_

#include <functional>
#include <memory>
#include <string>

#include "weft/media/io/packet_io.h"

namespace weft::internal {

struct WindowOptions {
  std::string title;
  bool keeps_pace = false;  // Each frame waits for its timestamp, as a file's should.
  // If there was just one picture, Finish waits for on_close or StopWaitingForPipes.
  bool holds_a_lone_picture = false;
  // Called once, on the window's thread, when a key is pressed or the window is closed.
  std::function<void()> on_close;
};

// The window has a thread of its own, and skips the frames that come while it draws.
absl::StatusOr<std::unique_ptr<PacketWriter>> OpenWindow(WindowOptions options);

}  // namespace weft::internal

#endif  // WEFT_MEDIA_WINDOW_WINDOW_WRITER_H_
