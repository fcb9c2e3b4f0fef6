// Options into side packets, defaults for those, and side packets into streams and back.

#include <algorithm>
#include <string_view>
#include <utility>
#include <vector>

#include "mediapipe/calculators/core/constant_side_packet_calculator.pb.h"
#include "weft/calculators/core/forwarding.h"
#include "weft/framework/node.h"

namespace weft::internal {
namespace {

class ConstantSidePacketCalculator : public Node {
 public:
  using Options = mediapipe::ConstantSidePacketCalculatorOptions;

  static constexpr SideOutput<AnyType>::Multiple kPackets{
      "PACKET",
      "One for each entry of the option packet, in order. The field that the entry sets decides "
      "the type."};
  WEFT_NODE_CONTRACT(Summary("Makes side packets from the constants in its options."), kPackets,
                     ReadsOptions<Options>());

  static absl::Status UpdateContract(CalculatorContract* cc) {
    const Options& options = cc->Options<Options>();
    if (options.packet_size() != kPackets(cc).Count()) {
      return InvalidArgument() << "the options give " << options.packet_size() << " packets for "
                               << kPackets(cc).Count() << " PACKET outputs";
    }
    for (int i = 0; i < options.packet_size(); ++i) {
      const Packet packet = ToPacket(options.packet(i));
      if (packet.IsEmpty()) return InvalidArgument() << "packet " << i << " has no value";
      cc->OutputSidePackets().Get(kPackets.Tag(), i).SetOneOf({packet.GetTypeId()});
    }
    return absl::OkStatus();
  }

  absl::Status Open(CalculatorContext* cc) override {
    const Options& options = cc->Options<Options>();
    for (int i = 0; i < options.packet_size(); ++i)
      kPackets(cc)[i].Set(ToPacket(options.packet(i)));
    return absl::OkStatus();
  }

  absl::Status Process(CalculatorContext* /*cc*/) override { return absl::OkStatus(); }

 private:
  using Constant = Options::ConstantSidePacket;

  template <typename T>
  static Packet Hold(const T& value) {
    return MakePacket<T>(value);
  }
  template <typename Repeated>
  static Packet HoldVector(const Repeated& values) {
    return MakePacket<std::vector<typename Repeated::value_type>>(values.begin(), values.end());
  }

  static Packet ToPacket(const Constant& constant) {
    switch (constant.value_case()) {
      case Constant::kIntValue:
        return Hold(constant.int_value());
      case Constant::kFloatValue:
        return Hold(constant.float_value());
      case Constant::kBoolValue:
        return Hold(constant.bool_value());
      case Constant::kStringValue:
        return Hold(constant.string_value());
      case Constant::kUint64Value:
        return Hold(constant.uint64_value());
      case Constant::kClassificationListValue:
        return Hold(constant.classification_list_value());
      case Constant::kLandmarkListValue:
        return Hold(constant.landmark_list_value());
      case Constant::kDoubleValue:
        return Hold(constant.double_value());
      case Constant::kInt64Value:
        return Hold(constant.int64_value());
      case Constant::kStringVectorValue:
        return HoldVector(constant.string_vector_value().string_value());
      case Constant::kFloatVectorValue:
        return HoldVector(constant.float_vector_value().float_value());
      case Constant::kIntVectorValue:
        return HoldVector(constant.int_vector_value().int_value());
      case Constant::VALUE_NOT_SET:
        break;
    }
    return {};
  }
};
WEFT_REGISTER_CALCULATOR(ConstantSidePacketCalculator);

class DefaultSidePacketCalculator : public Node {
 public:
  static constexpr SideInput<AnyType> kDefault{"DEFAULT_VALUE", "The value to fall back on."};
  static constexpr SideInput<SameType<kDefault>>::Optional kOptional{
      "OPTIONAL_VALUE", "The value to prefer. Even if it is connected, it need not be supplied."};
  static constexpr SideOutput<SameType<kDefault>> kValue{
      "VALUE", "OPTIONAL_VALUE if that is connected and supplied, and otherwise DEFAULT_VALUE."};
  WEFT_NODE_CONTRACT(
      Summary("Gives a default value to a side packet that the graph's user may leave out."),
      kDefault, kOptional, kValue);

  absl::Status Open(CalculatorContext* cc) override {
    kValue(cc).Set(kOptional(cc).IsEmpty() ? kDefault(cc).untyped() : kOptional(cc).untyped());
    return absl::OkStatus();
  }

  absl::Status Process(CalculatorContext* /*cc*/) override { return absl::OkStatus(); }
};
WEFT_REGISTER_CALCULATOR(DefaultSidePacketCalculator);

class SidePacketToStreamCalculator : public Node {
 public:
  static constexpr Input<AnyType>::Optional kTick{
      "TICK",
      "Says when to send. AT_TICK and AT_FIRST_TICK need it, and the other outputs exclude it. Its "
      "contents are not read."};
  static constexpr SideInput<AnyType>::Multiple kValues{
      "", "The values to send. Each needs an output with the same index."};
  static constexpr SideInput<int64_t>::Optional kTimestamp{
      "TIMESTAMP",
      "The timestamp for AT_TIMESTAMP, in microseconds. AT_TIMESTAMP needs it, and the other "
      "outputs exclude it."};
  static constexpr Output<SameType<kValues>>::Multiple kAtPreStream{
      "AT_PRESTREAM", "The value once, at the timestamp PreStream."};
  static constexpr Output<SameType<kValues>>::Multiple kAtPostStream{
      "AT_POSTSTREAM", "The value once, at the timestamp PostStream."};
  static constexpr Output<SameType<kValues>>::Multiple kAtZero{"AT_ZERO",
                                                               "The value once, at timestamp 0."};
  static constexpr Output<SameType<kValues>>::Multiple kAtTimestamp{
      "AT_TIMESTAMP", "The value once, at the timestamp that TIMESTAMP gives."};
  static constexpr Output<SameType<kValues>>::Multiple kAtTick{
      "AT_TICK", "The value at the timestamp of every TICK packet."};
  static constexpr Output<SameType<kValues>>::Multiple kAtFirstTick{
      "AT_FIRST_TICK",
      "The value once, at the timestamp of the first TICK packet. The stream then closes."};
  WEFT_NODE_CONTRACT(Summary("Sends side packets on streams. All the outputs must have the same "
                             "tag, which says when they are sent."),
                     kTick, kValues, kTimestamp, kAtPreStream, kAtPostStream, kAtZero, kAtTimestamp,
                     kAtTick, kAtFirstTick);

