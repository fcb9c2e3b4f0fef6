#include "weft/tools/describe/describe.h"

#include <algorithm>
#include <iostream>
#include <set>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "google/protobuf/text_format.h"
#include "weft/framework/config/graph_files.h"
#include "weft/framework/registries.h"
#include "weft/framework/suggestion.h"
#include "weft/tools/describe/survey.h"

namespace weft::internal {
namespace {

namespace pb = google::protobuf;
using Row = std::vector<std::string>;

// Indented under the title, in columns. Nothing if there are no rows.
void PrintSection(const std::string& title, const std::vector<Row>& rows) {
  if (rows.empty()) return;
  std::vector<int> widths;
  for (const Row& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max<int>(widths[i], row[i].size());
  }
  std::cout << '\n' << title << '\n';
  for (const Row& row : rows) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i)
      absl::StrAppendFormat(&line, "  %-*s", widths[i], row[i]);
    std::cout << absl::StripTrailingAsciiWhitespace(line) << '\n';
  }
}

std::string TitleOf(PortList list) {
  std::string title = absl::StrCat(PortKindName(list), "s");
  title[0] = absl::ascii_toupper(title[0]);
  return title;
}

std::string TagText(std::string_view tag) {
  return tag.empty()                        ? "(untagged)"
         : tag == CalculatorSurvey::kAnyTag ? "(any tag)"
                                            : std::string(tag);
}

std::string CountText(const CalculatorSurvey::Port& port) {
  if (port.most >= CalculatorSurvey::kMany) {
    return port.least == 0 ? "any number" : absl::StrCat(port.least, " or more");
  }
  if (port.most == 1) return port.least == 0 ? "optional" : "required";
  return port.least == port.most ? absl::StrCat(port.most)
                                 : absl::StrCat(port.least, " to ", port.most);
}

Row FieldRow(const pb::Message& defaults, const pb::FieldDescriptor& field, int depth) {
  std::string type(field.message_type() != nullptr ? field.message_type()->name()
                                                   : field.type_name());
  if (field.is_repeated()) type.insert(0, "repeated ");
  std::string value;
  if (!field.is_repeated() && field.message_type() == nullptr && !field.real_containing_oneof()) {
    pb::TextFormat::PrintFieldValueToString(defaults, &field, -1, &value);
  }
  std::vector<std::string> notes;
  if (const pb::OneofDescriptor* oneof = field.real_containing_oneof()) {
    notes.push_back(absl::StrCat("oneof ", oneof->name()));
  }
  for (int i = 0; field.enum_type() != nullptr && i < field.enum_type()->value_count(); ++i) {
    notes.emplace_back(field.enum_type()->value(i)->name());
  }
  return {std::string(2 * depth, ' ').append(field.name()), type, value,
          absl::StrJoin(notes, ", ")};
}

// A message's fields go below it, the first time that it comes up.
void AddFieldRows(const pb::Message& defaults, int depth, std::set<const pb::Descriptor*>& shown,
                  std::vector<Row>& rows) {
  const pb::Descriptor& type = *defaults.GetDescriptor();
  if (!shown.insert(&type).second) return;
  for (int i = 0; i < type.field_count(); ++i) {
    const pb::FieldDescriptor* field = type.field(i);
    rows.push_back(FieldRow(defaults, *field, depth));
    if (field->message_type() == nullptr) continue;
    AddFieldRows(field->is_repeated() ? DefaultsOf(*field->message_type())
                                      : defaults.GetReflection()->GetMessage(defaults, field),
                 depth + 1, shown, rows);
  }
}

void PrintOptions(const pb::Message& defaults) {
  std::string title = absl::StrCat("Options, as node_options { [type.googleapis.com/",
                                   defaults.GetTypeName(), "] { ... } }");
  if (const pb::FieldDescriptor* extension = ExtensionOf(*defaults.GetDescriptor())) {
    absl::StrAppend(&title, "\n      or options { [", extension->full_name(), "] { ... } }");
  }
  std::vector<Row> rows = {{"Field", "Type", "Default"}};
  std::set<const pb::Descriptor*> needs_no_showing = {NodeConfig::descriptor()};
  AddFieldRows(defaults, 0, needs_no_showing, rows);
  PrintSection(title, rows);
}

