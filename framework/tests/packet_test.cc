// The value types: statuses, timestamps and packets.

#include "weft/framework/packet.h"

#include <memory>
#include <mutex>
#include <stdexcept>

#include "weft/framework/graph_source.h"
#include "weft/framework/testing/status_matchers.h"

namespace weft {
namespace {

using absl::StatusCode;

absl::StatusOr<std::unique_ptr<int>> Half(int n) {
  if (n % 2 != 0) return InvalidArgument() << n << " is odd";
  return std::make_unique<int>(n / 2);
}

absl::StatusOr<int> Eighth(int n) {
  WEFT_RET_CHECK(n >= 0) << "got " << n;
  WEFT_ASSIGN_OR_RETURN(auto half, Half(n));
  WEFT_ASSIGN_OR_RETURN(auto quarter, Half(*half), _ << "half of " << n);
  WEFT_RETURN_IF_ERROR(Half(*quarter).status()) << "quarter of " << n;
  return *quarter / 2;
}

TEST(Status, MacrosKeepTheCodeAndPrependContext) {
  WEFT_ASSERT_OK_AND_ASSIGN(const int eighth, Eighth(16));
  EXPECT_EQ(eighth, 2);
  EXPECT_THAT(Eighth(1), StatusIs(StatusCode::kInvalidArgument, "1 is odd"));
  EXPECT_THAT(Eighth(2), StatusIs(StatusCode::kInvalidArgument, "half of 2: 1 is odd"));
  EXPECT_THAT(Eighth(4), StatusIs(StatusCode::kInvalidArgument, "quarter of 4: 1 is odd"));
  EXPECT_THAT(Eighth(-8), StatusIs(StatusCode::kInternal, "got -8: check failed: n >= 0"));
}

TEST(Status, ExceptionsBecomeStatuses) {
  const auto caught = [](const auto& exception) {
    try {
      std::rethrow_exception(std::make_exception_ptr(exception));
    } catch (...) {
      return CurrentExceptionStatus();
    }
  };
  EXPECT_THAT(caught(StatusError(NotFound() << "x")), StatusIs(StatusCode::kNotFound, "x"));
  EXPECT_THAT(caught(std::runtime_error("y")), StatusIs(StatusCode::kUnknown, "exception: y"));
  EXPECT_EQ(caught(7).code(), StatusCode::kUnknown);
}

TEST(Timestamp, StepsOverTheSpecialValues) {
  EXPECT_EQ(Timestamp(-1).NextAllowedInStream(), Timestamp(0));
  EXPECT_EQ(Timestamp::Unstarted().NextAllowedInStream(), Timestamp::Min());
  EXPECT_EQ(Timestamp::PreStream().NextAllowedInStream(), Timestamp::OneOverPostStream());
  EXPECT_EQ(Timestamp::Max().NextAllowedInStream(), Timestamp::OneOverPostStream());
  EXPECT_TRUE((Timestamp::Max() - 1).HasNextAllowedInStream());
  EXPECT_TRUE(Timestamp::Unstarted().HasNextAllowedInStream());
  EXPECT_FALSE(Timestamp::PreStream().HasNextAllowedInStream());
  EXPECT_FALSE(Timestamp::Max().HasNextAllowedInStream());
  EXPECT_EQ(Timestamp::Min().PreviousAllowedInStream(), Timestamp::Unstarted());
  EXPECT_EQ(Timestamp::PostStream().PreviousAllowedInStream(), Timestamp::Unstarted());
  EXPECT_EQ(Timestamp::Done().PreviousAllowedInStream(), Timestamp::Max());
  EXPECT_EQ(Timestamp::Max().DebugString(), "Timestamp::Max()");
}

TEST(Timestamp, ArithmeticSaturatesAndRefusesSpecialValues) {
  EXPECT_EQ(Timestamp(5) + INT64_MAX, Timestamp::Max());
  EXPECT_EQ(Timestamp::Min() - 1, Timestamp::Min());
  EXPECT_EQ(Timestamp(5) - Timestamp(7), TimestampDiff(-2));
  EXPECT_EQ(Timestamp::FromSeconds(1.0000006), Timestamp(1'000'001));
  EXPECT_THROW(Timestamp::Done() + 1, StatusError);
  EXPECT_THROW(Timestamp{INT64_MAX}, StatusError);
}

TEST(Packet, CopiesShareThePayloadAndKnowItsType) {
  const Packet packet = MakePacket<std::vector<std::string>>(2, "abc");
  const Packet stamped = packet.At(Timestamp(3));
  EXPECT_EQ(packet, stamped);
  EXPECT_EQ(packet.Timestamp(), Timestamp::Unset());
  EXPECT_EQ(stamped.DebugString(), "packet of std::vector<std::string> at 3");
  EXPECT_EQ(stamped.PayloadBytes(), 6);
  EXPECT_THROW(packet.Get<int>(), StatusError);
  EXPECT_THROW(packet.GetProtoMessageLite(), StatusError);
  EXPECT_THROW(Packet().Get<int>(), StatusError);
}

TEST(Packet, MessagesCountWhatTheyHold) {
  std::vector<NodeConfig> messages(2);
  messages[1].set_name(std::string(10'000, 'x'));
  EXPECT_GT(MakePacket<std::vector<NodeConfig>>(messages).PayloadBytes(), 10'000);
}

TEST(Packet, OnlyTheSoleOwnerConsumes) {
  Packet packet = MakePacket<std::string>("text");
  Packet copy = packet;
  EXPECT_EQ(packet.Consume<std::string>().status().code(), StatusCode::kFailedPrecondition);
  bool was_copied = false;
  EXPECT_EQ(**copy.ConsumeOrCopy<std::string>(&was_copied), "text");
  EXPECT_TRUE(was_copied);
  EXPECT_EQ(**packet.Consume<std::string>(), "text");
  EXPECT_TRUE(packet.IsEmpty());
  WEFT_EXPECT_OK(MakePacket<std::mutex>().Consume<std::mutex>());
}

TEST(Packet, AForeignPayloadIsCleanedUpAfterItsLastUser) {
  const int value = 4;
  bool cleaned = false;
  Packet packet = PointToForeign(&value, [&] { cleaned = true; });
  EXPECT_FALSE(packet.Consume<int>().ok());
  std::shared_ptr<const int> shared = *packet.Share<int>();
  packet = Packet();
  EXPECT_EQ(shared.get(), &value);
  EXPECT_FALSE(cleaned);
  shared.reset();
  EXPECT_TRUE(cleaned);
}

}  // namespace
}  // namespace weft
