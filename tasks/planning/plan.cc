#include "weft/tasks/planning/plan.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "mediapipe/framework/formats/rect.pb.h"

namespace weft::internal::task {
namespace {

class HeldFile final : public Resource {
 public:
  explicit HeldFile(ModelFile file) : file_(std::move(file)) {}
  std::string_view ToStringView() const override { return file_.bytes; }

 private:
  ModelFile file_;
};

class TaskResources final : public Resources {
 public:
  using Files = std::map<std::string, ModelFile, std::less<>>;

  TaskResources(Files files, std::shared_ptr<Resources> others)
      : files_(std::move(files)), others_(std::move(others)) {}

  absl::StatusOr<std::unique_ptr<Resource>> Get(std::string_view id,
                                                const Options& options) const override {
    if (const auto found = files_.find(id); found != files_.end()) {
      return std::make_unique<HeldFile>(found->second);
    }
    if (others_ != nullptr) return others_->Get(id, options);
    return NotFound() << "the task has no file \"" << id << "\"";
  }

 private:
  Files files_;
  std::shared_ptr<Resources> others_;
};

Packet WholePicture() {
  mediapipe::NormalizedRect rect;
  rect.set_x_center(0.5f);
  rect.set_y_center(0.5f);
  rect.set_width(1);
  rect.set_height(1);
  return MakePacket<mediapipe::NormalizedRect>(std::move(rect));
}

}  // namespace

Plan::Plan(std::string name, Use use) : use_(std::move(use)) {
  graph_.source.file = std::move(name);
  if (draws()) {
    SetSidePacket("whole_picture", WholePicture());
    Add(R"pb(
      input_stream: "in"
      output_stream: "out"
      node {
        calculator: "FlowLimiterCalculator"
        input_stream: [ "in", "FINISHED:out" ]
        input_stream_info { tag_index: "FINISHED" back_edge: true }
        output_stream: "frame"
      }
      node {
        calculator: "SidePacketToStreamCalculator"
        input_stream: "TICK:frame"
        input_side_packet: "whole_picture"
        output_stream: "AT_TICK:region"
      })pb");
  } else {
    Add(R"pb(input_stream: [ "in", "region" ])pb");
  }
  Add({{"$IN", draws() ? "frame" : "in"}}, R"pb(
    node {
      name: "upload"
      calculator: "PreferGPUCalculator"
      input_stream: "$IN"
      output_stream: "picture"
    }
    node {
      calculator: "ImagePropertiesCalculator"
      input_stream: "IMAGE:picture"
      output_stream: "SIZE:size"
    })pb");
}

void Plan::Add(const std::string& nodes) {
  const absl::StatusOr<GraphSource> part = ParseGraph(nodes, graph_.source.file);
  status_.Update(part.status());
  if (part.ok()) graph_.source.config.MergeFrom(part->config);
}

void Plan::Add(std::initializer_list<std::pair<absl::string_view, absl::string_view>> values,
               const char* nodes) {
  Add(absl::StrReplaceAll(nodes, values));
}

void Plan::SetOptions(std::string_view node, const google::protobuf::Message& options) {
  auto& nodes = *graph_.source.config.mutable_node();
  const auto found = std::ranges::find(nodes, node, &NodeConfig::name);
  if (found == nodes.end()) {
    status_.Update(Internal() << "the task has no node \"" << node << "\"");
    return;
  }
  std::ignore = found->add_node_options()->PackFrom(options);
}

void Plan::SetSidePacket(const std::string& name, Packet value) {
  graph_.source.config.add_input_side_packet(name);
  graph_.side_packets[name] = std::move(value);
}

std::string Plan::AddFile(const File& file) {
  files_[file.name()] = file.contents();
  return file.name();
}

absl::StatusOr<Model> Plan::AddModel(const File& file) {
  if (file.is_bundle()) {
    return InvalidArgument() << file.name()
                             << ": it is a bundle, but this task needs a single .tflite model";
  }
  WEFT_ASSIGN_OR_RETURN(ModelMetadata metadata, ReadMetadata(file.contents()), _ << file.name());
  return Model{AddFile(file), std::move(metadata)};
}

void Plan::AddResult(const std::string& stream) { graph_.source.config.add_output_stream(stream); }

void Plan::AddResult(const std::string& stream, const std::string& from, Packet otherwise) {
  SetSidePacket("no_" + stream, std::move(otherwise));
  Add({{"$RESULT", stream}, {"$FROM", from}}, R"pb(
    output_stream: "$RESULT"
    node {
      calculator: "ValueOrDefaultCalculator"
      input_stream: [ "IN:$FROM", "TICK:size" ]
      input_side_packet: "no_$RESULT"
      output_stream: "OUT:$RESULT"
    })pb");
}

void Plan::DrawList(const std::string& marks) {
  marks_.push_back(absl::StrCat("VECTOR:", lists_of_marks_++, ":", marks));
}

absl::StatusOr<Graph> Plan::Finish() && {
  WEFT_RETURN_IF_ERROR(status_);
  if (draws()) {
    NodeConfig& overlay = *graph_.source.config.add_node();
    overlay.set_calculator("AnnotationOverlayCalculator");
    overlay.add_input_stream("IMAGE:" + canvas_);
    for (const std::string& marks : marks_) overlay.add_input_stream(marks);
    overlay.add_output_stream("IMAGE:out");
  }
  graph_.resources = std::make_shared<TaskResources>(std::move(files_), use_.other_resources);
  return std::move(graph_);
}

}  // namespace weft::internal::task
