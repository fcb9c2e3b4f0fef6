// Feeds a graph's inputs from readers, merged by timestamp.

#ifndef WEFT_TOOLS_RUN_FEEDER_H_
#define WEFT_TOOLS_RUN_FEEDER_H_

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "weft/framework/calculator_graph.h"
#include "weft/media/live_sender.h"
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
  // Whether any input cannot wait, so that the graph must take its frames or lose them.
  bool drops_frames() const;
  // Over all inputs, or 0 if one does not know.
  int64_t expected_packets() const;

  // As PacketReader's.
  void SetDestination(const Placement& destination);

  // Sends the earliest event, the first input winning a tie, and blocks while the graph is full,
  // unless the input cannot wait. Closes each input at its end. False if there was nothing left to
  // send.
  absl::StatusOr<bool> Step();

  // When feeding is over, tells `files` of each input that has not reached its end.
  void NoteStops(RunFiles& files);
  // The readers', each with its file's name.
  std::vector<std::string> warnings() const;

  // Of the inputs that cannot wait. A recording cannot be made again, so such an input that fails
  // after its first frame just ends, and its error is kept here.
  struct Live {
    int64_t frames = 0;
    int64_t dropped = 0;
    absl::Status status;
  };
  const Live& live() const { return live_; }

 private:
  struct Input {
    std::string stream;
    std::unique_ptr<PacketReader> reader;
    const PacketType* type;
    std::optional<LiveSender> live;  // If it cannot wait.
    std::optional<StreamEvent> next;
    Timestamp bound = Timestamp::PreStream();  // What the graph has been told.
  };

  absl::Status ReadAhead(Input& input);
  absl::Status SettleOthers(Timestamp time);
  absl::Status Send(Input& input, StreamEvent event);
  absl::Status SendOrDrop(Input& input, const Packet& frame);

  CalculatorGraph& graph_;
  std::vector<Input> inputs_;
  Live live_;
};

}  // namespace weft::internal

#endif  // WEFT_TOOLS_RUN_FEEDER_H_
