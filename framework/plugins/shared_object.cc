#include "weft/framework/plugins/shared_object.h"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <cstdlib>
#include <deque>
#include <iterator>
#include <set>
#include <string_view>

#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "weft/framework/support/read_file.h"

namespace weft::internal {
namespace {

namespace fs = std::filesystem;

using Header = ElfW(Ehdr);
using Segment = ElfW(Phdr);
using Dynamic = ElfW(Dyn);

constexpr char kOwnClass = sizeof(void*) == 8 ? ELFCLASS64 : ELFCLASS32;

int OwnMachine() {
  Dl_info self = {};
  dladdr(reinterpret_cast<void*>(OwnMachine), &self);
  return static_cast<const Header*>(self.dli_fbase)->e_machine;
}

absl::StatusOr<std::string_view> Slice(std::string_view file, size_t offset, size_t size) {
  if (offset > file.size() || size > file.size() - offset) {
    return DataLoss() << "the library is cut short or damaged";
  }
  return file.substr(offset, size);
}

template <typename T>
absl::StatusOr<std::vector<T>> Table(std::string_view file, size_t offset, size_t size) {
  WEFT_ASSIGN_OR_RETURN(const std::string_view bytes, Slice(file, offset, size));
  std::vector<T> table(size / sizeof(T));
  bytes.copy(reinterpret_cast<char*>(table.data()), table.size() * sizeof(T));
  return table;
}

absl::StatusOr<std::string> StringAt(std::string_view file, const std::vector<Segment>& segments,
                                     size_t address) {
  for (const Segment& segment : segments) {
    const size_t offset = address - segment.p_vaddr;
    if (segment.p_type != PT_LOAD || offset >= segment.p_filesz) continue;
    const std::string_view rest = file.substr(segment.p_offset + offset);
    return std::string(rest.substr(0, rest.find('\0')));
  }
  return DataLoss() << "the library's table of names is damaged";
}

std::vector<fs::path> Folders(const std::string& list) {
  const std::vector<std::string> folders = absl::StrSplit(list, ':', absl::SkipEmpty());
  return {folders.begin(), folders.end()};
}

absl::Status Parse(std::string_view file, SharedObject& object) {
  if (!file.starts_with(ELFMAG)) return InvalidArgument() << "not a shared library";
  WEFT_ASSIGN_OR_RETURN(const auto headers, Table<Header>(file, 0, sizeof(Header)));
  const Header& header = headers[0];
  if (header.e_ident[EI_CLASS] != kOwnClass || header.e_type != ET_DYN) {
    return InvalidArgument() << "not a " << 8 * sizeof(void*) << "-bit shared library";
  }
  if (header.e_machine != OwnMachine()) {
    return FailedPrecondition() << "built for another kind of processor";
  }
  WEFT_ASSIGN_OR_RETURN(const auto segments,
                        Table<Segment>(file, header.e_phoff, header.e_phnum * sizeof(Segment)));
  std::vector<Dynamic> entries;
  for (const Segment& segment : segments) {
    if (segment.p_type == PT_LOAD) {
      WEFT_ASSIGN_OR_RETURN(const auto bytes, Slice(file, segment.p_offset, segment.p_filesz));
      object.image += bytes;
    } else if (segment.p_type == PT_DYNAMIC) {
      WEFT_ASSIGN_OR_RETURN(entries, Table<Dynamic>(file, segment.p_offset, segment.p_filesz));
    }
  }

  size_t strings = 0;
  for (const auto& [tag, value] : entries) {
    if (tag == DT_STRTAB) strings = value.d_ptr;
  }
  const std::string origin = object.path.parent_path();
  for (const auto& [tag, value] : entries) {
    if (tag != DT_NEEDED && tag != DT_RUNPATH && tag != DT_RPATH) continue;
    WEFT_ASSIGN_OR_RETURN(std::string text, StringAt(file, segments, strings + value.d_val));
    if (tag == DT_NEEDED) {
      object.needed.push_back(std::move(text));
    } else {
      (tag == DT_RPATH ? object.rpath : object.runpath) =
          Folders(absl::StrReplaceAll(text, {{"$ORIGIN", origin}, {"${ORIGIN}", origin}}));
    }
  }
  return absl::OkStatus();
}

// In the loader's order. Empty if the library is left to the system's search.
fs::path Locate(const std::string& name, const SharedObject& user) {
  const char* const variable = std::getenv("LD_LIBRARY_PATH");
  std::vector<fs::path> folders;
  if (user.runpath.empty()) folders = user.rpath;
  std::ranges::copy(Folders(variable == nullptr ? "" : variable), std::back_inserter(folders));
  std::ranges::copy(user.runpath, std::back_inserter(folders));
  if (name.find('/') != std::string::npos) folders = {"."};
  for (const fs::path& folder : folders) {
    if (std::error_code error; fs::is_regular_file(folder / name, error)) return folder / name;
  }
  return {};
}

bool IsLoaded(const std::string& name_or_path) {
  void* const handle = dlopen(name_or_path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  if (handle != nullptr) dlclose(handle);
  return handle != nullptr;
}

}  // namespace

absl::StatusOr<SharedObject> SharedObject::Read(const fs::path& path) {
  if (std::error_code error; fs::exists(path, error) && !fs::is_regular_file(path, error)) {
    return InvalidArgument() << path.string() << ": not a file";
  }
  WEFT_ASSIGN_OR_RETURN(const std::string file, ReadFile(path));
  SharedObject object{.path = path};
  WEFT_RETURN_IF_ERROR(Parse(file, object)) << path.string();
  return object;
}

absl::StatusOr<std::vector<SharedObject>> ReadWithDependencies(const fs::path& path) {
  WEFT_ASSIGN_OR_RETURN(SharedObject first, SharedObject::Read(path));
  std::deque<SharedObject> objects;
  objects.push_back(std::move(first));
  std::set<std::string> seen = {path.filename()};
  for (size_t next = 0; next < objects.size(); ++next) {
    const SharedObject& user = objects[next];
    for (const std::string& name : user.needed) {
      if (IsLoaded(name)) continue;
      const fs::path found = Locate(name, user);
      if (found.empty() || !seen.insert(name).second || IsLoaded(found)) continue;
      WEFT_ASSIGN_OR_RETURN(SharedObject object, SharedObject::Read(found));
      std::ranges::copy(user.rpath, std::back_inserter(object.rpath));
      objects.push_back(std::move(object));
    }
  }
  return std::vector(std::move_iterator(objects.begin()), std::move_iterator(objects.end()));
}

}  // namespace weft::internal
