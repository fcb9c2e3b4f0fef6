// Feeds a graph's inputs from readers, merged by timestamp.

#ifndef WEFT_TOOLS_RUN_FEEDER_H_
#define WEFT_TOOLS_RUN_FEEDER_H_

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "weft/framework/calculator_graph.h"
#include "weft/media/run_files.h"

namespace weft::internal {

// Holds one event of each input, and no more. Not thread-safe.
class Feeder {
 public:
  explicit Feeder(CalculatorGraph& graph) : graph_(graph) {}

  absl::Status Add(std::string stream, std::unique_ptr<PacketReader> reader);

  // Of the first input of pictures or video, or else 30.
  double frames_per_second() const;
  // Whether any input has pictures or tensors, rather than events.
  bool has_frames() const;
  // Over all inputs, or 0 if one does not know.
  int64_t expected_packets() const;

  // As PacketReader's.
  void SetDestination(const Placement& destination);

  // Sends the earliest event, the first input winning a tie, and blocks while the graph is full.
  // Closes each input at its end. False if there was nothing left to send.
  absl::StatusOr<bool> Step();

  // When feeding is over, tells `files` of each input that has not reached its end.
  void NoteStops(RunFiles& files);
  // The readers', each with its file's name.
  std::vector<std::string> warnings() const;

 private:
  struct Input {
    std::string stream;
    std::unique_ptr<PacketReader> reader;
    const PacketType* type;
    std::optional<StreamEvent> next;
    Timestamp bound = Timestamp::PreStream();  // What the graph has been told.
  };

  absl::Status ReadAhead(Input& input);
  absl::Status SettleOthers(Timestamp time);
  absl::Status Send(Input& input, StreamEvent event);

  CalculatorGraph& graph_;
  std::vector<Input> inputs_;
};

}  // namespace weft::internal

#endif  // WEFT_TOOLS_RUN_FEEDER_H_
