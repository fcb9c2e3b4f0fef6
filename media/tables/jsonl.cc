#include "weft/media/tables/jsonl.h"

#include <algorithm>
#include <set>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "nlohmann/json.hpp"
#include "weft/framework/support/read_file.h"
#include "weft/media/io/file.h"
#include "weft/media/io/names.h"
#include "weft/media/tables/json_payload.h"

namespace weft::internal {
namespace {

using nlohmann::json;

constexpr size_t kMaxLineBytes = 64 << 20;
constexpr size_t kMaxDepth = 100;

// Finds what is wrong with a line before it is parsed. The parser's own callback could do so too,
// but takes quadratic time over an array of objects.
class LineChecker final : public json::json_sax_t {
 public:
  explicit LineChecker(std::string_view line) : line_(line) {}

  const absl::Status& status() const { return status_; }

  bool null() override { return true; }
  bool boolean(bool /*value*/) override { return true; }
  bool number_integer(int64_t /*value*/) override { return true; }
  bool number_unsigned(uint64_t /*value*/) override { return true; }
  bool number_float(double /*value*/, const std::string& /*text*/) override { return true; }
  bool string(std::string& /*value*/) override { return true; }
  bool binary(json::binary_t& /*value*/) override { return true; }
  bool start_object(size_t /*size*/) override { return Enter(); }
  bool start_array(size_t /*size*/) override { return Enter(); }
  bool end_object() override { return Leave(); }
  bool end_array() override { return Leave(); }

  bool key(std::string& name) override {
    return keys_.back().insert(name).second ||
           Fail(InvalidArgument() << "the key " << json(name) << " is given twice");
  }

  bool parse_error(size_t column, const std::string& /*token*/,
                   const json::exception& error) override {
    const std::string_view rest = line_.substr(std::min(column - 1, line_.size()));
    if (rest.starts_with("NaN") || rest.starts_with("Infinity")) {
      return Fail(InvalidArgument()
                  << "not JSON: column " << column << " has a bare NaN or Infinity; "
                  << R"(write it in quotes, as "NaN", "Infinity" or "-Infinity")");
    }
    // Drops "[json.exception.NAME] parse error at line 1, ".
    constexpr size_t kLongestMessage = 200;
    const std::string_view what = error.what();
    const size_t start = std::min(what.find("column"), what.find("number overflow"));
    return Fail(InvalidArgument() << "not JSON: "
                                  << what.substr(start == what.npos ? 0 : start, kLongestMessage));
  }

 private:
  bool Enter() {
    keys_.emplace_back();
    return keys_.size() <= kMaxDepth ||
           Fail(InvalidArgument() << "nested deeper than the limit of " << kMaxDepth);
  }
  bool Leave() {
    keys_.pop_back();
    return true;
  }
  bool Fail(absl::Status status) {
    status_ = std::move(status);
    return false;
  }

  const std::string_view line_;
  std::vector<std::set<std::string>> keys_;  // For each object or array that is open.
  absl::Status status_;
};

absl::StatusOr<json> ParseJson(const std::string& line) {
  // The parser would take a NUL for the end of the line.
  if (line.find('\0') != std::string::npos) return InvalidArgument() << "not UTF-8 text";
  if (LineChecker checker(line); !json::sax_parse(line, &checker)) return checker.status();
  return json::parse(line);
}

absl::StatusOr<Timestamp> TimeFromJson(const json& value) {
  if (value == "PreStream") return Timestamp::PreStream();
  if (value == "PostStream") return Timestamp::PostStream();
  WEFT_ASSIGN_OR_RETURN(const int64_t microseconds, IntegerFromJson(value),
                        _ << R"(a time is "PreStream", "PostStream" or microseconds)");
  if (microseconds < Timestamp::Min().Value() || microseconds > Timestamp::Max().Value()) {
    return OutOfRange() << microseconds << " is outside the range of timestamps";
  }
  return Timestamp::CreateNoErrorChecking(microseconds);
}

std::string TimeToJson(Timestamp time) {
  if (time == Timestamp::PreStream()) return R"("PreStream")";
  if (time == Timestamp::PostStream()) return R"("PostStream")";
  return absl::StrCat(time.Value());
}

absl::StatusOr<StreamEvent> ParseEvent(const std::string& line) {
  WEFT_ASSIGN_OR_RETURN(json members, ParseJson(line));
  if (members.contains("bound") && members.size() == 1) {
    WEFT_ASSIGN_OR_RETURN(const Timestamp bound, TimeFromJson(members["bound"]));
    return StreamEvent{bound};
  }
  if (!members.contains("t")) {
    return InvalidArgument() << R"(expected a packet such as {"t": 10, "int": 3}, )"
                             << R"(or a bound such as {"bound": 15})";
  }
  WEFT_ASSIGN_OR_RETURN(const Timestamp time, TimeFromJson(members["t"]));
  members.erase("t");
  WEFT_ASSIGN_OR_RETURN(const Packet packet, PayloadFromJson(members));
  return StreamEvent{time, packet.At(time)};
}

class JsonlReader final : public PacketReader {
 public:
  JsonlReader(std::string name, File file) : name_(std::move(name)), file_(std::move(file)) {}

  std::string where() const override { return absl::StrCat(name_, ":", line_number_); }

 private:
  absl::StatusOr<std::optional<StreamEvent>> Read() override {
    do {
      ++line_number_;
      WEFT_ASSIGN_OR_RETURN(const bool more, file_.ReadLine(line_, kMaxLineBytes));
      if (!more) return std::nullopt;
    } while (std::ranges::all_of(WithoutByteOrderMark(line_), absl::ascii_isspace));
    WEFT_ASSIGN_OR_RETURN(StreamEvent event, ParseEvent(line_));
    if (event.time < bound_) {
      return InvalidArgument() << "out of order: " << TimeToJson(event.time) << " cannot follow "
                               << TimeToJson(previous_);
    }
    previous_ = event.time;
    bound_ = event.packet.IsEmpty() ? event.time : event.time.NextAllowedInStream();
    return event;
  }

  const std::string name_;
  File file_;
  std::string line_;
  int64_t line_number_ = 0;
  Timestamp previous_;
  Timestamp bound_ = Timestamp::PreStream();
};

}  // namespace

absl::StatusOr<std::unique_ptr<PacketReader>> OpenJsonlReader(const std::string& path) {
  WEFT_ASSIGN_OR_RETURN(File file, File::Open(path));
  return std::make_unique<JsonlReader>(ShownName(path), std::move(file));
}

absl::StatusOr<std::string> JsonLineOf(const Packet& packet, const std::string* input) {
  WEFT_ASSIGN_OR_RETURN(const std::string payload, PayloadToJson(packet));
  std::string line = "{";
  if (input != nullptr) {
    const std::string name = json(*input).dump(-1, ' ', false, json::error_handler_t::replace);
    absl::StrAppend(&line, R"("file": )", name, ", ");
  }
  return absl::StrCat(line, R"("t": )", TimeToJson(packet.Timestamp()), ", ", payload, "}\n");
}

}  // namespace weft::internal
