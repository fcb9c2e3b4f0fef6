// The options messages of one node, unpacked once.

#ifndef WEFT_FRAMEWORK_NODE_OPTIONS_H_
#define WEFT_FRAMEWORK_NODE_OPTIONS_H_

#include <memory>
#include <typeinfo>
#include <vector>

#include "weft/framework/status.h"

namespace google::protobuf {
class Message;
}
namespace mediapipe {
class CalculatorGraphConfig;
class CalculatorGraphConfig_Node;
class CalculatorOptions;
class MediaPipeOptions;
}  // namespace mediapipe

namespace weft {

// Include "mediapipe/framework/calculator.pb.h" to use these.
using CalculatorGraphConfig = mediapipe::CalculatorGraphConfig;
using NodeConfig = mediapipe::CalculatorGraphConfig_Node;
using CalculatorOptions = mediapipe::CalculatorOptions;
using MediaPipeOptions = mediapipe::MediaPipeOptions;

namespace internal {

// Immutable, and independent of the config it was made from.
class NodeOptions {
 public:
  using Messages = std::vector<std::shared_ptr<const google::protobuf::Message>>;

  // An Any of a type that is not linked in is skipped: no calculator could ask for it.
  static absl::StatusOr<NodeOptions> Unpack(const NodeConfig& node);
  static absl::StatusOr<NodeOptions> Unpack(const CalculatorGraphConfig& graph);

  template <typename T>
  bool Has() const {
    return Find(typeid(T)) != nullptr;
  }
  template <typename T>
  const T& Get() const {
    const google::protobuf::Message* found = Find(typeid(T));
    return found != nullptr ? static_cast<const T&>(*found) : T::default_instance();
  }
  // One per type: extensions, then Any messages.
  const Messages& messages() const { return messages_; }

 private:
  template <typename Anys>
  static absl::StatusOr<NodeOptions> Unpack(const google::protobuf::Message& extended,
                                            const Anys& anys);
  const google::protobuf::Message* Find(const std::type_info& type) const;

  Messages messages_;
};

}  // namespace internal
}  // namespace weft

#endif  // WEFT_FRAMEWORK_NODE_OPTIONS_H_
