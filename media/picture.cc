#include "weft/media/picture.h"

#include "weft/media/decoder.h"
#include "weft/media/file.h"
#include "weft/media/frame_filter.h"
#include "weft/media/pixels.h"

namespace weft::internal {
namespace {

// A picture file is the one packet that its encoder makes, with no container.
absl::Status WritePicture(const Packet& packet, const std::string& path, AVCodecID id,
                          const std::string& filters) {
  CaptureAvLog();
  WEFT_ASSIGN_OR_RETURN(AvPtr<AVFrame> frame, FrameFromPacket(packet));
  WEFT_ASSIGN_OR_RETURN(frame, FrameFilter().Apply(filters, *frame));
  frame->quality = 2 * FF_QP2LAMBDA;  // JPEG's quantiser, from 1 (finest) to 31.

  const AvPtr<AVCodecContext> codec = Own(avcodec_alloc_context3(avcodec_find_encoder(id)));
  codec->width = frame->width;
  codec->height = frame->height;
  codec->pix_fmt = static_cast<AVPixelFormat>(frame->format);
  codec->time_base = {1, 1};
  codec->flags |= AV_CODEC_FLAG_QSCALE;
  const AvPtr<AVPacket> encoded = Own(av_packet_alloc());
  int result = avcodec_open2(codec.get(), nullptr, nullptr);
  if (result >= 0) result = avcodec_send_frame(codec.get(), frame.get());
  if (result >= 0) result = avcodec_receive_packet(codec.get(), encoded.get());
  WEFT_RETURN_IF_ERROR(AvStatus(result))
      << "cannot encode a picture of " << frame->width << "x" << frame->height;

  WEFT_ASSIGN_OR_RETURN(File file, File::Create(path));
  WEFT_RETURN_IF_ERROR(file.Write(encoded->data, encoded->size));
  return file.Close();
}

}  // namespace

absl::StatusOr<Packet> ReadPicture(const std::string& path, Pixels pixels) {
  WEFT_ASSIGN_OR_RETURN(Container file, Container::Open(path, Container::Kind::kPicture));
  WEFT_ASSIGN_OR_RETURN(Decoder decoder,
                        Decoder::Open(std::move(file), Decoder::Kind::kPicture, pixels));
  WEFT_ASSIGN_OR_RETURN(std::optional<Decoder::Frame> frame, decoder.Next());
  if (!frame) return DataLoss() << "the file ends before its picture";
  return MakePacket<Image>(std::move(frame->image));
}

absl::Status WritePng(const Packet& packet, const std::string& path) {
  return WritePicture(packet, path, AV_CODEC_ID_PNG,
                      "scale,format=gray|ya8|rgb24|rgba|gray16be|ya16be|rgb48be|rgba64be");
}

absl::Status WriteJpeg(const Packet& packet, const std::string& path) {
  return WritePicture(packet, path, AV_CODEC_ID_MJPEG,
                      "scale=flags=bicubic+accurate_rnd,format=yuvj444p");
}

}  // namespace weft::internal
