#include "weft/tools/run/progress.h"

#include <iostream>
#include <string>

#include "absl/strings/str_format.h"

namespace weft::internal {
namespace {

constexpr char kEraseLine[] = "\r\x1b[K";
constexpr int kBarLength = 20;

}  // namespace

void Progress::Draw(bool stopping) {
  const int64_t count = count_;
  const int64_t total = total_;
  if (!terminal_ || count == 0) return;
  const double rate = count / seconds();
  std::string line = absl::StrFormat("%d %s, %.0f a second", count, unit_, rate);
  if (total >= count) {
    const int left = static_cast<int>((total - count) / rate);
    line = absl::StrFormat("[%-*s] %d of %d %s, %.0f a second, %d:%02d left", kBarLength,
                           std::string(kBarLength * count / total, '#'), count, total, unit_, rate,
                           left / 60, left % 60);
  }
  std::cerr << kEraseLine + line + (stopping ? "; finishing" : "");
  drawn_ = true;
}

void Progress::Erase() {
  if (drawn_.exchange(false)) std::cerr << kEraseLine;
}

}  // namespace weft::internal
