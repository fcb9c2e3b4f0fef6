#include "weft/framework/config/graph_files.h"

#include <algorithm>
#include <tuple>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "weft/framework/authoring/registries.h"
#include "weft/framework/config/partial_graph.h"

namespace weft::internal {
namespace {

namespace fs = std::filesystem;

std::string CamelCase(const std::string& stem) {
  std::string name;
  bool starts_word = true;
  for (const char c : stem) {
    const bool is_separator = c == '_' || c == '-' || c == '.' || c == ' ';
    if (!is_separator) name += starts_word ? absl::ascii_toupper(c) : c;
    starts_word = is_separator;
  }
  return name;
}

bool IsNamedAfter(const fs::path& file, const std::string& type) {
  return absl::EqualsIgnoreCase(CamelCase(file.stem()), type.substr(type.find_last_of(".:") + 1));
}

bool HasWord(const fs::path& file, const char* word) {
  const std::vector<std::string> words =
      absl::StrSplit(absl::AsciiStrToLower(file.stem().string()), absl::ByAnyChar("_-. "));
  return std::ranges::count(words, word) > 0;
}

// MediaPipe gives one type to some pairs of files, such as hand_renderer_cpu and _gpu.
bool IsForOtherBackEnd(const fs::path& file, const fs::path& user) {
  return HasWord(file, HasWord(user, "gpu") ? "cpu" : "gpu");
}

bool IsSameFile(const std::string& a, const std::string& b) {
  std::error_code missing;
  return fs::equivalent(a, b, missing);
}

bool IsRegistered(const std::string& name) {
  return Calculators().Find(name).value_or(nullptr) != nullptr ||
         Subgraphs().Find(name).value_or(nullptr) != nullptr;
}

absl::StatusOr<std::vector<fs::path>> GraphsAt(const std::string& path) {
  std::error_code error;
  const bool is_folder = fs::is_directory(path, error);
  if (error) return absl::ErrnoToStatus(error.value(), path);
  if (!is_folder) return std::vector<fs::path>{path};

  std::vector<fs::path> files;
  fs::recursive_directory_iterator entry(path, fs::directory_options::skip_permission_denied,
                                         error);
  for (; !error && entry != fs::end(entry); entry.increment(error)) {
    const std::string extension = absl::AsciiStrToLower(entry->path().extension().string());
    if (entry->path().filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (std::error_code dangling; (extension == ".pbtxt" || extension == ".binarypb") &&
                                         entry->is_regular_file(dangling)) {
      files.push_back(entry->path());
    }
  }
  if (error) return absl::ErrnoToStatus(error.value(), path);
  std::ranges::sort(files);
  return files;
}

}  // namespace

absl::StatusOr<GraphFiles> GraphFiles::Search(std::span<const std::string> paths) {
  GraphFiles found;
  for (int index = 0; index < std::ssize(paths); ++index) {
    WEFT_ASSIGN_OR_RETURN(const std::vector<fs::path> files, GraphsAt(paths[index]),
                          _ << "graph path");
    for (const fs::path& file : files) found.Add(file, index);
  }
  return found;
}

void GraphFiles::Add(const fs::path& file, int path_index) {
  const std::string type = DeclaredType(file);
  std::vector<Offer>& rivals = offers_[type.empty() ? CamelCase(file.stem()) : type];
  if (std::ranges::none_of(rivals, [&](const Offer& old) { return IsSameFile(old.file, file); })) {
    rivals.push_back({file, type.empty(), path_index});
  }
}

absl::StatusOr<std::string> GraphFiles::Find(const std::string& name,
                                             const std::string& user) const {
  const auto found = offers_.find(name);
  if (found == offers_.end() || name.empty()) return std::string();
  std::vector<Offer> offers = found->second;
  std::erase_if(offers, [&](const Offer& offer) {
    return IsSameFile(offer.file, user) || (offer.by_file_name && IsRegistered(name));
  });
  if (offers.empty()) return std::string();

  const auto rank = [&](const Offer& offer) {
    return std::tuple(offer.by_file_name, offer.path_index, !IsNamedAfter(offer.file, name),
                      IsForOtherBackEnd(offer.file, user));
  };
  const auto best = std::ranges::min_element(offers, {}, rank);
  const auto rival = std::ranges::find(best + 1, offers.end(), rank(*best), rank);
  if (rival == offers.end()) return best->file;
  return AlreadyExists() << "both " << best->file << " and " << rival->file << " offer \"" << name
                         << "\"; put the one you mean earlier on the graph path";
}

std::vector<std::string> GraphFiles::Names(const std::string& user) const {
  std::vector<std::string> names;
  for (const auto& [name, offers] : offers_) {
    const absl::StatusOr<std::string> file = Find(name, user);
    if (!file.ok() || !file->empty()) names.push_back(name);
  }
  return names;
}

}  // namespace weft::internal