  static absl::Status UpdateContract(CalculatorContract* cc) {
    std::string_view tag;
    for (const char* candidate :
         {"AT_PRESTREAM", "AT_POSTSTREAM", "AT_ZERO", "AT_TIMESTAMP", "AT_TICK", "AT_FIRST_TICK"}) {
      if (cc->Outputs().HasTag(candidate)) tag = candidate;
    }
    const bool ticks = tag == "AT_TICK" || tag == "AT_FIRST_TICK";
    if (tag.empty() || cc->Outputs().NumEntries(tag) < cc->Outputs().NumEntries()) {
      return InvalidArgument() << "the outputs must share one of the tags AT_PRESTREAM, "
                                  "AT_POSTSTREAM, AT_ZERO, AT_TIMESTAMP, AT_TICK and AT_FIRST_TICK";
    }
    WEFT_RETURN_IF_ERROR(
        MirrorTypes(PortsTagged(cc->InputSidePackets()), PortsTagged(cc->Outputs(), tag)));
    if (ticks != kTick(cc).IsConnected()) {
      return InvalidArgument()
             << "a TICK input goes with AT_TICK or AT_FIRST_TICK, and they need it";
    }
    if ((tag == "AT_TIMESTAMP") != kTimestamp(cc).IsConnected()) {
      return InvalidArgument()
             << "a TIMESTAMP side packet goes with AT_TIMESTAMP, and it needs one";
    }
    if (!ticks) cc->SetTimestampOffset(TimestampDiff::Unset());
    return absl::OkStatus();
  }

  absl::Status Open(CalculatorContext* cc) override {
    const OutputStreamSet& outputs = cc->Outputs();
    only_first_tick_ = outputs.HasTag("AT_FIRST_TICK");
    if (outputs.HasTag("AT_PRESTREAM")) send_at_ = Timestamp::PreStream();
    if (outputs.HasTag("AT_POSTSTREAM")) send_at_ = Timestamp::PostStream();
    if (outputs.HasTag("AT_ZERO")) send_at_ = Timestamp(0);
    if (!outputs.HasTag("AT_TIMESTAMP")) return absl::OkStatus();
    if (kTimestamp(cc).IsEmpty()) {
      return InvalidArgument() << "the side packet TIMESTAMP was not supplied";
    }
    send_at_ = Timestamp::CreateNoErrorChecking(*kTimestamp(cc));
    return absl::OkStatus();
  }

  absl::Status Process(CalculatorContext* cc) override {
    if (!kTick(cc).IsConnected()) return StatusStop();
    if (kTick(cc).IsEmpty() || cc->Outputs().begin()->IsClosed()) return absl::OkStatus();
    SendAll(cc, cc->InputTimestamp());
    if (only_first_tick_) std::ranges::for_each(cc->Outputs(), &OutputStream::Close);
    return absl::OkStatus();
  }

  // A source sends from here, so that it still does if another node stops all sources.
  absl::Status Close(CalculatorContext* cc) override {
    if (!kTick(cc).IsConnected()) SendAll(cc, send_at_);
    return absl::OkStatus();
  }

 private:
  static void SendAll(CalculatorContext* cc, Timestamp timestamp) {
    const Packet* value = cc->InputSidePackets().begin();
    for (OutputStream& output : cc->Outputs()) output.AddPacket(value++->At(timestamp));
  }

  Timestamp send_at_;
  bool only_first_tick_ = false;
};
WEFT_REGISTER_CALCULATOR(SidePacketToStreamCalculator);

class StreamToSidePacketCalculator : public Node {
 public:
  static constexpr Input<AnyType> kIn{"", "A stream with one packet. A second one is an error."};
  static constexpr SideOutput<SameType<kIn>> kOut{
      "", "That packet, without its timestamp. It is never set if the stream has no packet."};
  WEFT_NODE_CONTRACT(Summary("Makes a side packet from a stream's only packet. The nodes that need "
                             "the side packet are not opened until it has arrived."),
                     kIn, kOut);

  absl::Status Process(CalculatorContext* cc) override {
    if (std::exchange(is_set_, true)) {
      return InvalidArgument() << "a second packet came, but a side packet can be set only once";
    }
    kOut(cc).Set(kIn(cc).Take().At(Timestamp::Unset()));
    return absl::OkStatus();
  }

 private:
  bool is_set_ = false;
};
WEFT_REGISTER_CALCULATOR(StreamToSidePacketCalculator);

}  // namespace
}  // namespace weft::internal
