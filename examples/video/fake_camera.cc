// For tests, through LD_PRELOAD: a Video4Linux driver at /dev/video0, in place of any real one.
//
// It gives 100 grey frames a second, black on the left and white on the right; every fifth is
// garbled. If FRAMES is set, the camera is unplugged after that many. If FRAME_LOG is, that file
// grows by a byte for each.

#include <linux/fcntl.h>
#include <linux/videodev2.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdarg>
#include <cstdlib>
#include <fstream>
#include <string>
#include <string_view>
#include <vector>

#include "weft/framework/mutex.h"

namespace {

constexpr int kBuffers = 8;
constexpr int kBufferSpacing = 1 << 20;

std::atomic<int> camera = -1;
weft::internal::Mutex mutex;
int frames ABSL_GUARDED_BY(mutex) = 0;
v4l2_pix_format format ABSL_GUARDED_BY(mutex) = {
    .width = 160, .height = 120, .pixelformat = V4L2_PIX_FMT_GREY};
std::vector<unsigned> queued ABSL_GUARDED_BY(mutex);

int Fail(int error) {
  errno = error;
  return -1;
}

bool IsUnplugged() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex) {
  const char* limit = std::getenv("FRAMES");
  return limit != nullptr && std::to_string(frames) == limit;
}

int Capture(v4l2_buffer& buffer) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex) {
  if (IsUnplugged()) return Fail(ENODEV);
  if (queued.empty()) return Fail(EINVAL);
  buffer.index = queued.front();
  queued.erase(queued.begin());
  const std::string row =
      std::string(format.width / 2, '\0') + std::string(format.width / 2, '\xff');
  std::string picture;
  for (unsigned y = 0; y < format.height; ++y) picture += row;
  buffer.bytesused = pwrite(camera, picture.data(), picture.size(), buffer.index * kBufferSpacing);
  if (const char* log = std::getenv("FRAME_LOG")) std::ofstream(log, std::ios::app) << '.';
  if (++frames % 5 == 0) buffer.flags |= V4L2_BUF_FLAG_ERROR;
  return 0;
}

int Control(unsigned request, void* argument) {
  if (request == VIDIOC_DQBUF) usleep(10'000);
  const weft::internal::MutexLock lock(mutex);
  auto* buffer = static_cast<v4l2_buffer*>(argument);
  switch (request) {
    case VIDIOC_QUERYCAP:
      *static_cast<v4l2_capability*>(argument) = {.capabilities =
                                                      V4L2_CAP_VIDEO_CAPTURE | V4L2_CAP_STREAMING};
      return 0;
    case VIDIOC_S_FMT:
      format.width = static_cast<v4l2_format*>(argument)->fmt.pix.width;
      format.height = static_cast<v4l2_format*>(argument)->fmt.pix.height;
      [[fallthrough]];
    case VIDIOC_G_FMT:
      static_cast<v4l2_format*>(argument)->fmt.pix = format;
      return 0;
    case VIDIOC_G_PARM:
      static_cast<v4l2_streamparm*>(argument)->parm.capture.timeperframe = {1, 100};
      return 0;
    case VIDIOC_REQBUFS:
      static_cast<v4l2_requestbuffers*>(argument)->count = kBuffers;
      return ftruncate(camera, kBuffers * kBufferSpacing);
    case VIDIOC_QUERYBUF:
      buffer->length = kBufferSpacing;
      buffer->m.offset = buffer->index * kBufferSpacing;
      return 0;
    case VIDIOC_QBUF:
      queued.push_back(buffer->index);
      return 0;
    case VIDIOC_DQBUF:
      return Capture(*buffer);
    case VIDIOC_G_INPUT:
      *static_cast<int*>(argument) = 0;
      return 0;
    case VIDIOC_ENUMINPUT:
    case VIDIOC_STREAMON:
    case VIDIOC_STREAMOFF:
      return 0;
    default:
      return Fail(ENOTTY);
  }
}

}  // namespace

// These take the place of the C library's.
int Open(const char* path, int flags, ...) asm("open64");
int Ioctl(int descriptor, unsigned long request, ...) asm("ioctl");

int Open(const char* path, int flags, ...) {
  if (std::string_view(path) == "/dev/video0") {
    const weft::internal::MutexLock lock(mutex);
    return IsUnplugged() ? Fail(ENOENT) : camera = memfd_create("camera", 0);
  }
  va_list arguments;
  va_start(arguments, flags);
  const mode_t mode = va_arg(arguments, mode_t);
  va_end(arguments);
  return static_cast<int>(syscall(SYS_openat, AT_FDCWD, path, flags, mode));
}

int Ioctl(int descriptor, unsigned long request, ...) {
  va_list arguments;
  va_start(arguments, request);
  void* argument = va_arg(arguments, void*);
  va_end(arguments);
  if (descriptor == camera) return Control(request, argument);
  return static_cast<int>(syscall(SYS_ioctl, descriptor, request, argument));
}
