// survey OUTPUT GRAPH...
//
// Validates the graphs, and writes what they use: each one's config in text format, with subgraphs
// expanded, and a `calculator` line for each of those subgraphs.

#include <fstream>
#include <iostream>
#include <span>
#include <string>
#include <tuple>

#include "google/protobuf/text_format.h"
#include "weft/framework/config/expand.h"
#include "weft/framework/config/validate.h"

namespace weft::internal {
namespace {

absl::Status Survey(const std::string& file, std::ostream& out) {
  WEFT_ASSIGN_OR_RETURN(GraphSource source, LoadGraphFile(file));
  WEFT_ASSIGN_OR_RETURN(ExpandedGraph expanded, Expand(std::move(source)));
  WEFT_ASSIGN_OR_RETURN(const auto graph, Validate(std::move(expanded)));

  google::protobuf::TextFormat::Printer printer;
  printer.SetExpandAny(true);
  printer.SetUseUtf8StringEscaping(true);
  std::string text;
  std::ignore = printer.PrintToString(graph->expanded.config, &text);
  out << text;
  for (const NodeOrigin& origin : graph->expanded.origins) {
    for (const Instance* use = origin.instance.get(); use->outer; use = use->outer.get()) {
      out << "calculator: \"" << use->type << "\"\n";
    }
  }
  return absl::OkStatus();
}

}  // namespace
}  // namespace weft::internal

int main(int argc, char** argv) {
  std::ofstream out(argv[1]);
  for (const char* file : std::span(argv, argc).subspan(2)) {
    const absl::Status status = weft::internal::Survey(file, out);
    if (status.ok()) continue;
    std::cerr << "weft_aar: " << status << '\n';
    return 1;
  }
  return out.flush() ? 0 : 1;
}
