#include "weft/framework/config/partial_graph.h"

#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <tuple>

#include "google/protobuf/io/tokenizer.h"
#include "google/protobuf/io/zero_copy_stream_impl_lite.h"
#include "google/protobuf/text_format.h"
#include "weft/framework/authoring/unknown_names.h"
#include "weft/framework/config/faults.h"
#include "weft/framework/support/read_file.h"
#include "weft/framework/support/text_format.h"

namespace weft::internal {
namespace {

namespace pb = google::protobuf;
using Tokenizer = pb::io::Tokenizer;

// Nobody wrote a longer file by hand, and its first fault is enough.
constexpr size_t kLongestSiftedFile = 1 << 20;

struct Token {
  bool Is(std::string_view symbols) const {
    return type == Tokenizer::TYPE_SYMBOL && symbols.find(text[0]) != std::string_view::npos;
  }
  int Nesting() const { return Is("{<[") - Is("}>]"); }

  Tokenizer::TokenType type;
  std::string text;  // Empty once it is left out.
  int line;          // From 0.
};
using Tokens = std::span<Token>;

// Calls `visit` with each token. False if the text has a malformed one.
template <typename Visit>
bool Tokenize(const std::string& file_text, Visit visit) {
  const std::string_view text = WithoutByteOrderMark(file_text);
  pb::io::ArrayInputStream input(text.data(), static_cast<int>(text.size()));
  TextErrorCatcher catcher;
  Tokenizer tokens(&input, &catcher);
  tokens.set_comment_style(Tokenizer::SH_COMMENT_STYLE);
  tokens.set_allow_f_after_float(true);
  while (tokens.Next()) {
    visit(Token{tokens.current().type, tokens.current().text, tokens.current().line});
  }
  return catcher.first.message.empty();
}

// Keeps each token on its line, counting from `first_line`.
std::string Join(Tokens tokens, int first_line) {
  std::string text;
  int line = first_line;
  for (const Token& token : tokens) {
    for (; line < token.line; ++line) text += '\n';
    text += token.text + ' ';
  }
  return text;
}
std::string OnOneLine(Tokens tokens) { return Join(tokens, tokens.back().line); }

// Cuts the inside of a message before each field's name, which may be an [extension].
std::vector<Tokens> SplitFields(Tokens tokens) {
  std::vector<Tokens> fields;
  size_t start = 0;
  int depth = 0;
  for (size_t i = 1; i + 1 < tokens.size(); ++i) {
    depth += tokens[i - 1].Nesting();
    if (depth != 0 || tokens[i - 1].Is(":")) continue;
    if (tokens[i].Is("[")
            ? tokens[i + 1].type == Tokenizer::TYPE_IDENTIFIER
            : tokens[i].type == Tokenizer::TYPE_IDENTIFIER && tokens[i + 1].Is(":{<")) {
      fields.push_back(tokens.subspan(start, i - start));
      start = i;
    }
  }
  if (!tokens.empty()) fields.push_back(tokens.subspan(start));
  return fields;
}

// Parses fields one at a time, and mends or leaves out the innermost that fail.
class Sieve {
 public:
  explicit Sieve(const std::string& file) : file_(file) {}

  // `tokens` are the inside of the message that `before` opens and `after` closes.
  void Sift(Tokens tokens, const std::string& before, const std::string& after) {
    std::map<std::string, std::string> namesakes;  // For a field that may not be repeated.
    for (const Tokens field : SplitFields(tokens)) {
      if (faults.size() > Faults::kMost) return;
      std::string& namesake = namesakes[field[0].text];
      const size_t earlier_faults = faults.size();
      const bool is_kept = SiftField(field, before, namesake, after);
      if (before.empty() && field[0].text == "node" && faults.size() > earlier_faults) {
        faulty_node_lines.insert(field[0].line + 1);
        lost_a_node |= !is_kept;
      }
      if (!is_kept) {
        for (Token& token : field) token.text.clear();
      } else if (namesake.empty() && field.size() <= 3) {
        namesake = OnOneLine(field);
      }
    }
  }

  std::vector<absl::Status> faults;
  std::set<int> faulty_node_lines;
  bool lost_a_node = false;

