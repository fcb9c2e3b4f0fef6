#include "weft/media/tables/json_payload.h"

#include <array>
#include <charconv>
#include <cmath>
#include <concepts>
#include <limits>
#include <ranges>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "google/protobuf/util/json_util.h"
#include "nlohmann/json.hpp"
#include "weft/formats/proto/message_types.h"

namespace weft::internal {
namespace {

using google::protobuf::Message;
using nlohmann::json;

absl::Status Expected(std::string_view what, const json& found) {
  constexpr size_t kLongestQuote = 60;
  std::string text = found.dump(-1, ' ', /*ensure_ascii=*/true);
  if (text.size() > kLongestQuote) text.replace(kLongestQuote, std::string::npos, "...");
  return InvalidArgument() << "expected " << what << ", not " << text;
}

// Parse and Print have one overload for each plain payload type.

absl::Status Parse(const json& value, bool& result) {
  if (!value.is_boolean()) return Expected("true or false", value);
  result = value.get<bool>();
  return absl::OkStatus();
}

absl::Status Parse(const json& value, std::string& result) {
  if (!value.is_string()) return Expected("a string", value);
  result = value.get<std::string>();
  return absl::OkStatus();
}

template <std::signed_integral T>
absl::Status Parse(const json& value, T& result) {
  WEFT_ASSIGN_OR_RETURN(const int64_t number, IntegerFromJson(value));
  if (!std::in_range<T>(number)) return Expected("an integer of 32 bits", value);
  result = number;
  return absl::OkStatus();
}

template <std::floating_point T>
absl::Status Parse(const json& value, T& result) {
  if (value.is_number()) {
    result = value.get<T>();
    if (std::isinf(result)) return Expected("a number within the range of a float", value);
  } else if (value == "NaN") {
    result = std::numeric_limits<T>::quiet_NaN();
  } else if (value == "Infinity") {
    result = std::numeric_limits<T>::infinity();
  } else if (value == "-Infinity") {
    result = -std::numeric_limits<T>::infinity();
  } else {
    return Expected("a number", value);
  }
  return absl::OkStatus();
}

template <typename T>
absl::Status Parse(const json& value, std::vector<T>& result) {
  if (!value.is_array()) {
    return Expected(std::is_arithmetic_v<T> ? "an array of numbers" : "an array of arrays", value);
  }
  for (const json& element : value) WEFT_RETURN_IF_ERROR(Parse(element, result.emplace_back()));
  return absl::OkStatus();
}

std::string Print(bool value) { return value ? "true" : "false"; }
std::string Print(const std::string& value) { return json(value).dump(); }
std::string Print(std::signed_integral auto value) { return absl::StrCat(value); }

template <std::floating_point T>
std::string Print(T value) {
  if (std::isnan(value)) return R"("NaN")";
  if (std::isinf(value)) return value > 0 ? R"("Infinity")" : R"("-Infinity")";
  char digits[32];
  char* end = std::to_chars(digits, std::end(digits), value).ptr;
  // JSON readers go through a double, which takes 7.038531e-26 to the wrong float.
  double as_read = 0;
  std::from_chars(digits, end, as_read);
  if (static_cast<T>(as_read) != value) return Print(static_cast<double>(value));
  const std::string text(digits, end);
  // Without a point, -0 would be read as the integer 0.
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

template <std::ranges::range List>
std::string Print(const List& values) {
  const auto append = [](std::string* text, const auto& value) { text->append(Print(value)); };
  return absl::StrCat("[", absl::StrJoin(values, ", ", append), "]");
}

struct PlainType {
  const char* key;
  bool (*is_in)(const Packet&);
  absl::StatusOr<Packet> (*parse)(const json&);
  std::string (*print)(const Packet&);
};

template <typename T>
constexpr PlainType Plain(const char* key) {
  return {key, [](const Packet& packet) { return packet.Has<T>(); },
          [](const json& value) -> absl::StatusOr<Packet> {
            T result{};
            WEFT_RETURN_IF_ERROR(Parse(value, result));
            return MakePacket<T>(std::move(result));
          },
          [](const Packet& packet) { return Print(packet.Get<T>()); }};
}

constexpr PlainType kPlainTypes[] = {
    Plain<int>("int"),
    Plain<int64_t>("int64"),
    Plain<bool>("bool"),
    Plain<float>("float"),
    Plain<double>("double"),
    Plain<std::string>("string"),
    Plain<std::vector<int>>("ints"),
    Plain<std::vector<float>>("floats"),
    Plain<std::vector<std::vector<float>>>("float_lists"),
};

std::string PayloadKeys() {
  std::string keys;
  for (const PlainType& type : kPlainTypes) absl::StrAppend(&keys, type.key, ", ");
  return keys + "proto and protos";
}

absl::Status CheckRequiredFields(const MessageType& type, const Message& message) {
  if (message.IsInitialized()) return absl::OkStatus();
  return InvalidArgument() << "a " << type.name() << " lacks its required fields "
                           << message.InitializationErrorString();
}

absl::StatusOr<std::unique_ptr<Message>> ParseMessage(const MessageType& type, const json& value) {
  if (!value.is_object()) return Expected("an object", value);
  std::unique_ptr<Message> message = type.New();
  const auto parsed = google::protobuf::util::JsonStringToMessage(value.dump(), message.get());
  if (!parsed.ok()) return InvalidArgument() << "not a " << type.name() << ": " << parsed.message();
  WEFT_RETURN_IF_ERROR(CheckRequiredFields(type, *message));  // Newer parsers let these pass.
  return message;
}

absl::StatusOr<Packet> ParseMessages(const json& members) {
  if (!members.contains("type")) {
    return InvalidArgument() << R"(a message needs its name, as in "type": "mediapipe.Detection")";
  }
  std::string name;
  WEFT_RETURN_IF_ERROR(Parse(members["type"], name)) << R"("type")";
  WEFT_ASSIGN_OR_RETURN(const MessageType* type, MessageType::Named(name));
  if (members.contains("proto")) {
    WEFT_ASSIGN_OR_RETURN(const auto message, ParseMessage(*type, members["proto"]));
    return type->MakeSingle(*message);
  }
  const json& values = members["protos"];
  if (!values.is_array()) return Expected("an array of objects", values);
  std::vector<std::unique_ptr<Message>> messages;
  for (const json& value : values) {
    WEFT_ASSIGN_OR_RETURN(messages.emplace_back(), ParseMessage(*type, value));
  }
  return type->MakeVector(messages);
}

absl::StatusOr<std::string> PrintMessages(const MessageType& type, const Packet& packet) {
  google::protobuf::util::JsonPrintOptions options;
  options.preserve_proto_field_names = true;
  std::vector<std::string> texts;
  for (const Message* message : type.Messages(packet)) {
    WEFT_RETURN_IF_ERROR(CheckRequiredFields(type, *message));
    const auto printed = MessageToJsonString(*message, &texts.emplace_back(), options);
    if (!printed.ok()) return InvalidArgument() << printed.message();
  }
  const std::string name = absl::StrCat(R"("type": ")", std::string(type.name()), R"(", )");
  if (type.IsSingle(packet)) return absl::StrCat(name, R"("proto": )", texts[0]);
  return absl::StrCat(name, R"("protos": [)", absl::StrJoin(texts, ", "), "]");
}

}  // namespace

absl::StatusOr<int64_t> IntegerFromJson(const json& value) {
  if (value.is_number_float()) {
    const double number = value.get<double>();
    if (number == std::trunc(number) && std::abs(number) < 0x1p53) return number;
  } else if (value.is_number_unsigned() ? std::in_range<int64_t>(value.get<uint64_t>())
                                        : value.is_number_integer()) {
    return value.get<int64_t>();
  }
  return Expected("an integer of at most 64 bits", value);
}

absl::StatusOr<Packet> PayloadFromJson(const json& members) {
  const bool messages = members.contains("proto") || members.contains("protos");
  if (members.size() != (messages && members.contains("type") ? 2U : 1U)) {
    json keys = json::array();
    for (const auto& member : members.items()) keys.push_back(member.key());
    return Expected("exactly one of the keys " + PayloadKeys(), keys);
  }
  if (messages) return ParseMessages(members);
  const std::string& key = members.begin().key();
  for (const PlainType& type : kPlainTypes) {
    if (key != type.key) continue;
    WEFT_ASSIGN_OR_RETURN(Packet packet, type.parse(members.front()), _ << '"' << key << '"');
    return packet;
  }
  return Expected("one of the keys " + PayloadKeys(), key);
}

absl::StatusOr<std::string> PayloadToJson(const Packet& packet) try {
  for (const PlainType& type : kPlainTypes) {
    if (type.is_in(packet)) return absl::StrCat("\"", type.key, "\": ", type.print(packet));
  }
  using Matrix = std::array<float, 16>;
  using Padding = std::array<float, 4>;
  using Matrices = std::vector<Matrix>;
  if (packet.Has<Matrix>()) return R"("floats": )" + Print(packet.Get<Matrix>());
  if (packet.Has<Padding>()) return R"("floats": )" + Print(packet.Get<Padding>());
  if (packet.Has<Matrices>()) return R"("float_lists": )" + Print(packet.Get<Matrices>());
  if (const MessageType* type = MessageType::Of(packet)) return PrintMessages(*type, packet);
  return InvalidArgument() << "a .jsonl file cannot hold a " << packet.DebugTypeName()
                           << "; it takes " << PayloadKeys();
} catch (const json::type_error&) {
  return InvalidArgument() << "JSON cannot hold a string that is not UTF-8";
}

}  // namespace weft::internal
