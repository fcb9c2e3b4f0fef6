// Statuses, logging and the small utilities, used as MediaPipe's users do.

#include <atomic>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "absl/base/no_destructor.h"
#include "absl/base/nullability.h"
#include "absl/flags/flag.h"
#include "absl/functional/overload.h"
#include "absl/log/absl_check.h"
#include "absl/log/absl_log.h"
#include "absl/log/check.h"
#include "absl/log/die_if_null.h"
#include "absl/log/globals.h"
#include "absl/log/initialize.h"
#include "absl/log/log.h"
#include "absl/random/random.h"
#include "absl/status/status_macros.h"
#include "absl/status/status_matchers.h"
#include "absl/synchronization/mutex.h"
#include "mediapipe/framework/deps/file_path.h"
#include "mediapipe/framework/deps/mathutil.h"
#include "mediapipe/framework/deps/monotonic_clock.h"
#include "mediapipe/framework/formats/location.h"
#include "mediapipe/framework/formats/rect.pb.h"
#include "mediapipe/framework/port/canonical_errors.h"
#include "mediapipe/framework/port/file_helpers.h"
#include "mediapipe/framework/port/gmock.h"
#include "mediapipe/framework/port/gtest-spi.h"
#include "mediapipe/framework/port/logging.h"
#include "mediapipe/framework/port/map_util.h"
#include "mediapipe/framework/port/parse_text_proto.h"
#include "mediapipe/framework/port/ret_check.h"
#include "mediapipe/framework/port/threadpool.h"
#include "mediapipe/util/resource_util.h"

#if __has_include("absl/log/log_sink_registry.h")
#include "absl/log/log_sink_registry.h"
#endif

ABSL_FLAG(int, ported_limit, 3, "Shows that Abseil's flags link.");

