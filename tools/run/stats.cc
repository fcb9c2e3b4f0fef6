#include "weft/tools/run/stats.h"

#include <algorithm>
#include <ostream>
#include <string>
#include <vector>

#include "absl/strings/str_format.h"
#include "nlohmann/json.hpp"
#include "weft/tools/terminal/console.h"

namespace weft::internal {
namespace {

using Json = nlohmann::ordered_json;
using Row = std::vector<std::string>;
using std::to_string;

double Microseconds(std::chrono::nanoseconds time) {
  return std::chrono::duration<double, std::micro>(time).count();
}

// Names on the left and numbers on the right, under the first row's titles.
void PrintTable(const std::vector<Row>& rows, std::ostream& out) {
  if (rows.size() == 1) return;
  std::vector<int> widths(rows[0].size());
  for (const Row& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max<int>(widths[i], row[i].size());
  }
  out << '\n';
  for (const Row& row : rows) {
    out << absl::StrFormat("%-*s", widths[0], row[0]);
    for (size_t i = 1; i < row.size(); ++i) out << absl::StrFormat("  %*s", widths[i], row[i]);
    out << '\n';
  }
}

Json ToJson(const std::vector<GpuStats::Transfer>& routes) {
  Json list = Json::array();
  for (const GpuStats::Transfer& route : routes) {
    list.push_back(
        {{"from", route.from}, {"to", route.to}, {"count", route.count}, {"bytes", route.bytes}});
  }
  return list;
}

}  // namespace

void PrintStats(const RunStats& run, std::ostream& out) {
  const auto& [profile, gpu, models] = run;
  std::vector<Row> rows = {{"Node", "Calls", "Time", "p50", "p99", "Queue peak", "Dropped"}};
  for (const NodeProfile& node : profile.nodes) {
    const TimeSummary& time = node.process;
    rows.push_back({node.name, to_string(time.count), DurationText(time.total),
                    DurationText(time.p50), DurationText(time.p99), to_string(node.queue_peak),
                    to_string(node.dropped)});
  }
  PrintTable(rows, out);

  rows = {{"End-to-end latency", "Packets", "p50", "p99", "Queue peak"}};
  for (const OutputProfile& output : profile.outputs) {
    rows.push_back({output.stream, to_string(output.latency.count),
                    DurationText(output.latency.p50), DurationText(output.latency.p99),
                    to_string(output.queue_peak)});
  }
  PrintTable(rows, out);

  rows = {{"GPU work", "Count", "Bytes"}};
  for (const auto* routes : {&gpu.transfers, &gpu.conversions}) {
    for (const GpuStats::Transfer& route : *routes) {
      rows.push_back(
          {route.from + " to " + route.to, to_string(route.count), to_string(route.bytes)});
    }
  }
  if (gpu.linearized_textures > 0) {
    rows.push_back({"Linearized for size", to_string(gpu.linearized_textures)});
  }
  if (gpu.gl_dispatches > 0) rows.push_back({"GL dispatches", to_string(gpu.gl_dispatches)});
  if (gpu.cl_dispatches > 0) rows.push_back({"CL dispatches", to_string(gpu.cl_dispatches)});
  PrintTable(rows, out);

  rows = {{"Model", "Engine", "Dispatches"}};
  for (const auto& [node, model] : models) {
    rows.push_back({node, model.engine, to_string(model.dispatches)});
  }
  PrintTable(rows, out);

  for (const auto& [node, model] : models) {
    constexpr size_t kLongestName = 88;
    rows = {{"Kernels of " + node, "Time"}};
    for (const auto& [name, time] : model.kernels) {
      std::string shown = name;
      if (shown.size() > kLongestName) shown.replace(kLongestName - 3, std::string::npos, "...");
      rows.push_back({shown, DurationText(time)});
    }
    PrintTable(rows, out);
  }
}

void WriteStatsAsJson(const RunStats& run, std::ostream& out) {
  const auto& [profile, gpu, models] = run;
  Json stats = {{"transfers", ToJson(gpu.transfers)},
                {"conversions", ToJson(gpu.conversions)},
                {"linearized_textures", gpu.linearized_textures},
                {"dispatches", {{"gl", gpu.gl_dispatches}, {"cl", gpu.cl_dispatches}}},
                {"nodes", Json::array()},
                {"outputs", Json::array()},
                {"models", Json::array()},
                {"kernels", Json::array()}};
  for (const auto& [node, model] : models) {
    stats["models"].push_back(
        {{"node", node}, {"engine", model.engine}, {"dispatches", model.dispatches}});
    for (const auto& [name, time] : model.kernels) {
      stats["kernels"].push_back({{"node", node}, {"name", name}, {"time_us", Microseconds(time)}});
    }
  }
  for (const NodeProfile& node : profile.nodes) {
    stats["nodes"].push_back({{"name", node.name},
                              {"calls", node.process.count},
                              {"total_us", Microseconds(node.process.total)},
                              {"p50_us", Microseconds(node.process.p50)},
                              {"p99_us", Microseconds(node.process.p99)},
                              {"queue_peak", node.queue_peak},
                              {"dropped", node.dropped}});
  }
  for (const OutputProfile& output : profile.outputs) {
    stats["outputs"].push_back({{"stream", output.stream},
                                {"packets", output.latency.count},
                                {"latency_p50_us", Microseconds(output.latency.p50)},
                                {"latency_p99_us", Microseconds(output.latency.p99)},
                                {"queue_peak", output.queue_peak}});
  }
  out << stats.dump(2, ' ', false, Json::error_handler_t::replace) << '\n';
}

}  // namespace weft::internal
