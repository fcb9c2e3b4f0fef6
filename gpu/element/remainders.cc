#include "weft/gpu/element/remainders.h"

#include <algorithm>
#include <initializer_list>
#include <vector>

#include "absl/strings/ascii.h"

namespace weft::internal {
namespace {

bool IsAnyOf(std::string_view token, std::initializer_list<std::string_view> choices) {
  return std::ranges::find(choices, token) != choices.end();
}

bool IsInWord(char c) { return absl::ascii_isalnum(c) || c == '_' || c == '.'; }
bool IsStep(std::string_view token) { return token == "++" || token == "--"; }
bool IsPrefix(std::string_view token) { return IsStep(token) || IsAnyOf(token, {"+", "-", "~"}); }
bool IsMember(std::string_view token) { return token.starts_with('.'); }
bool IsAssignment(std::string_view token) {
  return token.ends_with('=') && !IsAnyOf(token, {"==", "!=", "<=", ">="});
}
bool IsNameOrNumber(std::string_view token) {
  return !token.empty() && IsInWord(token[0]) &&
         !IsAnyOf(token, {"if", "else", "for", "while", "do", "switch", "case", "return"});
}

// Of the white space, comment or directive that `text` starts with, or 0.
size_t BlankLength(std::string_view text) {
  if (text.starts_with("//") || text.starts_with('#'))
    return std::min(text.find('\n'), text.size());
  if (text.starts_with("/*")) return std::min(text.find("*/", 2), text.size() - 2) + 2;
  return absl::ascii_isspace(text[0]) ? 1 : 0;
}

size_t TokenLength(std::string_view text) {
  if (IsInWord(text[0])) return std::ranges::find_if_not(text, IsInWord) - text.begin();
  if (text.starts_with("<<=") || text.starts_with(">>=")) return 3;
  const std::string_view pair = text.substr(0, 2);
  const bool is_operator = std::string_view("+-*/%&|^<>=!").find(text[0]) != text.npos;
  return IsStep(pair) || (is_operator && pair.ends_with('=')) ? pair.size() : 1;
}

// Finds operands by their tokens' numbers. In faulty text those may be out of range.
class Tokens {
 public:
  explicit Tokens(std::string_view text) {
    while (!text.empty()) {
      const size_t blank = BlankLength(text);
      if (blank == 0) tokens_.push_back(text.substr(0, TokenLength(text)));
      text.remove_prefix(blank > 0 ? blank : tokens_.back().size());
    }
  }

  int size() const { return static_cast<int>(tokens_.size()); }
  // Empty if out of range.
  std::string_view At(int i) const { return i >= 0 && i < size() ? tokens_[i] : ""; }

  // The first token of the products and quotients that end at `last`.
  int TermStart(int last) const {
    int first = UnaryStart(last);
    while (IsAnyOf(At(first - 1), {"*", "/", "%"})) first = UnaryStart(first - 2);
    return first;
  }

  int UnaryStart(int last) const {
    int i = last;
    while (IsStep(At(i)) || IsMember(At(i)) || At(i) == "]") {
      i = (At(i) == "]" ? Partner(i, -1) : i) - 1;
    }
    if (At(i) == ")") {
      i = Partner(i, -1);
      if (IsNameOrNumber(At(i - 1))) --i;
    } else if (!IsNameOrNumber(At(i))) {
      return -1;
    }
    while (IsStep(At(i - 1)) || (IsPrefix(At(i - 1)) && !EndsOperand(i - 2))) --i;
    return i;
  }

  int UnaryEnd(int first) const {
    int i = first;
    while (IsPrefix(At(i))) ++i;
    if (At(i) != "(" && !IsNameOrNumber(At(i))) return size();
    if (At(i) == "(") i = Partner(i, 1);
    while (IsStep(At(i + 1)) || IsMember(At(i + 1)) || Nesting(i + 1) > 0) i = Partner(i + 1, 1);
    return i;
  }

  // The last token of the value that is assigned, from `first` on.
  int ValueEnd(int first) const {
    int open_choices = 0;
    int i = first;
    for (; i < size() && Nesting(i) >= 0 && !IsAnyOf(At(i), {";", ","}); i = Partner(i, 1) + 1) {
      if (At(i) == "?") ++open_choices;
      if (At(i) == ":" && --open_choices < 0) break;
    }
    return i > first ? i - 1 : size();
  }

  bool HasEffects(int first, int last) const {
    return std::any_of(tokens_.begin() + first, tokens_.begin() + last + 1,
                       [](std::string_view token) { return IsStep(token) || IsAssignment(token); });
  }

 private:
  int Nesting(int i) const {
    return IsAnyOf(At(i), {"(", "["}) ? 1 : IsAnyOf(At(i), {")", "]"}) ? -1 : 0;
  }

  bool EndsOperand(int i) const { return IsNameOrNumber(At(i)) || IsStep(At(i)) || Nesting(i) < 0; }

  // The bracket that matches token `i`, or `i` if that is no bracket.
  int Partner(int i, int direction) const {
    for (int depth = Nesting(i); depth != 0 && !At(i).empty(); depth += Nesting(i)) i += direction;
    return i;
  }

  std::vector<std::string_view> tokens_;
};

}  // namespace

std::string RewriteRemainders(std::string_view statements) {
  const Tokens tokens(statements);
  std::vector<std::string> rewritten(tokens.size());
  for (int i = 0; i < tokens.size(); ++i) rewritten[i] = tokens.At(i);
  for (int i = 0; i < tokens.size(); ++i) {
    if (!IsAnyOf(tokens.At(i), {"%", "%="})) continue;
    const bool assigns = tokens.At(i) == "%=";
    const int first = assigns ? tokens.UnaryStart(i - 1) : tokens.TermStart(i - 1);
    const int last = assigns ? tokens.ValueEnd(i + 1) : tokens.UnaryEnd(i + 1);
    if (first < 0 || last >= tokens.size()) continue;
    // Of the calls that start at one token, the later operator's is the outer one.
    rewritten[first].insert(0, assigns                          ? " weft_assign_remainder("
                               : tokens.HasEffects(first, last) ? " weft_remainder_once("
                                                                : " weft_remainder(");
    rewritten[i] = ",";
    rewritten[last] += ")";
  }

  std::string text;
  size_t done = 0;
  for (int i = 0; i < tokens.size(); ++i) {
    const size_t start = tokens.At(i).data() - statements.data();
    text.append(statements.substr(done, start - done)).append(rewritten[i]);
    done = start + tokens.At(i).size();
  }
  return text.append(statements.substr(done));
}

}  // namespace weft::internal
