#include "weft/gpu/gpu.h"

#include <algorithm>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <thread>

#include "weft/formats/testing/tensors.h"
#include "weft/framework/testing/status_matchers.h"
#include "weft/gpu/driver/device_choice.h"
#include "weft/gpu/driver/gl/gl_driver.h"
#include "weft/gpu/kernel/kernel.h"
#include "weft/gpu/storage/storages.h"
#include "weft/gpu/testing/buffer_view.h"
#include "weft/gpu/testing/spy.h"

namespace weft::internal {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using enum absl::StatusCode;

TEST(GpuTest, NoneIsTheHost) {
  const auto gpu = ValueOrThrow(Gpu::Create({.api = GpuApi::kNone}));
  EXPECT_TRUE(ValueOrThrow(gpu->GetPlacement()).on_host());
  EXPECT_THAT(gpu->GetPlacement(GpuApi::kGl), StatusIs(kFailedPrecondition, HasSubstr("none")));
  EXPECT_THAT(gpu->DevicesInUse(), IsEmpty());
}

TEST(GpuTest, AutoTakesHardwareOrSaysWhyNot) {
  const bool hardware = std::ranges::any_of(Gpu::ListDevices().devices,
                                            [](const DeviceInfo& info) { return !info.software; });
  const auto gpu = ValueOrThrow(Gpu::Create());
  WEFT_ASSERT_OK(gpu->GetPlacement());
  ASSERT_EQ(gpu->DevicesInUse().size(), 1);
  EXPECT_EQ(gpu->DevicesInUse()[0].software, !hardware);
  EXPECT_EQ(gpu->FallbackReason().empty(), hardware);
}

TEST(GpuTest, SeveralThreadsMayOpenAndCloseDevicesAtOnce) {
  const auto open = [](GpuApi api) {
    WEFT_EXPECT_OK(ValueOrThrow(Gpu::Create())->GetPlacement(api));
  };
  open(GpuApi::kGl);
  open(GpuApi::kCl);
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) thread = std::jthread(open, GpuApi::kGl);
}

TEST(GpuTest, TheListOfDevicesIgnoresTheApplicationsContext) {
  int no_context = 0;
  EXPECT_EQ(Gpu::ListDevices({.egl_context = &no_context}).devices.size(),
            Gpu::ListDevices().devices.size());
}

TEST(GpuTest, ABadOpenClLibraryFailsOnlyOpenCl) {
  for (const auto& [library, cause] : {std::pair("libmissing.so", "libmissing.so"),
                                       std::pair("libm.so.6", "lacks clBuildProgram")}) {
    const auto gpu = ValueOrThrow(Gpu::Create({.opencl_library = library}));
    EXPECT_THAT(gpu->GetPlacement(GpuApi::kCl), StatusIs(kUnavailable, HasSubstr(cause)));
    EXPECT_EQ(ValueOrThrow(gpu->GetPlacement()).storage->name(), "GL_BUFFER");
  }
}

// In a new process, since a driver starts only once.
TEST(GpuTest, OpenClLeavesTheApplicationItsSignals) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto start_and_raise = [] {
    std::signal(SIGFPE, [](int) { std::_Exit(42); });
    std::signal(SIGSEGV, SIG_IGN);
    ValueOrThrow(ValueOrThrow(Gpu::Create())->GetPlacement(GpuApi::kCl));
    if (std::signal(SIGSEGV, SIG_DFL) == SIG_IGN) std::raise(SIGFPE);
  };
  EXPECT_EXIT(start_and_raise(), ::testing::ExitedWithCode(42), "");
}

TEST(GpuTest, AMissingDeviceIsRefusedWithTheList) {
  EXPECT_THAT(ValueOrThrow(Gpu::Create({.device = 77}))->GetPlacement(),
              StatusIs(kNotFound, AllOf(HasSubstr("device 77"), HasSubstr("found OpenGL ES device"),
                                        HasSubstr("found OpenCL device 0"))));
}

TEST(DeviceChoiceTest, ReportsEachAttemptAndFallsBackToSurfaceless) {
  std::vector<DriverCandidate> candidates = {
      {"first", [] { return absl::UnavailableError("no permission"); }},
      {"second", [] { return absl::UnavailableError("too old"); }}};
  EXPECT_THAT(OpenOne(GpuApi::kGl, candidates, {}),
              StatusIs(kUnavailable, HasSubstr("first: no permission; second: too old")));
  candidates.push_back(GlCandidates().back());
  WEFT_EXPECT_OK(OpenOne(GpuApi::kGl, candidates, {}));
}

class KernelTest : public testing::TestWithParam<GpuApi> {
 protected:
  const std::shared_ptr<Gpu> gpu_ =
      ValueOrThrow(Gpu::Create({.api = GetParam(), .program_cache = ""}));
  const std::shared_ptr<Storages> storages_ = Storages::Of(ValueOrThrow(gpu_->GetPlacement()));
  const std::shared_ptr<Device> device_ = storages_->device();
};

INSTANTIATE_TEST_SUITE_P(BothApis, KernelTest, testing::Values(GpuApi::kGl, GpuApi::kCl));

