// A window that shows frames, and how many it shows a second.

#ifndef WEFT_MEDIA_WINDOW_WINDOW_H_
#define WEFT_MEDIA_WINDOW_WINDOW_H_

#include <chrono>
#include <memory>
#include <string>

#include "SDL2/SDL.h"
#include "weft/formats/image.h"

namespace weft::internal {

// There may be one at a time, and only the thread that opened it may use it.
class Window {
 public:
  static absl::StatusOr<std::unique_ptr<Window>> Open(std::string title);
  ~Window() { SDL_Quit(); }

  // `frame` is RGB, of 8 bits.
  absl::Status Show(const Image& frame);

  // Call it often. False once a key has been pressed or the window closed.
  bool HandleEvents();

 private:
  using Clock = std::chrono::steady_clock;

  explicit Window(std::string title) : title_(std::move(title)) {}

  void Fit(int width, int height);
  void CountFrame();
  void Draw();

  const std::string title_;
  SDL_Window* window_ = nullptr;  // SDL_Quit frees these three.
  SDL_Renderer* renderer_ = nullptr;
  SDL_Texture* frame_ = nullptr;
  SDL_Point size_ = {};

  Clock::time_point counting_since_;
  int counted_ = -1;
  std::string rate_;
};

}  // namespace weft::internal

#endif  // WEFT_MEDIA_WINDOW_WINDOW_H_
