// How a node's "TAG:index:name" entries are numbered.

#ifndef WEFT_FRAMEWORK_TAG_MAP_H_
#define WEFT_FRAMEWORK_TAG_MAP_H_

#include <compare>
#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "weft/framework/status.h"

namespace weft {

// A port's position among a node's inputs, or its outputs. Ports are ordered by tag, the untagged
// ones first, and then by index; their order in the config does not matter.
class CollectionItemId {
 public:
  constexpr CollectionItemId() = default;
  constexpr explicit CollectionItemId(int value) : value_(value) {}
  static constexpr CollectionItemId GetInvalid() { return {}; }

  constexpr bool IsValid() const { return value_ >= 0; }
  constexpr int value() const { return value_; }

  friend constexpr auto operator<=>(CollectionItemId, CollectionItemId) = default;
  constexpr CollectionItemId operator+(int n) const { return CollectionItemId(value_ + n); }
  constexpr CollectionItemId operator-(int n) const { return CollectionItemId(value_ - n); }
  constexpr CollectionItemId& operator++() { return *this = *this + 1; }
  constexpr CollectionItemId& operator--() { return *this = *this - 1; }
  constexpr CollectionItemId operator++(int) { return std::exchange(*this, *this + 1); }

 private:
  int value_ = -1;
};

class TagMap;

namespace internal {

// The ports that share a tag.
struct PortRange {
  int begin = -1;
  int count = 0;
};

// Lets a typed port find its tag without comparing text. FNV-1a.
constexpr uint64_t HashTag(std::string_view tag) {
  uint64_t hash = 0xcbf29ce484222325;
  for (const char c : tag) hash = (hash ^ static_cast<uint8_t>(c)) * 0x100000001b3;
  return hash;
}

inline PortRange FindPorts(const TagMap& ports, std::string_view tag);
inline PortRange FindPortsByHash(const TagMap& ports, uint64_t tag_hash);

// Where the port stood among the entries given to TagMap::Create.
inline int PositionOf(const TagMap& ports, CollectionItemId id);

// The parts of "name", "TAG:name" or "TAG:index:name". An untagged entry's index is -1.
struct PortEntry {
  std::string_view tag;
  int index;
  std::string_view name;
};
absl::StatusOr<PortEntry> ParsePortEntry(std::string_view entry);

// "TAG", "TAG:2", or ":0" for an untagged port.
std::string PortLabel(std::string_view tag, int index);

}  // namespace internal

// Immutable.
class TagMap {
 public:
  TagMap() = default;
  // Fails unless every entry is well formed and each tag's indexes are 0 to n-1.
  static absl::StatusOr<TagMap> Create(std::span<const std::string_view> entries);

  int NumEntries() const { return static_cast<int>(names_.size()); }
  int NumEntries(std::string_view tag) const { return Find(tag).count; }
  bool HasTag(std::string_view tag) const { return NumEntries(tag) > 0; }
  bool UsesTags() const { return untagged_ < NumEntries(); }
  std::set<std::string> GetTags() const;

  // Invalid if there is no such port.
  CollectionItemId GetId(std::string_view tag, int index) const {
    const PortRange range = Find(tag);
    return CollectionItemId(index >= 0 && index < range.count ? range.begin + index : -1);
  }
  // The port that "", ":2", "TAG" or "TAG:2" names. INVALID_ARGUMENT if there is none.
  absl::StatusOr<CollectionItemId> ParseId(std::string_view tag_index) const;

  CollectionItemId BeginId() const { return CollectionItemId(0); }
  CollectionItemId EndId() const { return CollectionItemId(NumEntries()); }
  CollectionItemId BeginId(std::string_view tag) const { return CollectionItemId(Find(tag).begin); }
  CollectionItemId EndId(std::string_view tag) const { return BeginId(tag) + NumEntries(tag); }
  std::pair<std::string, int> TagAndIndexFromId(CollectionItemId id) const;

  // Stream or side packet names, by id.
  const std::vector<std::string>& Names() const { return names_; }
  // Whether both have the same tags and indexes. Names are not compared.
  bool SameAs(const TagMap& other) const;

 private:
  using PortRange = internal::PortRange;
  friend PortRange internal::FindPorts(const TagMap& ports, std::string_view tag);
  friend PortRange internal::FindPortsByHash(const TagMap& ports, uint64_t tag_hash);
  friend int internal::PositionOf(const TagMap& ports, CollectionItemId id);

  struct Tag {
    uint64_t hash;
    PortRange range;
    std::string text;
  };

  PortRange Find(std::string_view tag) const {
    return tag.empty() ? PortRange{0, untagged_} : FindTagged(tag);
  }
  PortRange FindTagged(std::string_view tag) const;

  std::vector<Tag> tags_;  // Sorted by text.
  std::vector<std::string> names_;
  std::vector<int> positions_;
  int untagged_ = 0;
};

inline internal::PortRange internal::FindPorts(const TagMap& ports, std::string_view tag) {
  return ports.Find(tag);
}

inline internal::PortRange internal::FindPortsByHash(const TagMap& ports, uint64_t tag_hash) {
  for (const TagMap::Tag& tag : ports.tags_) {
    if (tag.hash == tag_hash) return tag.range;
  }
  return {};
}

inline int internal::PositionOf(const TagMap& ports, CollectionItemId id) {
  return ports.positions_[id.value()];
}

}  // namespace weft

#endif  // WEFT_FRAMEWORK_TAG_MAP_H_
