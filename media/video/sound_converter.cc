#include <cerrno>

#include "absl/strings/str_format.h"
#include "weft/media/video/ffmpeg_versions.h"
#include "weft/media/video/filter_graph.h"
#include "weft/media/video/track_writer.h"

namespace weft::internal {
namespace {

constexpr int kBitsPerChannelSecond = 96'000;

// The layouts that every encoder takes are mono, stereo, 5.1 and 7.1.
int UsualChannels(int channels) { return channels <= 2 ? channels : channels <= 6 ? 6 : 8; }

class SoundConverter final : public TrackWriter {
 public:
  SoundConverter(SideTrack input, AvOutput& file, const AVCodec& codec)
      : TrackWriter(std::move(input), file), encoder_(file.NewEncoder(codec)) {}

  absl::Status Open() override {
    const AVCodecParameters& stored = *input_.codec;
    WEFT_ASSIGN_OR_RETURN(decoder_, OpenDecoder());
    const bool keeps_rate = stored.sample_rate == 44'100 && encoder_->codec_id != AV_CODEC_ID_OPUS;
    encoder_->sample_rate = keeps_rate ? stored.sample_rate : 48'000;
    encoder_->time_base = {1, encoder_->sample_rate};
    encoder_->sample_fmt = SampleFormatsOf(*encoder_->codec)[0];
    av_channel_layout_default(&encoder_->ch_layout, UsualChannels(stored.ch_layout.nb_channels));
    encoder_->bit_rate = kBitsPerChannelSecond * encoder_->ch_layout.nb_channels;
    return OpenConverting(*encoder_);
  }

  absl::Status Write(AVPacket& packet) override { return Decode(&packet); }

  absl::Status Finish() override {
    WEFT_RETURN_IF_ERROR(Decode(nullptr));
    if (resampler_) WEFT_RETURN_IF_ERROR(Resample(nullptr));
    return EncodeAndStore(nullptr);
  }

 private:
  // Null drains it, as it does the other two steps.
  absl::Status Decode(const AVPacket* packet) {
    const AvPtr<AVFrame> frame = Own(av_frame_alloc());
    int result = avcodec_send_packet(decoder_.get(), packet);
    while (result >= 0 && (result = avcodec_receive_frame(decoder_.get(), frame.get())) >= 0) {
      WEFT_RETURN_IF_ERROR(Take(*frame));
    }
    // A recording may begin within a frame of sound.
    const bool is_fine = result == AVERROR(EAGAIN) || result == AVERROR_EOF || !resampler_;
    return is_fine ? absl::OkStatus() : ReadStatus(result);
  }

  absl::Status Take(AVFrame& frame) {
    if (frame.nb_samples == 0) return absl::OkStatus();
    if (frame.ch_layout.order == AV_CHANNEL_ORDER_UNSPEC) {
      av_channel_layout_default(&frame.ch_layout, frame.ch_layout.nb_channels);
    }
    const AVRational samples = {1, frame.sample_rate};
    if (frame.pts != AV_NOPTS_VALUE) frame.pts = av_rescale_q(frame.pts, input_.time_base, samples);
    if (!resampler_ || !resampler_->Takes(frame)) {  // A broadcast may go from stereo to 5.1.
      if (resampler_) WEFT_RETURN_IF_ERROR(Resample(nullptr));
      WEFT_ASSIGN_OR_RETURN(resampler_, FilterGraph::Create(frame, Chain(samples)));
    }
    return Resample(&frame);
  }

  // Silence fills what the input's times leave out, so a sample's number is its time.
  std::string Chain(AVRational input_time_base) const {
    constexpr int kAnyFrameSize = 1024;
    return absl::StrFormat(
        "aresample=async=1:first_pts=%d,"
        "aformat=sample_fmts=%s:sample_rates=%d:channel_layouts=%s,asetnsamples=%d",
        av_rescale_q(samples_, encoder_->time_base, input_time_base),
        av_get_sample_fmt_name(encoder_->sample_fmt), encoder_->sample_rate,
        LayoutName(encoder_->ch_layout),
        encoder_->frame_size > 0 ? encoder_->frame_size : kAnyFrameSize);
  }

  absl::Status Resample(const AVFrame* frame) {
    WEFT_RETURN_IF_ERROR(resampler_->Send(frame));
    while (true) {
      WEFT_ASSIGN_OR_RETURN(const AvPtr<AVFrame> resampled, resampler_->Receive());
      if (resampled == nullptr) return absl::OkStatus();
      resampled->pts = samples_;
      samples_ += resampled->nb_samples;
      WEFT_RETURN_IF_ERROR(EncodeAndStore(resampled.get()));
    }
  }

  absl::Status EncodeAndStore(const AVFrame* frame) {
    return Encode(*encoder_, frame,
                  [this](AvPtr<AVPacket> packet) { return Store(*packet, encoder_->time_base); });
  }

  AvPtr<AVCodecContext> decoder_;
  std::optional<FilterGraph> resampler_;  // Made for the first frame.
  const AvPtr<AVCodecContext> encoder_;
  int64_t samples_ = 0;  // Given to the encoder so far.
};

}  // namespace

std::unique_ptr<TrackWriter> NewSoundConverter(SideTrack input, AvOutput& file,
                                               const AVCodec& codec) {
  return std::make_unique<SoundConverter>(std::move(input), file, codec);
}

}  // namespace weft::internal
