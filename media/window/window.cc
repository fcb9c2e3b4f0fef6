#include "weft/media/window/window.h"

#include <algorithm>

#include "SDL2/SDL_test_font.h"
#include "absl/strings/str_format.h"

namespace weft::internal {

absl::StatusOr<std::unique_ptr<Window>> Window::Open(std::string title) {
  SDL_SetHint(SDL_HINT_VIDEODRIVER, "x11,wayland");  // Or it would settle for an invisible window.
  std::unique_ptr<Window> self(new Window(std::move(title)));
  if (SDL_Init(SDL_INIT_VIDEO) != 0 ||
      SDL_CreateWindowAndRenderer(640, 480, SDL_WINDOW_RESIZABLE, &self->window_,
                                  &self->renderer_) != 0) {
    return Unavailable() << "cannot open a window (" << SDL_GetError() << ")";
  }
  SDL_SetWindowTitle(self->window_, self->title_.c_str());
  return self;
}

absl::Status Window::Show(const Image& frame) {
  WEFT_ASSIGN_OR_RETURN(const auto pixels, frame.Read<HostView>());
  const std::unique_ptr<SDL_Surface, decltype(&SDL_FreeSurface)> surface(
      SDL_CreateRGBSurfaceWithFormatFrom(const_cast<uint8_t*>(pixels.buffer<uint8_t>()),
                                         frame.width(), frame.height(), 0, 3 * frame.width(),
                                         SDL_PIXELFORMAT_RGB24),
      SDL_FreeSurface);
  SDL_DestroyTexture(frame_);
  frame_ = SDL_CreateTextureFromSurface(renderer_, surface.get());
  if (frame_ == nullptr) return Unavailable() << "cannot show a frame: " << SDL_GetError();
  SDL_SetTextureScaleMode(frame_, SDL_ScaleModeLinear);
  Fit(frame.width(), frame.height());
  CountFrame();
  Draw();
  return absl::OkStatus();
}

bool Window::HandleEvents() {
  for (SDL_Event event; SDL_PollEvent(&event);) {
    if (event.type == SDL_QUIT) return false;
    // Not a modifier, which may be the start of Alt-Tab.
    if (event.type == SDL_KEYDOWN && event.key.keysym.scancode < SDL_SCANCODE_LCTRL) return false;
    if (event.type == SDL_WINDOWEVENT) Draw();
  }
  return true;
}

// Gives the window the frames' size, or as much of it as the screen has room for.
void Window::Fit(int width, int height) {
  if (width == size_.x && height == size_.y) return;
  size_ = {width, height};
  SDL_Rect room = {0, 0, width, height};
  SDL_GetDisplayUsableBounds(SDL_GetWindowDisplayIndex(window_), &room);
  const double scale = std::min({1.0, 1.0 * room.w / width, 1.0 * room.h / height});
  SDL_SetWindowSize(window_, static_cast<int>(width * scale), static_cast<int>(height * scale));
  SDL_SetWindowPosition(window_, SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED);
}

void Window::CountFrame() {
  const Clock::time_point now = Clock::now();
  if (++counted_ == 0) counting_since_ = now;
  const double seconds = std::chrono::duration<double>(now - counting_since_).count();
  if (seconds < 0.5) return;
  rate_ = absl::StrFormat("%.1f fps", counted_ / seconds);
  SDL_SetWindowTitle(window_, (title_ + " - " + rate_).c_str());
  counting_since_ = now;
  counted_ = 0;
}

void Window::Draw() {
  SDL_SetRenderDrawColor(renderer_, 0, 0, 0, SDL_ALPHA_OPAQUE);
  SDL_RenderSetLogicalSize(renderer_, size_.x, size_.y);  // Keeps the frame's proportions.
  SDL_RenderClear(renderer_);
  SDL_RenderCopy(renderer_, frame_, nullptr, nullptr);
  if (!rate_.empty()) {
    SDL_RenderSetLogicalSize(renderer_, 0, 0);
    SDL_RenderSetScale(renderer_, 2, 2);
    const SDL_Rect label = {0, 0, static_cast<int>(rate_.size()) * FONT_CHARACTER_SIZE + 4,
                            FONT_CHARACTER_SIZE + 4};
    SDL_RenderFillRect(renderer_, &label);
    SDL_SetRenderDrawColor(renderer_, 255, 255, 255, SDL_ALPHA_OPAQUE);
    SDLTest_DrawString(renderer_, 2, 2, rate_.c_str());
  }
  SDL_RenderPresent(renderer_);
}

}  // namespace weft::internal
