// What FFmpeg spells differently from one version to another, between 5.1 and 9.

#ifndef WEFT_MEDIA_VIDEO_FFMPEG_VERSIONS_H_
#define WEFT_MEDIA_VIDEO_FFMPEG_VERSIONS_H_

#include <cstdint>
#include <string>

#include "weft/media/video/ffmpeg.h"

namespace weft::internal {

// Null if the track has none of this type.
const uint8_t* SideDataOf(const AVStream& track, AVPacketSideDataType type);

// In its track's time base, or 0 if it is not known.
int64_t DurationOf(const AVFrame& frame);

bool IsInterlaced(const AVFrame& frame);

// The formats that an encoder takes. Each list ends in -1, and is null if it would hold them all.
const AVPixelFormat* PixelFormatsOf(const AVCodec& encoder);
const AVSampleFormat* SampleFormatsOf(const AVCodec& encoder);
// This list ends in zero.
const AVRational* FrameRatesOf(const AVCodec& encoder);

// The earliest time that a Matroska track's packets may have without delaying the other tracks.
// Since FFmpeg 6, the samples that prime a decoder belong before 0.
int64_t EarliestTimeIn(const AVStream& track);

// The options that tell a `buffer` filter the frame's colour matrix and range, each after a colon.
// There are none before FFmpeg 7, whose filters look only at the frames.
std::string ColorOptionsOf(const AVFrame& frame);

}  // namespace weft::internal

#endif  // WEFT_MEDIA_VIDEO_FFMPEG_VERSIONS_H_
