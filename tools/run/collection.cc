#include "weft/tools/run/collection.h"

#include <glob.h>

#include <algorithm>
#include <cerrno>
#include <map>
#include <span>

#include "weft/media/files.h"
#include "weft/media/io/file.h"
#include "weft/media/io/names.h"
#include "weft/media/io/sequence.h"

namespace weft::internal {
namespace {

namespace fs = std::filesystem;

constexpr char kWildcards[] = "*?[{";

bool HasWildcard(const std::string& path) { return path.find_first_of(kWildcards) != path.npos; }

absl::StatusOr<std::vector<fs::path>> EntriesOf(const std::string& folder) {
  std::vector<fs::path> entries;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    if (!entry->path().filename().string().starts_with('.')) entries.push_back(entry->path());
  }
  if (error) return SystemError(error.value());
  return entries;
}

absl::StatusOr<std::vector<fs::path>> MatchesOf(const std::string& pattern) {
  // A * also stands for what is no folder, and that is no error.
  const auto is_fatal = [](const char* /*path*/, int error) -> int {
    return error != ENOTDIR && error != ENOENT;
  };
  glob_t found = {};
  const int result = glob(pattern.c_str(), GLOB_NOSORT | GLOB_BRACE | GLOB_TILDE, is_fatal, &found);
  const std::span<char*> paths(found.gl_pathv, found.gl_pathc);
  std::vector<fs::path> matches(paths.begin(), paths.end());
  globfree(&found);
  if (result == 0 || result == GLOB_NOMATCH) return matches;
  return Unavailable() << "a folder that it names cannot be read";
}

// Without any "..", so that no name within it leads out of an output folder.
fs::path NameWithin(const fs::path& root, const fs::path& entry) {
  return fs::absolute(entry).lexically_normal().lexically_relative(
      fs::absolute(root / ".").lexically_normal());
}

// The folder above the first part of `pattern` that has a wildcard, or else the nearest one above
// that which holds all the matches.
fs::path RootOf(const std::string& pattern, std::span<const fs::path> matches) {
  fs::path root = matches[0];
  for (const fs::path& part : fs::path(pattern.substr(pattern.find_first_of(kWildcards)))) {
    if (!part.empty()) root = root.parent_path();
  }
  for (const fs::path& match : matches) {
    while (*NameWithin(root, match).begin() == "..") root = (root / "..").lexically_normal();
  }
  return root;
}

// a.heic becomes a.png, unless there is an a.jpg or an a.png too. Then it becomes a.heic.png.
void ChooseStems(std::vector<FileCollection::Member>& members) {
  std::map<std::string, int> uses;
  for (auto& [name, stem] : members) ++uses[stem = fs::path(name).replace_extension()];
  for (auto& [name, stem] : members) {
    if (uses[stem] == 1) continue;
    for (stem = name; uses[stem] > 0;) stem += '_';
    ++uses[stem];
  }
}

}  // namespace

bool NamesCollection(const std::string& path) {
  std::error_code error;
  if (fs::exists(path, error)) return fs::is_directory(path, error);
  if (IsUrl(path) || Sequence::Parse(path)) return false;
  return path.ends_with('/') || HasWildcard(path);
}

absl::StatusOr<FileCollection> FileCollection::Find(const std::string& path) {
  FileCollection collection = {.root = fs::path(path).parent_path()};
  std::vector<fs::path> entries = {path};
  std::error_code error;
  if (fs::is_directory(path, error) || (path.ends_with('/') && !HasWildcard(path))) {
    WEFT_ASSIGN_OR_RETURN(entries, EntriesOf(path), _ << path);
    collection.root = path;
  } else if (NamesCollection(path)) {
    WEFT_ASSIGN_OR_RETURN(entries, MatchesOf(path), _ << path);
    if (entries.empty()) return NotFound() << path << ": no file matches it";
    collection.root = RootOf(path, entries);
  }
  for (const fs::path& entry : entries) {
    const fs::file_status status = fs::status(entry, error);
    if (fs::is_directory(status)) {
      ++collection.subfolders;
    } else if (fs::is_other(status) || !IsPictureOrVideo(entry)) {
      ++collection.other_files;
    } else {
      collection.members.push_back({NameWithin(collection.root, entry)});
    }
  }
  if (collection.members.empty()) {
    return NotFound() << path << ": it has no picture or video"
                      << (collection.subfolders > 0
                              ? "; for those in subfolders, give a glob such as 'FOLDER/*/*'"
                              : "");
  }
  std::ranges::sort(collection.members, {}, &Member::name);
  ChooseStems(collection.members);
  return collection;
}

}  // namespace weft::internal
