#include "weft/media/decoder.h"

#include <cerrno>
#include <cstdlib>

extern "C" {
#include <libavutil/pixdesc.h>
}

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "weft/media/exif.h"
#include "weft/media/pixels.h"

namespace weft::internal {
namespace {

// The filters that apply a display matrix, to the nearest quarter turn. The matrix takes the pixel
// at (x, y) to (m[0] x + m[3] y, m[1] x + m[4] y).
std::string MatrixFilters(const uint8_t* matrix) {
  const auto* m = reinterpret_cast<const int32_t*>(matrix);
  const bool transposed = std::llabs(m[1]) > std::llabs(m[0]);
  return absl::StrCat(transposed ? ",transpose=cclock_flip" : "",
                      m[transposed ? 3 : 0] < 0 ? ",hflip" : "",
                      m[transposed ? 1 : 4] < 0 ? ",vflip" : "");
}

std::string ExifFilters(int orientation) {
  constexpr const char* kFromTwo[] = {
      ",hflip",           ",hflip,vflip",          ",vflip",           ",transpose=cclock_flip",
      ",transpose=clock", ",transpose=clock_flip", ",transpose=cclock"};
  return orientation >= 2 && orientation <= 8 ? kFromTwo[orientation - 2] : "";
}

// Whether it starts with frames that are only there for the sake of later ones.
bool IsTrimmed(AVStream& stream) {
  const AVIndexEntry* first = avformat_index_get_entry(&stream, 0);
  return first != nullptr && (first->flags & AVINDEX_DISCARD_FRAME) != 0;
}

}  // namespace

absl::StatusOr<Decoder> Decoder::Open(Container container, Kind kind, Pixels pixels) {
  Decoder decoder(std::move(container), kind, pixels);
  WEFT_RETURN_IF_ERROR(decoder.OpenCodec());
  return decoder;
}

absl::Status Decoder::OpenCodec() {
  stream_ = container_.FindTrack(AVMEDIA_TYPE_VIDEO);
  if (stream_ == nullptr) return InvalidArgument() << "the file has no video track";
  const AVCodecID id = stream_->codecpar->codec_id;
  const AVCodec* codec = avcodec_find_decoder(id);
  if (codec == nullptr) return Unimplemented() << "no decoder for " << avcodec_get_name(id);
  codec_ = Own(avcodec_alloc_context3(codec));
  WEFT_RETURN_IF_ERROR(AvStatus(avcodec_parameters_to_context(codec_.get(), stream_->codecpar)));
  codec_->pkt_timebase = stream_->time_base;
  // Fail rather than paint over damage. But two decoders would then fail on intact files: TIFF on a
  // tag that it does not know, and H.264 where trimming began within an open GOP. Without the flag,
  // H.264 still marks most damaged frames.
  const bool is_too_strict =
      id == AV_CODEC_ID_TIFF || (id == AV_CODEC_ID_H264 && IsTrimmed(*stream_));
  codec_->err_recognition = AV_EF_CRCCHECK | (is_too_strict ? 0 : AV_EF_EXPLODE);
  codec_->thread_count = kind_ == Kind::kVideo ? 0 : 1;  // 0 is one for each core.
  return ReadStatus(avcodec_open2(codec_.get(), codec, nullptr));
}

absl::StatusOr<std::optional<Decoder::Frame>> Decoder::Next(const Placement& destination) {
  const AvPtr<AVFrame> frame = Own(av_frame_alloc());
  int received = 0;
  while ((received = avcodec_receive_frame(codec_.get(), frame.get())) == AVERROR(EAGAIN)) {
    WEFT_RETURN_IF_ERROR(SendPacket());
  }
  if (received == AVERROR_EOF) return std::nullopt;
  WEFT_RETURN_IF_ERROR(ReadStatus(received));
  if (frame->decode_error_flags != 0 || (frame->flags & AV_FRAME_FLAG_CORRUPT) != 0) {
    return Damaged("a frame is incomplete");
  }
  WEFT_ASSIGN_OR_RETURN(const AvPtr<AVFrame> upright,
                        filter_.Apply(ColorFilters(*frame) + TurningFilters(*frame), *frame));
  WEFT_ASSIGN_OR_RETURN(Image image, ImageFromFrame(*upright, destination));
  return Frame{std::move(image), frame->best_effort_timestamp, frame->pkt_duration};
}

absl::Status Decoder::SendPacket() {
  WEFT_ASSIGN_OR_RETURN(const AvPtr<AVPacket> packet, container_.Next(*stream_));
  if (packet != nullptr && codec_->codec_id == AV_CODEC_ID_PNG) {
    png_orientation_ = PngOrientation({packet->data, static_cast<size_t>(packet->size)});
  }
  return ReadStatus(avcodec_send_packet(codec_.get(), packet.get()));
}

// `scale` takes the colour matrix and range from the frame.
std::string Decoder::ColorFilters(const AVFrame& frame) const {
  // A CMYK JPEG is decoded with a fourth plane that means nothing.
  const bool may_have_alpha = codec_->codec_id != AV_CODEC_ID_MJPEG;
  const auto name = [&](Pixels pixels) {
    return av_get_pix_fmt_name(ImagePixelFormat(frame, may_have_alpha, pixels));
  };
  if (kind_ != Kind::kPicture) return absl::StrCat("scale=flags=bicubic,format=", name(pixels_));
  constexpr char kExactly[] = "scale=flags=bicubic+accurate_rnd+full_chroma_int,format=";  // Slow.
  return absl::StrCat(kExactly, name(Pixels::kAsStored), ",", kExactly, name(pixels_));
}

// A JPEG's orientation comes as the frame's matrix, a video's as the stream's, and WebP's as text.
std::string Decoder::TurningFilters(const AVFrame& frame) const {
  if (kind_ == Kind::kCamera) return ",hflip";
  if (const AVFrameSideData* own = av_frame_get_side_data(&frame, AV_FRAME_DATA_DISPLAYMATRIX)) {
    return MatrixFilters(own->data);
  }
  if (const auto* matrix = av_stream_get_side_data(stream_, AV_PKT_DATA_DISPLAYMATRIX, nullptr)) {
    return MatrixFilters(matrix);
  }
  const AVDictionaryEntry* tag = av_dict_get(frame.metadata, "Orientation", nullptr, 0);
  int orientation = 0;
  const bool tagged = tag != nullptr && absl::SimpleAtoi(tag->value, &orientation);
  return ExifFilters(tagged ? orientation : png_orientation_);
}

}  // namespace weft::internal
