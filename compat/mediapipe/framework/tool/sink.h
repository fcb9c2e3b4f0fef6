// Adds nodes to a config that hand a stream's packets to the application.

#ifndef WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_TOOL_SINK_H_
#define WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_TOOL_SINK_H_

#include <functional>
#include <map>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "google/protobuf/wrappers.pb.h"
#include "mediapipe/framework/calculator_base.h"
#include "weft/framework/mutex.h"

namespace weft::internal {

// Passes each set of inputs to a callback: the one in its side packet, or else a bound one.
class CallbackSink final : public CalculatorBase {
 public:
  using ForOne = std::function<void(const Packet&)>;
  using ForAll = std::function<void(const std::vector<Packet>&)>;

  // Returns the name of the side packet.
  static std::string Add(CalculatorGraphConfig& config, const std::vector<std::string>& streams,
                         bool observes_bounds) {
    NodeConfig& node = AddNode(config, streams);
    SetOption<ObservesBounds>(node, observes_bounds);
    node.add_input_side_packet(absl::StrCat("__callback_", config.node_size()));
    return node.input_side_packet(0);
  }

  // A config cannot hold a function. So the process keeps it, and the node has its number.
  static void AddBound(CalculatorGraphConfig& config, const std::string& stream, ForOne callback) {
    const MutexLock lock(mutex_);
    SetOption<CallbackNumber>(AddNode(config, {stream}), bound_.size());
    bound_.push_back(MakePacket<ForOne>(std::move(callback)));
  }

  static absl::Status GetContract(CalculatorContract* cc) {
    for (PacketType& input : cc->Inputs()) input.SetAny();
    cc->InputSidePackets().Index(0).SetOneOf<ForOne, ForAll>().Optional(
        cc->HasOptions<CallbackNumber>());
    cc->SetProcessTimestampBounds(cc->Options<ObservesBounds>().value());
    return absl::OkStatus();
  }

  absl::Status Open(CalculatorContext* cc) override {
    const MutexLock lock(mutex_);
    callback_ = cc->HasOptions<CallbackNumber>() ? bound_.at(cc->Options<CallbackNumber>().value())
                                                 : cc->InputSidePackets().Index(0);
    return absl::OkStatus();
  }

  absl::Status Process(CalculatorContext* cc) override {
    if (callback_.Has<ForOne>()) {
      callback_.Get<ForOne>()(cc->Inputs().Index(0).Value());
    } else {
      std::vector<Packet> packets;
      for (const InputStream& input : cc->Inputs()) packets.push_back(input.Value());
      callback_.Get<ForAll>()(packets);
    }
    return absl::OkStatus();
  }

 private:
  // Messages that protobuf brings, so that the node's options need no library.
  using CallbackNumber = google::protobuf::UInt64Value;
  using ObservesBounds = google::protobuf::BoolValue;

  template <typename Option>
  static void SetOption(NodeConfig& node, auto value) {
    Option option;
    option.set_value(value);
    std::ignore = node.add_node_options()->PackFrom(option);
  }

  static NodeConfig& AddNode(CalculatorGraphConfig& config,
                             const std::vector<std::string>& streams) {
    constexpr char kName[] = "weft.internal.CallbackSink";
    // Not at start-up, or each plug-in that includes this header would bring the name again.
    [[maybe_unused]] static const bool registered = RegisterCalculator<CallbackSink>(kName);
    NodeConfig& node = *config.add_node();
    node.set_calculator(kName);
    for (const std::string& stream : streams) node.add_input_stream(stream);
    return node;
  }

  static inline Mutex mutex_;
  static inline std::vector<Packet> bound_ ABSL_GUARDED_BY(mutex_);

  Packet callback_;
};

}  // namespace weft::internal

namespace mediapipe::tool {

// `packets` outlives every run of the config.
inline void AddVectorSink(const std::string& stream, CalculatorGraphConfig* config,
                          std::vector<Packet>* packets) {
  weft::internal::CallbackSink::AddBound(
      *config, stream, [packets](const Packet& packet) { packets->push_back(packet); });
}

inline void AddPostStreamPacketSink(const std::string& stream, CalculatorGraphConfig* config,
                                    Packet* result) {
  weft::internal::CallbackSink::AddBound(*config, stream, [result](const Packet& packet) {
    if (packet.Timestamp() == Timestamp::PostStream()) *result = packet;
  });
}

// The run needs a std::function<void(const Packet&)> in the side packet that this names.
inline void AddCallbackCalculator(const std::string& stream, CalculatorGraphConfig* config,
                                  std::string* side_packet_name, bool /*use_std_function*/ = true) {
  *side_packet_name =
      weft::internal::CallbackSink::Add(*config, {stream}, /*observes_bounds=*/false);
}

// The run needs the side packet that these two give.
inline void AddMultiStreamCallback(const std::vector<std::string>& streams,
                                   std::function<void(const std::vector<Packet>&)> callback,
                                   CalculatorGraphConfig* config,
                                   std::map<std::string, Packet>* side_packets,
                                   bool observe_timestamp_bounds = false) {
  using Sink = weft::internal::CallbackSink;
  (*side_packets)[Sink::Add(*config, streams, observe_timestamp_bounds)] =
      MakePacket<Sink::ForAll>(std::move(callback));
}

inline void AddMultiStreamCallback(const std::vector<std::string>& streams,
                                   std::function<void(const std::vector<Packet>&)> callback,
                                   CalculatorGraphConfig* config,
                                   std::pair<std::string, Packet>* side_packet) {
  std::map<std::string, Packet> side_packets;
  AddMultiStreamCallback(streams, std::move(callback), config, &side_packets);
  *side_packet = *side_packets.begin();
}

}  // namespace mediapipe::tool

#endif  // WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_TOOL_SINK_H_
