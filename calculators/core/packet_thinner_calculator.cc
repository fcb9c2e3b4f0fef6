#include <cmath>
#include <cstdlib>

#include "mediapipe/calculators/core/packet_thinner_calculator.pb.h"
#include "weft/calculators/core/forwarding.h"
#include "weft/calculators/core/frame_rate.h"

namespace weft::internal {
namespace {

class PacketThinnerCalculator : public Node {
 public:
  using Options = mediapipe::PacketThinnerCalculatorOptions;

  static constexpr Input<AnyType> kIn{"", "The stream to thin."};
  static constexpr SideInput<int64_t>::Optional kPeriod{
      "PERIOD",
      "The period, in microseconds. It replaces that of the options and of OPTIONS. If it is "
      "connected, it must be supplied."};
  static constexpr Output<SameType<kIn>> kOut{
      "", "The packets that are kept, with the input's header."};
  WEFT_NODE_CONTRACT(Summary("Lowers a stream's rate by dropping packets, to leave at most one per "
                             "period. It never repeats a packet."),
                     kIn, kPeriod, kOptionsOverride, kOut, ReadsOptions<Options>(),
                     TimestampChange::Arbitrary());

  static absl::Status UpdateContract(CalculatorContract* cc) {
    RequireConnectedSidePackets(cc);
    const bool options_are_final = cc->InputSidePackets().NumEntries() == 0;
    return options_are_final ? Check(cc->Options<Options>()) : absl::OkStatus();
  }

  absl::Status Open(CalculatorContext* cc) override {
    options_ = MergedOptions<Options>(cc);
    options_.set_period(kPeriod(cc).GetOr(options_.period()));
    WEFT_RETURN_IF_ERROR(Check(options_));
    start_ = earliest_ = StartOf(options_);
    end_ = EndOf(options_);
    if (options_.thinner_type() == Options::ASYNC) cc->SetOffset(0);
    kOut(cc).SetNextTimestampBound(start_);
    return ForwardHeader(cc);
  }

  absl::Status Process(CalculatorContext* cc) override {
    OutputStream& output = cc->Outputs().Index(0);
    const Timestamp now = cc->InputTimestamp();
    if (kIn(cc).IsEmpty() || output.IsClosed()) return absl::OkStatus();
    if (now >= end_) {
      SendHeld(output);
      output.Close();
    } else if (now >= earliest_ && options_.thinner_type() == Options::SYNC) {
      HoldIfNearest(kIn(cc).Take(), output);
    } else if (now >= earliest_) {
      output.AddPacket(kIn(cc).Take());
      earliest_ = now + options_.period();
      RaiseBound(output, earliest_);
    }
    return absl::OkStatus();
  }

  absl::Status Close(CalculatorContext* cc) override {
    SendHeld(cc->Outputs().Index(0));
    return absl::OkStatus();
  }

 private:
  static Timestamp StartOf(const Options& options) {
    const bool is_open = !options.has_start_time() && options.thinner_type() == Options::ASYNC;
    return is_open ? Timestamp::Min() : ClampedTimestamp(options.start_time());
  }
  static Timestamp EndOf(const Options& options) {
    return options.has_end_time() ? ClampedTimestamp(options.end_time()) : Timestamp::Max();
  }

  static absl::Status Check(const Options& options) {
    if (options.period() <= 0) {
      return InvalidArgument() << "period is " << options.period() << ", but must be positive";
    }
    if (StartOf(options) < EndOf(options)) return absl::OkStatus();
    return InvalidArgument() << "start_time, " << StartOf(options) << ", must be before end_time, "
                             << EndOf(options);
  }

  absl::Status ForwardHeader(CalculatorContext* cc) const {
    Packet header = kIn(cc).Header();
    if (options_.update_frame_rate() && !header.IsEmpty()) {
      WEFT_RETURN_IF_ERROR(header.ValidateAsType<VideoHeader>()) << "update_frame_rate";
      const VideoHeader& video = header.Get<VideoHeader>();
      header = WithFrameRate(video, ThinnedRate(video.frame_rate));
    }
    kOut(cc).SetHeader(header);
    return absl::OkStatus();
  }

  double ThinnedRate(double rate) const {
    const double frames_per_period = rate * options_.period() / Timestamp::kTimestampUnitsPerSecond;
    if (frames_per_period <= 1) return rate;
    const bool is_async = options_.thinner_type() == Options::ASYNC;
    return rate / (is_async ? std::ceil(frames_per_period) : frames_per_period);
  }

  // From `timestamp`, which is not before the start, to the nearest grid point.
  int64_t ToGrid(Timestamp timestamp) const {
    const uint64_t elapsed = static_cast<uint64_t>(timestamp.Value()) - start_.Value();
    const int64_t since = static_cast<int64_t>(elapsed % options_.period());
    const int64_t until = options_.period() - since;
    return since < until ? -since : until;
  }
  Timestamp GridPoint(Timestamp timestamp) const { return timestamp + ToGrid(timestamp); }
  Timestamp Stamp(Timestamp timestamp) const {
    return options_.sync_output_timestamps() ? GridPoint(timestamp) : timestamp;
  }

  void HoldIfNearest(Packet packet, OutputStream& output) {
    const Timestamp now = packet.Timestamp();
    if (held_.IsEmpty() || GridPoint(held_.Timestamp()) != GridPoint(now)) {
      SendHeld(output);
      RaiseBound(output, Stamp(now));
    } else if (std::abs(ToGrid(now)) > std::abs(ToGrid(held_.Timestamp()))) {
      return;
    }
    held_ = std::move(packet);
  }

  void SendHeld(OutputStream& output) {
    if (held_.IsEmpty()) return;
    const Timestamp stamp = Stamp(held_.Timestamp());
    output.AddPacket(std::exchange(held_, {}).At(stamp));
  }

  Options options_;
  Timestamp start_;
  Timestamp end_;
  Timestamp earliest_;  // Packets before this are dropped.
  Packet held_;         // For SYNC: the nearest so far to the current grid point.
};
WEFT_REGISTER_CALCULATOR(PacketThinnerCalculator);

}  // namespace
}  // namespace weft::internal
