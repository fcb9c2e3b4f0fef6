#include "weft/formats/tensor.h"

#include <atomic>
#include <cstring>
#include <functional>
#include <latch>
#include <random>
#include <thread>

#include "weft/formats/image.h"
#include "weft/formats/memory/pool.h"
#include "weft/formats/testing/storage_contract.h"
#include "weft/framework/conversion.h"
#include "weft/framework/testing/status_matchers.h"

namespace weft {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using enum absl::StatusCode;

// A device whose calls fail on cue, at once or only when the result is used.
class FakeStorage final : public Storage {
 public:
  std::string_view name() const override { return "FAKE"; }

  absl::StatusOr<std::shared_ptr<Allocation>> Allocate(const TensorSpec& spec,
                                                       const Layout&) override {
    return Make(spec, nullptr);
  }
  absl::StatusOr<std::shared_ptr<Allocation>> Upload(const TensorSpec& spec,
                                                     const HostAllocation& source,
                                                     const Layout&) override {
    ++uploads;
    during_upload();
    return Make(spec, source.data());
  }
  absl::StatusOr<std::shared_ptr<HostAllocation>> Download(const TensorSpec& spec,
                                                           const Replica& source) override {
    ++downloads;
    return Make(spec, static_cast<const Memory&>(*source.allocation).data());
  }
  absl::StatusOr<std::shared_ptr<Allocation>> Copy(const TensorSpec& spec, const Replica& source,
                                                   const Layout&) override {
    return Make(spec, static_cast<const Memory&>(*source.allocation).data());
  }

  std::atomic<int> uploads = 0;
  std::atomic<int> downloads = 0;
  std::function<bool()> fails_now = [] { return false; };
  std::function<bool()> fails_later = [] { return false; };
  std::function<void()> during_upload = [] {};

 private:
  struct Memory final : HostAllocation {
    absl::Status BeginAccess(Access) override { return arrival; }
    std::byte* data() const override { return static_cast<HostAllocation&>(*block).data(); }

    std::shared_ptr<Allocation> block;
    absl::Status arrival;
  };

