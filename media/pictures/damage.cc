#include "weft/media/pictures/damage.h"

#include <algorithm>
#include <csetjmp>
#include <cstdint>
#include <cstdio>

// clang-format off: the first needs <cstdio>, and the second needs the first.
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

#include "weft/media/io/file.h"

namespace weft::internal {
namespace {

struct JpegCheck : jpeg_decompress_struct {
  jpeg_error_mgr errors;
  std::jmp_buf exit;
  std::string_view file;
  char damage[JMSG_LENGTH_MAX];
};

// What libjpeg skips before a restart or the end was meant as pixels, unless it is padding.
bool HasSkippedPixels(const JpegCheck& check) {
  constexpr size_t kMostStrayBytes = 8;  // libjpeg also counts those that it had read ahead.
  const size_t count = check.errors.msg_parm.i[0];
  const int marker = check.errors.msg_parm.i[1];
  if (marker < JPEG_RST0 || marker > JPEG_EOI || count <= kMostStrayBytes) return false;
  const std::string_view read =
      check.file.substr(0, check.file.size() - check.src->bytes_in_buffer);
  // Its position may be before the marker or after it.
  const std::string_view skipped = read.substr(read.size() - std::min(read.size(), count));
  return skipped.size() - std::ranges::count(skipped, '\0') > kMostStrayBytes;
}

// libjpeg is C, and leaves no other way out of an error than a long jump.
[[noreturn]] void Leave(j_common_ptr decoder) {
  std::longjmp(reinterpret_cast<JpegCheck*>(decoder)->exit, 1);
}

void Hear(j_common_ptr decoder, int /*level*/) {
  JpegCheck& check = *reinterpret_cast<JpegCheck*>(decoder);
  const int code = check.errors.msg_code;
  if (code == JWRN_HIT_MARKER || code == JWRN_HUFF_BAD_CODE || code == JWRN_MUST_RESYNC ||
      code == JWRN_JPEG_EOF || (code == JWRN_EXTRANEOUS_DATA && HasSkippedPixels(check))) {
    check.errors.format_message(decoder, check.damage);
    Leave(decoder);
  }
}

void DecodeSmall(JpegCheck& check) {
  if (setjmp(check.exit) != 0) return;
  jpeg_create_decompress(&check);
  jpeg_mem_src(&check, reinterpret_cast<const uint8_t*>(check.file.data()), check.file.size());
  jpeg_read_header(&check, TRUE);
  check.scale_denom = 8;
  jpeg_start_decompress(&check);
  JSAMPARRAY row = check.mem->alloc_sarray(reinterpret_cast<j_common_ptr>(&check), JPOOL_IMAGE,
                                           check.output_width * check.output_components, 1);
  while (check.output_scanline < check.output_height) jpeg_read_scanlines(&check, row, 1);
  jpeg_finish_decompress(&check);
}

}  // namespace

// An outright error is left for libvips to meet and report.
absl::Status CheckJpeg(std::string_view jpeg) {
  JpegCheck check = {};
  check.file = jpeg;
  check.err = jpeg_std_error(&check.errors);
  check.errors.error_exit = Leave;
  check.errors.emit_message = Hear;
  DecodeSmall(check);
  jpeg_destroy_decompress(&check);
  return check.damage[0] == '\0' ? absl::OkStatus() : Damaged(check.damage);
}

absl::Status CheckGif(std::string_view gif) {
  const auto byte = [gif](size_t at) -> size_t { return at < gif.size() ? gif[at] & 0xff : 0; };
  const auto palette_size = [](size_t flags) { return flags & 0x80 ? 6 << (flags & 7) : 0; };
  constexpr size_t kHeader = 13;
  size_t at = kHeader + palette_size(byte(10));
  constexpr size_t kExtension = '!';
  constexpr size_t kFrame = ',';
  while (byte(at) == kExtension || byte(at) == kFrame) {
    at += byte(at) == kExtension ? 2 : 11 + palette_size(byte(at + 9));
    while (byte(at) != 0) at += 1 + byte(at);  // Parts that begin with their lengths.
    ++at;
  }
  return at <= gif.size() ? absl::OkStatus() : Damaged("it ends within a frame");
}

}  // namespace weft::internal
