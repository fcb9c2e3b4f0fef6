// What needs files from other programs is tested through the command, in tools/.

#include <algorithm>
#include <bit>
#include <cmath>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <limits>
#include <random>
#include <sstream>
#include <vector>

#include "mediapipe/framework/formats/detection.pb.h"
#include "weft/formats/image.h"
#include "weft/framework/testing/status_matchers.h"
#include "weft/media/files.h"
#include "weft/media/io/overlap.h"

namespace weft::internal {
namespace {

namespace fs = std::filesystem;
using absl::StatusCode;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

MATCHER_P2(FailsWith, place, cause, "") {
  const std::string message(StatusOf(arg).message());
  *result_listener << message;
  return message.starts_with(place) && message.find(cause) != std::string::npos;
}

// Each test runs in an empty folder of its own.
class MediaTest : public ::testing::Test {
 protected:
  void SetUp() override {
    std::string folder = ::testing::TempDir() + "/XXXXXX";
    ASSERT_NE(mkdtemp(folder.data()), nullptr);
    fs::current_path(folder);
  }
};

void Put(const std::string& path, std::string_view contents) { std::ofstream(path) << contents; }

std::string Get(const std::string& path) {
  return (std::ostringstream() << std::ifstream(path).rdbuf()).str();
}

std::vector<std::string> Listing() {
  std::vector<std::string> names;
  for (const auto& entry : fs::directory_iterator(".")) names.push_back(entry.path().filename());
  std::ranges::sort(names);
  return names;
}

// A bound comes back as an empty packet.
absl::StatusOr<std::vector<Packet>> ReadAll(const std::string& path) {
  WEFT_ASSIGN_OR_RETURN(const auto reader, OpenReader(path));
  for (std::vector<Packet> packets;;) {
    WEFT_ASSIGN_OR_RETURN(const std::optional<StreamEvent> event, reader->Next());
    if (!event) return packets;
    packets.push_back(event->packet.At(event->time));
  }
}

absl::Status WriteAll(const std::string& path, const std::vector<Packet>& packets) {
  PendingOutputs pending;
  WEFT_ASSIGN_OR_RETURN(const auto writer, OpenWriter(path, pending));
  for (const Packet& packet : packets) WEFT_RETURN_IF_ERROR(writer->Write(packet));
  WEFT_RETURN_IF_ERROR(writer->Finish());
  return pending.Commit();
}

std::vector<int64_t> Times(const std::vector<Packet>& packets) {
  std::vector<int64_t> times(packets.size());
  std::ranges::transform(packets, times.begin(), [](auto& p) { return p.Timestamp().Value(); });
  return times;
}

std::vector<uint8_t> Bytes(const Tensor& tensor) {
  const auto view = tensor.GetCpuReadView();
  return {view.elements<uint8_t>().begin(), view.elements<uint8_t>().end()};
}

Packet Noise(ElementType type, const Shape& shape, int64_t time = 0) {
  Tensor tensor(type, shape);
  std::ranges::generate(tensor.GetCpuWriteView().elements<uint8_t>(), std::mt19937(time));
  return MakePacket<Tensor>(tensor).At(Timestamp(time));
}

Packet Picture(int64_t time = 0) { return Noise(ElementType::kUInt8, {6, 8, 3}, time); }

TEST_F(MediaTest, JsonlKeepsEveryPayload) {
  const std::string text = R"({"t": -9223372036854775805, "int": -2147483648}
{"t": 1, "int64": 9223372036854775807}
{"t": 2, "bool": true}
{"t": 3, "float": 0.1}
{"t": 4, "double": 0.30000000000000004}
{"t": 5, "string": "é \"quoted\"\n\u0000"}
{"t": 6, "floats": [-0.0, 16.0, 1e-45, 3.4028235e+38, "NaN", "-Infinity"]}
{"t": 7, "type": "mediapipe.Detection", "protos": [{"label_id":[4],"score":[0.9]}, {}]}
{"t": 8, "type": "mediapipe.Detection", "protos": []}
{"t": 9, "type": "mediapipe.Landmark", "proto": {"x":0.5}}
)";
  Put("in.jsonl", text);
  WEFT_ASSERT_OK_AND_ASSIGN(const auto packets, ReadAll("in.jsonl"));
  ASSERT_EQ(packets.size(), 10U);
  EXPECT_EQ(packets[0].Timestamp(), Timestamp::Min());
  EXPECT_EQ(packets[1].Get<int64_t>(), std::numeric_limits<int64_t>::max());
  EXPECT_EQ(packets[3].Get<float>(), 0.1F);
  EXPECT_EQ(packets[7].Get<std::vector<mediapipe::Detection>>()[0].score(0), 0.9F);
  WEFT_ASSERT_OK(WriteAll("out.jsonl", packets));
  EXPECT_EQ(Get("out.jsonl"), text);
}

TEST_F(MediaTest, JsonlFloatsComeBackExactly) {
  std::vector<float> values = {7.038531e-26F};
  // NOLINTNEXTLINE(bugprone-random-generator-seed): a failure must repeat.
  for (std::mt19937 random(1); values.size() < 10'000;) {
    const auto value = std::bit_cast<float>(static_cast<uint32_t>(random()));
    if (!std::isnan(value)) values.push_back(value);
  }
  const Packet packet = MakePacket<std::vector<float>>(values).At(Timestamp::PostStream());
  WEFT_ASSERT_OK(WriteAll("a.jsonl", {packet}));
  WEFT_ASSERT_OK_AND_ASSIGN(const auto packets, ReadAll("a.jsonl"));
  EXPECT_EQ(packets.at(0).Timestamp(), Timestamp::PostStream());
  EXPECT_EQ(packets.at(0).Get<std::vector<float>>(), values);
}

TEST_F(MediaTest, JsonlTakesBoundsAndTextAsEditorsSaveIt) {
  Put("A.JSONL", "\xEF\xBB\xBF{\"t\": 1e3, \"int\": 3.0}\r\n\r\n \t\n{\"bound\": 1001}");
  WEFT_ASSERT_OK_AND_ASSIGN(const auto packets, ReadAll("A.JSONL"));
  ASSERT_THAT(Times(packets), ElementsAre(1000, 1001));
  EXPECT_EQ(packets[0].Get<int>(), 3);
  EXPECT_TRUE(packets[1].IsEmpty());
}

TEST_F(MediaTest, JsonlErrorsGiveFileLineAndCause) {
  const std::pair<std::string, const char*> cases[] = {
      {R"({"t": 5, "int": 1})", "out of order"},
      {R"({"bound": 5})", "out of order"},
      {R"({"t": "PreStream", "int": 1})", "out of order"},
      {R"({"t": 6, "int": )", "not JSON"},
      {R"({"t": 6, "double": 1e999})", "overflow"},
      {R"({"t": 6.5, "int": 1})", "6.5"},
      {R"({"t": 9223372036854775807, "int": 1})", "range of timestamps"},
      {R"({"t": 6, "int": 2147483648})", "32 bits"},
      {R"({"t": 6, "int64": 9223372036854775808})", "64 bits"},
      {R"({"t": 6, "float": 1e39})", "range of a float"},
      {R"({"t": 6, "floats": [1, "2"]})", "expected a number"},
      {R"({"t": 6, "bool": 1})", "true or false"},
      {R"({"t": 6, "integer": 1})", "integer\""},
      {R"({"t": 6, "int": 1, "float": 1})", "exactly one"},
      {R"({"t": 6, "int": 1, "int": 2})", "twice"},
      {R"({"t": 6, "type": "mediapipe.Detection", "proto": {"score": [1], "score": []}})", "twice"},
      {R"({"t": 6, "float": NaN})", "in quotes"},
      {R"({"t": 6, "floats": [1, -Infinity]})", "in quotes"},
      {R"({"t": 6})", "exactly one"},
      {R"([6, 1])", "expected a packet"},
      {R"({"t": 6, "proto": {}})", "needs its name"},
      {R"({"t": 6, "type": "Detection", "proto": {}})", "mediapipe.Detection"},
      {R"({"t": 6, "type": "mediapipe.Detection", "proto": {"scor": 1}})", "scor"},
      {R"({"t": 6, "type": "mediapipe.Rect", "proto": {"width": 1}})", "x_center"},
      {std::string(100'000, '['), "deeper"},
      {std::string(R"({"t": 6, "int": 1})") + '\0' + "more", "not UTF-8"},
  };
  for (const auto& [line, cause] : cases) {
    Put("a.jsonl", "{\"t\": 5, \"int\": 0}\n\n" + line);
    EXPECT_THAT(ReadAll("a.jsonl"), FailsWith("a.jsonl:3: ", cause));
  }
}

TEST_F(MediaTest, ALongListOfMessagesTakesLinearTime) {
  const auto processor_time = [&](int count) {
    std::string line = R"({"t": 0, "type": "mediapipe.Classification", "protos": [{})";
    for (int i = 1; i < count; ++i) line += ", {}";
    Put("a.jsonl", line + "]}");
    const std::clock_t start = std::clock();
    WEFT_EXPECT_OK(ReadAll("a.jsonl").status());
    return std::clock() - start;
  };
  const std::clock_t tenth = processor_time(20'000);
  EXPECT_LT(processor_time(200'000), 25 * tenth);
}

TEST_F(MediaTest, WritersRefuseWhatTheirFormatCannotHold) {
  const Packet bytes = MakePacket<std::string>("\xff").At(Timestamp(0));
  const Packet floats = Noise(ElementType::kFloat32, {2, 2, 3});
  const std::tuple<const char*, std::vector<Packet>, const char*> cases[] = {
      {"a.jsonl", {bytes}, "not UTF-8"},
      {"a.jsonl", {Picture()}, "Tensor"},
      {"a.npy", {bytes}, "takes a Tensor or an Image"},
      {"a.png", {floats}, "float32"},
      {"a.jpg", {Noise(ElementType::kUInt8, {3, 5, 7})}, "[3, 5, 7]"},
      {"a.png", {Picture(0), Picture(1)}, "a_%04d.png"},
      {"a.png", {}, "no packet"},
      {"a.mp4", {}, "no frame"},
      {"a.mp4", {Picture().At(Timestamp::PreStream())}, "PreStream"},
      {"a_%d.png", {Picture(), floats}, "item 1"},
      {"a.txt", {}, ".npy"},
      {"absent/a.png", {}, "No such file"},
  };
  for (const auto& [path, packets, cause] : cases) {
    EXPECT_THAT(WriteAll(path, packets), FailsWith(path, cause));
    EXPECT_THAT(Listing(), IsEmpty());
  }
}

std::string Npy(std::string_view descr, std::string_view shape, std::string_view data) {
  std::ostringstream header;
  header << "{'descr': " << descr << ", 'fortran_order': False, 'shape': " << shape << "}\n";
  const std::string length = {1, 0, static_cast<char>(header.str().size()), 0};
  return "\x93NUMPY" + length + header.str() + std::string(data);
}

TEST_F(MediaTest, NpyHeaderIsCheckedAgainstTheFile) {
  const std::pair<std::string, const char*> cases[] = {
      {"", "not a .npy"},
      {Npy("'<f4'", "(2,)", "12345678").substr(0, 30), "cut short"},
      {Npy("'<f4'", "(2,)", "1234567"), "cut short"},
      {Npy("'<f4'", "(2,)", "123456789"), "too long"},
      {Npy("'|u1'", "(15000000000,)", "1"), "15000000000 bytes"},
      {Npy("'|u1'", "(4294967296, 4294967296)", ""), "4294967296"},
      {Npy("'|u1'", "(99999999999999999999,)", ""), "64 bits"},
      {Npy("'|u1'", "(-1,)", ""), "shape"},
      {Npy("'|u1'", "(1,1,1,1,1,1,1,1,1)", "1"), "8"},
      {Npy("'<c8'", "()", "12345678"), "<c8"},
      {Npy("[('x', '<f4')]", "()", "1234"), "records"},
  };
  for (const auto& [contents, cause] : cases) {
    Put("a.npy", contents);
    EXPECT_THAT(ReadAll("a.npy"), FailsWith("a.npy: ", cause));
  }
}

// The fault is in the last rows to be decoded, where threads would race to the end.
TEST_F(MediaTest, APictureThatIsCutShortIsRefusedEveryTime) {
  WEFT_ASSERT_OK(WriteAll("a.png", {Noise(ElementType::kUInt16, {16, 16, 4})}));
  fs::resize_file("a.png", fs::file_size("a.png") / 2);
  for (int i = 0; i < 1000; ++i) ASSERT_THAT(ReadAll("a.png"), FailsWith("a.png", "cut short"));
}

TEST_F(MediaTest, PngKeepsEveryBit) {
  for (const ElementType type : {ElementType::kUInt8, ElementType::kUInt16}) {
    for (const Shape& shape : {Shape{1, 1, 1}, Shape{3, 5, 3}, Shape{2, 541, 4}}) {
      const Packet packet = Noise(type, shape);
      WEFT_ASSERT_OK(WriteAll("a.png", {packet}));
      WEFT_ASSERT_OK_AND_ASSIGN(const auto packets, ReadAll("a.png"));
      const Tensor& read = packets.at(0).Get<Image>().tensor();
      EXPECT_EQ(read.shape(), shape);
      EXPECT_EQ(Bytes(read), Bytes(packet.Get<Tensor>())) << type << shape;
    }
  }
}

TEST_F(MediaTest, VideoKeepsUnevenTimesAndOddSizes) {
  std::vector<Packet> frames;
  for (int64_t time : {500'000, 540'000, 541'000, 2'000'000}) {
    frames.push_back(Noise(ElementType::kUInt8, {17, 33, 3}, time));
  }
  for (const char* path : {"a.mp4", "a.MOV", "a.mkv", "a.webm"}) {
    WEFT_ASSERT_OK(WriteAll(path, frames));
    WEFT_ASSERT_OK_AND_ASSIGN(const auto packets, ReadAll(path));
    EXPECT_EQ(Times(packets), Times(frames)) << path;
    EXPECT_EQ(packets.at(0).Get<Image>().tensor().shape(), Shape({17, 33, 3})) << path;
  }
}

TEST_F(MediaTest, AWritersComplaintIsNotHeldAgainstAReaderOnItsThread) {
  WEFT_ASSERT_OK(WriteAll("good.mkv", {Picture(0), Picture(40'000)}));
  WEFT_ASSERT_OK_AND_ASSIGN(const auto reader, OpenReader("good.mkv"));
  PendingOutputs pending;
  WEFT_ASSERT_OK_AND_ASSIGN(const auto writer,
                            OpenWriter("a.webm", pending, {.video = {.codec = "mp4v"}}));
  absl::Status refusal = writer->Write(Picture());
  refusal.Update(writer->Finish());
  EXPECT_THAT(refusal, FailsWith("a.webm", "cannot hold mpeg4"));
  for (int read = 0; read < 3; ++read) WEFT_EXPECT_OK(reader->Next());
}

TEST_F(MediaTest, SequenceStartsAnywhereAndHasNoGap) {
  const std::vector<Packet> items = {Picture(1), Picture(2), Picture(3), Picture(4)};
  WEFT_ASSERT_OK(WriteAll("5%_%02d.npy", items));
  EXPECT_THAT(Listing(), ElementsAre("5%_00.npy", "5%_01.npy", "5%_02.npy", "5%_03.npy"));
  fs::remove("5%_00.npy");
  WEFT_ASSERT_OK_AND_ASSIGN(const auto packets, ReadAll("5%_%02d.npy"));
  ASSERT_THAT(Times(packets), ElementsAre(0, 33'333, 66'667));
  EXPECT_EQ(Bytes(packets[2].Get<Tensor>()), Bytes(items[3].Get<Tensor>()));
  fs::remove("5%_02.npy");
  EXPECT_THAT(ReadAll("5%_%02d.npy"), StatusIs(StatusCode::kNotFound, HasSubstr("02.npy is miss")));
}

TEST_F(MediaTest, NamesAreOnlyNames) {
  for (const char* path :
       {"my%20dog.png", "50%done é.png", "%d0%ba.png", "pipe:1.mp4", "concat:a|b.mkv"}) {
    WEFT_EXPECT_OK(WriteAll(path, {Picture()}));
    EXPECT_TRUE(fs::is_regular_file(path)) << path;
    WEFT_EXPECT_OK(ReadAll(path));
  }
}

TEST_F(MediaTest, OutputReplacesAFileOnlyWhenCommitted) {
  Put("real.jsonl", "old");
  fs::permissions("real.jsonl", fs::perms::owner_all);
  fs::create_symlink("real.jsonl", "link.jsonl");
  const Packet one = MakePacket<int>(1).At(Timestamp(0));
  EXPECT_FALSE(WriteAll("link.jsonl", {one, Picture(1)}).ok());
  EXPECT_EQ(Get("real.jsonl"), "old");

  WEFT_EXPECT_OK(WriteAll("link.jsonl", {one}));
  EXPECT_EQ(Get("real.jsonl"), "{\"t\": 0, \"int\": 1}\n");
  EXPECT_EQ(fs::status("real.jsonl").permissions(), fs::perms::owner_all);
  EXPECT_THAT(Listing(), ElementsAre("link.jsonl", "real.jsonl"));
}

TEST_F(MediaTest, OverlapSeesThroughLinksAndSequences) {
  Put("a.png", "");
  fs::create_hard_link("a.png", "hard.png");
  fs::create_symlink("a.png", "linked_0002.png");
  fs::create_symlink("new.png", "dangling.png");
  fs::create_directory_symlink(".", "here");
  for (const auto& [a, b] : {std::pair{"a.png", "hard.png"},
                             {"a.png", "linked_%04d.png"},
                             {"new.png", "dangling.png"},
                             {"new.png", "here/./new.png"},
                             {"new_%04d.png", "here/new_0007.png"},
                             {"new_%04d.png", "new_%d.png"}}) {
    EXPECT_TRUE(Overlap(a, b) && Overlap(b, a)) << a << " " << b;
  }
  EXPECT_FALSE(Overlap("a.png", "new.png"));
  EXPECT_FALSE(Overlap("new_%04d.png", "new_7.png"));
  EXPECT_FALSE(Overlap("new_%04d.png", "new_%04d.npy"));
}

}  // namespace
}  // namespace weft::internal