  absl::StatusOr<std::shared_ptr<Memory>> Make(const TensorSpec& spec,
                                               const std::byte* from) const {
    if (fails_now()) return ResourceExhausted() << "on cue";
    auto memory = std::make_shared<Memory>();
    WEFT_ASSIGN_OR_RETURN(memory->block, Placement::Host().storage->Allocate(spec, Layout()));
    std::memset(memory->data(), 0xee, spec.bytes);
    if (from != nullptr && fails_later()) {
      memory->arrival = absl::DataLossError("on cue");
    } else if (from != nullptr) {
      std::memcpy(memory->data(), from, spec.bytes);
    }
    return memory;
  }
};

INSTANTIATE_TEST_SUITE_P(Host, StorageContract, testing::Values(+[] { return Placement::Host(); }));
INSTANTIATE_TEST_SUITE_P(Fake, StorageContract, testing::Values(+[] {
                           return Placement{std::make_shared<FakeStorage>()};
                         }));

TEST(ShapeTest, ReadsLikeMediaPipes) {
  const Tensor::Shape shape = std::vector<int>{2, 3, 4};
  EXPECT_EQ(shape, (Shape{2, 3, 4}));
  EXPECT_EQ(shape.dims.size(), 3);
  EXPECT_EQ(shape.dims[1], 3);
  EXPECT_EQ(shape.num_elements(), 24);
  EXPECT_EQ(shape.ToString(), "[2, 3, 4]");
  EXPECT_EQ(Shape().num_elements(), 1);
}

TEST(ShapeTest, RefusesWhatCannotBeATensor) {
  EXPECT_THAT(Shape::Create(std::vector<int64_t>(9, 1)),
              StatusIs(kInvalidArgument, HasSubstr("rank limit of 8")));
  EXPECT_THROW(Shape(std::vector<int>(9, 1)), StatusError);
  EXPECT_THAT(Tensor::Create(ElementType::kUInt8, {2, -1}),
              StatusIs(kInvalidArgument, HasSubstr("negative")));
  EXPECT_THAT(Tensor::Create(ElementType::kUInt8, {0, 1LL << 32, 1LL << 32}),
              StatusIs(kInvalidArgument, HasSubstr("overflows")));
  EXPECT_THAT(Tensor::Create(ElementType::kFloat64, {1LL << 62}),
              StatusIs(kResourceExhausted, HasSubstr("17179869184")));
  EXPECT_EQ(Tensor(ElementType::kFloat32, {1 << 16, 1 << 15}).bytes(), 1LL << 33);
}

class CoherenceTest : public testing::Test {
 protected:
  const std::shared_ptr<FakeStorage> fake_ = std::make_shared<FakeStorage>();
  const Placement device_ = {fake_};
  Tensor tensor_ = TensorOf({1, 2, 3});
};

TEST_F(CoherenceTest, MisuseIsAStatus) {
  const Tensor unwritten(ElementType::kFloat32, {2});
  EXPECT_THAT(unwritten.Read<HostView>(),
              StatusIs(kFailedPrecondition, HasSubstr("never written")));
  EXPECT_THROW(unwritten.GetCpuReadView(), StatusError);
  EXPECT_THAT(Tensor().Write<HostView>(), StatusIs(kFailedPrecondition, HasSubstr("moved from")));
  {
    const auto first = tensor_.GetCpuReadView();
    WEFT_EXPECT_OK(tensor_.Read<HostView>());
    EXPECT_THAT(tensor_.Write<HostView>(), StatusIs(kFailedPrecondition, HasSubstr("still open")));
  }
  const auto writing = tensor_.GetCpuWriteView();
  EXPECT_THAT(tensor_.Read<HostView>(), StatusIs(kFailedPrecondition, HasSubstr("write view")));
}

TEST_F(CoherenceTest, OnlyMediaPipesTwoViewsMayOverlap) {
  {
    const auto writing = tensor_.GetCpuWriteView();
    writing.buffer<uint8_t>()[0] = 9;
    EXPECT_EQ(tensor_.GetCpuReadView().buffer<uint8_t>()[0], 9);
    EXPECT_THAT(tensor_.WithHome(device_), StatusIs(kFailedPrecondition, HasSubstr("write view")));
  }
  const auto writing = tensor_.Write<HostView>();
  EXPECT_THROW(tensor_.GetCpuReadView(), StatusError);
}

TEST_F(CoherenceTest, AConsumerCannotChangeAPacketThatOthersShare) {
  const Tensor made(ElementType::kUInt8, {1});
  made.GetCpuWriteView().buffer<uint8_t>()[0] = 1;
  EXPECT_THROW(made.GetCpuWriteView(), StatusError);
  EXPECT_THAT(ReadBytes(made), ElementsAre(1));
}

TEST_F(CoherenceTest, TransfersOnlyWhatIsStale) {
  WEFT_ASSERT_OK_AND_ASSIGN(tensor_, tensor_.WithHome(device_));
  WEFT_ASSERT_OK(tensor_.Read<PlacementView>(device_));
  EXPECT_THAT(ReadBytes(tensor_), ElementsAre(1, 2, 3));
  EXPECT_EQ(tensor_.home(), device_);
  EXPECT_EQ(fake_->uploads, 1);
  EXPECT_EQ(fake_->downloads, 0);

  tensor_.GetCpuWriteView().buffer<uint8_t>()[1] = 9;
  EXPECT_FALSE(tensor_.IsCurrent(device_));
  tensor_ = OnlyAt(device_, std::move(tensor_));
  for (int read = 0; read < 2; ++read) EXPECT_THAT(ReadBytes(tensor_), ElementsAre(1, 9, 3));
  EXPECT_EQ(fake_->uploads, 2);
  EXPECT_EQ(fake_->downloads, 1);
}

TEST_F(CoherenceTest, AWriteNeverChangesAnotherHandleOrView) {
  WEFT_ASSERT_OK_AND_ASSIGN(Tensor other, tensor_.Reshape({3, 1}));
  EXPECT_TRUE(other.SharesContentsWith(tensor_));
  EXPECT_THROW(other.GetCpuWriteView(), StatusError);
  other.Update<HostView>()->buffer<uint8_t>()[0] = 7;
  EXPECT_THAT(ReadBytes(other), ElementsAre(7, 2, 3));
  EXPECT_THAT(ReadBytes(tensor_), ElementsAre(1, 2, 3));

  absl::StatusOr<HostView::Reader> view;
  std::jthread([&] { view = tensor_.Read<HostView>(); }).join();
  std::ranges::fill(tensor_.Write<HostView>()->elements<uint8_t>(), 0);
  EXPECT_THAT(view->elements<uint8_t>().front(), 1);
}

TEST_F(CoherenceTest, AFailedTransferLeavesTheEarlierCopy) {
  fake_->fails_now = [] { return true; };
  EXPECT_THAT(tensor_.Update<PlacementView>(device_),
              StatusIs(kResourceExhausted, AllOf(HasSubstr("HOST to FAKE"), HasSubstr("on cue"))));
  EXPECT_THAT(tensor_.Write<PlacementView>(device_), StatusIs(kResourceExhausted, "on cue"));
  EXPECT_FALSE(tensor_.IsCurrent(device_));
  EXPECT_TRUE(tensor_.home().on_host());
  EXPECT_THAT(ReadBytes(tensor_), ElementsAre(1, 2, 3));
}

TEST_F(CoherenceTest, ReadersShareOneTransfer) {
  fake_->during_upload = [] { std::this_thread::sleep_for(std::chrono::milliseconds(20)); };
  const auto read = [&] { WEFT_EXPECT_OK(tensor_.Read<PlacementView>(device_)); };
  std::jthread other(read);
  read();
  other.join();
  EXPECT_EQ(fake_->uploads, 1);
}

TEST_F(CoherenceTest, AStalledTransferHoldsUpNoReaderElsewhere) {
  std::latch stalled(1);
  std::latch released(1);
  fake_->during_upload = [&] {
    stalled.count_down();
    released.wait();
  };
  const std::jthread other([&] { WEFT_EXPECT_OK(tensor_.Read<PlacementView>(device_)); });
  stalled.wait();
  EXPECT_THAT(ReadBytes(tensor_), ElementsAre(1, 2, 3));
  released.count_down();
}

TEST_F(CoherenceTest, EveryReadSeesTheLastWriteThroughFailures) {
  std::mt19937 random(5);  // NOLINT(bugprone-random-generator-seed): a failure must repeat.
  const auto second = std::make_shared<FakeStorage>();
  const Placement places[] = {Placement::Host(), device_, {second}};
  for (FakeStorage* storage : {fake_.get(), second.get()}) {
    storage->fails_now = storage->fails_later = [&] { return random() % 7 == 0; };
  }
  std::vector<std::pair<Tensor, uint8_t>> handles(3, {TensorOf({0}), 0});
  int successes = 0;
  for (int step = 0; step < 5000; ++step) {
    auto& [tensor, expected] = handles[random() % 3];
    const Placement& place = places[random() % 3];
    const int action = random() % 5;
    if (action == 0) handles[random() % 3] = {tensor, expected};
    if (action == 1) tensor.WithHome(place).IgnoreError();
    if (action < 2) continue;
    const absl::StatusOr<Lease> lease = action == 2   ? tensor.Read<PlacementView>(place)
                                        : action == 3 ? tensor.Update<PlacementView>(place)
                                                      : tensor.Write<PlacementView>(place);
    if (!lease.ok()) continue;
    ++successes;
    std::byte& value = *static_cast<HostAllocation&>(lease->allocation()).data();
    ASSERT_TRUE(action == 4 || value == std::byte{expected}) << "step " << step;
    if (action != 2) value = std::byte{expected = step % 200};
  }
  EXPECT_GT(successes, 2000);
}

TEST(PoolTest, ReusesBlocksAndDropsTheOldestOverItsBudget) {
  internal::Pool<int> pool(200);
  int made = 0;
  const auto take = [&](int64_t bytes) {
    return *pool.Take(
        bytes, bytes, [&] { return absl::StatusOr<std::unique_ptr<int>>(new int(++made)); },
        [](int /*idle*/) { return false; });
  };
  EXPECT_EQ(*take(100), 1);
  EXPECT_EQ(*take(100), 1);
  EXPECT_EQ(*take(90), 2);
  EXPECT_EQ(*take(80), 3);
  EXPECT_EQ(*take(90), 2);
  EXPECT_EQ(*take(100), 4);
}

TEST(ImageTest, ConvertsOnEdgesWithoutACopy) {
  WEFT_ASSERT_OK_AND_ASSIGN(const Image image, Image::Create(PixelFormat::kBgra, 5, 2));
  const auto* to_tensor = internal::FindConversion(kTypeId<Image>, kTypeId<Tensor>);
  const auto* to_image = internal::FindConversion(kTypeId<Tensor>, kTypeId<Image>);
  ASSERT_TRUE(to_tensor != nullptr && to_image != nullptr);
  WEFT_ASSERT_OK_AND_ASSIGN(const Packet tensor, (*to_tensor)(MakePacket<Image>(image)));
  EXPECT_EQ(tensor.Get<Tensor>().shape(), (Shape{2, 5, 4}));
  WEFT_ASSERT_OK_AND_ASSIGN(const Packet back, (*to_image)(tensor));
  EXPECT_EQ(back.Get<Image>().format(), PixelFormat::kBgra);
  EXPECT_TRUE(back.Get<Image>().tensor().SharesContentsWith(image.tensor()));
}

TEST(ImageTest, KeepsItsFormatOnlyWithItsChannels) {
  WEFT_ASSERT_OK_AND_ASSIGN(const Image image, Image::Create(PixelFormat::kBgra, 6, 2));
  EXPECT_EQ(image.tensor().Reshape({1, 12, 4})->pixel_format(), PixelFormat::kBgra);
  EXPECT_EQ(Image::FromTensor(*image.tensor().Reshape({4, 4, 3}))->format(), PixelFormat::kRgb);
  EXPECT_THAT(Image::FromTensor(*image.tensor().Reshape({4, 2, 6})),
              StatusIs(kInvalidArgument, HasSubstr("[4, 2, 6] is not an image")));
  EXPECT_THAT(Image::Create(PixelFormat::kRgb, 32769, 1),
              StatusIs(kInvalidArgument, HasSubstr("32768")));
}

}  // namespace
}  // namespace weft
