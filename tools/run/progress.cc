#include "weft/tools/run/progress.h"

#include <iostream>
#include <string>
#include <utility>

#include "absl/strings/str_format.h"

namespace weft::internal {
namespace {

constexpr char kEraseLine[] = "\r\x1b[K";

}  // namespace

void Progress::Draw(bool stopping) {
  const int64_t count = count_;
  const int64_t total = total_;
  if (!terminal_ || count == 0) return;
  const std::string of_total = total >= count ? absl::StrFormat(" of %d", total) : "";
  std::cerr << absl::StrFormat("%s%d%s packets read, %.0f a second%s", kEraseLine, count, of_total,
                               count / seconds(), stopping ? "; finishing" : "");
  drawn_ = true;
}

void Progress::Erase() {
  if (std::exchange(drawn_, false)) std::cerr << kEraseLine;
}

}  // namespace weft::internal