namespace mediapipe {
namespace {

using ::testing::AllOf;
using ::testing::AnyOf;
using ::testing::ElementsAre;
using ::testing::EndsWith;
using ::testing::Gt;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::Pointwise;
using ::testing::StartsWith;
using enum absl::StatusCode;

absl::StatusOr<int> Half(int n) {
  if (n % 2 != 0) return ::mediapipe::InvalidArgumentErrorBuilder(MEDIAPIPE_LOC) << n << " is odd";
  return n / 2;
}

TEST(StatusMacros, AddTextAfterTheMessageUnlessToldOtherwise) {
  const auto annotated = [](int n) -> ::mediapipe::Status {
    MP_RETURN_IF_ERROR(Half(n).status()) << "while halving";
    return ::mediapipe::OkStatus();
  };
  const auto prepended = []() -> absl::StatusOr<int> {
    ABSL_RETURN_IF_ERROR(Half(3).status()).SetPrepend() << "size: ";
    return 0;
  };
  MP_EXPECT_OK(annotated(2));
  EXPECT_EQ(annotated(3), absl::InvalidArgumentError("3 is odd; while halving"));
  EXPECT_EQ(prepended().status(), absl::InvalidArgumentError("size: 3 is odd"));
  EXPECT_EQ(Status(StatusBuilder(Half(3).status()).SetAppend() << "!").message(), "3 is odd!");
#ifndef ABSL_STATUS_STATUS_BUILDER_H_  // Abseil's own builder takes no manipulators.
  EXPECT_EQ(Status(StatusBuilder(kAborted) << "text" << std::flush).message(), "text");
#endif
  MP_EXPECT_OK(StatusBuilder(OkStatus(), MEDIAPIPE_LOC) << "ignored");
}

TEST(StatusMacros, ABuilderKeepsPayloadsAndItsCopiesAreIndependent) {
  absl::Status cause = absl::AbortedError("gone");
  cause.SetPayload("url", absl::Cord("data"));
  StatusBuilder builder = StatusBuilder(cause) << "a";
  const StatusBuilder copy = builder;
  builder << "b";
  EXPECT_THAT(Status(copy), StatusIs(kAborted, "gone; a"));
  EXPECT_THAT(Status(builder), StatusIs(kAborted, "gone; ab"));
  EXPECT_EQ(Status(builder).GetPayload("url"), "data");
  EXPECT_EQ(builder.With([](const StatusBuilder& self) { return self.code(); }), kAborted);
}

TEST(StatusMacros, AssignToEveryKindOfTarget) {
  const auto run = [](int n) -> absl::StatusOr<int> {
    using Pair = absl::StatusOr<std::pair<int, int>>;
    const auto map = std::make_unique<std::map<int, int>>();
    ASSIGN_OR_RETURN(const int half, Half(n));
    MP_ASSIGN_OR_RETURN((*map)[0], Half(half), _ << "twice");
    ABSL_ASSIGN_OR_RETURN((auto [a, b]), Pair(std::pair(10, 20)));
    MP_ASSIGN_OR_RETURN(auto owned,
                        absl::StatusOr<std::unique_ptr<int>>(std::make_unique<int>(100)));
    return (*map)[0] + a + b + *owned;
  };
  EXPECT_THAT(run(4), IsOkAndHolds(131));
  EXPECT_THAT(run(1), StatusIs(kInvalidArgument, "1 is odd"));
  EXPECT_THAT(run(2), StatusIs(kInvalidArgument, "1 is odd; twice"));
}

TEST(RetCheck, FailsWithInternalAndSaysWhereAndWhat) {
  const auto check = [](int n) -> absl::Status {
    RET_CHECK(n >= 0) << "negative";
    RET_CHECK_NE(n, 2);
    RET_CHECK_LT(n, 100).SetCode(kOutOfRange) << "large";
    RET_CHECK_OK(Half(n).status());
    if (n == 4) RET_CHECK_FAIL() << "four";
    return absl::OkStatus();
  };
  MP_EXPECT_OK(check(0));
  EXPECT_THAT(check(-1), StatusIs(kInternal, AllOf(StartsWith("RET_CHECK failure ("),
                                                   HasSubstr("support_test.cc:"),
                                                   EndsWith(") n >= 0 negative"))));
  EXPECT_THAT(check(2), StatusIs(kInternal, HasSubstr("(n)!=(2)")));
  EXPECT_THAT(check(100), StatusIs(kOutOfRange, EndsWith("large")));
  EXPECT_THAT(check(3), StatusIs(kInternal, HasSubstr("returned INVALID_ARGUMENT: 3 is odd")));
  EXPECT_THAT(check(4).message(), EndsWith(") four"));
}

TEST(Matchers, TellStatusesApart) {
  EXPECT_THAT(Half(2), AllOf(absl_testing::IsOk(), IsOkAndHolds(Gt(0)), Not(IsOkAndHolds(2))));
  EXPECT_THAT(Half(1), AllOf(Not(IsOk()), Not(IsOkAndHolds(0)),
                             StatusIs(AnyOf(kInvalidArgument, kUnknown))));
  EXPECT_THAT(Half(1), Not(AnyOf(StatusIs(kNotFound), StatusIs(kInvalidArgument, "even"))));
  MP_ASSERT_OK_AND_ASSIGN(const int half, Half(8));
  EXPECT_EQ(half, 4);
  EXPECT_NONFATAL_FAILURE(MP_EXPECT_OK(Half(1)) << "context", "1 is odd");
  EXPECT_FATAL_FAILURE({ MP_ASSERT_OK_AND_ASSIGN(std::ignore, Half(1)); }, "1 is odd");
}

TEST(Matchers, CompareMessages) {
  const auto rect = ParseTextProtoOrDie<Rect>("x_center: 1 y_center: 2 height: 3 width: 4");
  Rect wider = rect;
  wider.set_width(5);
  EXPECT_THAT(rect, AllOf(EqualsProto(rect), Not(EqualsProto(wider))));
  EXPECT_THAT(wider, EqualsProto("x_center: 1 y_center: 2 height: 3 width: 5"));
  EXPECT_THAT(std::vector({rect, wider}), Pointwise(EqualsProto(), {rect, wider}));
  EXPECT_THAT(std::vector({rect, wider}), Not(Pointwise(EqualsProto(), {rect, rect})));
}

TEST(StringView, MixesWithTheStandardOne) {
  constexpr absl::string_view kAbseil = "text";
  constexpr std::string_view kStandard = kAbseil;
  static_assert(absl::string_view(kStandard) == "text" && kStandard == kAbseil);
  EXPECT_TRUE(absl::EndsWith(kStandard, "xt"));
  EXPECT_NE(kAbseil, kStandard.substr(1));
  EXPECT_EQ(std::string(kAbseil).append(kAbseil), "texttext");
  EXPECT_THAT(kAbseil, AllOf(StartsWith("t"), Not(EndsWith("x")), ::testing::MatchesRegex("t.*t"),
                             ::testing::StrEq("text")));
  EXPECT_EQ(::testing::PrintToString(kAbseil), "\"text\"");
}

// Abseil has had a log of its own since 2023. Before that, its macros write to glog.
#if ABSL_LTS_RELEASE_VERSION >= 20230125

class Logging : public ::testing::Test, public absl::LogSink {
 protected:
  Logging() { absl::AddLogSink(this); }
  ~Logging() override { absl::RemoveLogSink(this); }

  void Send(const absl::LogEntry& entry) override {
    lines_.push_back(absl::LogSeverityName(entry.log_severity())[0] +
                     std::string(entry.text_message()));
  }

