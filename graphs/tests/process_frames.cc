// process_frames GRAPH gives each 512 by 512 RGB frame of standard input to Process, as an
// application would, and prints a line with the outputs that had a packet.

#include <chrono>
#include <iostream>
#include <vector>

#include "weft/formats/wrap.h"
#include "weft/framework/calculator_graph.h"
#include "weft/framework/resources.h"
#include "weft/framework/support/cache_folder.h"

namespace weft {
namespace {

constexpr int64_t kSide = 512;

absl::Status ProcessFrames(const std::string& file) {
  const std::string bytes(std::istreambuf_iterator<char>(std::cin), {});
  std::vector<char> frames(bytes.begin(), bytes.end());
  WEFT_ASSIGN_OR_RETURN(GraphSource source, LoadGraphFile(file));
  CalculatorGraph graph;
  WEFT_RETURN_IF_ERROR(graph.SetServiceObject(
      kResourcesService, CreateDefaultResources(internal::CacheFolder("models"))));
  WEFT_RETURN_IF_ERROR(graph.Initialize(std::move(source)));
  WEFT_RETURN_IF_ERROR(graph.StartRun());
  constexpr int64_t kFrameBytes = kSide * kSide * 3;
  for (int64_t i = 0; i < std::ssize(frames) / kFrameBytes; ++i) {
    WEFT_ASSIGN_OR_RETURN(const Tensor frame, WrapHostMemory(ElementType::kUInt8, {kSide, kSide, 3},
                                                             &frames[i * kFrameBytes]));
    WEFT_ASSIGN_OR_RETURN(const PacketMap outputs,
                          graph.Process(Timestamp(i * 40'000), {{"in", MakePacket<Tensor>(frame)}},
                                        std::chrono::minutes(1)));
    for (const auto& [name, packet] : outputs) {
      if (!packet.IsEmpty()) std::cout << name << ' ';
    }
    std::cout << '\n';
  }
  WEFT_RETURN_IF_ERROR(graph.CloseAllInputStreams());
  return graph.WaitUntilDone();
}

}  // namespace
}  // namespace weft

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const absl::Status status = weft::ProcessFrames(argv[1]);
  if (!status.ok()) std::cerr << status << '\n';
  return status.ok() ? 0 : 1;
}
