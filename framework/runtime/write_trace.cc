#include <ostream>

#include "nlohmann/json.hpp"
#include "weft/framework/profile.h"

namespace weft {
namespace {

using Json = nlohmann::json;

double Microseconds(std::chrono::nanoseconds time) {
  return std::chrono::duration<double, std::micro>(time).count();
}

std::string NameOf(const TraceEvent& event, const GraphProfile& profile) {
  if (event.call != TraceEvent::Call::kObserve) return profile.nodes[event.node].name;
  return "observer of " + profile.outputs[event.node].stream;
}

}  // namespace

void WriteTrace(const GraphProfile& profile, std::ostream& out) {
  const auto write = [&out](const Json& event) {
    out << ",\n" << event.dump(-1, ' ', false, Json::error_handler_t::replace);
  };
  out << R"({"traceEvents": [)" << "\n"
      << R"({"ph": "M", "pid": 1, "name": "process_name", "args": {"name": "weft"}})";
  constexpr const char* kCalls[] = {"Open", "Process", "Close", "Observe"};
  int64_t overlapping_id = 0;
  for (const TraceEvent& event : profile.events) {
    const std::string name = NameOf(event, profile);
    Json slice = {{"name", name},
                  {"cat", kCalls[static_cast<int>(event.call)]},
                  {"pid", 1},
                  {"tid", event.thread + 1},
                  {"ts", Microseconds(event.start)},
                  {"args", {{"timestamp", event.input_timestamp.DebugString()}}}};
    if (event.deferred) {  // It overlaps other calls, which a thread's slices may not.
      slice.update({{"ph", "b"}, {"id", ++overlapping_id}});
      write(slice);
      slice.update({{"ph", "e"}, {"ts", Microseconds(event.start + event.duration)}});
    } else {
      slice.update({{"ph", "X"}, {"dur", Microseconds(event.duration)}});
    }
    write(slice);
    if (event.queued == 0 && event.dropped == 0) continue;
    write({{"ph", "C"},
           {"name", name},
           {"pid", 1},
           {"ts", Microseconds(event.start)},
           {"args", {{"queued", event.queued}, {"dropped", event.dropped}}}});
  }
  constexpr const char* kKinds[] = {"plan", "kernel", "wait", "transfer"};
  for (const TraceSpan& span : profile.spans) {
    const char* const kind = kKinds[static_cast<int>(span.kind)];
    Json slice = {{"name", kind},
                  {"cat", kind},
                  {"pid", 1},
                  {"ph", "b"},
                  {"id", ++overlapping_id},
                  {"ts", Microseconds(span.start)},
                  {"args", {{"node", profile.nodes[span.node].name}, {"detail", span.detail}}}};
    write(slice);
    slice.erase("args");
    slice.update({{"ph", "e"}, {"ts", Microseconds(span.start + span.duration)}});
    write(slice);
  }
  out << "\n]}\n";
}

}  // namespace weft
