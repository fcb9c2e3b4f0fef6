#include <deque>

#include "weft/calculators/core/forwarding.h"
#include "weft/framework/node.h"

namespace weft::internal {
namespace {

class PreviousLoopbackCalculator : public Node {
 public:
  static constexpr Input<AnyType> kMain{
      "MAIN", "The stream that sets the pace, such as the frames. Its contents are not read."};
  static constexpr Input<AnyType> kLoop{
      "LOOP",
      "The results to feed back, marked as a back edge. For each MAIN packet, it must get a packet "
      "or move its timestamp bound, since the next output waits for that."};
  static constexpr Output<SameType<kLoop>> kPrevious{
      "PREV_LOOP",
      "The previous result, at the timestamp of the current MAIN packet. It has LOOP's header."};
  WEFT_NODE_CONTRACT(
      Summary("Closes a cycle, so that the work on one frame can use the result for the frame "
              "before. For each MAIN packet, it sends the LOOP packet that has the timestamp of "
              "the previous MAIN packet. For the first MAIN packet, or if LOOP skipped that "
              "timestamp, it sends nothing and only moves the output's timestamp bound."),
      kMain, kLoop, kPrevious, StreamHandler("ImmediateInputStreamHandler"),
      TimestampChange::Arbitrary());

  static absl::Status UpdateContract(CalculatorContract* cc) {
    cc->SetProcessTimestampBounds(true);
    return absl::OkStatus();
  }

  absl::Status Open(CalculatorContext* cc) override {
    kPrevious(cc).SetHeader(kLoop(cc).Header());
    return absl::OkStatus();
  }

  absl::Status Process(CalculatorContext* cc) override {
    ReceiveMain(kMain(cc).untyped(), cc->InputTimestamp());
    loop_bound_ = std::max(loop_bound_, BoundAfter(kLoop(cc).untyped()));
    if (!kLoop(cc).IsEmpty()) loop_bytes_ += loop_.emplace_back(kLoop(cc).Take()).PayloadBytes();

    for (; !turns_.empty() && turns_.front().wanted < loop_bound_; turns_.pop_front()) {
      Answer(turns_.front(), *cc->Outputs().begin());
    }
    if (turns_.empty()) DiscardUnwanted();
    // A single packet is no backlog, because keeping one is this calculator's job.
    cc->SetBacklog(loop_.size() > 1 ? loop_.size() : 0, loop_bytes_, cc->Inputs().Tag(kMain.Tag()));
    return absl::OkStatus();
  }

 private:
  // A timestamp that MAIN has settled, and the timestamp of the LOOP packet to send then, if any.
  struct Turn {
    Timestamp timestamp;
    Timestamp wanted;
  };

  void ReceiveMain(const Packet& main, Timestamp now) {
    // A bound that merely shows during a call for LOOP gets a call of its own, or is overtaken.
    if (main.IsEmpty() && (main.Timestamp() != now || BoundAfter(main) <= main_bound_)) return;
    main_bound_ = BoundAfter(main);
    turns_.push_back({main.Timestamp(), Timestamp::Unset()});
    if (!main.IsEmpty()) turns_.back().wanted = std::exchange(last_main_, main.Timestamp());
  }

  void Answer(const Turn& turn, OutputStream& output) {
    for (; !loop_.empty() && loop_.front().Timestamp() <= turn.wanted; loop_.pop_front()) {
      loop_bytes_ -= loop_.front().PayloadBytes();
      if (loop_.front().Timestamp() < turn.wanted) continue;
      output.AddPacket(std::move(loop_.front()).At(turn.timestamp));
    }
    RaiseBound(output, turn.timestamp.NextAllowedInStream());
  }

  // Of what MAIN has passed, only the packet for its latest packet can still be asked for.
  void DiscardUnwanted() {
    for (auto packet = loop_.begin(); packet != loop_.end() && packet->Timestamp() < main_bound_;) {
      const bool is_wanted = packet->Timestamp() == last_main_;
      if (!is_wanted) loop_bytes_ -= packet->PayloadBytes();
      packet = is_wanted ? packet + 1 : loop_.erase(packet);
    }
  }

  std::deque<Turn> turns_;
  std::deque<Packet> loop_;
  size_t loop_bytes_ = 0;
  Timestamp last_main_ = Timestamp::Unset();
  Timestamp main_bound_ = Timestamp::PreStream();
  Timestamp loop_bound_ = Timestamp::PreStream();
};
WEFT_REGISTER_CALCULATOR(PreviousLoopbackCalculator);

}  // namespace
}  // namespace weft::internal
