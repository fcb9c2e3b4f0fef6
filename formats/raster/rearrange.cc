#include "weft/formats/raster/rearrange.h"

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "weft/formats/raster/strides.h"
#include "weft/framework/status.h"

namespace weft::internal::raster {
namespace {

constexpr std::string_view kEllipsis = "...";
constexpr size_t kMaxNames = 64;

// One axis of a tensor, or an ellipsis for any number.
struct Group {
  bool is_ellipsis() const { return !in_parentheses && !names.empty() && names[0] == kEllipsis; }

  std::vector<std::string> names;  // None for an axis of extent 1.
  bool in_parentheses = false;
};

struct Side {
  std::vector<Group> groups;
  std::set<std::string> names;
};

struct Parsed {
  Side from;
  Side to;
  std::map<std::string, int64_t> sizes;
};

bool IsName(std::string_view word) {
  const auto suits = [](unsigned char c) { return absl::ascii_isalnum(c) || c == '_' || c > 127; };
  return word == kEllipsis || (!absl::ascii_isdigit(word[0]) && std::ranges::all_of(word, suits));
}

absl::Status AddWord(const std::string& word, bool& is_open, Side& side) {
  if (word == "(" || word == ")") {
    if (is_open == (word == "(")) return InvalidArgument() << "parentheses must pair, and not nest";
    is_open = !is_open;
    if (is_open) side.groups.push_back({.in_parentheses = true});
    return absl::OkStatus();
  }
  if (!is_open) side.groups.emplace_back();
  if (word == "1") return absl::OkStatus();
  if (!IsName(word)) return InvalidArgument() << '"' << word << "\" is no name of an axis";
  if (!side.names.insert(word).second)
    return InvalidArgument() << "one side has " << word << " twice";
  if (side.names.size() > kMaxNames) {
    return ResourceExhausted() << "it is over the limit of " << kMaxNames << " names";
  }
  side.groups.back().names.push_back(word);
  return absl::OkStatus();
}

absl::StatusOr<Side> ParseSide(const std::string& text) {
  const std::vector<std::string> words =
      absl::StrSplit(absl::StrReplaceAll(text, {{"(", " ( "}, {")", " ) "}, {"…", "..."}}),
                     absl::ByAnyChar(" \t\r\n"), absl::SkipEmpty());
  Side side;
  bool is_open = false;
  for (const std::string& word : words) WEFT_RETURN_IF_ERROR(AddWord(word, is_open, side));
  if (is_open) return InvalidArgument() << "a parenthesis is left open";
  if (std::ssize(side.groups) - std::ranges::count_if(side.groups, &Group::is_ellipsis) >
      kMaxRank) {
    return InvalidArgument() << "one side is past the limit of rank " << kMaxRank;
  }
  return side;
}

absl::StatusOr<Parsed> Parse(const Rearrange& op) {
  const std::vector<std::string> sides = absl::StrSplit(op.pattern, "->");
  if (sides.size() != 2) return InvalidArgument() << "it must have one ->";
  Parsed parsed;
  WEFT_ASSIGN_OR_RETURN(parsed.from, ParseSide(sides[0]));
  WEFT_ASSIGN_OR_RETURN(parsed.to, ParseSide(sides[1]));
  std::vector<std::string> lonely;
  std::ranges::set_symmetric_difference(parsed.from.names, parsed.to.names,
                                        std::back_inserter(lonely));
  if (!lonely.empty()) return InvalidArgument() << "only one side has " << lonely[0];

  for (const auto& [name, size] : op.axes) {
    if (!parsed.from.names.contains(name) || name == kEllipsis) {
      return InvalidArgument() << "it has no axis \"" << name << '"';
    }
    if (size < 1) return InvalidArgument() << "axis " << name << " cannot have size " << size;
    if (!parsed.sizes.emplace(name, size).second) {
      return InvalidArgument() << "axis " << name << " is given a size twice";
    }
  }
  for (const Group& group : parsed.from.groups) {
    if (group.in_parentheses && std::ranges::count(group.names, kEllipsis) > 0) {
      return InvalidArgument() << "on the left, ... cannot be in parentheses";
    }
    const auto is_unknown = [&](const std::string& name) { return !parsed.sizes.contains(name); };
    if (std::ranges::count_if(group.names, is_unknown) > 1) {
      return InvalidArgument() << "all but one of (" << absl::StrJoin(group.names, " ")
                               << ") need an axis { name size }";
    }
  }
  return parsed;
}

// Assigns each name its parts: one, or for the ellipsis any number.
class Resolver {
 public:
  Resolver(const Parsed& pattern, const Shape& input) : pattern_(pattern), input_(input) {}

