#include "weft/calculators/tests/node_under_test.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <tuple>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "google/protobuf/text_format.h"
#include "weft/calculators/common/ports.h"
#include "weft/formats/proto/message_types.h"
#include "weft/formats/tensor.h"
#include "weft/framework/support/value_or_throw.h"

namespace weft {
namespace {

using google::protobuf::Message;
using google::protobuf::TextFormat;
using internal::MessageType;

std::string Rounded(double value) { return absl::StrCat(std::round(value * 1e4) / 1e4 + 0.0); }

struct RoundingPrinter final : TextFormat::FastFieldValuePrinter {
  void PrintFloat(float value, TextFormat::BaseTextGenerator* out) const override {
    PrintDouble(value, out);
  }
  void PrintDouble(double value, TextFormat::BaseTextGenerator* out) const override {
    out->PrintString(Rounded(value));
  }
};

std::string TextOf(const Message& message) {
  TextFormat::Printer printer;
  printer.SetSingleLineMode(true);
  printer.SetDefaultFieldValuePrinter(new RoundingPrinter);
  std::string text;
  std::ignore = printer.PrintToString(message, &text);
  if (message.GetDescriptor()->name().ends_with("LandmarkList")) {
    text = absl::StrReplaceAll(text, {{"landmark { x: ", "("},
                                      {"y: ", ""},
                                      {"z: ", ""},
                                      {"visibility: ", "v"},
                                      {"presence: ", "p"},
                                      {" }", ")"}});
  }
  return text.substr(0, text.size() - 1);
}

std::string TextOf(const Packet& packet) {
  using internal::Matrix;
  if (packet.Has<bool>()) return packet.Get<bool>() ? "true" : "false";
  if (packet.Has<float>()) return Rounded(packet.Get<float>());
  if (packet.Has<Matrix>()) {
    return absl::StrJoin(packet.Get<Matrix>(), " ",
                         [](std::string* out, float v) { *out += Rounded(v); });
  }
  return absl::StrJoin(MessageType::Of(packet)->Messages(packet), " | ",
                       [](std::string* out, const Message* one) { *out += TextOf(*one); });
}

std::string Entry(const char* tag, int index, const std::string& name) {
  return *tag == 0 ? name : absl::StrCat(tag, ":", index, ":", name);
}

const MessageType& TypeNamed(const std::string& name) {
  return *internal::ValueOrThrow(MessageType::Named("mediapipe." + name));
}

std::unique_ptr<Message> Parse(const std::string& type, const std::string& text) {
  std::unique_ptr<Message> message = TypeNamed(type).New();
  TextFormat::Parser parser;
  parser.AllowPartialMessage(true);
  EXPECT_TRUE(parser.ParseFromString(text, message.get())) << text;
  return message;
}

}  // namespace

Packet One(const std::string& type, const std::string& text) {
  return TypeNamed(type).MakeSingle(*Parse(type, text));
}

Packet Many(const std::string& type, const std::vector<std::string>& texts) {
  std::vector<std::unique_ptr<Message>> messages(texts.size());
  std::ranges::transform(texts, messages.begin(),
                         [&](const auto& text) { return Parse(type, text); });
  return TypeNamed(type).MakeVector(messages);
}

Packet Landmarks(const std::vector<std::vector<float>>& points, const char* type) {
  constexpr const char* kFields[] = {"x", "y", "z", "visibility", "presence"};
  std::string text;
  for (const std::vector<float>& point : points) {
    text += "landmark { ";
    for (size_t i = 0; i < point.size(); ++i)
      absl::StrAppend(&text, kFields[i], ": ", point[i], " ");
    text += "} ";
  }
  return One(type, text);
}

Packet Tensors(const std::vector<float>& values, std::vector<int64_t> shape) {
  if (shape.empty()) shape = {std::ssize(values)};
  const Tensor tensor(ElementType::kFloat32, Shape(shape));
  std::ranges::copy(values, tensor.GetCpuWriteView().buffer<float>());
  return MakePacket<std::vector<Tensor>>(1, tensor);
}

NodeUnderTest::NodeUnderTest(const std::string& calculator, const char* output,
                             const std::string& options, const std::string& options_of)
    : text_(absl::StrCat("calculator: '", calculator, "Calculator' output_stream: '",
                         Entry(output, 0, "out"), "' ")),
      output_(output) {
  if (options.empty()) return;
  absl::StrAppend(&text_, "options { [mediapipe.", options_of.empty() ? calculator : options_of,
                  "CalculatorOptions.ext] { ", options, " } } ");
}

std::string NodeUnderTest::operator()(const Inputs& inputs, int64_t time) {
  std::vector<PortName> ports;
  std::string wiring;
  for (std::map<std::string, int> counts; const auto& [tag, packet] : inputs) {
    ports.emplace_back(tag, counts[tag]++);
    absl::StrAppend(&wiring, "input_stream: '",
                    Entry(tag, ports.back().index, absl::StrCat("in", ports.size())), "' ");
  }
  if (harness_ == nullptr) harness_ = std::make_unique<Harness<>>(text_ + wiring);
  for (size_t i = 0; i < ports.size(); ++i) {
    const Packet& packet = inputs[i].second;
    const absl::Status status = packet.IsEmpty()
                                    ? harness_->SetBound(ports[i], Timestamp(time + 1))
                                    : harness_->Send(ports[i], packet.At(Timestamp(time)));
    if (!status.ok()) return std::string(status.message());
  }
  const std::vector<Packet> sent = harness_->Take(output_);
  if (sent.empty()) return "nothing";
  EXPECT_EQ(sent.size(), 1);
  EXPECT_EQ(sent[0].Timestamp(), Timestamp(time));
  return TextOf(sent[0]);
}

}  // namespace weft
