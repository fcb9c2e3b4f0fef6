// A task's graph, while its definition is writing it.

#ifndef WEFT_TASKS_PLANNING_PLAN_H_
#define WEFT_TASKS_PLANNING_PLAN_H_

#include <initializer_list>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/string_view.h"
#include "weft/framework/graph_source.h"
#include "weft/framework/packet.h"
#include "weft/framework/resources.h"
#include "weft/models/metadata/metadata.h"
#include "weft/tasks/planning/task_file.h"

namespace weft::internal::task {

// How a task's graph will be used.
struct Use {
  bool tracks = false;  // Its pictures are the frames of a video.
  // For the command: the graph's one input is "in", its first output is the annotated picture
  // "out", and it drops a camera's frames to keep up. Otherwise it has the inputs "in" and
  // "region".
  bool draws = false;
  std::set<std::string> wanted;                // Results to make even if no option asks for them.
  std::shared_ptr<Resources> other_resources;  // Besides the task's own files. It may be null.
};

struct Graph {
  GraphSource source;
  std::shared_ptr<Resources> resources;
  std::map<std::string, Packet> side_packets;
  std::vector<std::string> labels;
  std::vector<std::string> head_names;
};

// A .tflite model that the graph can load.
struct Model {
  std::string path;  // For a node's model_path.
  ModelMetadata metadata;
};

// The graph starts with these streams:
//   picture  The picture, on the device that the task runs on.
//   size     Its width and height.
//   region   A NormalizedRect within which the part to look at is upright.
class Plan {
 public:
  Plan(std::string name, Use use);

  bool tracks() const { return use_.tracks; }
  bool draws() const { return use_.draws; }
  bool Wants(const std::string& result) const { return use_.wanted.contains(result); }

  // Adds nodes, written as in a graph file. A mistake in the text shows in Finish.
  void Add(const std::string& nodes);
  // Likewise, after replacing each placeholder in the text with its value.
  void Add(std::initializer_list<std::pair<absl::string_view, absl::string_view>> values,
           const char* nodes);
  // Gives options to the node with that `name`.
  void SetOptions(std::string_view node, const google::protobuf::Message& options);
  void SetSidePacket(const std::string& name, Packet value);

  // Each puts the file among the graph's resources. The first gives its path there.
  std::string AddFile(const File& file);
  absl::StatusOr<Model> AddModel(const File& file);

  // Makes the stream a result of the task.
  void AddResult(const std::string& stream);
  // Makes a result that has each packet of `from`, and `otherwise` for a picture that has none.
  void AddResult(const std::string& stream, const std::string& from, Packet otherwise);
  template <typename Item>
  void AddListResult(const std::string& stream, const std::string& from) {
    AddResult(stream, from, MakePacket<std::vector<Item>>());
  }
  void SetLabels(std::vector<std::string> labels) { graph_.labels = std::move(labels); }
  // Each of the model's outputs is a head.
  void NameHeads(const Model& model) {
    for (const TensorInfo& head : model.metadata.outputs) graph_.head_names.push_back(head.name);
  }

  // These say what "out" shows, and do nothing unless draws(). It is the picture, or `canvas`, with
  // each stream of RenderData, or of lists of RenderData, drawn on it.
  void DrawOn(const std::string& canvas) { canvas_ = canvas; }
  void Draw(const std::string& marks) { marks_.push_back(marks); }
  void DrawList(const std::string& marks);

  absl::StatusOr<Graph> Finish() &&;

 private:
  Use use_;
  Graph graph_;
  absl::Status status_;
  std::map<std::string, ModelFile, std::less<>> files_;
  std::string canvas_ = "picture";
  std::vector<std::string> marks_;
  int lists_of_marks_ = 0;
};

}  // namespace weft::internal::task

#endif  // WEFT_TASKS_PLANNING_PLAN_H_
