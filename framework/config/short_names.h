// Naming a node or a stream inside a subgraph without all of its prefixes.

#ifndef WEFT_FRAMEWORK_CONFIG_SHORT_NAMES_H_
#define WEFT_FRAMEWORK_CONFIG_SHORT_NAMES_H_

#include <span>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace weft::internal {

// Whether `name` is the last parts of `full`, as "c" and "b__c" are of "a__b__c".
bool IsShortFor(std::string_view name, std::string_view full);

// The one of `full_names` that is `name`, or else the one that it is short for. Gives `name` back
// if there is none, and fails with a list of them if there are several.
absl::StatusOr<std::string> FullName(std::string_view name,
                                     std::span<const std::string> full_names);

}  // namespace weft::internal

#endif  // WEFT_FRAMEWORK_CONFIG_SHORT_NAMES_H_