 private:
  // False if the field has to go. A stream that went with it would be missed elsewhere, so the two
  // commonest slips are mended: a misspelt name, and a string without quotes.
  bool SiftField(Tokens field, const std::string& before, const std::string& namesake,
                 const std::string& after) {
    const std::string text = InContext(before + namesake, field, after);
    const TextError parser_error = Parse(text);
    if (parser_error.message.empty() || SiftInside(field, before, after)) return true;

    const TextError error =
        ExplainUnknownName(parser_error, text, *CalculatorGraphConfig::descriptor());
    faults.push_back(InvalidArgument()
                     << file_ << ":" << field[0].line + error.line + 1 << ": " << error.message);
    if (error.field == field[0].text && !error.meant_field.empty()) {
      field[0].text = error.meant_field;
    } else if (field.size() == 3 && field[2].type == Tokenizer::TYPE_IDENTIFIER) {
      field[2].text = '"' + field[2].text + '"';
    } else {
      return false;
    }
    return Parse(InContext(before + namesake, field, after)).message.empty() ||
           SiftInside(field, before, after);
  }

  // False unless the field is a message, and the fault lay in some field of that.
  bool SiftInside(Tokens field, const std::string& before, const std::string& after) {
    if (field.size() > 1 && field.back().Is(",;")) field = field.first(field.size() - 1);
    const auto brace = std::ranges::find_if(field, [](const Token& at) { return at.Is("{<"); });
    if (brace == field.end() || !field.back().Is("}>")) return false;
    const Tokens head(field.begin(), brace + 1);
    const std::string tail = field.back().text + after;
    if (!Parse(InContext(before, head, tail)).message.empty()) return false;
    const size_t earlier_faults = faults.size();
    Sift(Tokens(brace + 1, field.end() - 1), before + OnOneLine(head), tail);
    return faults.size() > earlier_faults;
  }

  // A whole graph, whose first line is the field's first.
  static std::string InContext(const std::string& before, Tokens field, const std::string& after) {
    return before + Join(field, field[0].line) + after;
  }

  static TextError Parse(const std::string& text) {
    TextErrorCatcher catcher;
    pb::TextFormat::Parser parser;
    parser.RecordErrorsTo(&catcher);
    parser.AllowPartialMessage(true);
    CalculatorGraphConfig config;
    std::ignore = parser.ParseFromString(text, &config);
    return catcher.first;
  }

  const std::string& file_;
};

// Empty unless the file is text in which every field's end can be told.
std::optional<std::vector<Token>> ReadTokens(const std::string& path) {
  std::error_code unknown;
  if (IsBinaryGraph(path) || !std::filesystem::is_regular_file(path, unknown)) return std::nullopt;
  const absl::StatusOr<std::string> text = ReadFile(path, kLongestSiftedFile);
  if (!text.ok() || text->size() > kLongestSiftedFile) return std::nullopt;
  std::vector<Token> tokens;
  int depth = 0;
  bool balanced = true;
  const bool well_formed = Tokenize(*text, [&](Token token) {
    depth += token.Nesting();
    balanced &= depth >= 0;
    tokens.push_back(std::move(token));
  });
  if (!well_formed || !balanced || depth != 0) return std::nullopt;
  return tokens;
}

}  // namespace

absl::StatusOr<PartialGraph> LoadPartialGraph(const std::string& path) {
  absl::StatusOr<GraphSource> whole = LoadGraphFile(path);
  if (whole.ok()) return PartialGraph{*std::move(whole)};
  // Limits have another code, so the file is known not to nest too deep.
  if (!absl::IsInvalidArgument(whole.status())) return whole.status();
  std::optional<std::vector<Token>> tokens = ReadTokens(path);
  if (!tokens) return whole.status();

  Sieve sieve(path);
  sieve.Sift(*tokens, "", "");
  if (sieve.faults.empty()) return whole.status();
  absl::StatusOr<GraphSource> rest = ParseGraph(Join(*tokens, 0), path);
  if (!rest.ok() || sieve.lost_a_node) return CombineFaults(sieve.faults);
  PartialGraph partial{*std::move(rest), std::move(sieve.faults)};
  for (int i = 0; i < partial.source.config.node_size(); ++i) {
    if (sieve.faulty_node_lines.contains(partial.source.lines.nodes[i].node)) {
      partial.incomplete_nodes.insert(i);
    }
  }
  return partial;
}

std::string DeclaredType(const std::string& path) {
  if (IsBinaryGraph(path)) return LoadGraphFile(path).value_or(GraphSource()).config.type();
  std::string type;
  int depth = 0;
  bool is_type = false;
  Tokenize(ReadFile(path, kMaxGraphBytes).value_or(""), [&](const Token& token) {
    depth += token.Nesting();
    if (is_type && token.type == Tokenizer::TYPE_STRING) {
      Tokenizer::ParseStringAppend(token.text, &type);
    } else if (!token.Is(":")) {
      is_type = depth == 0 && token.text == "type" && type.empty();
    }
  });
  return type;
}

}  // namespace weft::internal
