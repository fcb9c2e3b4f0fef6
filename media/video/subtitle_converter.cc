#include <algorithm>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "weft/media/video/track_writer.h"

namespace weft::internal {
namespace {

// MP4 can hold no longer text.
constexpr int kMostBytes = 1 << 16;

// FFmpeg gives a cue as a line of ASS: eight fields, and then the text.
std::string TextOf(const std::string& line) {
  const std::vector<std::string> fields = absl::StrSplit(line, absl::MaxSplits(',', 8));
  return fields.back();
}

class SubtitleConverter final : public TrackWriter {
 public:
  SubtitleConverter(SideTrack input, AvOutput& file, const AVCodec& codec)
      : TrackWriter(std::move(input), file), encoder_(file.NewEncoder(codec)) {}

  absl::Status Open() override {
    WEFT_ASSIGN_OR_RETURN(decoder_, OpenDecoder());
    encoder_->time_base = {1, 1000};
    // The styles, in text that ends with a null.
    encoder_->subtitle_header = static_cast<uint8_t*>(
        av_memdup(decoder_->subtitle_header, decoder_->subtitle_header_size + 1));
    encoder_->subtitle_header_size = decoder_->subtitle_header_size;
    return OpenConverting(*encoder_);
  }

  absl::Status Write(AVPacket& packet) override {
    AVSubtitle subtitle = {};
    const std::unique_ptr<AVSubtitle, decltype(&avsubtitle_free)> owner(&subtitle, avsubtitle_free);
    int decoded = 0;
    WEFT_RETURN_IF_ERROR(
        ReadStatus(avcodec_decode_subtitle2(decoder_.get(), &subtitle, &decoded, &packet)));
    if (decoded == 0 || packet.pts == AV_NOPTS_VALUE) return absl::OkStatus();
    WEFT_RETURN_IF_ERROR(StoreUntil(packet.pts));
    written_until_ = packet.pts;
    for (const AVSubtitleRect* part : std::span(subtitle.rects, subtitle.num_rects)) {
      if (part->ass != nullptr) cues_.push_back({part->ass, packet.pts + packet.duration});
    }
    // MP4 shows one cue at a time, so there these wait for any that overlap them.
    return encoder_->codec_id == AV_CODEC_ID_MOV_TEXT ? absl::OkStatus() : Finish();
  }

  absl::Status Finish() override { return StoreUntil(INT64_MAX); }

 private:
  struct Cue {
    std::string line;
    int64_t end;
  };

  // Stores one cue for each span of time in which the same ones show.
  absl::Status StoreUntil(int64_t limit) {
    while (true) {
      std::erase_if(cues_, [this](const Cue& cue) { return cue.end <= written_until_; });
      if (cues_.empty() || written_until_ >= limit) return absl::OkStatus();
      std::string line = cues_[0].line;
      for (const Cue& cue : std::span(cues_).subspan(1)) {
        absl::StrAppend(&line, "\\N", TextOf(cue.line));
      }
      const int64_t end = std::min(limit, std::ranges::min(cues_, {}, &Cue::end).end);
      WEFT_RETURN_IF_ERROR(EncodeAndStore(line, written_until_, end));
      written_until_ = end;
    }
  }

  absl::Status EncodeAndStore(std::string& line, int64_t start, int64_t end) {
    AVSubtitleRect part = {};
    part.type = SUBTITLE_ASS;
    part.ass = line.data();
    AVSubtitleRect* parts[] = {&part};
    const AVSubtitle subtitle = {.num_rects = 1, .rects = parts};
    const AvPtr<AVPacket> packet = Own(av_packet_alloc());
    WEFT_RETURN_IF_ERROR(AvStatus(av_new_packet(packet.get(), kMostBytes)));
    const int size = avcodec_encode_subtitle(encoder_.get(), packet->data, kMostBytes, &subtitle);
    if (size <= 0) return AvStatus(size);
    av_shrink_packet(packet.get(), size);
    packet->pts = start;
    packet->duration = end - start;
    return Store(*packet, input_.time_base);
  }

  AvPtr<AVCodecContext> decoder_;
  const AvPtr<AVCodecContext> encoder_;
  std::vector<Cue> cues_;  // Those that show at `written_until_`.
  int64_t written_until_ = 0;
};

}  // namespace

std::unique_ptr<TrackWriter> NewSubtitleConverter(SideTrack input, AvOutput& file,
                                                  const AVCodec& codec) {
  return std::make_unique<SubtitleConverter>(std::move(input), file, codec);
}

}  // namespace weft::internal
