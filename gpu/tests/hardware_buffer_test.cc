// Hardware buffers, against a stand-in for Android.

#include "weft/gpu/hardware_buffer/hardware_buffer.h"

#include <unistd.h>

#include <filesystem>
#include <future>
#include <thread>

#include "weft/formats/testing/storage_contract.h"
#include "weft/framework/testing/status_matchers.h"
#include "weft/gpu/gpu.h"
#include "weft/gpu/testing/android_stand_in.h"
#include "weft/gpu/testing/ordering_model.h"

namespace weft {
namespace {

namespace ndk = internal::ndk;
using ElementType::kUInt8;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using Buffer = std::unique_ptr<AHardwareBuffer, decltype(&stand_in::Release)>;

constexpr uint64_t kCpu = ndk::kCpuReadsOften | ndk::kCpuWritesOften;
constexpr uint64_t kTextureUsage = ndk::kGpuSamples | ndk::kGpuDraws;
constexpr Layout kAsPicture = HardwareBuffers::kPicture;

HardwareBuffers BuffersOf(Gpu& gpu) {
  return ValueOrThrow(HardwareBuffers::Create(ValueOrThrow(gpu.GetPlacement())));
}

template <GpuApi kApi>
Placement OpenHardware() {
  return BuffersOf(*ValueOrThrow(Gpu::Create({.api = kApi}))).placement();
}

INSTANTIATE_TEST_SUITE_P(HardwareBuffer, StorageContract,
                         testing::Values(&OpenHardware<GpuApi::kGl>, &OpenHardware<GpuApi::kNone>));

Buffer NewBlob(uint32_t bytes, uint64_t usage = kCpu | ndk::kGpuDataBuffer) {
  return {stand_in::Allocate({.width = bytes, .format = ndk::kBlob, .usage = usage}),
          stand_in::Release};
}

Buffer NewPicture(uint32_t width, uint32_t height, uint32_t format, uint64_t usage) {
  return {stand_in::Allocate({width, height, 1, format, usage}), stand_in::Release};
}

// Gives the fence after which the buffer starts with those bytes.
int FillLater(const Buffer& buffer, const std::vector<uint8_t>& bytes) {
  return stand_in::UseLater(buffer.get(), -1, true, [bytes](std::byte* to) {
    std::ranges::copy(std::as_bytes(std::span(bytes)), to);
  });
}

// As the application reads the first bytes of a view's buffer, long after the view has gone.
absl::StatusOr<std::future<std::vector<uint8_t>>> ReadLater(const Tensor& tensor,
                                                            const HardwareBuffers& buffers,
                                                            const Layout& layout, int64_t bytes) {
  WEFT_ASSIGN_OR_RETURN(auto view, tensor.Read<HardwareBufferView>(buffers, layout));
  const auto seen = std::make_shared<std::promise<std::vector<uint8_t>>>();
  const auto read = [seen, bytes](const std::byte* from) {
    const auto* const first = reinterpret_cast<const uint8_t*>(from);
    seen->set_value({first, first + bytes});
  };
  view.SetDoneFence(stand_in::UseLater(view.buffer(), view.TakeReadyFence(), false, read));
  return seen->get_future();
}

// The first `channels` lanes of each pixel, from rows of 16.
std::vector<uint8_t> PixelsIn(const std::vector<uint8_t>& rows, int width, int channels) {
  std::vector<uint8_t> pixels;
  for (size_t i = 0; i < rows.size(); ++i) {
    if (std::cmp_less(i / 4 % 16, width) && std::cmp_less(i % 4, channels))
      pixels.push_back(rows[i]);
  }
  return pixels;
}

int64_t OpenDescriptors() {
  return std::ranges::distance(std::filesystem::directory_iterator("/proc/self/fd"));
}

class HardwareBufferTest : public testing::Test {
 protected:
  void TearDown() override {
    stand_in::FailEvery(0);
    stand_in::HideExtensions("");
    stand_in::Settle();
  }

  // By way of a kernel's copy, so that the GPU has really read it.
  Tensor CopiedOnGpu(const Tensor& tensor) {
    return OnlyAt(ValueOrThrow(gpu_->GetPlacement()), tensor);
  }

