#include "weft/framework/support/registry.h"

#include <set>
#include <utility>

#include "absl/strings/str_replace.h"

namespace weft::internal {
namespace {

thread_local HeldNames* holder = nullptr;

}  // namespace

void NameTable::Add(std::string_view name, const void* entry) {
  std::string dotted = absl::StrReplaceAll(std::string(name), {{"::", "."}, {" ", ""}});
  if (dotted.starts_with('.')) dotted.erase(0, 1);
  const auto add = [&](const std::string& key) {
    if (holder == nullptr) return Insert(key, entry);
    holder->held_.push_back({this, key, entry});
  };
  add(dotted);
  for (const std::string_view own : {"mediapipe.", "weft."}) {
    if (dotted.starts_with(own) && dotted.rfind('.') == own.size() - 1) {
      add(dotted.substr(own.size()));
    }
  }
}

void NameTable::Insert(const std::string& key, const void* entry) {
  const MutexLock lock(mutex_);
  const auto [position, added] = entries_.emplace(key, entry);
  if (!added) position->second = nullptr;
}

absl::StatusOr<const void*> NameTable::Find(std::string_view name, std::string_view package) const {
  std::string dotted = absl::StrReplaceAll(std::string(name), {{"::", "."}});
  if (dotted.starts_with('.')) {
    dotted.erase(0, 1);
    package = "";
  }
  const MutexLock lock(mutex_);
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
  const MutexLock lock(mutex_);
  std::vector<std::string> names;
  names.reserve(entries_.size());
  for (const auto& [name, entry] : entries_) names.push_back(name);
  return names;
}

HeldNames::HeldNames() : outer_(std::exchange(holder, this)) {}

HeldNames::~HeldNames() { holder = outer_; }

std::vector<std::string> HeldNames::Names() const {
  std::vector<std::string> names;
  names.reserve(held_.size());
  for (const Held& held : held_) names.push_back(held.key);
  return names;
}

absl::Status HeldNames::Release() {
  std::set<std::pair<const NameTable*, std::string_view>> seen;
  for (const auto& [table, key, entry] : held_) {
    const MutexLock lock(table->mutex_);
    if (table->entries_.contains(key) || !seen.emplace(table, key).second) {
      return AlreadyExists() << table->kind_ << " \"" << key << "\" is already registered";
    }
  }
  for (const auto& [table, key, entry] : std::exchange(held_, {})) table->Insert(key, entry);
  return absl::OkStatus();
}

}  // namespace weft::internal
