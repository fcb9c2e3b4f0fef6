#include "weft/calculators/core/graph_fixture.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "weft/framework/support/value_or_throw.h"

namespace weft {
namespace {

std::vector<std::string> Words(const std::string& text) {
  return absl::StrSplit(text, ' ', absl::SkipEmpty());
}

std::string Show(Timestamp timestamp) {
  return absl::StrReplaceAll(timestamp.DebugString(), {{"Timestamp::", ""}, {"()", ""}});
}

std::string Show(const Packet& packet) {
  if (packet.Has<bool>()) return packet.Get<bool>() ? "true" : "false";
  if (packet.Has<int>()) return absl::StrCat(packet.Get<int>());
  if (packet.Has<float>()) return absl::StrCat(packet.Get<float>());
  if (packet.Has<Timestamp>()) return "t" + Show(packet.Get<Timestamp>());
  if (!packet.Has<std::vector<float>>()) return "?";
  return "[" + absl::StrJoin(packet.Get<std::vector<float>>(), ",") + "]";
}

}  // namespace

std::string NodeText(const std::string& calculator, const std::string& ports,
                     const std::string& options, const std::string& options_type,
                     const std::string& more) {
  std::string text = absl::StrCat("node { calculator: '", calculator, "' ", more);
  const char* direction = " input";
  for (const std::string& port : Words(ports)) {
    if (port == "->") {
      direction = " output";
    } else {
      const bool is_side = port[0] == '$';
      absl::StrAppend(&text, direction, is_side ? "_side_packet: '" : "_stream: '",
                      port.substr(is_side), "'");
    }
  }
  if (!options.empty()) {
    absl::StrAppend(&text, " options { [mediapipe.",
                    options_type.empty() ? calculator : options_type, "Options.ext] { ", options,
                    " } }");
  }
  return text + " }\n";
}

std::string BackEdge(const std::string& tag) {
  return "input_stream_info { tag_index: '" + tag + "' back_edge: true }";
}

absl::Status GraphFixture::Load(const std::string& inputs, const std::string& nodes) {
  graph_ = std::make_unique<CalculatorGraph>();
  packets_.clear();
  idle_through_.clear();
  graph_->SetOptions(options_);
  std::string text = nodes;
  for (const std::string& input : Words(inputs)) text += "input_stream: '" + input + "'\n";
  WEFT_ASSIGN_OR_RETURN(GraphSource source, ParseGraph(text, "test.pbtxt"));
  return graph_->Initialize(std::move(source));
}

void GraphFixture::Start(const std::string& inputs, const std::string& nodes,
                         const std::string& outputs, const PacketMap& side_packets,
                         const PacketMap& headers) {
  internal::ThrowIfError(Load(inputs, nodes));
  for (const std::string& output : Words(outputs)) {
    const auto note = [&packets = packets_[output],
                       &idle_through = idle_through_[output]](const Packet& packet) {
      idle_through = packet.IsEmpty() ? packet.Timestamp() : Timestamp::Unset();
      if (!packet.IsEmpty()) packets.push_back(packet);
      return absl::OkStatus();
    };
    internal::ThrowIfError(
        graph_->ObserveOutputStream(output, note, /*observe_timestamp_bounds=*/true));
  }
  internal::ThrowIfError(graph_->StartRun(side_packets, headers));
  internal::ThrowIfError(graph_->WaitUntilIdle(kPatience));
}

void GraphFixture::SendInts(const std::string& stream, const std::vector<int>& timestamps) {
  for (const int timestamp : timestamps) Send(stream, timestamp, timestamp);
}

void GraphFixture::SendPacket(const std::string& stream, Packet packet) {
  internal::ThrowIfError(graph_->AddPacketToInputStream(stream, std::move(packet), kPatience));
  internal::ThrowIfError(graph_->WaitUntilIdle(kPatience));
}

void GraphFixture::Bound(const std::string& stream, int64_t bound) {
  internal::ThrowIfError(graph_->SetInputStreamTimestampBound(stream, Timestamp(bound)));
  internal::ThrowIfError(graph_->WaitUntilIdle(kPatience));
}

void GraphFixture::Close(const std::string& stream) {
  internal::ThrowIfError(graph_->CloseInputStream(stream));
  internal::ThrowIfError(graph_->WaitUntilIdle(kPatience));
}

void GraphFixture::Finish() {
  internal::ThrowIfError(graph_->CloseAllInputStreams());
  internal::ThrowIfError(graph_->WaitUntilDone(kPatience));
  for (auto& [stream, timestamp] : idle_through_) timestamp = Timestamp::Unset();
}

std::string GraphFixture::Seen(const std::string& stream) {
  std::vector<std::string> parts;
  for (const Packet& packet : packets_.at(stream)) {
    parts.push_back(Show(packet) + "@" + Show(packet.Timestamp()));
  }
  if (const Timestamp idle = idle_through_[stream]; idle != Timestamp::Unset()) {
    parts.push_back("|" + Show(idle.NextAllowedInStream()));
  }
  return absl::StrJoin(parts, " ");
}

}  // namespace weft
