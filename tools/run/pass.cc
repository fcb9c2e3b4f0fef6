#include "weft/tools/run/pass.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "absl/strings/str_format.h"
#include "weft/tools/run/upstream.h"

namespace weft::internal {
namespace {

// Whoever hides the people in a video would not want it to say where they were.
bool HidesRegions(const CalculatorGraphConfig& config) {
  return std::ranges::any_of(
      config.node(), [](const auto& node) { return node.calculator() == "RegionBlurCalculator"; });
}

}  // namespace

Pass::Pass(CommandGraph& graph, const Watcher& watcher, bool drops_sound)
    : loaded_(graph),
      watcher_(watcher),
      files_(std::make_shared<RunFiles>(RunFiles::Omissions{
          .sound = drops_sound, .coordinates = HidesRegions(graph_.Config())})) {}

Pass::~Pass() {
  if (gpu_ == nullptr) return;
  graph_.Cancel();
  graph_.WaitUntilDone().IgnoreError();
}

absl::Status Pass::NoteSideFiles() {
  for (const std::string& path : loaded_.side_files())
    WEFT_RETURN_IF_ERROR(files_->NoteInput("--side file", path));
  return absl::OkStatus();
}

absl::Status Pass::OpenInput(const StreamFile& input, const ReadOptions& options) {
  WEFT_ASSIGN_OR_RETURN(auto reader, files_->OpenInput(input.path, input.stream, options));
  return feeder_.Add(input.stream, std::move(reader));
}

absl::Status Pass::OpenOutput(const StreamFile& output, WriteOptions options) {
  options.video = {.source = [this, stream = output.stream] { return VideoBehind(stream); },
                   .frames_per_second = feeder_.frames_per_second()};
  options.table.type = loaded_.OnlyTypeOf(output.stream);
  WEFT_ASSIGN_OR_RETURN(auto writer, files_->OpenOutput(output.path, std::move(options)));
  AddWriter(std::move(writer));
  return absl::OkStatus();
}

// The video whose clock and sound go with the stream's frames, or null.
std::shared_ptr<VideoSource> Pass::VideoBehind(const std::string& stream) const {
  const std::vector<RunFiles::Video> videos = files_->videos();
  for (const std::string& name : StreamsUpstreamOf(stream, graph_.Config())) {
    const auto video = std::ranges::find(videos, name, &RunFiles::Video::stream);
    if (video != videos.end()) return video->source;
  }
  return nullptr;
}

absl::Status Pass::Start(const RunServices& services, GraphOptions options) {
  WEFT_RETURN_IF_ERROR(NoteSideFiles());
  options.lossless = feeder_.has_frames();
  if (feeder_.drops_frames()) options.timestamps_in_flight = kLiveFramesInFlight;
  std::vector<PacketWriter*> writers;
  writers.reserve(writers_.size());
  for (const auto& writer : writers_) writers.push_back(writer.get());
  gpu_ = services.gpu;
  return loaded_.Start(services, files_, std::move(writers), options);
}

absl::Status Pass::Feed(absl::FunctionRef<void()> on_event) {
  while (!watcher_.interrupted()) {
    feeder_.SetDestination(gpu_->LikelyDestination());
    WEFT_ASSIGN_OR_RETURN(const bool sent, feeder_.Step());
    if (!sent) break;
    on_event();
  }
  feeder_.NoteStops(*files_);
  return Wait();
}

// Wakes now and then, since source nodes may go on until Ctrl-C.
absl::Status Pass::Wait() {
  while (!watcher_.interrupted() && !graph_.HasError()) {
    absl::Status status = graph_.WaitUntilDone(std::chrono::milliseconds(200));
    if (!absl::IsDeadlineExceeded(status)) return status;
  }
  was_stopped_ = true;
  graph_.CloseAllPacketSources().IgnoreError();  // The wait gives any error of the run.
  return graph_.WaitUntilDone();
}

absl::Status Pass::Finish() {
  if (is_partial()) std::erase_if(writers_, [](auto& writer) { return writer->packets() == 0; });
  absl::Status status;
  for (const auto& writer : writers_) status.Update(writer->Finish());
  has_finished_ = true;
  return status;
}

absl::Status Pass::Salvage() {
  graph_.Cancel();
  graph_.WaitUntilDone().IgnoreError();
  if (!has_finished_) Finish().IgnoreError();
  return files_->CommitPartial();
}

std::vector<std::string> Pass::Warnings() const {
  std::vector<std::string> all = feeder_.warnings();
  for (const auto& writer : writers_) {
    for (const std::string& warning : writer->warnings())
      all.push_back(writer->name() + ": " + warning);
  }
  if (graph_.IsStalled())
    all.push_back("the run ended with packets still waiting\n" + graph_.Diagnose());
  const std::string suffix = std::string("-") + kDroppedCounter;
  for (const auto& [counter, count] : graph_.GetCounterFactory()->GetCountersValues()) {
    if (count == 0 || !counter.ends_with(suffix)) continue;
    all.push_back(absl::StrFormat("node \"%s\" dropped %d packet(s)",
                                  counter.substr(0, counter.size() - suffix.size()), count));
  }
  return all;
}

}  // namespace weft::internal