TEST_P(KernelTest, OneTextRunsOnEitherAndIsCompiledOnce) {
  const Kernel kernel = {
      .objects = {{"src", Access::kRead, {8}}, {"dst", Access::kWrite, {8}}},
      .parameters = {"size"},
      .constants = {{"LIFT", 3}},
      .group_size = 2,
      .functions = "uint lifted(uint x) { return x + LIFT; }",
      .body = R"(uint i = group_index * 2u + local_index;
                 if (i < size) dst_write8(size - 1u - i, lifted(src_read8(i)));)",
  };
  const auto program = ValueOrThrow(Compile(kernel, *device_));
  EXPECT_EQ(ValueOrThrow(Compile(kernel, *device_)), program);

  // More groups than GL takes in one row.
  std::vector<uint8_t> bytes = RandomBytes(140'001, 1);
  const Tensor input = TensorOf(bytes);
  Tensor output(ElementType::kUInt8, input.shape());
  {
    const auto in = ValueOrThrow(input.Read<BufferView>(*storages_));
    const auto out = ValueOrThrow(output.Write<BufferView>(*storages_));
    const Launch launch = {program.get(), {in.binding(), out.binding()}, {140'001}, 70'001};
    WEFT_ASSERT_OK(device_->Dispatch({&launch, 1}));
  }
  std::ranges::reverse(bytes);
  for (uint8_t& byte : bytes) byte += 3;
  EXPECT_TRUE(ReadBytes(output) == bytes);
}

TEST_P(KernelTest, ProgramsAreKeptOnDiskAndRebuiltWhenDamaged) {
  namespace fs = std::filesystem;
  const fs::path directory = fs::path(testing::TempDir()) / "programs";
  fs::remove_all(directory);
  const auto compilations = [&](const fs::path& cache) {
    const auto gpu = ValueOrThrow(Gpu::Create({.api = GetParam(), .program_cache = cache}));
    const Placement packed = ValueOrThrow(gpu->GetPlacement()).With({Layout::Kind::kPhwc4});
    EXPECT_THAT(ReadBytes(OnlyAt(packed, TensorOf({1, 2, 3}))), testing::ElementsAre(1, 2, 3));
    return gpu->Stats().programs_compiled;
  };
  const int64_t programs = compilations(directory);
  EXPECT_GT(programs, 0);
  EXPECT_EQ(compilations(directory), 0);

  const fs::path file = *fs::directory_iterator(directory);
  const int64_t size = fs::file_size(file);
  std::fstream(file).seekp(size - 20) << "a few wrong bytes";
  EXPECT_EQ(compilations(directory), 1);
  fs::resize_file(file, size / 2);
  EXPECT_EQ(compilations(directory), 1);
  EXPECT_EQ(compilations(directory), 0);
  EXPECT_EQ(compilations(file / "not a directory"), programs);
}

TEST_P(KernelTest, AnExchangeMovesEveryByteBothWays) {
  Driver& driver = device_->driver();
  const auto queue = ValueOrThrow(driver.NewQueue());
  const std::vector<uint8_t> first = RandomBytes(1'000'003, 1);
  const std::vector<uint8_t> second = RandomBytes(700'001, 2);
  const auto pinned = [&](const std::vector<uint8_t>& bytes) {
    auto memory = ValueOrThrow(driver.NewPinned(std::ssize(bytes)));
    std::memcpy(memory->data(), bytes.data(), bytes.size());
    return memory;
  };
  const auto a = pinned(first);
  const auto b = pinned(second);
  const auto a_back = pinned(std::vector<uint8_t>(first.size()));
  const auto b_back = pinned(std::vector<uint8_t>(second.size()));
  const auto a_buffer = ValueOrThrow(driver.NewBuffer(std::ssize(first), nullptr));
  const auto b_buffer = ValueOrThrow(driver.NewBuffer(std::ssize(second), second.data()));
  const auto there_and_back = [&]() -> absl::Status {
    WEFT_RETURN_IF_ERROR(queue->Exchange({*a, *a_buffer, std::ssize(first)},
                                         {*b_back, *b_buffer, std::ssize(second)}));
    return queue->Exchange({*b, *b_buffer, std::ssize(second)},
                           {*a_back, *a_buffer, std::ssize(first)});
  };
  WEFT_ASSERT_OK(ValueOrThrow(queue->Submit({}, there_and_back))->Wait());
  EXPECT_EQ(std::memcmp(a_back->data(), first.data(), first.size()), 0);
  EXPECT_EQ(std::memcmp(b_back->data(), second.data(), second.size()), 0);
}

TEST_P(KernelTest, FaultsAreStatuses) {
  DebugMessagesFrom([&] {
    EXPECT_THAT(Compile({.body = "uint x = misspelt;"}, *device_),
                StatusIs(kInvalidArgument, HasSubstr("misspelt")));
  });
  const int64_t limit = device_->limits().binding_bytes;
  const Launch launch = {.bindings = {{nullptr, Access::kRead, limit + 16}}};
  EXPECT_THAT(device_->Dispatch({&launch, 1}),
              StatusIs(kResourceExhausted, AllOf(HasSubstr(std::to_string(limit + 16)),
                                                 HasSubstr(std::to_string(limit)))));
}

}  // namespace
}  // namespace weft::internal
