// Runs a task on raw frames, and gives its results and its time. It reads requests from standard
// input, one JSON object a line, and answers each with a line. tasks_workers.py has the meaning of
// every field.

#include <array>
#include <chrono>
#include <fstream>
#include <iostream>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "google/protobuf/util/json_util.h"
#include "nlohmann/json.hpp"
#include "weft/formats/proto/message_types.h"
#include "weft/framework/support/value_or_throw.h"
#include "weft/tasks/task_runner.h"

namespace weft::internal {
namespace {

using Json = nlohmann::json;

Image ReadFrame(const Json& request) {
  Image frame =
      ValueOrThrow(Image::Create(PixelFormat::kRgb, request.at("width"), request.at("height")));
  const std::string path = request.at("file");
  if (!std::ifstream(path, std::ios::binary)
           .read(ValueOrThrow(frame.Write<HostView>()).buffer<char>(), frame.bytes())) {
    throw std::runtime_error(absl::StrCat(path, " must have ", frame.bytes(), " bytes"));
  }
  return frame;
}

std::vector<Image> MasksIn(const Packet& packet) {
  if (packet.Has<std::vector<Image>>()) return packet.Get<std::vector<Image>>();
  if (packet.Has<Image>() && packet.Get<Image>()) return {packet.Get<Image>()};
  return {};
}

// Starts every download before it waits for any.
void BringToHost(const TaskRunner::Results& results) {
  std::vector<Tensor> tensors;
  for (const auto& [stream, packet] : results) {
    for (const Image& mask : MasksIn(packet))
      tensors.push_back(ValueOrThrow(mask.tensor().WithHome(Placement::Host())));
  }
  for (const Tensor& tensor : tensors) ValueOrThrow(tensor.Read<HostView>());
}

Json Describe(const Image& mask, const std::string& file) {
  const HostView::Reader view = ValueOrThrow(mask.Read<HostView>());
  if (!file.empty()) std::ofstream(file, std::ios::binary).write(view.buffer<char>(), mask.bytes());
  const int64_t middle = int64_t{mask.height() / 2} * mask.width() + mask.width() / 2;
  const bool is_bytes = mask.element_type() == ElementType::kUInt8;
  return {{"type", ElementTypeName(mask.element_type())},
          {"shape", {mask.height(), mask.width()}},
          {"middle", is_bytes ? view.buffer<uint8_t>()[middle] : view.buffer<float>()[middle]},
          {"file", file}};
}

Json Describe(const google::protobuf::Message& message) {
  google::protobuf::util::JsonPrintOptions options;
  options.preserve_proto_field_names = true;
  std::string text;
  if (!MessageToJsonString(message, &text, options).ok())
    throw std::runtime_error("a result has no form in JSON");
  return Json::parse(text);
}

Json ItemsIn(const Packet& packet, const std::string& mask_stem) {
  using Embeddings = std::vector<std::vector<float>>;
  using Matrices = std::vector<std::array<float, 16>>;
  if (packet.Has<Embeddings>()) return packet.Get<Embeddings>();
  if (packet.Has<Matrices>()) return packet.Get<Matrices>();
  if (packet.Has<std::vector<int>>()) return packet.Get<std::vector<int>>();
  Json items = Json::array();
  if (const MessageType* type = MessageType::Of(packet)) {
    for (const google::protobuf::Message* message : type->Messages(packet)) {
      if (type->IsVector(packet) || message->ByteSizeLong() > 0)
        items.push_back(Describe(*message));
    }
  }
  for (const Image& mask : MasksIn(packet))
    items.push_back(Describe(mask, mask_stem.empty() ? "" : absl::StrCat(mask_stem, items.size())));
  return items;
}

class Worker {
 public:
  Json Do(const Json& request) { return request.contains("task") ? Open(request) : Run(request); }

 private:
  Json Open(const Json& request) {
    const std::map<std::string, GpuApi> apis = {
        {"gl", GpuApi::kGl}, {"cl", GpuApi::kCl}, {"none", GpuApi::kNone}};
    is_video_ = request.at("is_video");
    std::map<std::string, std::string> options;
    for (const auto& [name, value] : request.at("options").items()) options[name] = value.dump();
    task_.reset();
    task_ = ValueOrThrow(
        TaskRunner::Create({.model_asset_path = request.at("model"),
                            .running_mode = is_video_ ? RunningMode::kVideo : RunningMode::kImage,
                            .gpu = {.api = apis.at(request.at("gpu"))}},
                           request.at("task").get<std::string>(), options));
    return Json::object();
  }

  Json Run(const Json& request) {
    if (task_ == nullptr) throw std::runtime_error("no task is open");
    const Image frame = ReadFrame(request);
    ImageProcessingOptions processing = {.rotation_degrees = request.at("rotation")};
    if (const Json& sides = request.at("region"); !sides.is_null())
      processing.region_of_interest = {sides.at(0), sides.at(1), sides.at(2), sides.at(3)};
    const int64_t timestamp_ms = request.at("timestamp_ms");

    const auto start = std::chrono::steady_clock::now();
    const TaskRunner::Results results =
        ValueOrThrow(is_video_ ? task_->RunForVideo(frame, timestamp_ms, processing)
                               : task_->Run(frame, processing));
    BringToHost(results);
    const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;

    const std::string stem = request.at("mask_stem");
    Json answer = {{"ms", time.count()}, {"results", Json::object()}};
    for (const auto& [stream, packet] : results)
      answer["results"][stream] = ItemsIn(packet, stem.empty() ? "" : stem + stream);
    return answer;
  }

  std::unique_ptr<TaskRunner> task_;
  bool is_video_ = false;
};

}  // namespace
}  // namespace weft::internal

int main() try {
  weft::internal::Worker worker;
  for (std::string line; std::getline(std::cin, line);) {
    nlohmann::json answer;
    try {
      answer = worker.Do(nlohmann::json::parse(line));
    } catch (const std::exception& error) {
      answer = {{"error", error.what()}};
    }
    std::cout << answer << '\n' << std::flush;
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