  absl::StatusOr<Regrouping> Run() {
    WEFT_RETURN_IF_ERROR(SplitInput());
    std::vector<int64_t> extents;
    for (const Group& group : pattern_.to.groups) {
      if (!group.is_ellipsis()) extents.push_back(1);
      for (const std::string& name : group.names) {
        for (const int part : parts_of_[name]) {
          if (group.is_ellipsis()) extents.push_back(1);
          WEFT_ASSIGN_OR_RETURN(extents.back(),
                                CheckedProduct(extents.back(), result_.parts[part]));
          result_.order.push_back(part);
        }
      }
    }
    WEFT_ASSIGN_OR_RETURN(result_.shape, CheckedShape(extents));
    return result_;
  }

 private:
  absl::Status SplitInput() {
    const std::vector<Group>& groups = pattern_.from.groups;
    const bool has_ellipsis = std::ranges::any_of(groups, &Group::is_ellipsis);
    const int64_t named = std::ssize(groups) - has_ellipsis;
    if (has_ellipsis ? input_.rank() < named : input_.rank() != named) {
      return InvalidArgument() << "it takes " << (has_ellipsis ? "at least " : "") << named
                               << " axes, but the shape is " << input_;
    }
    int axis = 0;
    for (const Group& group : groups) {
      if (!group.is_ellipsis()) {
        WEFT_RETURN_IF_ERROR(SplitAxis(group, axis++));
        continue;
      }
      for (int64_t i = named; i < input_.rank(); ++i) AddPart(group.names[0], input_.dims[axis++]);
    }
    return absl::OkStatus();
  }

  absl::Status SplitAxis(const Group& group, int axis) {
    const int64_t extent = input_.dims[axis];
    int64_t known = 1;
    bool is_open = false;
    for (const std::string& name : group.names) {
      const auto size = pattern_.sizes.find(name);
      is_open |= size == pattern_.sizes.end();
      if (size == pattern_.sizes.end()) continue;
      WEFT_ASSIGN_OR_RETURN(known, CheckedProduct(known, size->second));
    }
    if (is_open ? extent % known != 0 : extent != known) {
      return InvalidArgument() << "axis " << axis << " of " << input_ << " has extent " << extent
                               << ", but (" << absl::StrJoin(group.names, " ") << ") takes "
                               << (is_open ? "a multiple of " : "") << known;
    }
    for (const std::string& name : group.names) {
      AddPart(name, pattern_.sizes.contains(name) ? pattern_.sizes.at(name) : extent / known);
    }
    return absl::OkStatus();
  }

  void AddPart(const std::string& name, int64_t extent) {
    parts_of_[name].push_back(static_cast<int>(result_.parts.size()));
    result_.parts.push_back(extent);
  }

  const Parsed& pattern_;
  const Shape& input_;
  std::map<std::string, std::vector<int>> parts_of_;
  Regrouping result_;
};

std::string Label(const Rearrange& op) { return "pattern \"" + op.pattern.substr(0, 200) + '"'; }

}  // namespace

absl::Status CheckRearrange(const Rearrange& op) {
  WEFT_RETURN_IF_ERROR(Parse(op).status()) << Label(op);
  return absl::OkStatus();
}

absl::StatusOr<Regrouping> Resolve(const Rearrange& op, const Shape& input) {
  WEFT_ASSIGN_OR_RETURN(const Parsed parsed, Parse(op), _ << Label(op));
  WEFT_ASSIGN_OR_RETURN(Regrouping regrouping, Resolver(parsed, input).Run(), _ << Label(op));
  return regrouping;
}

}  // namespace weft::internal::raster
