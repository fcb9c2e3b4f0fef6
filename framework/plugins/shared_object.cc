#include "weft/framework/plugins/shared_object.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <string_view>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "weft/framework/support/read_file.h"

namespace weft::internal {
namespace {

using Header = ElfW(Ehdr);

const Header& OwnHeader() {
  Dl_info self = {};
  dladdr(reinterpret_cast<void*>(OwnHeader), &self);
  return *static_cast<const Header*>(self.dli_fbase);
}

absl::Status CheckHeader(std::string_view file) {
  if (!file.starts_with(ELFMAG)) return InvalidArgument() << "not a shared library";
  Header header = {};
  const bool has_header =
      file.copy(reinterpret_cast<char*>(&header), sizeof header) == sizeof header;
  if (has_header &&
      (header.e_ident[EI_CLASS] != OwnHeader().e_ident[EI_CLASS] || header.e_type != ET_DYN)) {
    return InvalidArgument() << "not a " << 8 * sizeof(void*) << "-bit shared library";
  }
  // Linkers put the table of sections last.
  if (!has_header || header.e_shoff + header.e_shnum * header.e_shentsize > file.size()) {
    return DataLoss() << "the library is cut short or damaged";
  }
  if (header.e_machine == OwnHeader().e_machine) return absl::OkStatus();
  return FailedPrecondition() << "built for another kind of processor";
}

// Empty on a system without `ldd`.
absl::StatusOr<std::string> OutputOfLdd(std::string path) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) return absl::ErrnoToStatus(errno, "cannot run ldd");
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&files, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  std::string program = "ldd", no_more_flags = "--";
  char* const arguments[] = {program.data(), no_more_flags.data(), path.data(), nullptr};
  pid_t child = 0;
  const bool has_started = posix_spawnp(&child, "ldd", &files, nullptr, arguments, environ) == 0;
  posix_spawn_file_actions_destroy(&files);
  close(ends[1]);

  std::string output;
  char piece[4096];
  for (ssize_t size = 0; (size = TEMP_FAILURE_RETRY(read(ends[0], piece, sizeof piece))) > 0;) {
    output.append(piece, size);
  }
  close(ends[0]);
  if (!has_started) return output;
  TEMP_FAILURE_RETRY(waitpid(child, nullptr, 0));
  if (!output.empty()) return output;
  // It prints nothing when the loader crashes or gives up.
  return DataLoss() << path << ": it, or a library that it needs, is cut short or damaged";
}

}  // namespace

absl::StatusOr<SharedObject> SharedObject::Read(const std::string& path) {
  namespace fs = std::filesystem;
  if (std::error_code error; fs::exists(path, error) && !fs::is_regular_file(path, error)) {
    return InvalidArgument() << path << ": not a file";
  }
  SharedObject library = {.path = path};
  WEFT_ASSIGN_OR_RETURN(library.bytes, ReadFile(path));
  WEFT_RETURN_IF_ERROR(CheckHeader(library.bytes)) << path;
  return library;
}

// A line is "NAME => PATH (ADDRESS)", "NAME => not found", or "PATH (ADDRESS)".
absl::StatusOr<std::vector<Dependency>> DependenciesOf(const std::string& path) {
  WEFT_ASSIGN_OR_RETURN(const std::string output, OutputOfLdd(path));
  std::vector<Dependency> dependencies;
  for (const auto line : absl::StrSplit(output, '\n', absl::SkipEmpty())) {
    const size_t address = line.rfind(" (0x");
    auto [name, found] = std::pair<std::string, std::string>(absl::StrSplit(
        absl::StripLeadingAsciiWhitespace(line.substr(0, address)), absl::MaxSplits(" => ", 1)));
    if (found.empty()) found = name;
    if (address == line.npos || found.find('/') == std::string::npos) found.clear();
    dependencies.push_back({std::move(name), std::move(found)});
  }
  return dependencies;
}

}  // namespace weft::internal
