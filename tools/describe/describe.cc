#include "weft/tools/describe/describe.h"

#include <algorithm>
#include <iostream>
#include <set>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "weft/framework/authoring/registries.h"
#include "weft/framework/config/faults.h"
#include "weft/framework/config/graph_files.h"
#include "weft/framework/support/read_file.h"
#include "weft/tasks/planning/task_graph.h"
#include "weft/tools/describe/options.h"
#include "weft/tools/describe/page.h"
#include "weft/tools/loading/lone_node.h"
#include "weft/tools/loading/option_types.h"

namespace weft::internal {
namespace {

std::string TitleOf(PortList list) {
  std::string title = absl::StrCat(PortKindName(list), "s");
  title[0] = absl::ascii_toupper(title[0]);
  return title;
}

std::string TagText(std::string_view tag) {
  return tag.empty() ? "(untagged)" : tag == kAnyTag ? "(any tag)" : std::string(tag);
}

std::string TypeText(const PacketType& type) {
  return absl::StrReplaceAll(type.DebugTypeName(), {{"weft::", ""}});
}

std::string TypeText(const Declaration::Port& port) {
  if (!port.same_type_as) return TypeText(PacketType().SetOneOf(port.types));
  const auto [kind, tag] = *port.same_type_as;
  return absl::StrCat("the type of the ", PortKindName(PortListOf(kind)), " ", TagText(tag));
}

void PrintDeclaration(const Declaration& declaration) {
  constexpr const char* kBackEnds[] = {"CPU", "OpenGL ES, OpenCL", "CPU, OpenGL ES, OpenCL"};
  constexpr const char* kArities[] = {"", ", optional", ", any number"};
  if (declaration.is_complete()) {
    PrintParagraph(declaration.summary);
    std::cout << "\nBack ends: " << kBackEnds[static_cast<int>(declaration.back_ends)] << '\n';
  }
  if (declaration.input_stream_handler != nullptr) {
    std::cout << "Input stream handler: " << declaration.input_stream_handler << '\n';
  }
  for (const Declaration::Options& options : declaration.options) {
    if (options.changeable.empty()) continue;
    std::cout << "May change during a run: " << absl::StrJoin(options.changeable, ", ") << '\n';
  }
  for (const PortList list : kPortLists) {
    std::vector<PageEntry> entries;
    for (const Declaration::Port& port : declaration.ports) {
      if (PortListOf(port.kind) != list) continue;
      const char* const arity = kArities[static_cast<int>(port.arity)];
      entries.push_back(
          {absl::StrCat(TagText(port.tag), ": ", TypeText(port), arity), port.meaning});
    }
    PrintSection(TitleOf(list), entries);
  }
}

void PrintUndeclared(const CalculatorType& calculator, const NodeConfig& node) {
  PrintParagraph("This calculator does not declare itself, so it may have more ports than these.");
  absl::Status refusal;
  const absl::StatusOr<ValidatedNode> lone = ContractOf(calculator, node, &refusal);
  if (!lone.ok()) return;
  if (!refusal.ok()) {
    PrintParagraph(absl::StrCat("With no ports connected, it says: ", refusal.message()));
  }
  for (const PortList list : kPortLists) {
    std::vector<PageEntry> entries;
    for (const auto& [port, type] : UnconnectedOf(lone->types(list))) {
      if (!type.IsInitialized()) continue;
      entries.push_back({absl::StrCat(TagText(port.first), ": ", TypeText(type),
                                      type.IsOptional() ? ", optional" : "")});
    }
    PrintSection(TitleOf(list), entries);
  }
}

// A graph file's first comment is its summary, and the comment after a port is that port's meaning.
class GraphComments {
 public:
  explicit GraphComments(const std::string& text) : lines_(absl::StrSplit(text, '\n')) {}

  std::string Summary() const {
    std::string summary;
    for (const std::string& line : lines_) {
      if (!line.starts_with('#')) break;
      summary += line.substr(1) + "\n";
    }
    return summary;
  }

  // A graph's own ports are not indented, as those of its nodes are.
  std::string MeaningOf(PortList list, const std::string& entry) const {
    constexpr const char* kFields[] = {"input_stream", "output_stream", "input_side_packet",
                                       "output_side_packet"};
    for (const std::string& line : lines_) {
      const std::pair<std::string, std::string> parts =
          absl::StrSplit(line, absl::MaxSplits('#', 1));
      const auto& [code, comment] = parts;
      if (code.starts_with(kFields[list]) && absl::StrContains(code, '"' + entry + '"')) {
        return comment;
      }
    }
    return "";
  }

