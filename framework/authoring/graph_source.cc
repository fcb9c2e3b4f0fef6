#include "weft/framework/graph_source.h"

#include "google/protobuf/io/tokenizer.h"
#include "google/protobuf/io/zero_copy_stream_impl_lite.h"
#include "google/protobuf/text_format.h"
#include "weft/framework/authoring/unknown_names.h"
#include "weft/framework/support/read_file.h"
#include "weft/framework/support/text_format.h"

namespace weft {
namespace {

namespace pb = google::protobuf;
using InfoTree = pb::TextFormat::ParseInfoTree;
using internal::kMaxGraphBytes;
using internal::kMaxMessageDepth;

absl::Status CheckSize(std::string_view bytes, const std::string& file) {
  if (bytes.size() <= kMaxGraphBytes) return absl::OkStatus();
  return ResourceExhausted() << file << ": a graph may be at most " << (kMaxGraphBytes >> 20)
                             << " MiB";
}

// The parser's own limit does not count an Any inside an Any.
absl::Status CheckDepth(std::string_view text, const std::string& file) {
  pb::io::ArrayInputStream input(text.data(), static_cast<int>(text.size()));
  internal::TextErrorCatcher left_to_the_parser;
  pb::io::Tokenizer tokens(&input, &left_to_the_parser);
  tokens.set_comment_style(pb::io::Tokenizer::SH_COMMENT_STYLE);
  for (int depth = 0; tokens.Next();) {
    if (tokens.current().type != pb::io::Tokenizer::TYPE_SYMBOL) continue;
    const char symbol = tokens.current().text[0];
    depth += (symbol == '{' || symbol == '<') - (symbol == '}' || symbol == '>');
    if (depth > kMaxMessageDepth) {
      return ResourceExhausted() << file << ":" << tokens.current().line + 1
                                 << ": messages may nest at most " << kMaxMessageDepth << " deep";
    }
  }
  return absl::OkStatus();
}

// Only a line feed ends a comment, so the parser would skip the lines that follow this one.
absl::Status CheckCommentsEnd(std::string_view text, const std::string& file) {
  for (size_t start = text.find('#'); start != std::string_view::npos;) {
    const size_t end = text.find('\n', start);
    const std::string_view comment = text.substr(start, end - start);
    if (comment.find_first_not_of(" \t\r", comment.find('\r')) != std::string_view::npos) {
      return InvalidArgument() << file << ": a line ends with a carriage return (CR) alone, so a "
                               << "comment hides what follows; save it with LF or CRLF line ends";
    }
    start = text.find('#', end);
  }
  return absl::OkStatus();
}

absl::Status NoGraph(std::string_view bytes, const std::string& file) {
  return InvalidArgument() << file << ": there is no graph, since "
                           << (bytes.find('#') == std::string_view::npos
                                   ? "the file is empty; was it saved or copied whole?"
                                   : "the file is empty but for comments");
}

// One line for each value of a repeated field. The parser notes one line for a whole [list], so
// with lists in play only the first is sure.
std::vector<int> LinesOf(const InfoTree& tree, const pb::Message& message, int field_number) {
  const pb::FieldDescriptor* field = message.GetDescriptor()->FindFieldByNumber(field_number);
  std::vector<int> lines(message.GetReflection()->FieldSize(message, field));
  for (size_t i = 0; i < lines.size(); ++i) {
    lines[i] = internal::LineOf(tree, field, static_cast<int>(i));
  }
  if (!lines.empty() && lines.back() == 0) std::ranges::fill(lines, int{lines.front()});
  return lines;
}

internal::GraphLines LinesOf(const InfoTree& tree, const CalculatorGraphConfig& config) {
  internal::GraphLines lines{
      .inputs = LinesOf(tree, config, CalculatorGraphConfig::kInputStreamFieldNumber),
      .executors = LinesOf(tree, config, CalculatorGraphConfig::kExecutorFieldNumber)};
  const pb::FieldDescriptor* node_field = config.GetDescriptor()->FindFieldByName("node");
  const pb::FieldDescriptor* calculator = NodeConfig::descriptor()->FindFieldByName("calculator");
  for (const int line : LinesOf(tree, config, CalculatorGraphConfig::kNodeFieldNumber)) {
    const int index = static_cast<int>(lines.nodes.size());
    const NodeConfig& node = config.node(index);
    const InfoTree& inner = *tree.GetTreeForNested(node_field, index);
    lines.nodes.push_back(
        {.node = line,
         .calculator = internal::LineOf(inner, calculator, -1),
         .ports = {LinesOf(inner, node, NodeConfig::kInputStreamFieldNumber),
                   LinesOf(inner, node, NodeConfig::kOutputStreamFieldNumber),
                   LinesOf(inner, node, NodeConfig::kInputSidePacketFieldNumber),
                   LinesOf(inner, node, NodeConfig::kOutputSidePacketFieldNumber)}});
  }
  return lines;
}

}  // namespace

absl::Status internal::RefuseLegacyFields(const CalculatorGraphConfig& config) {
  const char* field = config.packet_generator_size() > 0 ? "packet_generator"
                      : config.packet_factory_size() > 0 ? "packet_factory"
                      : config.status_handler_size() > 0 ? "status_handler"
                                                         : nullptr;
  if (field == nullptr) return absl::OkStatus();
  return Unimplemented() << field << " is not supported; use a calculator that has side packets";
}

absl::StatusOr<GraphSource> ParseGraph(std::string_view text, std::string file) {
  text = internal::WithoutByteOrderMark(text);
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    return InvalidArgument() << file << ": the text is UTF-16; save it as UTF-8";
  }
  WEFT_RETURN_IF_ERROR(CheckSize(text, file));
  WEFT_RETURN_IF_ERROR(CheckCommentsEnd(text, file));
  WEFT_RETURN_IF_ERROR(CheckDepth(text, file));

  GraphSource source;
  internal::TextErrorCatcher catcher;
  InfoTree tree;
  pb::TextFormat::Parser parser;
  parser.RecordErrorsTo(&catcher);
  parser.WriteLocationsTo(&tree);
  pb::io::ArrayInputStream input(text.data(), static_cast<int>(text.size()));
  if (!parser.Parse(&input, &source.config)) {
    // Their options are unknown to the parser, which is not the fault to report.
    WEFT_RETURN_IF_ERROR(internal::RefuseLegacyFields(source.config)) << file;
  }
  const internal::TextError error =
      internal::ExplainUnknownName(catcher.first, text, *CalculatorGraphConfig::descriptor());
  if (!error.message.empty()) {
    return InvalidArgument() << file << ":" << error.line + 1 << ": " << error.message;
  }
  if (source.config.ByteSizeLong() == 0) return NoGraph(text, file);
  source.lines = LinesOf(tree, source.config);
  source.file = std::move(file);
  return source;
}

absl::StatusOr<GraphSource> LoadGraphFile(const std::string& path) {
  WEFT_ASSIGN_OR_RETURN(const std::string bytes, internal::ReadFile(path, kMaxGraphBytes));
  if (!internal::IsBinaryGraph(path)) return ParseGraph(bytes, path);

  WEFT_RETURN_IF_ERROR(CheckSize(bytes, path));
  if (bytes.empty()) return NoGraph(bytes, path);
  GraphSource source;
  source.file = path;
  if (!source.config.ParseFromString(bytes)) {
    return InvalidArgument() << path << ": not a binary CalculatorGraphConfig, or one that is cut "
                             << "short or nests more than " << kMaxMessageDepth << " deep";
  }
  return source;
}

}  // namespace weft
