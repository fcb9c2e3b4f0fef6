#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "mediapipe/calculators/video/opencv_video_encoder_calculator.pb.h"
#include "weft/formats/image_frame.h"
#include "weft/formats/video_header.h"
#include "weft/framework/node.h"
#include "weft/media/io/overlap.h"
#include "weft/media/run_files.h"
#include "weft/media/video/video_source.h"

namespace weft::internal {
namespace {

class OpenCvVideoEncoderCalculator : public Node {
 public:
  using Options = mediapipe::OpenCvVideoEncoderCalculatorOptions;

  static constexpr Input<ImageFrame> kVideo{
      "VIDEO",
      "The frames. The first must have the size that VIDEO_PRESTREAM or the options give."};
  static constexpr Input<VideoHeader>::Optional kHeader{
      "VIDEO_PRESTREAM",
      "The video's size and frame rate, in place of the options width, height and fps. If it is "
      "connected, it must have a packet at the timestamp PreStream."};
  static constexpr SideInput<std::string> kPath{
      "OUTPUT_FILE_PATH", "The file to write. Its extension must be the option video_format."};
  static constexpr SideInput<std::string>::Optional kAudioPath{
      "AUDIO_FILE_PATH",
      "A file whose sound and subtitles are copied into the output, such as the decoder's "
      "SAVED_AUDIO_PATH. If it is missing or empty, the output has none."};
  WEFT_NODE_CONTRACT(
      Summary("Writes frames to a video file, which appears under its name only when the whole run "
              "has succeeded. Despite its name, it uses FFmpeg. If the header or the sound comes "
              "from a video that the run reads, the frames keep their timestamps. Otherwise they "
              "are written at a steady rate."),
      kVideo, kHeader, kPath, kAudioPath, ReadsOptions<Options>());

  static absl::Status UpdateContract(CalculatorContract* cc) {
    cc->UseService(kRunFilesService);
    const auto& options = cc->Options<Options>();
    if (options.codec().size() != 4) {
      return InvalidArgument() << R"(codec must be four characters, such as "avc1", not ")"
                               << options.codec() << '"';
    }
    if (options.video_format().empty()) {
      return InvalidArgument() << R"(video_format must be the output's extension, such as "mp4")";
    }
    if (kHeader(cc).IsConnected()) return absl::OkStatus();
    WEFT_RETURN_IF_ERROR(Check(HeaderFrom(options))) << "without VIDEO_PRESTREAM";
    return absl::OkStatus();
  }

  absl::Status Open(CalculatorContext* cc) override {
    const auto& options = cc->Options<Options>();
    if (!absl::EndsWithIgnoreCase(*kPath(cc), "." + options.video_format())) {
      return InvalidArgument() << *kPath(cc) << ": the name must end in ." << options.video_format()
                               << ", as video_format says";
    }
    if (!IsVideoOutput(*kPath(cc))) {
      return InvalidArgument() << *kPath(cc)
                               << ": the name must end in one of .mp4 .m4v .mov .mkv .webm .avi";
    }
    RunFilesService& service = cc->Service(kRunFilesService).GetObject();
    files_ = service.Join();
    cc->OnSuccess([this, commits = service.nodes_commit()] {
      return commits ? files_->Commit() : absl::OkStatus();
    });
    if (!kHeader(cc).IsConnected()) header_ = HeaderFrom(options);
    // A pipe's sound must be asked for now, before the decoder reads on.
    if (std::shared_ptr<VideoSource> source = SourceOfSound(cc)) {
      return OpenFile(cc, {.source = [source] { return source; }});
    }
    return header_ ? OpenFile(cc, WithOtherSound(cc)) : absl::OkStatus();
  }

  absl::Status Process(CalculatorContext* cc) override {
    if (cc->InputTimestamp() == Timestamp::PreStream() && !kHeader(cc).IsEmpty()) {
      WEFT_RETURN_IF_ERROR(Check(*kHeader(cc))) << "VIDEO_PRESTREAM";
      header_ = *kHeader(cc);
      return writer_ == nullptr ? OpenFile(cc, WithOtherSound(cc)) : absl::OkStatus();
    }
    if (!header_) return NoHeader();
    if (kVideo(cc).IsEmpty()) return absl::OkStatus();
    const ImageFrame& frame = *kVideo(cc);
    const bool fits = frame.Width() == header_->width && frame.Height() == header_->height;
    if (!fits && writer_->packets() == 0) {
      return InvalidArgument() << "the frame is " << frame.Width() << "x" << frame.Height()
                               << ", but by "
                               << (kHeader(cc).IsConnected() ? "VIDEO_PRESTREAM" : "the options")
                               << " the video is " << header_->width << "x" << header_->height;
    }
    return writer_->Write(kVideo(cc).untyped());
  }

  absl::Status Close(CalculatorContext* cc) override {
    if (!cc->GraphStatus().ok()) return absl::OkStatus();
    if (!header_) return NoHeader();
    WEFT_RETURN_IF_ERROR(writer_->Finish());
    for (const std::string& warning : writer_->warnings()) cc->Warn(*kPath(cc) + ": " + warning);
    return absl::OkStatus();
  }

 private:
  static VideoHeader HeaderFrom(const Options& options) {
    return {.width = options.width(), .height = options.height(), .frame_rate = options.fps()};
  }

  static absl::Status Check(const VideoHeader& header) {
    if (header.frame_rate > 0 && header.width > 0 && header.height > 0) return absl::OkStatus();
    return InvalidArgument() << "fps, width and height must be positive, but are "
                             << header.frame_rate << ", " << header.width << " and "
                             << header.height;
  }

  static absl::Status NoHeader() {
    return InvalidArgument() << "VIDEO_PRESTREAM had no packet at PreStream";
  }

  // The video that the run reads, if AUDIO_FILE_PATH names one. Frames then keep their timestamps.
  std::shared_ptr<VideoSource> SourceOfSound(CalculatorContext* cc) const {
    const std::string path = kAudioPath(cc).GetOr(std::string());
    for (const RunFiles::Video& video : files_->videos()) {
      if (!path.empty() && Overlap(path, video.source->path())) return video.source;
    }
    return nullptr;
  }

  // They also keep them under a header whose rate is still a decoder's.
  VideoOptions WithOtherSound(CalculatorContext* cc) const {
    const std::vector<RunFiles::Video> videos = files_->videos();
    const auto video =
        std::ranges::find(videos, header_->frame_rate, &RunFiles::Video::header_rate);
    auto source = kHeader(cc).IsConnected() && video != videos.end() ? video->source : nullptr;
    return {.source = [source] { return source; },
            .keeps_sound = false,
            .sound_path = kAudioPath(cc).GetOr(std::string()),
            .frames_per_second = header_->frame_rate,
            .is_steady = source == nullptr};
  }

  absl::Status OpenFile(CalculatorContext* cc, VideoOptions video) {
    video.codec = cc->Options<Options>().codec();
    WEFT_ASSIGN_OR_RETURN(writer_, files_->OpenOutput(*kPath(cc), {.video = std::move(video)}));
    return absl::OkStatus();
  }

  std::optional<VideoHeader> header_;
  std::shared_ptr<RunFiles> files_;
  std::unique_ptr<PacketWriter> writer_;
};
WEFT_REGISTER_CALCULATOR(OpenCvVideoEncoderCalculator);

}  // namespace
}  // namespace weft::internal
