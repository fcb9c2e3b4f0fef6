// Starting libvips, and its errors as statuses.

#ifndef WEFT_MEDIA_PICTURES_VIPS_H_
#define WEFT_MEDIA_PICTURES_VIPS_H_

#include <string>
#include <vips/vips8>

#include "weft/formats/image.h"

namespace weft::internal {

// Call it before any other use of libvips. For the whole process, it silences the library's
// warnings and turns off its cache, which would keep old pictures in memory. It also limits libvips
// before 8.16 to one thread, since errors get lost otherwise.
void StartVips();

// Computes `picture` into memory. Later steps then meet no damage, and so may use every core.
vips::VImage DecodeForAllCores(const vips::VImage& picture);

// Loads one of libvips' optional modules, such as "heif", unless it has the operation already.
absl::Status NeedVipsModule(const char* module, const std::string& operation);

// What libvips has reported, on any thread, since the last call. Reports are joined by "; ".
std::string TakeVipsReports();

// Fails, naming the limit, if a side is longer than an Image's may be.
absl::Status CheckPictureSize(int64_t width, int64_t height);

// Computes `picture`, which is grey or RGB, with or without alpha, in uchar or ushort. Like the
// calls of vips::VImage, it may throw vips::VError.
absl::StatusOr<Image> ImageFromVips(const vips::VImage& picture);

}  // namespace weft::internal

#endif  // WEFT_MEDIA_PICTURES_VIPS_H_
