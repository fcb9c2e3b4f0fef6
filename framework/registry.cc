#include "weft/framework/registry.h"

#include "absl/strings/str_replace.h"

namespace weft::internal {

void NameTable::Add(std::string_view name, const void* entry) {
  std::string dotted = absl::StrReplaceAll(std::string(name), {{"::", "."}, {" ", ""}});
  if (dotted.starts_with('.')) dotted.erase(0, 1);
  const std::lock_guard lock(mutex_);
  const auto add = [&](const std::string& key) {
    const auto [position, added] = entries_.emplace(key, entry);
    if (!added) position->second = nullptr;
  };
  add(dotted);
  for (const std::string_view own : {"mediapipe.", "weft."}) {
    if (dotted.starts_with(own) && dotted.rfind('.') == own.size() - 1) {
      add(dotted.substr(own.size()));
    }
  }
}

absl::StatusOr<const void*> NameTable::Find(std::string_view name, std::string_view package) const {
  std::string dotted = absl::StrReplaceAll(std::string(name), {{"::", "."}});
  if (dotted.starts_with('.')) {
    dotted.erase(0, 1);
    package = "";
  }
  const std::lock_guard lock(mutex_);
  while (true) {
    const auto found =
        entries_.find(package.empty() ? dotted : std::string(package) + "." + dotted);
    if (found != entries_.end()) {
      if (found->second != nullptr) return found->second;
      return AlreadyExists() << kind_ << " \"" << name << "\" is registered more than once";
    }
    if (package.empty()) return static_cast<const void*>(nullptr);
    const size_t dot = package.rfind('.');
    package = package.substr(0, dot == std::string_view::npos ? 0 : dot);
  }
}

std::vector<std::string> NameTable::Names() const {
  const std::lock_guard lock(mutex_);
  std::vector<std::string> names;
  names.reserve(entries_.size());
  for (const auto& [name, entry] : entries_) names.push_back(name);
  return names;
}

}  // namespace weft::internal
