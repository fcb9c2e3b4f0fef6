#include <memory>

#include "weft/media/video/track_writer.h"

namespace weft::internal {
namespace {

// MP4 can hold no longer text.
constexpr int kMostBytes = 1 << 16;

class SubtitleConverter final : public TrackWriter {
 public:
  SubtitleConverter(SideTrack input, AvOutput& file, const AVCodec& codec)
      : TrackWriter(std::move(input), file), encoder_(file.NewEncoder(codec)) {}

  absl::Status Open() override {
    const AVCodecParameters& stored = *input_.codec;
    WEFT_ASSIGN_OR_RETURN(
        decoder_, NewDecoder(avcodec_find_decoder(stored.codec_id), stored, input_.time_base));
    WEFT_RETURN_IF_ERROR(AvStatus(avcodec_open2(decoder_.get(), nullptr, nullptr)));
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
    if (decoded == 0 || subtitle.num_rects == 0) return absl::OkStatus();

    const AvPtr<AVPacket> encoded = Own(av_packet_alloc());
    WEFT_RETURN_IF_ERROR(AvStatus(av_new_packet(encoded.get(), kMostBytes)));
    const int size = avcodec_encode_subtitle(encoder_.get(), encoded->data, kMostBytes, &subtitle);
    WEFT_RETURN_IF_ERROR(AvStatus(size));
    if (size == 0) return absl::OkStatus();
    av_shrink_packet(encoded.get(), size);
    encoded->pts = packet.pts;
    encoded->duration = packet.duration;
    return Store(*encoded, input_.time_base);
  }

 private:
  AvPtr<AVCodecContext> decoder_;
  const AvPtr<AVCodecContext> encoder_;
};

}  // namespace

std::unique_ptr<TrackWriter> NewSubtitleConverter(SideTrack input, AvOutput& file,
                                                  const AVCodec& codec) {
  return std::make_unique<SubtitleConverter>(std::move(input), file, codec);
}

}  // namespace weft::internal
