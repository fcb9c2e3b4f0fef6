// A program that loads a plug-in. It sends a ramp of greys through a graph and prints the result.
//
//   posterize_ramp libposterize.so posterize.pbtxt

#include <cstdint>
#include <iostream>

#include "weft/formats/image.h"
#include "weft/framework/calculator_graph.h"
#include "weft/framework/plugin.h"

namespace {

absl::StatusOr<weft::Image> Ramp() {
  WEFT_ASSIGN_OR_RETURN(auto ramp, weft::Image::Create(weft::PixelFormat::kGray, 6, 1));
  WEFT_ASSIGN_OR_RETURN(const auto view, ramp.Write<weft::HostView>());
  for (int x = 0; x < ramp.width(); ++x) view.elements<uint8_t>()[x] = 51 * x;
  return ramp;
}

absl::Status Run(const char* plugin, const char* graph_file) {
  WEFT_RETURN_IF_ERROR(weft::LoadPlugin(plugin));
  WEFT_ASSIGN_OR_RETURN(weft::GraphSource source, weft::LoadGraphFile(graph_file));
  weft::CalculatorGraph graph;
  WEFT_RETURN_IF_ERROR(graph.Initialize(std::move(source)));
  WEFT_RETURN_IF_ERROR(graph.StartRun());

  WEFT_ASSIGN_OR_RETURN(const weft::Image ramp, Ramp());
  WEFT_ASSIGN_OR_RETURN(
      weft::PacketMap outputs,
      graph.Process(weft::Timestamp(0), {{"in", weft::MakePacket<weft::Image>(ramp)}}));
  WEFT_ASSIGN_OR_RETURN(const auto view, outputs["out"].Get<weft::Image>().Read<weft::HostView>());
  for (const int sample : view.elements<uint8_t>()) std::cout << sample << '\n';

  WEFT_RETURN_IF_ERROR(graph.CloseAllInputStreams());
  return graph.WaitUntilDone();
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) {
    std::cerr << "usage: posterize_ramp PLUGIN GRAPH\n";
    return 2;
  }
  const absl::Status status = Run(argv[1], argv[2]);
  if (!status.ok()) std::cerr << status << '\n';
  return status.ok() ? 0 : 1;
}
