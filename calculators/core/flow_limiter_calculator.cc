#include <deque>
#include <set>
#include <vector>

#include "mediapipe/calculators/core/flow_limiter_calculator.pb.h"
#include "weft/calculators/common/option_limits.h"
#include "weft/calculators/core/backlog.h"
#include "weft/framework/node.h"

namespace weft::internal {
namespace {

class FlowLimiterCalculator : public Node {
 public:
  using Options = mediapipe::FlowLimiterCalculatorOptions;

  static constexpr Input<AnyType>::Multiple kIn{
      "",
      "The first input has the frames, and is required. A packet on any other input passes if the "
      "latest frame at or before its timestamp passed, or if there is no such frame."};
  static constexpr Input<AnyType> kFinished{
      "FINISHED",
      "A stream from the end of the work, marked as a back edge. A packet, or a timestamp bound "
      "alone, finishes every frame up to its timestamp. Its contents are not read."};
  static constexpr Input<Options>::Optional kOptions{
      "OPTIONS",
      "Changes the options during the run. The fields that a packet sets take effect when it "
      "arrives."};
  static constexpr SideInput<Options>::Optional kSideOptions{
      "OPTIONS", "The fields that it sets replace those of the node's options."};
  static constexpr SideInput<int>::Optional kMaxInFlight{
      "MAX_IN_FLIGHT",
      "Replaces max_in_flight, both in the node's options and in the side packet OPTIONS."};
  static constexpr Output<SameType<kIn>>::Multiple kOut{
      "", "The packets that pass. There must be one output for each untagged input."};
  static constexpr Output<bool>::Optional kAllow{
      "ALLOW", "At each frame's timestamp, true if the frame passed and false if it was dropped."};
  WEFT_NODE_CONTRACT(
      Summary("Keeps a live graph's latency low, by dropping frames while too many are being "
              "worked on. A frame is in flight from when it is sent until FINISHED reaches its "
              "timestamp. The node's counter Dropped counts the dropped frames. In a lossless run, "
              "such as one that reads a video file, every frame passes."),
      kIn, kFinished, kOptions, kSideOptions, kMaxInFlight, kOut, kAllow, ReadsOptions<Options>(),
      StreamHandler("ImmediateInputStreamHandler"), TimestampChange::Arbitrary());

  static absl::Status UpdateContract(CalculatorContract* cc) {
    cc->SetProcessTimestampBounds(true);
    if (!kIn(cc).IsConnected()) return InvalidArgument() << "it needs an untagged input";
    WEFT_RETURN_IF_ERROR(Check(cc->Options<Options>()));
    return MirrorTypes(PortsTagged(cc->Inputs()), PortsTagged(cc->Outputs()));
  }

  absl::Status Open(CalculatorContext* cc) override {
    dropped_ = cc->GetCounter(kDroppedCounter);
    allow_ = cc->Outputs().GetId(kAllow.Tag(), 0);
    followers_.resize(cc->Outputs().NumEntries("") - 1);
    ForwardHeaders(PortsTagged(cc->Inputs()), PortsTagged(cc->Outputs()));
    options_ = cc->Options<Options>();
    if (!kSideOptions(cc).IsEmpty()) options_.MergeFrom(*kSideOptions(cc));
    if (!kMaxInFlight(cc).IsEmpty()) options_.set_max_in_flight(*kMaxInFlight(cc));
    return Check(options_);
  }

  absl::Status Process(CalculatorContext* cc) override {
    if (!kOptions(cc).IsEmpty()) {
      options_.MergeFrom(*kOptions(cc));
      WEFT_RETURN_IF_ERROR(Check(options_));
    }
    finished_before_ = std::max(finished_before_, BoundAfter(kFinished(cc).untyped()));
    InputStream& frames = cc->Inputs().Index(0);
    if (frames.Value().Timestamp() == cc->InputTimestamp()) GiveUpOnOldFrames(cc->InputTimestamp());
    waiting_.Receive(frames);

    while (!waiting_.empty() && (cc->IsLossless() || HasRoom())) SendOldest(cc);
    while (waiting_.size() > options_.max_in_queue()) DropOldest(cc);
    RaiseBound(cc->Outputs().Index(0), waiting_.next());
    if (kAllow(cc).IsConnected()) RaiseBound(cc->Outputs().Get(allow_), waiting_.next());
    ServeFollowers(cc);
    return absl::OkStatus();
  }

  absl::Status Close(CalculatorContext* cc) override {
    while (!waiting_.empty()) DropOldest(cc);
    waiting_.End();
    ServeFollowers(cc);
    return absl::OkStatus();
  }

 private:
  struct Follower {
    Backlog backlog;
    Timeline<bool> passes{true};
  };

  static absl::Status Check(const Options& options) {
    return CheckLimits(options,
                       {{kNotNegative, {"max_in_flight", "max_in_queue", "in_flight_timeout"}}});
  }

  void GiveUpOnOldFrames(Timestamp newest) {
    if (options_.in_flight_timeout() <= 0 || newest.IsSpecialValue()) return;
    RetireBefore(newest - options_.in_flight_timeout());
  }

  void RetireBefore(Timestamp limit) {
    while (!in_flight_.empty() && in_flight_.front() < limit) in_flight_.pop_front();
  }

  bool HasRoom() {
    RetireBefore(finished_before_);  // FINISHED may already be past a frame when it is sent.
    return std::ssize(in_flight_) < options_.max_in_flight();
  }

  void SendOldest(CalculatorContext* cc) {
    if (!cc->IsLossless()) in_flight_.push_back(waiting_.next());
    Announce(cc, true);
    cc->Outputs().Index(0).AddPacket(waiting_.Pop());
  }