 private:
  std::vector<std::string> lines_;
};

void PrintGraph(const GraphSource& source, const std::string& text) {
  const GraphComments comments(text);
  PrintParagraph(comments.Summary());
  std::cout << "\nA subgraph" << (source.file.empty() ? "" : ", in ") << source.file << ".\n";
  for (const PortList list : kPortLists) {
    std::vector<PageEntry> entries;
    for (const std::string& entry : PortEntries(source.config, list)) {
      const size_t colon = entry.rfind(':');
      const std::string tag = TagText(colon == std::string::npos ? "" : entry.substr(0, colon));
      entries.push_back({tag + ": " + entry.substr(colon + 1), comments.MeaningOf(list, entry)});
    }
    PrintSection(TitleOf(list), entries);
  }
}

// Gives the options that the subgraph has defaults of its own for.
absl::StatusOr<NodeOptions> PrintSubgraph(const NodeConfig& node, const SubgraphBody& body,
                                          const Environment& environment) {
  const bool is_file = std::ranges::count(environment.graph_files().Names(), node.calculator()) > 0;
  const RegisteredSubgraph* const registered =
      is_file ? nullptr : Subgraphs().Find(node.calculator()).value_or(nullptr);
  if (registered != nullptr && registered->declarer.declare != nullptr) {
    PrintDeclaration(registered->declarer.declare());
    return NodeOptions();
  }
  const absl::StatusOr<PartialGraph> graph = GraphOf(body, node, environment.services());
  if (!graph.ok()) {
    // A file is faulty, whereas code may only be refusing a node with no ports or options.
    if (is_file) return graph.status();
    PrintParagraph("A subgraph, whose ports depend on its node.");
    return NodeOptions();
  }
  const GraphSource& source = graph->source;
  PrintGraph(source, registered != nullptr ? registered->text : ReadFile(source.file).value_or(""));
  return NodeOptions::Unpack(source.config);
}

std::set<std::string> SubgraphNames(const Environment& environment) {
  std::set<std::string> names;
  for (const auto& some : {Subgraphs().Names(), environment.graph_files().Names()}) {
    names.insert(some.begin(), some.end());
  }
  return names;
}

absl::Status NoSuchName(const std::string& name, const Environment& environment) {
  std::vector<std::string> known = Calculators().Names();
  for (const std::string& other : SubgraphNames(environment)) known.push_back(other);
  for (const task::Definition* task : task::AllTasks()) known.push_back(task->name);
  return NoSuchCalculator(name, known);
}

void PrintTask(const task::Definition& task) {
  std::cout << task.name << '\n';
  PrintParagraph(absl::StrCat(
      "A task, which takes a ", task.entries.empty() ? ".tflite model" : ".task bundle",
      ". Give that file to `weft run` in place of a graph, and set these options with --side."));
  PrintParagraph("Results, besides the marked picture out: " + absl::StrJoin(task.results, ", "));
  PrintOptions(task.options());
}

}  // namespace

absl::Status DescribeCommand(const std::string& name, const Environment& environment) {
  if (name.empty()) {
    std::cout << "Calculators\n  " << absl::StrJoin(Calculators().Names(), "\n  ")
              << "\n\nSubgraphs\n  " << absl::StrJoin(SubgraphNames(environment), "\n  ")
              << "\n\nTasks\n";
    for (const task::Definition* task : task::AllTasks()) std::cout << "  " << task->name << '\n';
    return absl::OkStatus();
  }
  if (const auto task = task::Find(name); task.ok()) {
    PrintTask(**task);
    return absl::OkStatus();
  }
  const SubgraphBody body = FindSubgraph(name, {}, environment.services());
  WEFT_ASSIGN_OR_RETURN(const RegisteredCalculator* calculator, Calculators().Find(name));
  if (!body && calculator == nullptr) return NoSuchName(name, environment);

  NodeConfig node;
  node.set_calculator(name);
  std::cout << name << '\n';
  NodeOptions own_defaults;
  if (body) {
    WEFT_ASSIGN_OR_RETURN(own_defaults, PrintSubgraph(node, body, environment));
  } else if (calculator->declarer.declare != nullptr) {
    PrintDeclaration(calculator->declarer.declare());
  } else {
    PrintUndeclared(*calculator, node);
  }
  OptionTypes types = OptionTypesOf(node, {}, environment.services());
  for (const auto& defaults : own_defaults.messages()) {
    PrintOptions(*defaults);
    std::erase(types, defaults->GetDescriptor());
  }
  for (const google::protobuf::Descriptor* type : types) PrintOptions(DefaultsOf(*type));
  return absl::OkStatus();
}

}  // namespace weft::internal
