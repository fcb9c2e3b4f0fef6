// One item for each port of a node, addressed by tag and index or by id.

#ifndef WEFT_FRAMEWORK_COLLECTION_H_
#define WEFT_FRAMEWORK_COLLECTION_H_

#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "weft/framework/tag_map.h"

namespace weft {

template <typename T>
class Collection;

namespace internal {

[[noreturn]] void ThrowNoSuchPort(const TagMap& ports, std::string_view tag, int index);

// Specialised for items that a contract may ask for although the port is not connected.
template <typename T>
inline constexpr bool kAllowsUnconnected = false;

// The placeholders for the unconnected ports that a contract asked for, by tag and index.
template <typename T>
const auto& UnconnectedOf(const Collection<T>& ports) {
  return ports.unconnected_;
}

}  // namespace internal

// Asking for a port that is not connected throws StatusError, so ask HasTag first. In GetContract,
// asking gives a placeholder instead. The graph is invalid unless that is marked Optional().
template <typename T>
class Collection {
 public:
  explicit Collection(std::shared_ptr<const class TagMap> ports)
      : ports_(std::move(ports)), items_(ports_->NumEntries()) {}
  Collection(const Collection&) = delete;
  Collection& operator=(const Collection&) = delete;

  T& Get(CollectionItemId id) { return Lookup(id, "#", id.value()); }
  T& Get(std::string_view tag, int index) { return Lookup(GetId(tag, index), tag, index); }
  T& Tag(std::string_view tag) { return Get(tag, 0); }
  T& Index(int index) { return Get("", index); }
  const T& Get(CollectionItemId id) const { return const_cast<Collection*>(this)->Get(id); }
  const T& Get(std::string_view tag, int index) const {
    return const_cast<Collection*>(this)->Get(tag, index);
  }
  const T& Tag(std::string_view tag) const { return Get(tag, 0); }
  const T& Index(int index) const { return Get("", index); }

  bool HasTag(std::string_view tag) const { return ports_->HasTag(tag); }
  bool UsesTags() const { return ports_->UsesTags(); }
  std::set<std::string> GetTags() const { return ports_->GetTags(); }
  int NumEntries() const { return static_cast<int>(items_.size()); }
  int NumEntries(std::string_view tag) const { return ports_->NumEntries(tag); }

  CollectionItemId GetId(std::string_view tag, int index) const {
    return ports_->GetId(tag, index);
  }
  CollectionItemId BeginId() const { return CollectionItemId(0); }
  CollectionItemId EndId() const { return CollectionItemId(NumEntries()); }
  CollectionItemId BeginId(std::string_view tag) const { return ports_->BeginId(tag); }
  CollectionItemId EndId(std::string_view tag) const { return ports_->EndId(tag); }
  std::pair<std::string, int> TagAndIndexFromId(CollectionItemId id) const {
    return ports_->TagAndIndexFromId(id);
  }
  const std::shared_ptr<const class TagMap>& TagMap() const { return ports_; }

  // In order of id.
  T* begin() { return items_.data(); }
  T* end() { return items_.data() + items_.size(); }
  const T* begin() const { return items_.data(); }
  const T* end() const { return items_.data() + items_.size(); }

 private:
  friend const auto& internal::UnconnectedOf<T>(const Collection& ports);

  struct Nothing {};
  using Spares = std::conditional_t<internal::kAllowsUnconnected<T>,
                                    std::map<std::pair<std::string, int>, T>, Nothing>;

  T& Lookup(CollectionItemId id, std::string_view tag, int index) {
    if (static_cast<size_t>(id.value()) < items_.size()) [[likely]] {
      return items_[id.value()];
    }
    if constexpr (internal::kAllowsUnconnected<T>) {
      return unconnected_[{std::string(tag), index}];
    } else {
      internal::ThrowNoSuchPort(*ports_, tag, index);
    }
  }

  std::shared_ptr<const class TagMap> ports_;
  std::vector<T> items_;
  [[no_unique_address]] Spares unconnected_;
};

}  // namespace weft

#endif  // WEFT_FRAMEWORK_COLLECTION_H_
