#include <algorithm>
#include <cmath>
#include <optional>
#include <string>

#include "mediapipe/calculators/core/packet_resampler_calculator.pb.h"
#include "weft/calculators/core/forwarding.h"
#include "weft/calculators/core/frame_rate.h"

namespace weft::internal {
namespace {

constexpr double kHighestRate = Timestamp::kTimestampUnitsPerSecond;
// One call's packets are published together, so no queue limit could hold a longer run back.
constexpr int64_t kMostRepeats = 1'000'000;

// Saturates, with room to add or subtract two results.
int64_t Round(double value) { return std::llround(std::clamp(value, -4e18, 4e18)); }

TimestampDiff Periods(double count, double rate) {
  return Round(count / rate * Timestamp::kTimestampUnitsPerSecond);
}

// Numbered timestamps, `rate` to the second.
struct Slots {
  int64_t Nearest(Timestamp timestamp) const {
    return Round((timestamp - origin).Seconds() * rate);
  }
  Timestamp TimeOf(int64_t slot) const { return origin + Periods(slot, rate); }

  Timestamp origin;
  double rate;
};

class PacketResamplerCalculator : public Node {
 public:
  using Options = mediapipe::PacketResamplerCalculatorOptions;

  static constexpr Input<AnyType>::Optional kData{
      "DATA", "The stream to resample. Connect either this or the untagged input."};
  static constexpr Input<AnyType>::Optional kUntagged{"", "The same as DATA, in its place."};
  static constexpr Input<VideoHeader>::Optional kHeaderIn{
      "VIDEO_HEADER",
      "The input's header, as a packet at the timestamp PreStream. The option use_input_frame_rate "
      "needs it."};
  static constexpr SideInput<std::string>::Optional kSeed{
      "SEED",
      "Weft ignores its value, since it does not support jitter. If it is connected, it must be "
      "supplied."};
  static constexpr Output<SameType<kData>>::Optional kDataOut{
      "DATA",
      "The packets, with their new timestamps. Connect either this or the untagged output."};
  static constexpr Output<SameType<kUntagged>>::Optional kUntaggedOut{
      "", "The same as DATA, in its place."};
  static constexpr Output<VideoHeader>::Optional kHeaderOut{
      "VIDEO_HEADER",
      "One packet, at PreStream: the input VIDEO_HEADER with the new frame rate. Without that "
      "input, only the frame rate is set."};
  WEFT_NODE_CONTRACT(
      Summary(
          "Sends packets at a steady rate, by dropping or repeating those of the input. Each "
          "output timestamp gets the nearest input packet within half a period, or else the last "
          "packet before it. Only arriving packets drive the output, so it does not fill a pause "
          "until the pause ends. A gap that needs more than 1,000,000 repeats is an error."),
      kData, kUntagged, kHeaderIn, kOptionsOverride, kSeed, kDataOut, kUntaggedOut, kHeaderOut,
      ReadsOptions<Options>(), TimestampChange::Arbitrary());

  static absl::Status UpdateContract(CalculatorContract* cc) {
    RequireConnectedSidePackets(cc);
    WEFT_ASSIGN_OR_RETURN(const PacketType* input, RequireData(cc->Inputs()));
    WEFT_ASSIGN_OR_RETURN(PacketType * output, RequireData(cc->Outputs()));
    output->SetSameAs(input);
    if (kOptionsOverride(cc).IsConnected()) return absl::OkStatus();
    return Check(cc->Options<Options>(), kHeaderIn(cc).IsConnected());
  }

  absl::Status Open(CalculatorContext* cc) override {
    options_ = MergedOptions<Options>(cc);
    WEFT_RETURN_IF_ERROR(Check(options_, kHeaderIn(cc).IsConnected()));
    rate_ = Capped(options_, options_.frame_rate());
    if (options_.output_header() == Options::NONE) return absl::OkStatus();
    Packet header = cc->Inputs().begin()->Header();
    if (options_.output_header() == Options::UPDATE_VIDEO_HEADER && !header.IsEmpty()) {
      WEFT_RETURN_IF_ERROR(header.ValidateAsType<VideoHeader>()) << "UPDATE_VIDEO_HEADER";
      const VideoHeader& video = header.Get<VideoHeader>();
      header = WithFrameRate(video, RateFor(video));
    }
    cc->Outputs().begin()->SetHeader(header);
    return absl::OkStatus();
  }

  absl::Status Process(CalculatorContext* cc) override {
    if (!kHeaderIn(cc).IsEmpty() && cc->InputTimestamp() == Timestamp::PreStream()) {
      rate_ = RateFor(*kHeaderIn(cc));
      SendVideoHeader(cc, *kHeaderIn(cc));
    }
    Packet& packet = cc->Inputs().begin()->Value();
    if (packet.IsEmpty()) return absl::OkStatus();
    if (!packet.Timestamp().IsRangeValue()) {
      return InvalidArgument() << "a packet at " << packet.Timestamp() << " cannot be resampled";
    }
    if (!slots_) {
      WEFT_RETURN_IF_ERROR(LayOutSlots(packet.Timestamp()));
      SendVideoHeader(cc, {});
    }
    WEFT_RETURN_IF_ERROR(FillSlots(packet, *cc->Outputs().begin()));
    previous_ = std::move(packet);
    return absl::OkStatus();
  }

