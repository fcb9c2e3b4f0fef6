// One thread feeds the graph, and the main one shows or writes what comes out. Neither waits for
// the other's frames, so a graph may skip frames, add some or hold them back.

#include "weft/examples/video/demo.h"

#include <atomic>
#include <csignal>
#include <filesystem>
#include <functional>
#include <future>
#include <iostream>

#include "weft/examples/video/flags.h"
#include "weft/gpu/gpu_service.h"
#include "weft/media/io/names.h"
#include "weft/media/io/pipes.h"
#include "weft/media/live_sender.h"
#include "weft/media/pictures/pictures.h"
#include "weft/media/run_files.h"
#include "weft/media/window/window_writer.h"
#include "weft/models/onnxruntime/onnx_api.h"
#include "weft/tools/loading/settings.h"
#include "weft/tools/terminal/watcher.h"

namespace video_demo {
namespace {

namespace internal = weft::internal;

std::atomic<bool> stopping = false;

void Stop() {
  stopping = true;
  internal::StopWaitingForPipes();
}

void Warn(const std::string& file, const std::vector<std::string>& warnings) {
  for (const std::string& text : warnings) std::cerr << "warning: " << file << ": " << text << '\n';
}

class Demo {
 public:
  Demo(Flags flags, const InputFormat& format) : flags_(std::move(flags)), format_(format) {}

  // Gives the exit status.
  absl::StatusOr<int> Run() {
    WEFT_RETURN_IF_ERROR(LoadGraph());
    WEFT_RETURN_IF_ERROR(OpenInput());
    WEFT_RETURN_IF_ERROR(OpenOutput());
    WEFT_ASSIGN_OR_RETURN(weft::OutputStreamPoller poller, graph_.AddOutputStreamPoller(output_));
    poller.SetMaxQueueSize(2);
    WEFT_RETURN_IF_ERROR(graph_.StartRun(SidePackets()));

    std::future<absl::Status> run = std::async(std::launch::async, [this] {
      absl::Status status = OrCancel([this] { return Feed(); });
      status.Update(graph_.WaitUntilDone());
      return status;
    });
    WEFT_RETURN_IF_ERROR(OrCancel([&] { return Drain(poller); }));
    if (flags_.output.empty()) Stop();  // Nothing more will be shown.
    WEFT_RETURN_IF_ERROR(run.get());

    Warn(reader_->where(), reader_->warnings());
    const bool is_partial = watcher_.interrupted() && files_->is_cut_short();
    WEFT_RETURN_IF_ERROR(FinishFiles(is_partial));
    std::cerr << frames_in_ << " frames in, " << frames_out_ << " out\n";
    WEFT_RETURN_IF_ERROR(live_status_);
    return is_partial ? watcher_.exit_status() : 0;
  }

 private:
  absl::Status LoadGraph() {
    WEFT_ASSIGN_OR_RETURN(const auto environment,
                          internal::Environment::Create(flags_.environment));
    WEFT_ASSIGN_OR_RETURN(weft::GraphSource source, weft::LoadGraphFile(flags_.graph));
    WEFT_RETURN_IF_ERROR(
        graph_.SetServiceObject(internal::kNodeEditorService,
                                internal::SettingsEditor(flags_.settings, environment.services())));
    WEFT_RETURN_IF_ERROR(environment.Initialize(graph_, std::move(source)));
    WEFT_ASSIGN_OR_RETURN(input_, ChooseStream("input_video", graph_.InputStreamNames()));
    std::vector<std::string> outputs = graph_.OutputStreamNames();
    if (outputs.size() > 1) outputs.resize(1);  // The first is the graph's main result.
    WEFT_ASSIGN_OR_RETURN(output_, ChooseStream("output_video", outputs));
    WEFT_RETURN_IF_ERROR(files_->NoteInput("graph", flags_.graph));
    WEFT_RETURN_IF_ERROR(graph_.SetServiceObject(
        internal::kRunFilesService, std::make_shared<internal::RunFilesService>(files_)));
    WEFT_ASSIGN_OR_RETURN(gpu_, weft::Gpu::Create());
    return graph_.SetServiceObject(weft::kGpuService, gpu_);
  }

  absl::StatusOr<std::string> ChooseStream(const std::string& usual,
                                           const std::vector<std::string>& declared) const {
    if (graph_.StreamType(usual).ok()) return usual;
    if (declared.size() == 1) return declared[0];
    return weft::NotFound() << flags_.graph << ": the graph has no stream \"" << usual << '"';
  }

  // A graph that names hands must know that a camera's frames are mirrored.
  weft::PacketMap SidePackets() const {
    const absl::StatusOr<const weft::PacketType*> type = graph_.SidePacketType("mirrored");
    if (!internal::IsCamera(source_) || !type.ok() || !(*type)->Accepts(weft::kTypeId<bool>))
      return {};
    return {{"mirrored", weft::MakePacket<bool>(true)}};
  }

  absl::Status OpenInput() {
    const internal::ReadOptions options = {
        .pixels = format_.pixels,
        .only_images = true,
        .one_picture = internal::TakesOnePacket(flags_.output),
        .is_from_user = true,
        .camera = {.is_mirrored = true, .is_small = flags_.output.empty()}};
    WEFT_ASSIGN_OR_RETURN(reader_, files_->OpenInput(source_, input_, options));
    live_ = reader_->info().cannot_wait;
    graph_.SetOptions(
        {.lossless = true, .timestamps_in_flight = live_ ? internal::kLiveFramesInFlight : 0});
    return absl::OkStatus();
  }

