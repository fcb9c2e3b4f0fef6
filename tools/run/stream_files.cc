#include "weft/tools/run/stream_files.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "weft/framework/config/expanded_graph.h"
#include "weft/framework/status.h"
#include "weft/framework/support/suggestion.h"
#include "weft/media/io/names.h"

namespace weft::internal {
namespace {

bool IsName(std::string_view text) {
  return !text.empty() &&
         std::ranges::all_of(text, [](char c) { return absl::ascii_isalnum(c) || c == '_'; });
}

// "2 inputs (a, b)".
std::string Describe(std::span<const std::string> streams, const std::string& role) {
  if (streams.empty()) return "no " + role + "s";
  return std::to_string(streams.size()) + " " + role + (streams.size() == 1 ? " (" : "s (") +
         absl::StrJoin(streams, ", ") + ")";
}

// `role` is "input" or "output". A flag that names no stream means the only input, or the first
// output.
absl::StatusOr<std::vector<StreamFile>> Parse(std::span<const std::string> flags,
                                              std::span<const std::string> declared,
                                              const std::string& role) {
  std::vector<StreamFile> files;
  for (const std::string& flag : flags) {
    if (StreamFile file = SplitFlag(flag); !file.stream.empty()) {
      files.push_back(std::move(file));
    } else if (declared.size() == 1 || (role == "output" && !declared.empty())) {
      files.push_back({declared[0], flag});
    } else {
      return InvalidArgument() << "the graph has " << Describe(declared, role) << ", so write --"
                               << role << " STREAM=" << flag;
    }
  }
  return files;
}

absl::Status CheckInputs(std::span<const StreamFile> inputs,
                         std::span<const std::string> declared) {
  for (const StreamFile& input : inputs) {
    if (std::ranges::count(declared, input.stream) == 0) {
      return NotFound() << "--input names \"" << input.stream << "\", but the graph has "
                        << Describe(declared, "input") << DidYouMean(input.stream, declared);
    }
  }
  for (const std::string& stream : declared) {
    const auto files = std::ranges::count(inputs, stream, &StreamFile::stream);
    if (files > 1) return InvalidArgument() << "the input \"" << stream << "\" is given twice";
    if (files == 0) {
      return InvalidArgument() << "the input \"" << stream << "\" has no file; add --input "
                               << stream << "=FILE";
    }
  }
  return absl::OkStatus();
}

}  // namespace

StreamFile SplitFlag(const std::string& flag) {
  const size_t equals = flag.find('=');
  if (equals == std::string::npos || !IsName(flag.substr(0, equals))) return {"", flag};
  return {flag.substr(0, equals), flag.substr(equals + 1)};
}

absl::StatusOr<StreamFiles> AssignFiles(const RunOptions& options,
                                        std::span<const std::string> graph_inputs,
                                        std::span<const std::string> graph_outputs) {
  StreamFiles files;
  WEFT_ASSIGN_OR_RETURN(files.inputs, Parse(options.inputs, graph_inputs, "input"),
                        _ << options.graph.file);
  WEFT_ASSIGN_OR_RETURN(files.outputs, Parse(options.outputs, graph_outputs, "output"),
                        _ << options.graph.file);
  if (std::ranges::any_of(files.outputs, IsUrl, &StreamFile::path)) {
    return InvalidArgument() << "an output must be a local file, and not a URL";
  }
  WEFT_RETURN_IF_ERROR(CheckInputs(files.inputs, graph_inputs)) << options.graph.file;
  return files;
}

TaskUse TaskUseOf(const RunOptions& options, bool has_stills) {
  TaskUse use = {.options = options.sides, .has_stills = has_stills};
  for (const std::string& flag : options.outputs) {
    const auto [stream, path] = SplitFlag(flag);
    use.outputs[stream.empty() ? "out" : stream] = path;
  }
  return use;
}

void DropUnwrittenOutputs(const RunOptions& options, CalculatorGraphConfig& config) {
  if (options.outputs.empty() && !options.show) return;
  std::vector<std::string> declared;
  for (const std::string& entry : config.output_stream()) {
    declared.emplace_back(NameOfPortEntry(entry));
  }
  const absl::StatusOr<std::vector<StreamFile>> written =
      Parse(options.outputs, declared, "output");
  if (!written.ok()) return;
  config.clear_output_stream();
  for (const std::string& stream : declared) {
    const bool is_shown = options.show && stream == declared[0];
    if (is_shown || std::ranges::count(*written, stream, &StreamFile::stream) > 0)
      config.add_output_stream(stream);
  }
}

}  // namespace weft::internal
