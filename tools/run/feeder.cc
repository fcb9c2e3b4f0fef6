#include "weft/tools/run/feeder.h"

#include <algorithm>
#include <utility>

#include "weft/formats/gpu_buffer.h"

namespace weft::internal {

absl::Status Feeder::Add(std::string stream, std::unique_ptr<PacketReader> reader) {
  WEFT_ASSIGN_OR_RETURN(const PacketType* type, graph_.StreamType(stream));
  Input& input = inputs_.emplace_back(Input{std::move(stream), std::move(reader), type});
  if (const StreamInfo& info = input.reader->info(); info.cannot_wait) {
    input.live.emplace(graph_, input.stream, info.frames_per_second);
  }
  return absl::OkStatus();
}

double Feeder::frames_per_second() const {
  for (const Input& input : inputs_) {
    if (input.reader->info().pictures) return input.reader->info().frames_per_second;
  }
  return StreamInfo().frames_per_second;
}

bool Feeder::has_frames() const {
  return std::ranges::any_of(inputs_, [](const Input& input) {
    return input.reader->info().pictures || input.reader->info().tensors;
  });
}

bool Feeder::drops_frames() const {
  return std::ranges::any_of(inputs_, [](const Input& input) { return input.live.has_value(); });
}

int64_t Feeder::expected_packets() const {
  int64_t total = 0;
  for (const Input& input : inputs_) {
    const int64_t packets = input.reader->info().expected_packets;
    if (packets <= 0 || __builtin_add_overflow(total, packets, &total)) return 0;
  }
  return total;
}

void Feeder::SetDestination(const Placement& destination) {
  for (Input& input : inputs_) input.reader->SetDestination(destination);
}

absl::StatusOr<bool> Feeder::Step() {
  Input* earliest = nullptr;
  for (Input& input : inputs_) {
    WEFT_RETURN_IF_ERROR(ReadAhead(input));
    if (input.next && (!earliest || input.next->time < earliest->next->time)) earliest = &input;
  }
  if (earliest == nullptr) return false;
  if (earliest->reader->info().pictures) WEFT_RETURN_IF_ERROR(SettleOthers(earliest->next->time));
  WEFT_RETURN_IF_ERROR(Send(*earliest, *std::exchange(earliest->next, std::nullopt)));
  return true;
}

void Feeder::NoteStops(RunFiles& files) {
  for (Input& input : inputs_) {
    if (input.bound != Timestamp::Done()) files.NoteStop(*input.reader, input.next.has_value());
  }
}

std::vector<std::string> Feeder::warnings() const {
  std::vector<std::string> all;
  for (const Input& input : inputs_) {
    for (const std::string& warning : input.reader->warnings()) {
      all.push_back(input.reader->where() + ": " + warning);
    }
  }
  return all;
}

absl::Status Feeder::ReadAhead(Input& input) {
  if (input.next || input.bound == Timestamp::Done()) return absl::OkStatus();
  absl::StatusOr<std::optional<StreamEvent>> next = input.reader->Next();
  if (!next.ok() && (!input.live || live_.frames == 0)) return next.status();
  live_.status.Update(next.status());
  input.next = std::move(next).value_or(std::nullopt);
  if (input.next) return absl::OkStatus();
  input.bound = Timestamp::Done();
  return graph_.CloseInputStream(input.stream);
}

// Frames would pile up in the graph while it waited to hear from a sparser input.
absl::Status Feeder::SettleOthers(Timestamp time) {
  for (Input& input : inputs_) {
    if (input.next && input.bound <= time && time < input.next->time) {
      WEFT_RETURN_IF_ERROR(Send(input, {input.next->time}));
    }
  }
  return absl::OkStatus();
}

absl::Status Feeder::Send(Input& input, StreamEvent event) {
  if (event.packet.IsEmpty()) {
    input.bound = event.time;
    return graph_.SetInputStreamTimestampBound(input.stream, event.time);
  }
  // The graph would find this too, but could not say where in which file.
  if (!input.type->AcceptsOrConverts(event.packet.GetTypeId())) {
    return InvalidArgument() << input.reader->where() << ": the input \"" << input.stream
                             << "\" takes " << input.type->DebugTypeName() << ", not "
                             << event.packet.DebugTypeName();
  }
  // Nodes that take any picture then run on the GPU, beside those that insist on it.
  if (input.type->Accepts(kTypeId<GpuBuffer>) && !input.type->Accepts(kTypeId<Image>)) {
    WEFT_RETURN_IF_ERROR(input.type->Admit(event.packet)) << input.reader->where();
  }
  input.bound = event.time.NextAllowedInStream();
  if (input.live) return SendOrDrop(input, event.packet);
  return graph_.AddPacketToInputStream(input.stream, std::move(event.packet));
}

absl::Status Feeder::SendOrDrop(Input& input, const Packet& frame) {
  ++live_.frames;
  WEFT_ASSIGN_OR_RETURN(const bool is_sent, input.live->Send(frame));
  if (is_sent) return absl::OkStatus();
  ++live_.dropped;
  if (inputs_.size() == 1) return absl::OkStatus();
  return graph_.SetInputStreamTimestampBound(input.stream, input.bound);  // Others may wait for it.
}

}  // namespace weft::internal