  absl::Status OpenOutput() {
    if (flags_.output.empty()) {
      const internal::WindowOptions window = {
          .title = std::filesystem::path(flags_.graph).filename(),
          .keeps_pace = !live_,
          .on_close = Stop};
      WEFT_ASSIGN_OR_RETURN(writer_, internal::OpenWindow(window),
                            _ << "with no --output_video_path");
      return absl::OkStatus();
    }
    const auto videos = files_->videos();
    const internal::VideoOptions video = {
        .source = [source = videos.empty() ? nullptr : videos[0].source] { return source; },
        .frames_per_second = reader_->info().frames_per_second};
    WEFT_ASSIGN_OR_RETURN(writer_, files_->OpenOutput(flags_.output, {.video = video}));
    return absl::OkStatus();
  }

  absl::Status Feed() {
    for (const std::string& stream : graph_.InputStreamNames()) {
      if (stream != input_) WEFT_RETURN_IF_ERROR(graph_.CloseInputStream(stream));
    }
    internal::LiveSender sender(graph_, input_, reader_->info().frames_per_second);
    for (; !stopping; ++frames_in_) {
      reader_->SetDestination(gpu_->LikelyDestination());
      WEFT_ASSIGN_OR_RETURN(const std::optional<internal::StreamEvent> frame, NextFrame());
      if (!frame) return graph_.CloseAllPacketSources();
      WEFT_ASSIGN_OR_RETURN(const weft::Packet packet,
                            format_.make_packet(frame->packet.Get<weft::Image>(), *gpu_));
      WEFT_RETURN_IF_ERROR(live_ ? sender.Send(packet.At(frame->time)).status()
                                 : graph_.AddPacketToInputStream(input_, packet.At(frame->time)));
    }
    files_->NoteStop(*reader_);
    return graph_.CloseAllPacketSources();
  }

  // A recording cannot be made again, so a live input that fails ends it rather than spoil it.
  absl::StatusOr<std::optional<internal::StreamEvent>> NextFrame() {
    auto frame = reader_->Next();
    if (frame.ok() || !live_ || frames_in_ == 0) return frame;
    live_status_ = frame.status();
    return std::nullopt;
  }

  // Until the run is over.
  absl::Status Drain(weft::OutputStreamPoller& poller) {
    for (weft::Packet packet; poller.Next(&packet); ++frames_out_) {
      WEFT_RETURN_IF_ERROR(writer_->Write(packet));
    }
    return absl::OkStatus();  // WaitUntilDone gives any error.
  }

  absl::Status FinishFiles(bool is_partial) {
    if (!flags_.output.empty() && (!is_partial || writer_->packets() > 0)) {
      WEFT_RETURN_IF_ERROR(writer_->Finish());
      Warn(flags_.output, writer_->warnings());
      if (is_partial)
        std::cerr << "stopped early; wrote " << files_->PartialName(flags_.output) << '\n';
    }
    watcher_.Stop();
    return is_partial ? files_->CommitPartial() : files_->Commit();
  }

  // Does one thread's work. If that fails, the other thread stops too.
  absl::Status OrCancel(const std::function<absl::Status()>& work) {
    absl::Status status;
    try {
      status = work();
    } catch (...) {
      status = weft::CurrentExceptionStatus();
    }
    if (!status.ok()) {
      Stop();
      graph_.Cancel();
    }
    return status;
  }

  const Flags flags_;
  const InputFormat format_;
  const std::string source_ = flags_.input.empty() ? "/dev/video0" : flags_.input;
  bool live_ = false;
  // A signal ends a camera's recording as a key does. Only a second one discards it.
  internal::Watcher watcher_{internal::Watcher::Gentle::kAll,
                             [this] {
                               if (watcher_.interrupted()) Stop();
                             },
                             internal::PendingOutputs::DiscardAll};
  const std::shared_ptr<internal::RunFiles> files_ = std::make_shared<internal::RunFiles>();
  std::shared_ptr<weft::Gpu> gpu_;
  weft::CalculatorGraph graph_;
  std::string input_;
  std::string output_;
  std::unique_ptr<internal::PacketReader> reader_;
  std::unique_ptr<internal::PacketWriter> writer_;  // Of a file or a window.
  absl::Status live_status_;
  int64_t frames_in_ = 0;
  int64_t frames_out_ = 0;
};

absl::StatusOr<int> Run(int argc, char** argv, const InputFormat& format) try {
  WEFT_ASSIGN_OR_RETURN(Flags flags, ParseFlags(argc, argv));
  if (flags.help) {
    std::cout << kHelp;
    return 0;
  }
  // These would end the process where a write should fail.
  for (const int signal : {SIGPIPE, SIGXFSZ}) std::signal(signal, SIG_IGN);
  internal::LoadPictureModulesOnDemand();
  internal::onnx::DisableTelemetry();
  return Demo(std::move(flags), format).Run();
} catch (...) {
  return weft::CurrentExceptionStatus();
}

}  // namespace

int Main(int argc, char** argv, const InputFormat& format) {
  const absl::StatusOr<int> outcome = Run(argc, argv, format);
  if (outcome.ok()) return *outcome;
  const absl::Status& status = outcome.status();
  std::cerr << absl::StatusCodeToString(status.code()) << ": "
            << internal::WithoutPasswords(std::string(status.message()), {argv, argv + argc})
            << '\n';
  return 1;
}

}  // namespace video_demo
