// The manual's example of hardware buffers, against a stand-in for Android.

#include <atomic>
#include <chrono>
#include <cstddef>
#include <filesystem>
#include <functional>
#include <iterator>
#include <string_view>
#include <thread>

#include "gtest/gtest.h"
#include "weft/bindings/c/weft.h"
#include "weft/gpu/testing/android_stand_in.h"

extern "C" weft_status* show_frame(weft_graph* graph, const weft_hardware_buffers* buffers,
                                   int64_t timestamp, AHardwareBuffer* frame, int32_t filled,
                                   weft_release release,
                                   int32_t (*show)(AHardwareBuffer* buffer, int32_t ready));

namespace {

namespace ndk = weft::internal::ndk;
namespace stand_in = weft::stand_in;

constexpr std::string_view kTransposePicture = R"(input_stream: "in" output_stream: "out"
    node { calculator: "CopyToGPUCalculator" input_stream: "in" output_stream: "a" }
    node { calculator: "RasterCalculator" input_stream: "a" output_stream: "out"
           node_options { [type.googleapis.com/weft.RasterCalculatorOptions] {
             op { transpose { perm: [1, 0, 2] } } } } })";
constexpr int kFramesShown = 20;

std::atomic<int> frames_released = 0;
std::atomic<int> sum_of_levels_shown = 0;

void ExpectNoError(weft_status* status) {
  EXPECT_TRUE(status == nullptr) << weft_status_message(status);
  weft_status_free(status);
}

bool ComesTrue(const std::function<bool()>& condition) {
  for (int tries = 0; tries < 60'000 && !condition(); ++tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return condition();
}

void ReleaseFrame(void* frame) {
  stand_in::Release(static_cast<AHardwareBuffer*>(frame));
  ++frames_released;
}

// The stand-in pads a row to 64 bytes.
int32_t ShowSecondRow(AHardwareBuffer* buffer, int32_t ready) {
  return stand_in::UseLater(buffer, ready, false, [](std::byte* pixels) {
    sum_of_levels_shown += std::to_integer<int>(pixels[64]);
  });
}

// Each frame is one row of two pixels, and its second pixel starts with the frame's number.
void ShowFrames(const weft_options* options) {
  frames_released = 0;
  sum_of_levels_shown = 0;
  weft_hardware_buffers* buffers = nullptr;
  weft_graph* graph = nullptr;
  ExpectNoError(weft_hardware_buffers_new(options, &buffers));
  ExpectNoError(
      weft_graph_from_text(kTransposePicture.data(), kTransposePicture.size(), options, &graph));
  ExpectNoError(weft_graph_start(graph, nullptr));
  for (int i = 1; i <= kFramesShown; ++i) {
    AHardwareBuffer* const frame = stand_in::Allocate(
        {.width = 2, .format = ndk::kRgba8, .usage = ndk::kCpuReadsOften | ndk::kGpuSamples});
    const int filled = stand_in::UseLater(
        frame, -1, true, [i](std::byte* pixels) { pixels[4] = static_cast<std::byte>(i); });
    ExpectNoError(show_frame(graph, buffers, i, frame, filled, ReleaseFrame, ShowSecondRow));
  }
  weft_graph_free(graph);
  weft_hardware_buffers_free(buffers);
  stand_in::Settle();
  EXPECT_EQ(sum_of_levels_shown.load(), kFramesShown * (kFramesShown + 1) / 2);
  EXPECT_TRUE(ComesTrue([] { return frames_released == kFramesShown; }));
}

std::ptrdiff_t CountDescriptors() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/fd"),
                       std::filesystem::directory_iterator());
}

TEST(HardwareBufferTest, TheExampleShowsEveryFrameAndLeaksNoDescriptor) {
  for (const weft_gpu_api api : {WEFT_GPU_NONE, WEFT_GPU_GL}) {
    SCOPED_TRACE(api);
    weft_options* options = nullptr;
    ExpectNoError(weft_options_new(&options));
    ExpectNoError(weft_options_set_gpu(options, api));
    ShowFrames(options);  // The driver opens its own files.
    const std::ptrdiff_t before = CountDescriptors();
    ShowFrames(options);
    EXPECT_TRUE(ComesTrue([before] { return CountDescriptors() <= before; }));
    weft_options_free(options);
  }
}

}  // namespace
