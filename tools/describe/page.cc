#include "weft/tools/describe/page.h"

#include <iostream>

#include "absl/strings/str_split.h"

namespace weft::internal {
namespace {

constexpr size_t kWidth = 100;

void PrintWrapped(std::string_view text, size_t indent) {
  size_t column = 0;
  for (const auto word :
       absl::StrSplit(std::string(text), absl::ByAnyChar(" \n"), absl::SkipEmpty())) {
    if (column > 0 && column + 1 + word.size() > kWidth) {
      std::cout << '\n';
      column = 0;
    }
    const size_t gap = column == 0 ? indent : 1;
    std::cout << std::string(gap, ' ') << word;
    column += gap + word.size();
  }
  if (column > 0) std::cout << '\n';
}

void PrintEntries(const std::vector<PageEntry>& entries, size_t indent) {
  for (const PageEntry& entry : entries) {
    std::cout << std::string(indent, ' ') << entry.name << '\n';
    PrintWrapped(entry.meaning, indent + 4);
    PrintEntries(entry.parts, indent + 4);
  }
}

}  // namespace

void PrintParagraph(std::string_view text) {
  if (text.empty()) return;
  std::cout << '\n';
  PrintWrapped(text, 0);
}

void PrintSection(std::string_view title, const std::vector<PageEntry>& entries) {
  if (entries.empty()) return;
  std::cout << '\n' << title << '\n';
  PrintEntries(entries, 2);
}

}  // namespace weft::internal
