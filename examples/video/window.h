// A window that shows frames, and how many it shows a second.

#ifndef WEFT_EXAMPLES_VIDEO_WINDOW_H_
#define WEFT_EXAMPLES_VIDEO_WINDOW_H_

#include <chrono>
#include <memory>
#include <string>

#include "SDL2/SDL.h"
#include "weft/formats/image.h"

namespace video_demo {

// For the main thread only.
class Window {
 public:
  static absl::StatusOr<std::unique_ptr<Window>> Open(std::string title);
  ~Window() { SDL_Quit(); }

  absl::Status Show(const weft::Image& frame);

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

}  // namespace video_demo

#endif  // WEFT_EXAMPLES_VIDEO_WINDOW_H_
