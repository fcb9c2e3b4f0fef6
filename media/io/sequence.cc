#include "weft/media/io/sequence.h"

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <regex>

#include "absl/strings/str_format.h"

namespace weft::internal {

namespace fs = std::filesystem;

std::optional<Sequence> Sequence::Parse(const std::string& path) {
  const std::string name = fs::path(path).filename();
  std::smatch match;
  if (!std::regex_search(name, match, std::regex("%(?:0([1-9]))?d(?![A-Za-z0-9])"))) return {};
  Sequence sequence;
  sequence.folder_ = path.substr(0, path.size() - name.size());
  sequence.prefix_ = match.prefix();
  if (match[1].matched) sequence.digits_ = std::stoi(match[1]);
  sequence.suffix_ = match.suffix();
  return sequence;
}

std::string Sequence::FileName(int64_t number) const {
  return absl::StrFormat("%s%0*d%s", prefix_, digits_, number, suffix_);
}

std::string Sequence::Path(int64_t number) const { return folder_ + FileName(number); }

std::optional<int64_t> Sequence::NumberOf(std::string_view file_name) const {
  if (file_name.size() <= prefix_.size() + suffix_.size()) return {};
  uint32_t number = 0;
  std::from_chars(file_name.begin() + prefix_.size(), file_name.end() - suffix_.size(), number);
  if (FileName(number) != file_name) return {};
  return number;
}

void Sequence::ForEachExisting(absl::FunctionRef<void(int64_t)> visit) const {
  std::error_code no_items;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_ + ".", no_items)) {
    if (const auto number = NumberOf(entry.path().filename().string())) visit(*number);
  }
}

absl::StatusOr<Sequence::Range> Sequence::Find() const {
  Range range{.first = INT64_MAX};
  int64_t last = 0;
  ForEachExisting([&](int64_t number) {
    range.first = std::min(range.first, number);
    last = std::max(last, number);
    ++range.count;
  });
  if (range.count == 0) return NotFound() << "there is no file with a name like " << Path(1);
  if (last - range.first + 1 == range.count) return range;
  int64_t missing = range.first;
  for (std::error_code error; fs::exists(Path(missing), error);) ++missing;
  return NotFound() << Path(missing) << " is missing, though the sequence goes on to "
                    << Path(last);
}

}  // namespace weft::internal
