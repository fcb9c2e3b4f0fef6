// Steps a small graph from a test, and shows what came out as text.

#ifndef WEFT_CALCULATORS_CORE_GRAPH_FIXTURE_H_
#define WEFT_CALCULATORS_CORE_GRAPH_FIXTURE_H_

#include <chrono>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "weft/framework/calculator_graph.h"
#include "weft/framework/testing/status_matchers.h"

namespace weft {

// Long enough for a loaded machine; passing it means a hang.
inline constexpr std::chrono::seconds kPatience{60};

// A node's text. `ports` reads "a TAG:b $side -> out $side_out", and `options` is the body of the
// message `options_type`Options, which is named after the calculator by default.
std::string NodeText(const std::string& calculator, const std::string& ports,
                     const std::string& options = "", const std::string& options_type = "",
                     const std::string& more = "");
std::string BackEdge(const std::string& tag);

// Every step waits until the graph is idle, and throws StatusError if it has failed.
class GraphFixture : public ::testing::Test {
 protected:
  // `inputs` and `outputs` are names with spaces between. A graph from earlier is replaced.
  absl::Status Load(const std::string& inputs, const std::string& nodes);
  void Start(const std::string& inputs, const std::string& nodes, const std::string& outputs,
             const PacketMap& side_packets = {}, const PacketMap& headers = {});

  template <typename T>
  void Send(const std::string& stream, T value, Timestamp timestamp) {
    SendPacket(stream, MakePacket<T>(std::move(value)).At(timestamp));
  }
  template <typename T>
  void Send(const std::string& stream, T value, int64_t timestamp) {
    Send(stream, std::move(value), Timestamp(timestamp));
  }
  // Each is an int that equals its timestamp.
  void SendInts(const std::string& stream, const std::vector<int>& timestamps);
  void SendPacket(const std::string& stream, Packet packet);
  void Bound(const std::string& stream, int64_t bound);
  void Close(const std::string& stream);
  void Finish();

  // The packets so far, as "7@3 [1,2]@4", and then the bound, as "|9", if it has gone further.
  std::string Seen(const std::string& stream);
  const std::vector<Packet>& Packets(const std::string& stream) { return packets_[stream]; }

  GraphOptions options_{.threads = 1};

 private:
  std::map<std::string, std::vector<Packet>> packets_;
  std::map<std::string, Timestamp> idle_through_;

 protected:
  std::unique_ptr<CalculatorGraph> graph_;  // Last, since its observers write to the maps.
};

// Matches a function that throws a StatusError which mentions `text`.
inline auto FailsWith(const std::string& text) {
  return ::testing::ThrowsMessage<StatusError>(::testing::HasSubstr(text));
}

}  // namespace weft

#endif  // WEFT_CALCULATORS_CORE_GRAPH_FIXTURE_H_