  const std::shared_ptr<Gpu> gpu_ = ValueOrThrow(Gpu::Create({.api = GpuApi::kGl}));
  const HardwareBuffers buffers_ = BuffersOf(*gpu_);
};

TEST_F(HardwareBufferTest, OneBlobServesTheApplicationTheGpuAndTheHostWithNoTransfer) {
  const std::vector<uint8_t> bytes = RandomBytes(4096, 1);
  const Buffer blob = NewBlob(4096);
  const stand_in::Counts before = stand_in::CountsSoFar();
  const Tensor in =
      ValueOrThrow(buffers_.WrapBlob(blob.get(), kUInt8, {4096}, {}, FillLater(blob, bytes)));
  EXPECT_TRUE(in.ready_on_gpu() && in.ready_on_cpu());
  const Tensor out = CopiedOnGpu(in);
  EXPECT_EQ(ValueOrThrow(ReadLater(out, buffers_, {}, 4096)).get(), bytes);
  EXPECT_EQ(stand_in::CountsSoFar().locks, before.locks);
  EXPECT_EQ(ReadBytes(in), bytes);
  EXPECT_EQ(ReadBytes(out), bytes);
  EXPECT_THAT(gpu_->Stats().transfers, IsEmpty());
}

TEST_F(HardwareBufferTest, FencesGoToTheDeviceAndComeFromIt) {
  const Buffer blob = NewBlob(64);
  const stand_in::Counts before = stand_in::CountsSoFar();
  // A fence that has been passed needs neither, so it may take a few tries.
  for (int i = 0; i < 1000; ++i) {
    const Tensor in =
        ValueOrThrow(buffers_.WrapBlob(blob.get(), kUInt8, {64}, {}, FillLater(blob, {1})));
    ValueOrThrow(ReadLater(in, buffers_, {}, 1)).wait();
    const stand_in::Counts now = stand_in::CountsSoFar();
    if (now.device_waits > before.device_waits && now.exported_fences > before.exported_fences)
      return;
  }
  ADD_FAILURE() << "the host did all the waiting";
}

TEST_F(HardwareBufferTest, WhatTheHostWritesInOneIsOnTheGpuWithNoTransfer) {
  Tensor tensor(kUInt8, {100});
  const AHardwareBuffer* const first =
      ValueOrThrow(tensor.Write<HardwareBufferView>(buffers_)).buffer();
  for (uint8_t value = 1; value < 5; ++value) {
    std::ranges::fill(ValueOrThrow(tensor.Write<HostView>()).elements<uint8_t>(), value);
    EXPECT_EQ(ValueOrThrow(ReadLater(CopiedOnGpu(tensor), buffers_, {}, 100)).get(),
              std::vector<uint8_t>(100, value));
  }
  EXPECT_EQ(ValueOrThrow(tensor.Read<HardwareBufferView>(buffers_)).buffer(), first);
  EXPECT_THAT(gpu_->Stats().transfers, IsEmpty());
}

TEST_F(HardwareBufferTest, AHostWriteIsAwaitedThoughAReaderUnlocksLast) {
  Tensor tensor = OnlyAt(buffers_.placement(), TensorOf(RandomBytes(64, 4)));
  for (uint8_t value = 1; value < 20; ++value) {
    {
      std::optional<Tensor::CpuWriteView> out = tensor.GetCpuWriteView();
      const auto in = tensor.GetCpuReadView();
      std::ranges::fill(out->elements<uint8_t>(), value);
      out.reset();
    }
    EXPECT_EQ(ReadBytes(tensor), std::vector<uint8_t>(64, value));
  }
}

TEST_F(HardwareBufferTest, PicturesArriveWhateverTheDriverLacks) {
  for (const std::string lacks :
       {"", "image_storage", "native_fence", "client_buffer", "OES_EGL"}) {
    for (const auto& [format, channels] : {std::pair(ndk::kRgba8, 4), {ndk::kRgbx8, 3}}) {
      for (const int width : {16, 13}) {
        SCOPED_TRACE(testing::Message() << lacks << " " << channels << " " << width);
        stand_in::HideExtensions(lacks);
        const auto gpu = ValueOrThrow(Gpu::Create({.api = GpuApi::kGl}));
        const HardwareBuffers buffers = BuffersOf(*gpu);
        const std::vector<uint8_t> rows = RandomBytes(5 * 16 * 4, width);
        const Buffer picture = NewPicture(width, 5, format, kCpu | kTextureUsage);
        const Image in =
            ValueOrThrow(buffers.WrapPicture(picture.get(), {}, FillLater(picture, rows)));
        const Tensor out = OnlyAt(ValueOrThrow(gpu->GetPlacement()), in.tensor());
        const auto seen = ValueOrThrow(ReadLater(out, buffers, kAsPicture, std::ssize(rows))).get();
        EXPECT_EQ(PixelsIn(seen, width, channels), PixelsIn(rows, width, channels));
        if (channels == 3) {
          EXPECT_EQ(seen[3], 255);
        }
        EXPECT_EQ(gpu->Stats().transfers.empty(), lacks.empty() || lacks == "native_fence");
        EXPECT_EQ(ReadBytes(in.tensor()), PixelsIn(rows, width, channels));
      }
    }
  }
}

TEST_F(HardwareBufferTest, ABufferIsUsedOnlyAsItsUsageAllows) {
  const std::vector<uint8_t> bytes = RandomBytes(64, 2);
  for (const uint64_t usage : {ndk::kGpuDataBuffer, ndk::kCpuReadsOften, uint64_t{2}}) {
    const Buffer blob = NewBlob(64, usage);
    Tensor tensor = ValueOrThrow(
        buffers_.WrapBlob(blob.get(), kUInt8, {64}, {.writable = true}, FillLater(blob, bytes)));
    EXPECT_EQ(ReadBytes(CopiedOnGpu(tensor)), bytes);
    EXPECT_EQ(ReadBytes(OnlyAt(Placement::Host(), std::move(tensor))), bytes);
  }
  EXPECT_THAT(
      buffers_.WrapBlob(NewBlob(64, ndk::kCpuWritesOften).get(), kUInt8, {64}).status().message(),
      HasSubstr("lacks CPU_READ, and the GPU cannot share it: its usage lacks GPU_DATA"));
}

TEST_F(HardwareBufferTest, TheApplicationsBufferIsNotWrittenAndIsReleasedAfterItsLastReader) {
  const Buffer blob = NewBlob(64);
  std::promise<void> released;
  std::future<std::vector<uint8_t>> seen;
  {
    Tensor tensor = ValueOrThrow(buffers_.WrapBlob(blob.get(), kUInt8, {64},
                                                   {.release = [&] { released.set_value(); }},
                                                   FillLater(blob, {7})));
    seen = ValueOrThrow(ReadLater(tensor, buffers_, {}, 1));
    ValueOrThrow(tensor.Update<HostView>()).buffer<uint8_t>()[0] = 8;
  }
  released.get_future().wait();
  ASSERT_EQ(seen.wait_for(std::chrono::seconds(0)), std::future_status::ready);
  EXPECT_EQ(seen.get()[0], 7);
  EXPECT_EQ(ReadBytes(ValueOrThrow(buffers_.WrapBlob(blob.get(), kUInt8, {1})))[0], 7);
}

TEST_F(HardwareBufferTest, ACamerasYuvStaysInItsBuffer) {
  std::vector<uint8_t> planes(16 * 2, 76);  // Red, in NV21.
  for (int i = 0; i < 8; ++i) planes.insert(planes.end(), {255, 85});
  const Buffer frame = NewPicture(4, 2, ndk::kYuv420, ndk::kCpuReadsOften);
  int releases = 0;
  std::optional<Image> image = ValueOrThrow(buffers_.WrapPicture(
      frame.get(), {.release = [&] { ++releases; }}, FillLater(frame, planes)));
  EXPECT_EQ(YuvPlanesOf(*image)->format, YuvFormat::kNv21);
  const std::vector<uint8_t> rgb = ReadBytes(image->tensor());
  EXPECT_THAT(std::vector(rgb.end() - 3, rgb.end()), testing::ElementsAre(254, 0, 0));
  image.reset();
  EXPECT_EQ(releases, 1);
}

TEST_F(HardwareBufferTest, WhatDoesNotFitIsRefused) {
  const auto error = [](const auto& result) { return std::string(result.status().message()); };
  EXPECT_THAT(error(buffers_.WrapBlob(NewBlob(8).get(), kUInt8, {9})), HasSubstr("has 8"));
  EXPECT_THAT(error(buffers_.WrapPicture(NewBlob(8).get())), HasSubstr("format 0x21"));
  EXPECT_THAT(error(buffers_.WrapPicture(nullptr)), HasSubstr("null"));
  EXPECT_THAT(error(buffers_.WrapPicture(NewPicture(2, 2, ndk::kYuv420, ndk::kGpuSamples).get())),
              HasSubstr("lacks CPU_READ"));
  EXPECT_THAT(error(TensorOf(RandomBytes(4, 0)).Read<HardwareBufferView>(buffers_, kAsPicture)),
              HasSubstr("or a picture of uint8"));
}

TEST_F(HardwareBufferTest, ABadDoneFenceFailsOnlyItsOwnTensor) {
  int ends[2] = {};
  ASSERT_EQ(pipe(ends), 0);
  close(ends[1]);  // The other end hangs up, and never becomes readable.
  {
    Tensor tensor(kUInt8, {100});
    ValueOrThrow(tensor.Write<HardwareBufferView>(buffers_)).SetDoneFence(ends[0]);
    EXPECT_FALSE(tensor.Read<HostView>().ok());
  }
  const std::vector<uint8_t> bytes = RandomBytes(100, 5);
  EXPECT_EQ(ReadBytes(OnlyAt(buffers_.placement(), TensorOf(bytes))), bytes);
}

TEST_F(HardwareBufferTest, NoDescriptorOrBufferLeaksWhicheverCallFails) {
  const std::vector<uint8_t> bytes = RandomBytes(16 * 4 * 4, 3);
  int failures = 0;
  const auto use_all = [&] {
    const HardwareBuffers buffers = BuffersOf(*gpu_);
    const auto use = [&](const absl::StatusOr<Tensor>& in, const Layout& layout) -> absl::Status {
      WEFT_ASSIGN_OR_RETURN(Tensor tensor, in);
      WEFT_RETURN_IF_ERROR(tensor.Update<PlacementView>(*gpu_->GetPlacement()).status());
      WEFT_RETURN_IF_ERROR(tensor.Update<HardwareBufferView>(buffers, layout).status());
      WEFT_RETURN_IF_ERROR(tensor.Update<HostView>().status());
      WEFT_ASSIGN_OR_RETURN(auto seen, ReadLater(tensor, buffers, layout, std::ssize(bytes)));
      if (in->bytes() == std::ssize(bytes)) {
        EXPECT_EQ(seen.get(), bytes);
      }
      return absl::OkStatus();
    };
    const Buffer blob = NewBlob(256);
    for (const int64_t size : {256, 257}) {
      stand_in::Settle();
      const auto in = buffers.WrapBlob(blob.get(), kUInt8, {size}, {}, FillLater(blob, bytes));
      failures += !use(in, {}).ok() && size == 256;
    }
    for (const uint32_t format : {ndk::kRgba8, ndk::kYuv420}) {
      const Buffer picture = NewPicture(16, 4, format, kCpu | kTextureUsage);
      const auto in = buffers.WrapPicture(picture.get(), {}, FillLater(picture, bytes));
      failures += !in.ok() || !use(in->tensor(), kAsPicture).ok();
    }
  };
  // Deletions come late.
  const auto settles_at = [](int64_t descriptors) {
    for (int i = 0; i < 10'000; ++i) {
      if (stand_in::CountsSoFar().live_buffers == 0 && OpenDescriptors() <= descriptors)
        return true;
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    return false;
  };
  use_all();
  stand_in::Settle();
  ASSERT_TRUE(settles_at(INT64_MAX));
  ASSERT_EQ(failures, 0);
  const int64_t descriptors = OpenDescriptors();
  for (int every = 1; every < 60; ++every) {
    stand_in::FailEvery(every);
    use_all();
    ASSERT_TRUE(settles_at(descriptors)) << "with a failure every " << every << " calls";
  }
  EXPECT_GT(failures, 20);
}

// Gives the number of stale reads.
int RunWithApplication(const internal::Simulation& simulation, int threads) {
  using Action = internal::OrderingModel::Action;
  internal::OrderingModel model(simulation);
  const HardwareBuffers buffers =
      ValueOrThrow(HardwareBuffers::Create(model.devices[0]->At(GpuMemory::kBuffer)));
  model.outsider = [&](Action action, Tensor& tensor, const auto& use) {
    const auto with = [&](auto view) {
      if (!view.ok()) return view.status();
      view->SetDoneFence(
          stand_in::UseLater(view->buffer(), view->TakeReadyFence(), action != Action::kRead, use));
      return absl::OkStatus();
    };
    return action == Action::kRead     ? with(tensor.Read<HardwareBufferView>(buffers))
           : action == Action::kUpdate ? with(tensor.Update<HardwareBufferView>(buffers))
                                       : with(tensor.Write<HardwareBufferView>(buffers));
  };
  model.Run(threads, /*steps=*/600);
  stand_in::Settle();
  EXPECT_GT(model.checks, 100);
  return model.stale;
}

std::byte* MapHardwareBuffer(void* buffer) {
  return stand_in::MemoryOf(static_cast<AHardwareBuffer*>(buffer));
}

TEST(HardwareOrderingTest, EveryReadSeesTheLastWrite) {
  for (uint64_t seed = 1; seed <= 12; ++seed) {
    const internal::Simulation simulation = {
        .seed = seed,
        .fail_every = seed % 3 == 0 ? 0 : static_cast<int>(seed) + 4,
        .queues_overlap = seed % 4 < 2,
        .map_hardware_buffer = MapHardwareBuffer};
    EXPECT_EQ(RunWithApplication(simulation, seed % 2 == 0 ? 1 : 4), 0) << "seed " << seed;
  }
}

}  // namespace
}  // namespace weft
