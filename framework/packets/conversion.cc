#include "weft/framework/conversion.h"

#include <forward_list>

#include "weft/framework/mutex.h"

namespace weft::internal {
namespace {

struct Table {
  struct Entry {
    TypeId from;
    TypeId to;
    Conversion conversion;
  };
  Mutex mutex;
  std::forward_list<Entry> entries ABSL_GUARDED_BY(mutex);
};

Table& Conversions() {
  static auto* const table = new Table;
  return *table;
}

}  // namespace

void RegisterConversion(TypeId from, TypeId to, Conversion conversion) {
  Table& table = Conversions();
  const MutexLock lock(table.mutex);
  table.entries.push_front({from, to, std::move(conversion)});
}

const Conversion* FindConversion(TypeId from, TypeId to) {
  Table& table = Conversions();
  const MutexLock lock(table.mutex);
  for (const Table::Entry& entry : table.entries) {
    if (entry.from == from && entry.to == to) return &entry.conversion;
  }
  return nullptr;
}

}  // namespace weft::internal