void DescribeCalculator(const std::string& name, const CalculatorType& calculator) {
  const CalculatorSurvey survey = SurveyCalculator(name, calculator);
  std::cout << name << "\n\nBack ends: "
            << (!survey.runs_on_gpu  ? "CPU"
                : survey.runs_on_cpu ? "CPU, OpenGL ES, OpenCL"
                                     : "OpenGL ES, OpenCL")
            << '\n';
  if (!survey.input_stream_handler.empty()) {
    std::cout << "Input stream handler: " << survey.input_stream_handler << '\n';
  }
  if (!survey.changeable.empty()) {
    std::cout << "May change during a run: " << absl::StrJoin(survey.changeable, ", ") << '\n';
  }
  for (const PortList list : kPortLists) {
    std::vector<Row> rows;
    for (const CalculatorSurvey::Port& port : survey.ports) {
      if (port.list == list) rows.push_back({TagText(port.tag), CountText(port), port.type});
    }
    PrintSection(TitleOf(list), rows);
  }
  for (const pb::Descriptor* type : survey.options) PrintOptions(DefaultsOf(*type));
}

absl::Status DescribeSubgraph(const std::string& name, const SubgraphBody& body,
                              const Environment& environment) {
  NodeConfig node;
  node.set_calculator(name);
  LookupLog log;
  const absl::StatusOr<Draft> draft = TrySubgraph(body, node, environment.services());
  OptionTypes types = OptionTypesOf(name, log);
  if (!draft.ok()) {
    // A file is faulty, whereas code may only be refusing a node with no ports or options.
    if (std::ranges::count(environment.graph_files().Names(), name) > 0) return draft.status();
    std::cout << name << "\n\nA subgraph, whose ports depend on its node.\n";
  } else {
    const GraphSource& source = draft->source;
    std::cout << name << "\n\nA subgraph" << (source.file.empty() ? "" : ", in ") << source.file
              << ".\n";
    for (const PortList list : kPortLists) {
      std::vector<Row> rows;
      for (const std::string& entry : PortEntries(source.config, list)) {
        const size_t colon = entry.rfind(':');
        rows.push_back({TagText(colon == std::string::npos ? "" : entry.substr(0, colon)),
                        entry.substr(colon + 1)});
      }
      PrintSection(TitleOf(list), rows);
    }
    WEFT_ASSIGN_OR_RETURN(const NodeOptions own, NodeOptions::Unpack(source.config));
    for (const auto& defaults : own.messages()) {
      PrintOptions(*defaults);
      std::erase(types, defaults->GetDescriptor());
    }
  }
  for (const pb::Descriptor* type : types) PrintOptions(DefaultsOf(*type));
  return absl::OkStatus();
}

std::set<std::string> SubgraphNames(const Environment& environment) {
  std::set<std::string> names;
  for (const auto& some : {Subgraphs().Names(), environment.graph_files().Names()}) {
    names.insert(some.begin(), some.end());
  }
  return names;
}

}  // namespace

absl::Status DescribeCommand(const std::string& name, const Environment& environment) {
  if (name.empty()) {
    std::cout << "Calculators\n  " << absl::StrJoin(Calculators().Names(), "\n  ")
              << "\n\nSubgraphs\n  " << absl::StrJoin(SubgraphNames(environment), "\n  ") << '\n';
    return absl::OkStatus();
  }
  if (const SubgraphBody body = FindSubgraph(name, {}, environment.services())) {
    return DescribeSubgraph(name, body, environment);
  }
  WEFT_ASSIGN_OR_RETURN(const CalculatorType* calculator, Calculators().Find(name));
  if (calculator != nullptr) {
    DescribeCalculator(name, *calculator);
    return absl::OkStatus();
  }
  std::set<std::string> known = SubgraphNames(environment);
  for (const std::string& other : Calculators().Names()) known.insert(other);
  return NotFound() << "there is no calculator or subgraph \"" << name << "\""
                    << DidYouMean(name, known);
}

}  // namespace weft::internal
