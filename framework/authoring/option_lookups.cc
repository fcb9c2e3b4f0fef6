#include "weft/framework/authoring/option_lookups.h"

#include <algorithm>
#include <utility>

namespace weft::internal {
namespace {

thread_local OptionLookups* current = nullptr;

}  // namespace

OptionLookups::OptionLookups() : outer_(std::exchange(current, this)) {}

OptionLookups::~OptionLookups() { current = outer_; }

void OptionLookups::Note(const std::type_info& type) {
  if (current == nullptr || std::ranges::count(current->types_, &type) > 0) return;
  current->types_.push_back(&type);
}

}  // namespace weft::internal
