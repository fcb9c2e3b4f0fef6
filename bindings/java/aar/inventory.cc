// inventory OUTPUT GRAPH...
//
// Validates the graphs, and writes what they use. For each, that is its config in text format with
// subgraphs expanded, and a line "# source: FILE" for each file that registers something it needs.

#include <fstream>
#include <iostream>
#include <set>
#include <span>
#include <string>
#include <tuple>

#include "google/protobuf/text_format.h"
#include "weft/framework/config/expand.h"
#include "weft/framework/config/rewrite.h"
#include "weft/framework/config/validate.h"

namespace weft::internal {
namespace {

std::set<std::string> SourceFiles(const ValidatedGraph& graph) {
  std::set<std::string> files;
  for (const ValidatedNode& node : graph.nodes) {
    files.insert(node.calculator->declarer.source_file);
    for (const std::string& file : RewriteFilesFor(node.config().calculator())) files.insert(file);
    for (const Instance* use = node.origin->instance.get(); use->outer; use = use->outer.get()) {
      if (const RegisteredSubgraph* subgraph = Subgraphs().Find(use->type).value_or(nullptr)) {
        files.insert(subgraph->declarer.source_file);
      }
    }
  }
  files.erase("");
  return files;
}

absl::Status WriteInventory(const std::string& file, std::ostream& out) {
  WEFT_ASSIGN_OR_RETURN(GraphSource source, LoadGraphFile(file));
  WEFT_ASSIGN_OR_RETURN(ExpandedGraph expanded, Expand(std::move(source)));
  WEFT_ASSIGN_OR_RETURN(const auto graph, Validate(std::move(expanded)));

  google::protobuf::TextFormat::Printer printer;
  printer.SetExpandAny(true);
  printer.SetUseUtf8StringEscaping(true);
  std::string text;
  std::ignore = printer.PrintToString(graph->expanded.config, &text);
  out << text;
  for (const std::string& source_file : SourceFiles(*graph))
    out << "# source: " << source_file << '\n';
  return absl::OkStatus();
}

}  // namespace
}  // namespace weft::internal

int main(int argc, char** argv) {
  std::ofstream out(argv[1]);
  for (const char* file : std::span(argv, argc).subspan(2)) {
    const absl::Status status = weft::internal::WriteInventory(file, out);
    if (status.ok()) continue;
    std::cerr << "weft_aar: " << status << '\n';
    return 1;
  }
  return out.flush() ? 0 : 1;
}
