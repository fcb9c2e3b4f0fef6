#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "weft/formats/image_frame.h"
#include "weft/formats/video_header.h"
#include "weft/framework/node.h"
#include "weft/media/audio.h"
#include "weft/media/file.h"
#include "weft/media/files.h"
#include "weft/media/video_reader.h"

namespace weft::internal {
namespace {

// The path of a new, empty file, which is removed when the last copy of the packet goes.
absl::StatusOr<Packet> TemporaryFile() {
  std::error_code error;
  const std::filesystem::path folder = std::filesystem::temp_directory_path(error);
  if (error) return SystemError(error.value());
  const auto path = std::make_shared<std::string>(folder / "weft-XXXXXX.mka");
  const int descriptor = mkstemps(path->data(), sizeof ".mka" - 1);
  if (descriptor < 0) return SystemError(errno);
  close(descriptor);
  return PointToForeign(path.get(), [path] { unlink(path->c_str()); });
}

// A source of a video file's frames, upright, and stamped with the time since the first.
class OpenCvVideoDecoderCalculator : public Node {
 public:
  static constexpr SideInput<std::string> kPath{"INPUT_FILE_PATH"};
  static constexpr Output<ImageFrame> kVideo{"VIDEO"};
  static constexpr Output<VideoHeader>::Optional kHeader{"VIDEO_PRESTREAM"};
  static constexpr SideOutput<std::string>::Optional kAudioPath{"SAVED_AUDIO_PATH"};
  WEFT_NODE_CONTRACT(kPath, kVideo, kHeader, kAudioPath, TimestampChange::Arbitrary());

  absl::Status Open(CalculatorContext* cc) override {
    // Ported code expects this code, whatever is wrong with the file.
    if (const absl::Status opened = OpenFile(*kPath(cc)); !opened.ok()) {
      return InvalidArgument() << opened.message();
    }
    for (const std::string& warning : reader_->info().warnings) {
      if (warning != kAudioIsDropped) cc->Warn(*kPath(cc) + ": " + warning);
    }
    if (kHeader(cc).IsConnected()) kHeader(cc).Send(Header(*kPath(cc)), Timestamp::PreStream());
    kHeader(cc).Close();
    return kAudioPath(cc).IsConnected() ? SendAudioPath(cc) : absl::OkStatus();
  }

  absl::Status Process(CalculatorContext* cc) override {
    Packet frame = std::exchange(first_, {});
    if (frame.IsEmpty()) {
      WEFT_ASSIGN_OR_RETURN(frame, ReadFrame());
    }
    if (frame.IsEmpty()) return StatusStop();
    kVideo(cc).Send(std::move(frame));
    return absl::OkStatus();
  }

 private:
  absl::Status OpenFile(const std::string& path) {
    WEFT_ASSIGN_OR_RETURN(reader_, OpenImageReader(path, Pixels::kEightBits));
    WEFT_ASSIGN_OR_RETURN(first_, ReadFrame());
    return absl::OkStatus();
  }

  // Empty at the end, which is never before the first frame.
  absl::StatusOr<Packet> ReadFrame() {
    WEFT_ASSIGN_OR_RETURN(const std::optional<StreamEvent> event, reader_->Next());
    if (!event) return Packet();
    WEFT_ASSIGN_OR_RETURN(ImageFrame frame, ImageFrame::FromImage(event->packet.Get<Image>()));
    if (!start_) start_ = event->time;
    return MakePacket<ImageFrame>(std::move(frame)).At(Timestamp((event->time - *start_).Value()));
  }

  // At the mean rate, an encoder that ignores timestamps keeps the video's length.
  VideoHeader Header(const std::string& path) const {
    const auto& first = first_.Get<ImageFrame>();
    const StreamInfo& info = reader_->info();
    const double rate = MeanFrameRate(path, info.frames_per_second);
    const double seconds = info.seconds > 0 ? info.seconds : info.expected_packets / rate;
    return {.format = first.Format(),
            .width = first.Width(),
            .height = first.Height(),
            .duration = static_cast<float>(seconds),
            .frame_rate = rate};
  }

  absl::Status SendAudioPath(CalculatorContext* cc) const {
    Packet path = MakePacket<std::string>();
    if (reader_->info().has_audio) {
      WEFT_ASSIGN_OR_RETURN(path, TemporaryFile(), _ << "cannot make a temporary file");
      WEFT_RETURN_IF_ERROR(SaveAudio(*kPath(cc), path.Get<std::string>()))
          << "cannot save the audio as " << path.Get<std::string>();
    }
    kAudioPath(cc).Set(path);
    return absl::OkStatus();
  }

  std::unique_ptr<PacketReader> reader_;
  std::optional<Timestamp> start_;
  Packet first_;  // Read in Open, for the header.
};
WEFT_REGISTER_CALCULATOR(OpenCvVideoDecoderCalculator);

}  // namespace
}  // namespace weft::internal
