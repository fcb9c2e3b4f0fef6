// Things that a graph config refers to by name.

#ifndef WEFT_FRAMEWORK_SUPPORT_REGISTRY_H_
#define WEFT_FRAMEWORK_SUPPORT_REGISTRY_H_

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "weft/framework/mutex.h"
#include "weft/framework/status.h"

namespace weft::internal {

// Thread-safe. Names are C++ names; a config may write "." for "::".
class NameTable {
 public:
  // `kind` says in messages what the entries are.
  explicit NameTable(const char* kind) : kind_(kind) {}

  // `entry` lives for ever. Nothing can report an error at start-up, so a name that is added twice
  // fails when it is looked up.
  void Add(std::string_view name, const void* entry);
  // Tries `package`, then each enclosing package. Null if there is no such name.
  absl::StatusOr<const void*> Find(std::string_view name, std::string_view package) const;
  std::vector<std::string> Names() const;

 private:
  friend class HeldNames;

  void Insert(const std::string& key, const void* entry);

  const char* kind_;
  mutable Mutex mutex_;
  // Null where added twice.
  std::map<std::string, const void*, std::less<>> entries_ ABSL_GUARDED_BY(mutex_);
};

// While one lives, whatever its thread adds to any table is held back, so that a plug-in's names
// can be taken all or none.
class HeldNames {
 public:
  HeldNames();
  HeldNames(const HeldNames&) = delete;
  ~HeldNames();

  std::vector<std::string> Names() const;
  // Adds them or, if one is taken, fails and adds nothing.
  absl::Status Release();

 private:
  friend class NameTable;

  struct Held {
    NameTable* table;
    std::string key;
    const void* entry;
  };

  HeldNames* outer_;
  std::vector<Held> held_;
};

template <typename Entry>
class Registry {
 public:
  explicit Registry(const char* kind) : table_(kind) {}

  bool Add(std::string_view name, Entry entry) {
    table_.Add(name, static_cast<const void*>(new Entry(std::move(entry))));
    return true;
  }
  absl::StatusOr<const Entry*> Find(std::string_view name, std::string_view package = "") const {
    WEFT_ASSIGN_OR_RETURN(const void* entry, table_.Find(name, package));
    return static_cast<const Entry*>(entry);
  }
  std::vector<std::string> Names() const { return table_.Names(); }

 private:
  NameTable table_;
};

}  // namespace weft::internal

#endif  // WEFT_FRAMEWORK_SUPPORT_REGISTRY_H_