  absl::Status Close(CalculatorContext* cc) override {
    if (options_.flush_last_packet() && !previous_.IsEmpty() &&
        slots_->Nearest(previous_.Timestamp()) == unfilled_) {
      Fill(unfilled_, previous_, *cc->Outputs().begin());
    }
    return absl::OkStatus();
  }

 private:
  // Under either tag, the data has the first port.
  static absl::StatusOr<PacketType*> RequireData(PacketTypeSet& ports) {
    if (ports.HasTag("") && ports.HasTag("DATA")) {
      return InvalidArgument() << "the data may be untagged or tagged DATA, but not both";
    }
    return &ports.Tag(ports.HasTag("") ? "" : "DATA").Optional(false);
  }

  static double Capped(const Options& options, double rate) {
    return options.max_frame_rate() > 0 ? std::min(rate, options.max_frame_rate()) : rate;
  }
  double RateFor(const VideoHeader& video) const {
    return options_.use_input_frame_rate() ? Capped(options_, video.frame_rate) : rate_;
  }

  static absl::Status CheckRate(double rate) {
    if (rate > 0 && rate <= kHighestRate) return absl::OkStatus();
    return InvalidArgument() << "frame_rate is " << rate << ", but must be above 0 and at most "
                             << static_cast<int>(kHighestRate);
  }

  static absl::Status Check(const Options& options, bool has_video_header) {
    if (options.jitter() != 0) return Unimplemented() << "jitter is not supported";
    if (!options.use_input_frame_rate()) return CheckRate(Capped(options, options.frame_rate()));
    if (has_video_header) return absl::OkStatus();
    return InvalidArgument() << "use_input_frame_rate needs a VIDEO_HEADER input";
  }

  // Only the first call sends a header.
  void SendVideoHeader(CalculatorContext* cc, const VideoHeader& video) const {
    if (kHeaderOut(cc).IsClosed()) return;
    kHeaderOut(cc).Send(WithFrameRate(video, rate_).At(Timestamp::PreStream()));
    kHeaderOut(cc).Close();
  }

  absl::Status LayOutSlots(Timestamp first) {
    WEFT_RETURN_IF_ERROR(CheckRate(rate_)) << "from VIDEO_HEADER";
    if (options_.has_base_timestamp()) {
      const Slots base{ClampedTimestamp(options_.base_timestamp()), rate_};
      first = base.TimeOf(base.Nearest(first));
    }
    slots_ = {first, rate_};
    const TimestampDiff margin = options_.round_limits() ? Periods(0.5, rate_) : 0;
    if (options_.has_start_time()) start_ = ClampedTimestamp(options_.start_time()) - margin;
    if (options_.has_end_time()) end_ = ClampedTimestamp(options_.end_time()) + margin;
    return absl::OkStatus();
  }

  absl::Status FillSlots(const Packet& packet, OutputStream& output) {
    const Timestamp now = packet.Timestamp();
    const int64_t own = slots_->Nearest(now);
    if (own < unfilled_) return absl::OkStatus();
    if (own > unfilled_) WEFT_RETURN_IF_ERROR(RepeatPrevious(own, output));
    if (const Timestamp due = slots_->TimeOf(own); now >= due) {
      const bool is_nearer = previous_.IsEmpty() || now - due <= due - previous_.Timestamp();
      Fill(unfilled_++, is_nearer ? packet : previous_, output);
    }
    RaiseBound(output, slots_->TimeOf(unfilled_));
    return absl::OkStatus();
  }

  // Fills the slots before `limit`, without visiting those far outside the start and the end.
  absl::Status RepeatPrevious(int64_t limit, OutputStream& output) {
    const int64_t first = std::max(std::exchange(unfilled_, limit), slots_->Nearest(start_) - 1);
    limit = std::min(limit, slots_->Nearest(end_) + 1);
    if (limit - first > kMostRepeats) {
      return ResourceExhausted() << "the gap after " << previous_.Timestamp() << " takes "
                                 << limit - first << " repeats; the limit is " << kMostRepeats;
    }
    for (int64_t slot = first; slot < limit; ++slot) Fill(slot, previous_, output);
    return absl::OkStatus();
  }

  void Fill(int64_t slot, const Packet& packet, OutputStream& output) const {
    const Timestamp time = slots_->TimeOf(slot);
    if (time >= start_ && time < end_ && !packet.IsEmpty()) output.AddPacket(packet.At(time));
  }

  Options options_;
  double rate_ = 0;
  std::optional<Slots> slots_;  // From the first packet on.
  Timestamp start_ = Timestamp::Min();
  Timestamp end_ = Timestamp::Max();
  int64_t unfilled_ = 0;  // The first slot that has not been filled.
  Packet previous_;
};
WEFT_REGISTER_CALCULATOR(PacketResamplerCalculator);

}  // namespace
}  // namespace weft::internal
