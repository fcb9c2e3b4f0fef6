// The forms in which the command speaks.

#ifndef WEFT_TOOLS_TERMINAL_CONSOLE_H_
#define WEFT_TOOLS_TERMINAL_CONSOLE_H_

#include <chrono>
#include <string>

#include "absl/status/status.h"

namespace weft::internal {

// "weft: STATUS_CODE: message".
std::string ErrorLine(const absl::Status& error);

// Thread-safe.
void Warn(const std::string& warning);

// Such as "41.2 us" or "1.58 s".
std::string DurationText(std::chrono::duration<double, std::micro> time);

}  // namespace weft::internal

#endif  // WEFT_TOOLS_TERMINAL_CONSOLE_H_