  std::vector<std::string> lines_;
};

#else

class Logging : public ::testing::Test, public google::LogSink {
 protected:
  Logging() { google::AddLogSink(this); }
  ~Logging() override { google::RemoveLogSink(this); }

  void send(google::LogSeverity severity, const char* /*path*/, const char* /*file*/, int /*line*/,
            const google::LogMessageTime& /*time*/, const char* text, size_t size) override {
    lines_.push_back(google::GetLogSeverityName(severity)[0] + std::string(text, size));
  }

  std::vector<std::string> lines_;
};

#endif

TEST_F(Logging, EachStatementCountsItsOwnTurns) {
  for (int i = 1; i <= 5; ++i) {
    if (i > 1) LOG_FIRST_N(WARNING, 1) << "first " << i;
    ABSL_LOG_EVERY_N(INFO, 4) << "fourth " << i;
    ABSL_LOG_IF_EVERY_POW_2(ERROR, i > 2) << "power " << i;
    ABSL_LOG_EVERY_N_SEC(INFO, 1e6) << "rare " << i;
  }
  EXPECT_THAT(lines_,
              ElementsAre("Ifourth 1", "Irare 1", "Wfirst 2", "Epower 3", "Epower 4", "Ifourth 5"));
}

TEST_F(Logging, FollowsLevels) {
  ABSL_LOG(LEVEL(absl::LogSeverity::kWarning)) << absl::string_view("chosen");
  const int former = absl::SetGlobalVLogLevel(1);
  ABSL_VLOG(1) << "shown";
  ABSL_VLOG(2) << "hidden";
  absl::SetGlobalVLogLevel(former);
  EXPECT_THAT(lines_, ElementsAre("Wchosen", "Ishown"));
}

TEST(CheckDeathTest, EndsTheProcessWithTheOperands) {
  int evaluations = 0;
  ABSL_CHECK_EQ(++evaluations, 1) << ++evaluations;
  CHECK_OK(Half(2));
  const absl::Nonnull<int*> counted = CHECK_NOTNULL(&evaluations);
  int* absl_nonnull same = ABSL_DIE_IF_NULL(counted);
  EXPECT_EQ(*same, 1);
  ABSL_DCHECK_EQ(++evaluations, 2);
  EXPECT_EQ(evaluations, 1 + DCHECK_IS_ON());

  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_DEATH(CHECK_EQ(evaluations, 7) << "why", "\\(. vs. 7\\) why");
#if ABSL_LTS_RELEASE_VERSION != 20240722  // Its own checks cannot print an enum.
  enum class Side { kLeft, kRight };
  EXPECT_DEATH(CHECK_EQ(Side::kLeft, Side::kRight) << "why", "\\(0 vs. 1\\) why");
#endif
  EXPECT_DEATH(ABSL_CHECK_OK(Half(1)), "1 is odd");
  EXPECT_DEATH(ParseTextProtoOrDie<Rect>("depth: 1"), "not a mediapipe.Rect");
  const auto quit = [] {
    absl::InitializeLog();
    LOG(QFATAL) << "the end";
  };
  EXPECT_DEATH(quit(), "the end");
}

TEST(Files, SplitAndJoinPaths) {
  EXPECT_EQ(file::JoinPath("./", std::string("/a/"), "", absl::string_view("b.txt")), "./a/b.txt");
  EXPECT_EQ(file::Dirname("/a"), "/");
  EXPECT_EQ(file::Dirname("a/b/c"), "a/b");
  EXPECT_EQ(file::Stem("a.b/c.tar.gz"), "c.tar");
  EXPECT_EQ(file::Extension("a.b/c.tar.gz"), "gz");
  EXPECT_EQ(file::Extension("a.b/c"), "");
}

TEST(Files, AreWrittenFoundAndRead) {
  const std::string folder = file::JoinPath(::testing::TempDir(), "ported/files");
  const std::string path = file::JoinPath(folder, "labels.txt");
  const std::string large(40000, 'x');
  MP_ASSERT_OK(file::RecursivelyCreateDir(folder));
  MP_ASSERT_OK(file::SetContents(path, large));
  MP_ASSERT_OK(file::AppendStringToFile(path, "y"));
  std::string contents = "stale";
  MP_ASSERT_OK(GetResourceContents(path, &contents));
  EXPECT_EQ(contents, large + "y");
  std::vector<std::string> paths;
  MP_ASSERT_OK(file::MatchFileTypeInDirectory(folder, ".txt", &paths));
  EXPECT_THAT(paths, ElementsAre(path));

  EXPECT_THAT(PathToResourceAsFile("absent"), StatusIs(kNotFound, HasSubstr("absent")));
  EXPECT_THAT(file::GetContents("absent", &contents), StatusIs(kNotFound));
  EXPECT_THAT(file::GetContents(folder, &contents), StatusIs(kFailedPrecondition));
  EXPECT_THAT(file::IsDirectory(path), StatusIs(kFailedPrecondition));
  EXPECT_THAT(file::SetContents("/dev/full", "x"), StatusIs(kResourceExhausted));
}

TEST(Geometry, BoxesIntersectAndBecomeMessages) {
  const Location location = Location::CreateRelativeBBoxLocation(0, 0, 0.5, 0.5);
  const Rectangle_f box = Location(location.ConvertToProto()).GetRelativeBBox();
  const Rectangle_f other(0.25, 0.25, 0.75, 0.5);
  EXPECT_EQ(box.Intersect(other), Rectangle_f(0.25, 0.25, 0.25, 0.25));
  EXPECT_EQ(box.Union(other).Area(), 0.75);
  EXPECT_EQ(Rectangle_f().Union(box), box);
  EXPECT_TRUE(box.Contains(0.5, 0));
  EXPECT_FALSE(box.Contains(other));
  EXPECT_FALSE(box.Intersects(Rectangle_f(0.75, 0, 1, 1)));
  EXPECT_THAT(
      Location::CreateBBoxLocation(Rectangle_i({4, 6}, {1, 2})).ConvertToProto(),
      EqualsProto("format: BOUNDING_BOX bounding_box { xmin: 1 ymin: 2 width: 3 height: 4 }"));
}

TEST(Geometry, ALocationConvertsForAPicture) {
  Location relative = Location::CreateRelativeBBoxLocation(0.25, 0.5, 0.5, 0.25);
  const Rectangle_i pixels(2, 8, 4, 4);
  EXPECT_EQ(relative.ConvertToBBox<Rectangle_i>(8, 16), pixels);
  EXPECT_EQ(Location::CreateBBoxLocation(pixels).ConvertToRelativeBBox(8, 16),
            relative.GetRelativeBBox());
  EXPECT_EQ(Location::CreateGlobalLocation().ConvertToBBox(8, 16), Rectangle_i(0, 0, 8, 16));
  relative.SetRelativeKeypoints({{0.5, 1}});
  EXPECT_EQ(relative.GetRelativeKeypoints().at(0), Point2_f(0.5, 1));
}

TEST(Utilities, RoundAndLookUp) {
  EXPECT_EQ(MathUtil::Round<int>(-2.5), -3);
  EXPECT_EQ(MathUtil::SafeRound<int>(1e20F), INT32_MAX);
  EXPECT_EQ(MathUtil::Clamp(0, 9, 12), 9);
  static absl::NoDestructor<std::map<std::string, int>> ages({{"a", 1}, {"b", 2}});
  EXPECT_FALSE(InsertIfNotPresent(ages.get(), "a", 5));
  EXPECT_EQ(FindOrDie(*ages, "a"), 1);
  EXPECT_EQ(FindOrNull(*ages, "c"), nullptr);
  EXPECT_EQ(FindWithDefault(*ages, "c", 7), 7);
  const absl::Overload is_int{[](int) { return true; }, [](float) { return false; }};
  EXPECT_FALSE(std::visit(is_int, std::variant<int, float>(1.0F)));
}

TEST(Utilities, AMonotonicClockWaitsForOneThatWentBack) {
  struct Backwards : Clock {
    absl::Time TimeNow() override { return absl::FromUnixSeconds(seconds--); }
    void Sleep(absl::Duration /*duration*/) override {}
    void SleepUntil(absl::Time /*time*/) override {}
    int seconds = 9;
  } backwards;
  const std::unique_ptr<Clock> clock(MonotonicClock::CreateMonotonicClock(&backwards));
  EXPECT_EQ(clock->TimeNow(), absl::FromUnixSeconds(9));
  EXPECT_EQ(clock->TimeNow(), absl::FromUnixSeconds(9));
}

TEST(Utilities, AThreadPoolFinishesItsTasks) {
  std::atomic<int> done = 0;
  {
    ThreadPool pool("test", 2);
    pool.StartWorkers();
    for (int i = 0; i < 50; ++i) pool.Schedule([&] { ++done; });
  }
  EXPECT_EQ(done, 50);
}

TEST(Utilities, TheRestOfAbseilLinks) {
  absl::Mutex mutex;
#if ABSL_LTS_RELEASE_VERSION >= 20250814
  const absl::MutexLock lock(mutex);
#else
  const absl::MutexLock lock(&mutex);
#endif
  absl::BitGen bits;
  EXPECT_LT(absl::Uniform(bits, 0, absl::GetFlag(FLAGS_ported_limit)), 3);
}

}  // namespace
}  // namespace mediapipe
