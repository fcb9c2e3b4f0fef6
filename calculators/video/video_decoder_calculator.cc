#include <memory>
#include <optional>
#include <string>

#include "weft/formats/image_frame.h"
#include "weft/formats/video_header.h"
#include "weft/framework/node.h"
#include "weft/media/run_files.h"
#include "weft/media/video/video_reader.h"

namespace weft::internal {
namespace {

class OpenCvVideoDecoderCalculator : public Node {
 public:
  static constexpr SideInput<std::string> kPath{"INPUT_FILE_PATH", "The file to read."};
  static constexpr Output<ImageFrame> kVideo{
      "VIDEO",
      "The frames, turned upright, in GRAY8, SRGB or SRGBA. Each timestamp is the time since the "
      "first frame, in microseconds."};
  static constexpr Output<VideoHeader>::Optional kHeader{
      "VIDEO_PRESTREAM",
      "One packet, at the timestamp PreStream, with the first frame's format and size, the "
      "duration and the mean frame rate. Finding that rate takes an extra pass over the file."};
  static constexpr SideOutput<std::string>::Optional kAudioPath{
      "SAVED_AUDIO_PATH",
      "A path for the encoder's AUDIO_FILE_PATH. It is the input's own path, since no copy is "
      "made. It is empty if the input has no sound or subtitles."};
  WEFT_NODE_CONTRACT(
      Summary("Reads a video file and sends its frames. Despite its name, it uses FFmpeg. Every "
              "run of a graph with this node is lossless, so flow limiters drop nothing."),
      kPath, kVideo, kHeader, kAudioPath, TimestampChange::Arbitrary());

  static absl::Status UpdateContract(CalculatorContract* cc) {
    cc->SetLossless(true);
    cc->UseService(kRunFilesService);
    return absl::OkStatus();
  }

  absl::Status Open(CalculatorContext* cc) override {
    files_ = cc->Service(kRunFilesService).GetObject().Join();
    const std::string& stream = cc->Outputs().Tag(kVideo.Tag()).Name();
    // Ported code expects this code, whatever is wrong with the file.
    if (const absl::Status opened = OpenFile(*kPath(cc), stream); !opened.ok()) {
      return InvalidArgument() << opened.message();
    }
    const std::shared_ptr<VideoSource> video = reader_->video();
    if (kHeader(cc).IsConnected()) {
      const double stated = reader_->info().frames_per_second;
      const double rate = video != nullptr ? MeanFrameRate(*kPath(cc), stated) : stated;
      files_->SetHeaderRate(stream, rate);
      kHeader(cc).Send(Header(rate), Timestamp::PreStream());
    }
    kHeader(cc).Close();
    if (kAudioPath(cc).IsConnected()) {
      // The encoder takes the tracks straight from the source, so no copy of them is made.
      kAudioPath(cc).Set(video != nullptr && video->HasSideTracks() ? *kPath(cc) : "");
    }
    return absl::OkStatus();
  }

  absl::Status Process(CalculatorContext* cc) override {
    Packet frame = std::exchange(first_, {});
    if (frame.IsEmpty()) {
      WEFT_ASSIGN_OR_RETURN(frame, ReadFrame());
    }
    has_ended_ = frame.IsEmpty();
    if (has_ended_) return StatusStop();
    kVideo(cc).Send(std::move(frame));
    return absl::OkStatus();
  }

  absl::Status Close(CalculatorContext* cc) override {
    if (!cc->GraphStatus().ok()) return absl::OkStatus();
    for (const std::string& warning : reader_->warnings()) cc->Warn(*kPath(cc) + ": " + warning);
    if (!has_ended_) files_->NoteStop(*reader_, /*holds_a_packet=*/!first_.IsEmpty());
    return absl::OkStatus();
  }

 private:
  absl::Status OpenFile(const std::string& path, const std::string& stream) {
    const ReadOptions options = {
        .pixels = Pixels::kEightBits, .only_images = true, .from_zero = true};
    WEFT_ASSIGN_OR_RETURN(reader_, files_->OpenInput(path, stream, options));
    WEFT_ASSIGN_OR_RETURN(first_, ReadFrame());
    return absl::OkStatus();
  }

  // Empty at the end, which is never before the first frame.
  absl::StatusOr<Packet> ReadFrame() {
    WEFT_ASSIGN_OR_RETURN(const std::optional<StreamEvent> event, reader_->Next());
    if (!event) return Packet();
    WEFT_ASSIGN_OR_RETURN(ImageFrame frame, ImageFrame::FromImage(event->packet.Get<Image>()));
    return MakePacket<ImageFrame>(std::move(frame)).At(event->time);
  }

  VideoHeader Header(double rate) const {
    const auto& first = first_.Get<ImageFrame>();
    const StreamInfo& info = reader_->info();
    const double seconds = info.seconds > 0 ? info.seconds : info.expected_packets / rate;
    return {.format = first.Format(),
            .width = first.Width(),
            .height = first.Height(),
            .duration = static_cast<float>(seconds),
            .frame_rate = rate};
  }

  std::shared_ptr<RunFiles> files_;
  std::unique_ptr<PacketReader> reader_;
  Packet first_;  // Read in Open, for the header.
  bool has_ended_ = false;
};
WEFT_REGISTER_CALCULATOR(OpenCvVideoDecoderCalculator);

}  // namespace
}  // namespace weft::internal