  void DropOldest(CalculatorContext* cc) {
    dropped_->Increment();
    Announce(cc, false);
    waiting_.Pop();
  }

  void Announce(CalculatorContext* cc, bool sent) {
    kAllow(cc).Send(sent, waiting_.next());
    for (Follower& follower : followers_) follower.passes.Set(waiting_.next(), sent);
  }

  void ServeFollowers(CalculatorContext* cc) {
    int port = 0;
    size_t kept = 0;
    size_t kept_bytes = 0;
    for (auto& [backlog, passes] : followers_) {
      backlog.Receive(cc->Inputs().Index(++port));
      OutputStream& output = cc->Outputs().Index(port);
      while (backlog.HasPacketBefore(waiting_.next())) {
        passes.AdvanceTo(backlog.next());
        Packet packet = backlog.Pop();
        if (passes.current()) output.AddPacket(std::move(packet));
      }
      passes.AdvanceTo(backlog.next());
      RaiseBound(output, backlog.next());
      kept += backlog.size();
      kept_bytes += backlog.bytes();
    }
    cc->SetBacklog(kept, kept_bytes, cc->Inputs().Index(0));
  }

  Options options_;
  Backlog waiting_;
  std::deque<Timestamp> in_flight_;
  Timestamp finished_before_ = Timestamp::PreStream();
  std::vector<Follower> followers_;
  CollectionItemId allow_;
  Counter* dropped_ = nullptr;
};
WEFT_REGISTER_CALCULATOR(FlowLimiterCalculator);

class RealTimeFlowLimiterCalculator : public Node {
 public:
  static constexpr Input<AnyType>::Multiple kIn{
      "",
      "The streams to limit. It needs at least one. The packets of one timestamp are one frame, "
      "and the first of them to arrive decides for the others."};
  static constexpr Input<AnyType> kFinished{
      "FINISHED",
      "A stream from the end of the work, marked as a back edge. Each packet finishes one frame, "
      "whatever its timestamp, and is an error if none is in flight. Its contents are not read."};
  static constexpr SideInput<int>::Optional kMaxInFlight{
      "MAX_IN_FLIGHT", "The most frames to work on at once, at least 1. By default, 1."};
  static constexpr Output<SameType<kIn>>::Multiple kOut{
      "", "The packets that pass. There must be one output for each untagged input."};
  static constexpr Output<bool>::Optional kAllow{
      "ALLOW",
      "Whether there is room for a frame, whenever that changes. Its timestamps count from 1."};
  WEFT_NODE_CONTRACT(
      Summary("The older flow limiter. It drops frames while too many are being worked on, and has "
              "no queue or timeout. It counts packets on FINISHED, so a frame that gives none "
              "holds its place for ever; prefer FlowLimiterCalculator. The node's counter Dropped "
              "counts the dropped frames. In a lossless run, every frame passes."),
      kIn, kFinished, kMaxInFlight, kOut, kAllow, StreamHandler("ImmediateInputStreamHandler"),
      TimestampChange::Arbitrary());

  static absl::Status UpdateContract(CalculatorContract* cc) {
    if (!kIn(cc).IsConnected()) return InvalidArgument() << "it needs an untagged input";
    return MirrorTypes(PortsTagged(cc->Inputs()), PortsTagged(cc->Outputs()));
  }

  absl::Status Open(CalculatorContext* cc) override {
    dropped_ = cc->GetCounter(kDroppedCounter);
    ForwardHeaders(PortsTagged(cc->Inputs()), PortsTagged(cc->Outputs()));
    max_in_flight_ = kMaxInFlight(cc).GetOr(1);
    if (max_in_flight_ >= 1) return absl::OkStatus();
    return InvalidArgument() << "MAX_IN_FLIGHT must be at least 1, not " << max_in_flight_;
  }

  absl::Status Process(CalculatorContext* cc) override {
    const bool had_room = HasRoom(cc);
    if (!kFinished(cc).IsEmpty() && --in_flight_ < 0) {
      return InvalidArgument() << "a packet came on FINISHED, but no frame was in flight";
    }
    Timestamp slowest = Timestamp::Done();
    for (int i = 0; i < kIn(cc).Count(); ++i) {
      InputStream& input = cc->Inputs().Index(i);
      slowest = std::min(slowest, BoundAfter(input.Value()));
      if (!input.IsEmpty()) PassOrDrop(cc, input, cc->Outputs().Index(i));
    }
    admitted_.erase(admitted_.begin(), admitted_.lower_bound(slowest));
    if (HasRoom(cc) != had_room) kAllow(cc).Send(!had_room, Timestamp(++announcements_));
    return absl::OkStatus();
  }

 private:
  bool HasRoom(CalculatorContext* cc) const {
    return cc->IsLossless() || in_flight_ < max_in_flight_;
  }

  void PassOrDrop(CalculatorContext* cc, InputStream& input, OutputStream& output) {
    const Timestamp time = input.Value().Timestamp();
    if (time > last_dropped_ && HasRoom(cc) && admitted_.insert(time).second) ++in_flight_;
    if (admitted_.contains(time)) return Forward(input, output);
    if (time > last_dropped_) dropped_->Increment();
    last_dropped_ = std::max(last_dropped_, time);
    RaiseBound(output, time.NextAllowedInStream());
  }

  int max_in_flight_ = 1;
  int64_t in_flight_ = 0;
  std::set<Timestamp> admitted_;  // Until every input has gone past them.
  Timestamp last_dropped_ = Timestamp::Unset();
  int64_t announcements_ = 0;
  Counter* dropped_ = nullptr;
};
WEFT_REGISTER_CALCULATOR(RealTimeFlowLimiterCalculator);

}  // namespace
}  // namespace weft::internal
