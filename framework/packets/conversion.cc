#include "weft/framework/conversion.h"

#include <forward_list>
#include <mutex>

namespace weft::internal {
namespace {

struct Table {
  struct Entry {
    TypeId from;
    TypeId to;
    Conversion conversion;
  };
  std::mutex mutex;
  std::forward_list<Entry> entries;
};

Table& Conversions() {
  static auto* const table = new Table;
  return *table;
}

}  // namespace

void RegisterConversion(TypeId from, TypeId to, Conversion conversion) {
  const std::lock_guard lock(Conversions().mutex);
  Conversions().entries.push_front({from, to, std::move(conversion)});
}

const Conversion* FindConversion(TypeId from, TypeId to) {
  const std::lock_guard lock(Conversions().mutex);
  for (const Table::Entry& entry : Conversions().entries) {
    if (entry.from == from && entry.to == to) return &entry.conversion;
  }
  return nullptr;
}

}  // namespace weft::internal
