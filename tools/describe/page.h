// The layout of a description: headings, and entries with their meanings below them.

#ifndef WEFT_TOOLS_DESCRIBE_PAGE_H_
#define WEFT_TOOLS_DESCRIBE_PAGE_H_

#include <string>
#include <string_view>
#include <vector>

namespace weft::internal {

struct PageEntry {
  std::string name;  // With its type, and whatever else fits on that line.
  std::string meaning;
  std::vector<PageEntry> parts;
};

// These print to standard output, after an empty line, and wrap long text. They print nothing if
// there is no text, or no entry.
void PrintParagraph(std::string_view text);
void PrintSection(std::string_view title, const std::vector<PageEntry>& entries);

}  // namespace weft::internal

#endif  // WEFT_TOOLS_DESCRIBE_PAGE_H_
