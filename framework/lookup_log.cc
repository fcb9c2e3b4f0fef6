#include "weft/framework/lookup_log.h"

#include <algorithm>

namespace weft::internal {
namespace {

thread_local LookupLog* current = nullptr;

}  // namespace

LookupLog::LookupLog() : outer_(std::exchange(current, this)) {}

LookupLog::~LookupLog() { current = outer_; }

void LookupLog::NoteMissingTag(const TagMap* ports, std::string_view tag) {
  if (current != nullptr) current->missing_tags.emplace_back(ports, tag);
}

void LookupLog::NoteOptions(const std::type_info& type) {
  if (current == nullptr || std::ranges::count(current->options, &type) > 0) return;
  current->options.push_back(&type);
}

}  // namespace weft::internal
