// The smallest whole program: it sends strings through a graph and prints what comes out.

#include <iostream>
#include <string>

#include "weft/framework/calculator_graph.h"

namespace {

constexpr char kGraph[] = R"pb(
  input_stream: "in"
  output_stream: "out"
  node { calculator: "PassThroughCalculator" input_stream: "in" output_stream: "between" }
  node { calculator: "PassThroughCalculator" input_stream: "between" output_stream: "out" }
)pb";

absl::Status Greet() {
  WEFT_ASSIGN_OR_RETURN(weft::GraphSource source, weft::ParseGraph(kGraph));
  weft::CalculatorGraph graph;
  WEFT_RETURN_IF_ERROR(graph.Initialize(std::move(source)));
  WEFT_RETURN_IF_ERROR(graph.ObserveOutputStream("out", [](const weft::Packet& packet) {
    std::cout << packet.Timestamp() << ": " << packet.Get<std::string>() << '\n';
    return absl::OkStatus();
  }));

  WEFT_RETURN_IF_ERROR(graph.StartRun());
  const weft::Packet greeting = weft::MakePacket<std::string>("Hello World!");
  for (int time = 0; time < 10; ++time) {
    WEFT_RETURN_IF_ERROR(graph.AddPacketToInputStream("in", greeting.At(weft::Timestamp(time))));
  }
  WEFT_RETURN_IF_ERROR(graph.CloseAllInputStreams());
  return graph.WaitUntilDone();
}

}  // namespace

int main() {
  const absl::Status status = Greet();
  if (!status.ok()) std::cerr << status << '\n';
  return status.ok() ? 0 : 1;
}
