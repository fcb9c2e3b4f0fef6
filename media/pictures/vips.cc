#include "weft/media/pictures/vips.h"

#include <dlfcn.h>

#include <algorithm>
#include <filesystem>
#include <mutex>
#include <utility>
#include <vector>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "weft/framework/status.h"

namespace weft::internal {
namespace {

int threads = 1;  // That libvips would use by itself.

}  // namespace

void StartVips() {
  static std::once_flag once;
  std::call_once(once, [] {
    const GLogFunc ignore = [](const char*, GLogLevelFlags, const char*, void*) {};
    g_log_set_handler("VIPS", G_LOG_LEVEL_WARNING, ignore, nullptr);
    if (VIPS_INIT("weft") != 0) throw StatusError(Internal() << TakeVipsReports());
    vips_cache_set_max(0);
    threads = vips_concurrency_get();
    // Before 8.16, an error is lost if another thread has already run out of rows to compute.
    if (std::pair(vips_version(0), vips_version(1)) < std::pair(8, 16)) vips_concurrency_set(1);
  });
}

vips::VImage DecodeForAllCores(const vips::VImage& picture) {
  vips::VImage decoded = picture.copy_memory().copy();
  decoded.set(VIPS_META_CONCURRENCY, threads);
  return decoded;
}

absl::Status NeedVipsModule(const char* module, const std::string& operation) {
  if (vips_type_find("VipsOperation", operation.c_str()) != 0) return absl::OkStatus();
  Dl_info library = {};
  WEFT_RET_CHECK(dladdr(reinterpret_cast<void*>(&vips_version), &library) != 0);
  const std::string path =
      std::filesystem::path(library.dli_fname).parent_path() /
      absl::StrFormat("vips-modules-%d.%d/vips-%s.so", vips_version(0), vips_version(1), module);
  if (g_module_open(path.c_str(), G_MODULE_BIND_LAZY) != nullptr) return absl::OkStatus();
  return Unimplemented() << "this kind of picture needs a module of libvips: " << g_module_error();
}

std::string TakeVipsReports() {
  char* const text = vips_error_buffer_copy();
  std::vector<std::string> lines = absl::StrSplit(text, '\n', absl::SkipWhitespace());
  g_free(text);
  lines.erase(std::unique(lines.begin(), lines.end()), lines.end());
  return absl::StrJoin(lines, "; ");
}

absl::Status CheckPictureSize(int64_t width, int64_t height) {
  if (std::max(width, height) <= Image::kMaxSide) return absl::OkStatus();
  return ResourceExhausted() << "the picture is " << width << "x" << height
                             << ", past the limit of " << Image::kMaxSide << " pixels a side";
}

absl::StatusOr<Image> ImageFromVips(const vips::VImage& picture) {
  constexpr PixelFormat kByBands[] = {PixelFormat::kGray, PixelFormat::kGrayAlpha,
                                      PixelFormat::kRgb, PixelFormat::kRgba};
  WEFT_RET_CHECK(picture.bands() <= std::ssize(kByBands));
  const bool is_deep = picture.format() == VIPS_FORMAT_USHORT;
  WEFT_ASSIGN_OR_RETURN(
      Image image, Image::Create(kByBands[picture.bands() - 1], picture.width(), picture.height(),
                                 is_deep ? ElementType::kUInt16 : ElementType::kUInt8));
  WEFT_ASSIGN_OR_RETURN(const auto pixels, image.Write<HostView>());
  picture.write(vips::VImage::new_from_memory(pixels.buffer<uint8_t>(), image.bytes(),
                                              picture.width(), picture.height(), picture.bands(),
                                              picture.format()));
  return image;
}

}  // namespace weft::internal
