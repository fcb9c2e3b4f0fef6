#include "weft/tools/draw/node_times.h"

#include <cerrno>
#include <fstream>
#include <utility>

#include "nlohmann/json.hpp"
#include "weft/media/io/file.h"

namespace weft::internal {
namespace {

using Json = nlohmann::json;
using Duration = NodeTime::Duration;

// Throws Json::exception at an event that lacks what WriteTrace gives it.
class Tally {
 public:
  void Add(const Json& event) {
    const std::string phase = event.at("ph");
    if (phase == "X" || phase == "b") {
      Duration* sum = Count(event);
      if (sum == nullptr) return;
      if (phase == "X") *sum += Duration(event.at("dur").get<double>());
      if (phase == "b") unfinished_[event.at("id")] = {sum, event.at("ts")};
    } else if (phase == "e") {
      if (const auto begun = unfinished_.extract(event.at("id").get<int64_t>())) {
        *begun.mapped().sum += Duration(event.at("ts").get<double>() - begun.mapped().start);
      }
    }
  }

  NodeTimes times;

 private:
  struct Unfinished {
    Duration* sum;
    double start;
  };

  // Gives the sum that the event's time belongs in, if any.
  Duration* Count(const Json& event) {
    const std::string kind = event.at("cat");
    const Json& arguments = event.at("args");
    if (arguments.contains("node")) return &times[arguments.at("node")].spans[kind];
    if (kind == "Observe") return nullptr;
    NodeTime& node = times[event.at("name")];
    if (kind != "Process") return nullptr;
    ++node.calls;
    return &node.total;
  }

  std::map<int64_t, Unfinished> unfinished_;
};

}  // namespace

absl::StatusOr<NodeTimes> ReadNodeTimes(const std::string& trace_file) {
  std::ifstream in(trace_file);
  if (in.peek(); !in.good() && !in.eof()) return StatusBuilder(SystemError(errno)) << trace_file;
  Tally tally;
  // Events are counted and dropped one by one, since there may be millions.
  const auto take_event = [&tally](int depth, Json::parse_event_t step, const Json& parsed) {
    if (depth != 2 || step != Json::parse_event_t::object_end) return true;
    tally.Add(parsed);
    return false;
  };
  try {
    std::ignore = Json::parse(in, take_event).at("traceEvents");
  } catch (const Json::exception& error) {
    return InvalidArgument() << trace_file << ": not a trace from `weft run`: " << error.what();
  }
  return std::move(tally.times);
}

}  // namespace weft::internal
