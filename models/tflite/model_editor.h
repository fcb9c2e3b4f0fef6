// Makes an edited copy of a .tflite file.

#ifndef WEFT_MODELS_TFLITE_MODEL_EDITOR_H_
#define WEFT_MODELS_TFLITE_MODEL_EDITOR_H_

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "flatbuffers/flatbuffers.h"
#include "weft/models/model.h"
#include "weft/models/tflite/tflite_reader.h"

namespace weft::internal::tflite {

// The copy holds the whole original, as bytes, with a few new tables in front of it: the model's
// own, those of the edited subgraphs, and what was added. They refer to the original for everything
// else. So its tensors, operators, options and metadata keep even the fields that Weft does not
// know, and its weights are copied once.
//
// Subgraphs, tensors, operators and operator codes are named by their indices, which must exist.
class ModelEditor {
 public:
  static constexpr size_t kMostBytes = 2'000'000'000;  // FlatBuffers addresses a little more.

  // It has no options.
  struct Operator {
    uint32_t code;
    std::vector<int32_t> inputs;
    std::vector<int32_t> outputs;
  };

  // One of a signature's inputs or outputs.
  struct Port {
    int32_t tensor;
    std::string name;
  };

  // `original` has passed CheckTflite, has at most kMostBytes, and outlives the editor.
  explicit ModelEditor(std::string_view original);

  // Each adds an operator code, at version 1, and returns its index.
  uint32_t AddBuiltinCode(int32_t number);
  uint32_t AddCustomCode(const std::string& name);

  // Adds a tensor with the type, shape and quantisation of one of the original's, but no name and
  // no contents. Returns its index.
  int32_t AddTensorLike(uint32_t subgraph, int32_t tensor);

  // It runs after all the others.
  void AddOperator(uint32_t subgraph, const Operator& op);
  // The operators from `index` on move up by one.
  void InsertOperator(uint32_t subgraph, size_t index, const Operator& op);
  void ReplaceOperator(uint32_t subgraph, size_t index, const Operator& op);

  void ReplaceOutputs(uint32_t subgraph, std::vector<int32_t> outputs);

  // Leaves the model with this one signature.
  void ReplaceSignatures(uint32_t subgraph, const std::vector<Port>& inputs,
                         const std::vector<Port>& outputs);

  // Fails if the original is corrupt in a part that CheckTflite does not read.
  absl::StatusOr<ModelFile> Finish() &&;

 private:
  using Table = flatbuffers::Table;
  // A table, list or string in the copy.
  using Offset = flatbuffers::Offset<void>;
  // Fields of a new table, each after its number in the schema.
  using Objects = std::vector<std::pair<int, Offset>>;
  using Numbers = std::vector<std::pair<int, int32_t>>;

  struct EditedSubgraph {
    std::vector<const Table*> original_tensors;
    std::vector<Offset> tensors;
    std::vector<Offset> operators;
    std::vector<int32_t> outputs;
  };

  EditedSubgraph& Edit(uint32_t subgraph);

  // These refer to parts of the original.
  Offset Keep(const void* object) const;
  std::vector<Offset> KeepTables(const Table& table, int field);
  Objects KeepFields(const Table& table, std::initializer_list<int> fields);

  template <typename T>
  Offset NewList(const std::vector<T>& items) {
    return builder_.CreateVector(items).Union();
  }
  Offset NewString(const std::string& text) { return builder_.CreateString(text).Union(); }
  Offset NewTable(const Objects& objects, const Numbers& numbers);
  Offset NewOperator(const Operator& op);
  Offset NewPorts(const std::vector<Port>& ports);
  Offset NewSubgraph(const Table& original, const EditedSubgraph& edited);
  Offset NewModel();

  void UpdateFilePositions(flatbuffers::DetachedBuffer& copy);

  const std::string_view original_;
  TfliteReader reader_;
  const Table& model_;
  const std::vector<const Table*> subgraphs_;

  flatbuffers::FlatBufferBuilder builder_;
  Offset original_start_;
  std::vector<Offset> codes_;
  std::vector<Offset> signatures_;
  std::map<uint32_t, EditedSubgraph> edited_;
};

}  // namespace weft::internal::tflite

#endif  // WEFT_MODELS_TFLITE_MODEL_EDITOR_H_
