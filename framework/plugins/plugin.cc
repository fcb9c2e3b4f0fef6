#include "weft/framework/plugin.h"

#include <dlfcn.h>

#include <filesystem>
#include <map>
#include <mutex>
#include <set>
#include <string_view>
#include <vector>

#include "absl/strings/match.h"
#include "weft/framework/authoring/registries.h"
#include "weft/framework/plugins/embedded_protos.h"
#include "weft/framework/plugins/shared_object.h"

namespace weft {
namespace {

using internal::SharedObject;

constexpr std::string_view kOwnAbi = WEFT_INTERNAL_TEXT_OF(WEFT_ABI_VERSION);
constexpr std::string_view kSonameStem = "libweft.so.";

// The versions that a library was compiled against, and the one that it links.
std::set<std::string_view> AbiVersions(const SharedObject& library) {
  std::string_view marker = internal::kAbiMarker;
  marker.remove_suffix(kOwnAbi.size());
  const std::string_view bytes = library.bytes;
  std::set<std::string_view> versions;
  for (const std::string_view stem : {marker, kSonameStem}) {
    for (size_t at = 0; (at = bytes.find(stem, at)) != std::string_view::npos;) {
      at += stem.size();
      versions.insert(bytes.substr(at, bytes.find_first_not_of("0123456789", at) - at));
    }
  }
  versions.erase("");
  return versions;
}

// By handle, the libraries that came in with a plug-in that was then refused. They stay loaded, so
// their names will never be offered again.
std::map<void*, absl::Status>& Refusals() {
  static auto* const refusals = new std::map<void*, absl::Status>;
  return *refusals;
}

void* LoadedHandle(const std::string& name_or_path) {
  return dlopen(name_or_path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
}

absl::Status RefusalOf(void* handle) {
  const auto found = Refusals().find(handle);
  return found == Refusals().end() ? absl::OkStatus() : found->second;
}

// The plug-in, and then the libraries that would come in with it and that use Weft or its protobuf.
absl::StatusOr<std::vector<SharedObject>> ReadWithDependencies(const std::string& path) {
  std::vector<SharedObject> libraries;
  WEFT_ASSIGN_OR_RETURN(libraries.emplace_back(), SharedObject::Read(path));
  WEFT_ASSIGN_OR_RETURN(const auto dependencies, internal::DependenciesOf(path));
  for (const auto& [name, file] : dependencies) {
    void* loaded = LoadedHandle(name);
    if (loaded == nullptr && !file.empty()) loaded = LoadedHandle(file);
    WEFT_RETURN_IF_ERROR(RefusalOf(loaded))
        << path << ": it needs " << name << ", which was refused with another";
    if (loaded != nullptr || file.empty()) continue;
    WEFT_ASSIGN_OR_RETURN(SharedObject library, SharedObject::Read(file));
    if (!AbiVersions(library).empty() || absl::StrContains(library.bytes, "libprotobuf.so")) {
      libraries.push_back(std::move(library));
    }
  }
  return libraries;
}

absl::Status CheckBeforeLoading(const std::string& path,
                                const std::vector<SharedObject>& libraries) {
  bool uses_weft = false;
  for (const SharedObject& library : libraries) {
    for (const std::string_view version : AbiVersions(library)) {
      uses_weft = true;
      if (version == kOwnAbi) continue;
      return FailedPrecondition() << library.path << ": built for version " << version
                                  << " of Weft's binary interface, but Weft " WEFT_VERSION
                                  << " has version " << kOwnAbi << "; build it again";
    }
  }
  WEFT_ASSIGN_OR_RETURN(const int protos, internal::CheckEmbeddedProtos(libraries));
  if (uses_weft || protos > 0) return absl::OkStatus();
  return InvalidArgument() << path << ": not a plug-in: it uses nothing of Weft's";
}

// Without this a plug-in would bring a second Weft along, or find none.
absl::Status ShareWeftWithPlugins() {
  const std::string soname = std::string(kSonameStem).append(kOwnAbi);
  if (dlopen(soname.c_str(), RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL) != nullptr) {
    return absl::OkStatus();
  }
  return FailedPrecondition()
         << "to load plug-ins, a program must link libweft.so or, in Bazel, @weft//:plugin_host";
}

// A node's `calculator` may name either kind, so neither may hide the other.
absl::Status CheckNodeTypesAreNew(const internal::HeldNames& held) {
  for (const std::string& name : held.Names()) {
    WEFT_ASSIGN_OR_RETURN(const auto* calculator, internal::Calculators().Find(name));
    WEFT_ASSIGN_OR_RETURN(const auto* subgraph, internal::Subgraphs().Find(name));
    if (calculator == nullptr && subgraph == nullptr) continue;
    return AlreadyExists() << (calculator != nullptr ? "calculator" : "subgraph") << " \"" << name
                           << "\" is already registered";
  }
  return absl::OkStatus();
}

absl::Status Admit(internal::HeldNames& held, const std::string& path) {
  WEFT_RETURN_IF_ERROR(CheckNodeTypesAreNew(held)) << path;
  WEFT_RETURN_IF_ERROR(held.Release()) << path;
  return absl::OkStatus();
}

}  // namespace

absl::Status LoadPlugin(const std::string& path) {
  // Guards Refusals(). It is recursive since a plug-in may load another, and so is not annotated.
  static std::recursive_mutex mutex;
  const std::lock_guard lock(mutex);

  // dlopen would search the system's folders for a bare name.
  const std::string file = path.find('/') == std::string::npos ? "./" + path : path;
  if (std::error_code error; std::filesystem::is_regular_file(file, error)) {
    if (void* loaded = LoadedHandle(file)) return RefusalOf(loaded);
  }
  WEFT_RETURN_IF_ERROR(ShareWeftWithPlugins());
  WEFT_ASSIGN_OR_RETURN(const auto libraries, ReadWithDependencies(file));
  WEFT_RETURN_IF_ERROR(CheckBeforeLoading(file, libraries));

  internal::HeldNames held;
  void* const handle = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) return FailedPrecondition() << path << ": cannot be loaded: " << dlerror();
  absl::Status admitted = Admit(held, path);
  if (admitted.ok()) return admitted;
  for (const SharedObject& library : libraries) {
    const bool may_have_names = &library == &libraries[0] || !AbiVersions(library).empty();
    void* const loaded = LoadedHandle(library.path);
    if (may_have_names && loaded != nullptr) Refusals()[loaded] = admitted;
  }
  return admitted;
}

}  // namespace weft
