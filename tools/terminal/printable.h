// Text from a file, in a form that cannot command a terminal or disturb the lines around it.

#ifndef WEFT_TOOLS_TERMINAL_PRINTABLE_H_
#define WEFT_TOOLS_TERMINAL_PRINTABLE_H_

#include <string>
#include <string_view>

namespace weft::internal {

// Control characters and bytes that are not UTF-8 become \xNN. Characters that break a line or
// change its direction become \uNNNN. All others stay, whatever their script.
std::string Printable(std::string_view text);

// The text itself if it is UTF-8, and otherwise Printable of it.
std::string AsUtf8(const std::string& text);

// As Printable, between double quotes. Quotes and backslashes are escaped too, and a very long
// name is cut, with "..." after it.
std::string QuotedName(std::string_view name);

}  // namespace weft::internal

#endif  // WEFT_TOOLS_TERMINAL_PRINTABLE_H_
