#include "weft/framework/tag_map.h"

#include <algorithm>
#include <charconv>
#include <optional>
#include <tuple>

#include "weft/framework/support/suggestion.h"

namespace weft {
namespace {

bool IsIdentifier(std::string_view text, char first_letter, char last_letter) {
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  return !text.empty() && !is_digit(text[0]) && std::ranges::all_of(text, [&](char c) {
    return (c >= first_letter && c <= last_letter) || is_digit(c) || c == '_';
  });
}

std::optional<int> ParseIndex(std::string_view text) {
  int index = 0;
  std::from_chars(text.data(), text.data() + text.size(), index);
  if (index < 0 || std::to_string(index) != text) return std::nullopt;
  return index;
}

}  // namespace

absl::StatusOr<internal::PortEntry> internal::ParsePortEntry(std::string_view entry) {
  const auto error = [entry](const char* rule) -> absl::Status {
    return InvalidArgument() << "\"" << entry
                             << "\" is not name, TAG:name or TAG:index:name: " << rule;
  };
  const size_t first_colon = entry.find(':');
  const size_t last_colon = entry.rfind(':');
  PortEntry port{.index = -1, .name = entry.substr(last_colon + 1)};
  if (!IsIdentifier(port.name, 'a', 'z')) return error("a name matches [a-z_][a-z0-9_]*");
  if (first_colon == std::string_view::npos) return port;

  port.tag = entry.substr(0, first_colon);
  if (!IsIdentifier(port.tag, 'A', 'Z')) return error("a tag matches [A-Z_][A-Z0-9_]*");
  const std::optional<int> index =
      first_colon == last_colon
          ? 0
          : ParseIndex(entry.substr(first_colon + 1, last_colon - first_colon - 1));
  if (!index) return error("an index is a decimal number with no leading zero");
  port.index = *index;
  return port;
}

std::string internal::PortLabel(std::string_view tag, int index) {
  if (index == 0 && !tag.empty()) return std::string(tag);
  return std::string(tag) + ":" + std::to_string(index);
}

absl::StatusOr<TagMap> TagMap::Create(std::span<const std::string_view> entries) {
  TagMap map;
  std::vector<std::tuple<std::string_view, int, int, std::string_view>> ports;
  ports.reserve(entries.size());
  for (const std::string_view entry : entries) {
    WEFT_ASSIGN_OR_RETURN(const internal::PortEntry port, internal::ParsePortEntry(entry));
    const int index = port.tag.empty() ? map.untagged_++ : port.index;
    ports.emplace_back(port.tag, index, static_cast<int>(ports.size()), port.name);
  }
  std::ranges::sort(ports);

  for (const auto& [tag, index, position, name] : ports) {
    if (map.tags_.empty() || map.tags_.back().text != tag) {
      map.tags_.push_back({internal::HashTag(tag), {map.NumEntries(), 0}, std::string(tag)});
    }
    const int expected = map.tags_.back().range.count++;
    if (index < expected) {
      return InvalidArgument() << "\"" << entries[position] << "\" repeats index " << index
                               << " of tag " << tag << "; number them as in " << tag << ":0:a, "
                               << tag << ":1:b";
    }
    if (index > expected) {
      return InvalidArgument() << "\"" << entries[position] << "\" skips index " << expected
                               << " of tag " << tag;
    }
    map.names_.emplace_back(name);
    map.positions_.push_back(position);
  }
  return map;
}

std::set<std::string> TagMap::GetTags() const {
  std::set<std::string> tags;
  for (const Tag& tag : tags_) tags.insert(tag.text);
  return tags;
}

absl::StatusOr<CollectionItemId> TagMap::ParseId(std::string_view tag_index) const {
  const size_t colon = tag_index.find(':');
  const std::string_view tag = tag_index.substr(0, colon);
  const int index =
      colon == std::string_view::npos ? 0 : ParseIndex(tag_index.substr(colon + 1)).value_or(-1);
  const CollectionItemId id = GetId(tag, index);
  if (id.IsValid()) return id;
  return InvalidArgument() << "there is no port \"" << tag_index << "\""
                           << (HasTag(tag) ? "" : internal::DidYouMean(tag, GetTags()));
}

std::pair<std::string, int> TagMap::TagAndIndexFromId(CollectionItemId id) const {
  if (id < BeginId() || id >= EndId()) return {"", -1};
  const Tag& tag = *std::prev(
      std::ranges::upper_bound(tags_, id.value(), {}, [](const Tag& t) { return t.range.begin; }));
  return {tag.text, id.value() - tag.range.begin};
}

bool TagMap::SameAs(const TagMap& other) const {
  return std::ranges::equal(tags_, other.tags_, [](const Tag& a, const Tag& b) {
    return a.text == b.text && a.range.count == b.range.count;
  });
}

internal::PortRange TagMap::FindTagged(std::string_view tag) const {
  const auto found = std::ranges::lower_bound(tags_, tag, std::less<>(), &Tag::text);
  if (found != tags_.end() && found->text == tag) return found->range;
  return {};
}

}  // namespace weft
