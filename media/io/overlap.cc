#include "weft/media/io/overlap.h"

#include <sys/stat.h>

#include <algorithm>
#include <filesystem>
#include <set>
#include <variant>

#include "weft/media/io/sequence.h"

namespace weft::internal {
namespace {

namespace fs = std::filesystem;

// A file that exists is known by its device and inode, and any other by the path it would get.
using Identity = std::variant<std::pair<dev_t, ino_t>, fs::path>;

Identity Identify(const std::string& path) {
  struct stat status;
  if (stat(path.c_str(), &status) == 0) return std::pair(status.st_dev, status.st_ino);
  return FollowLinks(path);
}

// The files that `path` names, as far as it takes to tell whether `other` names one of them.
std::set<Identity> FilesNamed(const std::string& path, const std::string& other) {
  std::set<Identity> files = {Identify(path)};
  const std::optional<Sequence> sequence = Sequence::Parse(path);
  if (!sequence) return files;
  const auto add = [&](int64_t number) { files.insert(Identify(sequence->Path(number))); };
  sequence->ForEachExisting(add);
  add(1'000'000'000);  // Here sequences meet whatever their padding.
  if (const auto number = sequence->NumberOf(FollowLinks(other).filename().string())) add(*number);
  return files;
}

}  // namespace

fs::path FollowLinks(const fs::path& path) {
  constexpr int kMaxLinks = 40;  // As in Linux.
  std::error_code error;
  fs::path target = fs::absolute(path, error);
  // weakly_canonical stops at a link whose target does not exist yet.
  for (int i = 0; i < kMaxLinks && fs::is_symlink(target, error); ++i) {
    target = target.parent_path() / fs::read_symlink(target, error);
  }
  fs::path canonical = fs::weakly_canonical(target, error);
  return error ? target : canonical;
}

bool Overlap(const std::string& a, const std::string& b) {
  const std::set<Identity> of_a = FilesNamed(a, b);
  return std::ranges::any_of(FilesNamed(b, a),
                             [&](const Identity& file) { return of_a.contains(file); });
}

}  // namespace weft::internal
