// Looking keys up in maps and sets.

#ifndef WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_PORT_MAP_UTIL_H_
#define WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_PORT_MAP_UTIL_H_

#include "absl/log/absl_check.h"

namespace mediapipe {

template <typename Map, typename Key>
bool ContainsKey(const Map& map, const Key& key) {
  return map.find(key) != map.end();
}

template <typename Map>
auto* FindOrNull(Map& map, const typename Map::key_type& key) {
  const auto found = map.find(key);
  return found == map.end() ? nullptr : &found->second;
}

template <typename Map>
auto& FindOrDie(Map& map, const typename Map::key_type& key) {
  auto* const value = mediapipe::FindOrNull(map, key);
  ABSL_CHECK(value != nullptr) << "the map has no such key";
  return *value;
}

template <typename Map>
typename Map::mapped_type FindWithDefault(const Map& map, const typename Map::key_type& key,
                                          const typename Map::mapped_type& fallback = {}) {
  const auto* const value = mediapipe::FindOrNull(map, key);
  return value != nullptr ? *value : fallback;
}

template <typename Collection>
bool InsertIfNotPresent(Collection* collection, const typename Collection::value_type& value) {
  return collection->insert(value).second;
}

template <typename Map>
bool InsertIfNotPresent(Map* map, const typename Map::key_type& key,
                        const typename Map::mapped_type& value) {
  return map->insert({key, value}).second;
}

}  // namespace mediapipe

#endif  // WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_PORT_MAP_UTIL_H_
