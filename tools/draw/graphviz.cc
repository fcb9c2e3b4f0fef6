#include "weft/tools/draw/graphviz.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "weft/media/io/file.h"

namespace weft::internal {
namespace {

absl::Status RunDot(const File& input, const File& output) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input.descriptor(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output.descriptor(), STDOUT_FILENO);
  char program[] = "dot";
  char format[] = "-Tsvg";
  char* const arguments[] = {program, format, nullptr};
  pid_t child = 0;
  const int error = posix_spawnp(&child, program, &actions, nullptr, arguments, environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    return StatusBuilder(SystemError(error))
           << "SVG needs Graphviz; install it, or write a .dot file. Running `dot`";
  }
  int status = 0;
  if (waitpid(child, &status, 0) < 0) return SystemError(errno);
  if (status != 0) return Internal() << "Graphviz's `dot` failed; a .dot file can still be written";
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::string> DotToSvg(const std::string& dot) {
  WEFT_ASSIGN_OR_RETURN(File input, File::Temporary());
  WEFT_ASSIGN_OR_RETURN(const File output, File::Temporary());
  WEFT_RETURN_IF_ERROR(input.Write(dot)) << "a temporary file";
  WEFT_RETURN_IF_ERROR(input.Rewind()) << "a temporary file";
  WEFT_RETURN_IF_ERROR(RunDot(input, output));
  const int descriptor = output.descriptor();
  std::string svg(std::max<off_t>(lseek(descriptor, 0, SEEK_END), 0), '\0');
  // Graphviz does not notice a full disk.
  if (pread(descriptor, svg.data(), svg.size(), 0) < 0 || !svg.ends_with("</svg>\n")) {
    return DataLoss() << "Graphviz's output is cut short; is the disk of /tmp full?";
  }
  return svg;
}

}  // namespace weft::internal
