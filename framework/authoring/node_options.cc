#include "weft/framework/node_options.h"

#include <set>

#include "mediapipe/framework/calculator.pb.h"
#include "weft/framework/authoring/option_lookups.h"

namespace weft::internal {

namespace pb = google::protobuf;

template <typename Anys>
absl::StatusOr<NodeOptions> NodeOptions::Unpack(const pb::Message& extended, const Anys& anys) {
  NodeOptions options;
  std::vector<const pb::FieldDescriptor*> fields;
  extended.GetReflection()->ListFields(extended, &fields);
  for (const pb::FieldDescriptor* field : fields) {
    if (field->message_type() == nullptr || field->is_repeated()) continue;
    const pb::Message& extension = extended.GetReflection()->GetMessage(extended, field);
    const std::shared_ptr<pb::Message> copy(extension.New());
    copy->CopyFrom(extension);
    options.messages_.push_back(copy);
  }

  std::set<std::string> seen;
  for (const pb::Any& any : anys) {
    const std::string name = any.type_url().substr(any.type_url().rfind('/') + 1);
    if (!seen.insert(name).second) {
      return InvalidArgument() << "options " << name << " are given twice";
    }
    const pb::Descriptor* type = pb::DescriptorPool::generated_pool()->FindMessageTypeByName(name);
    if (type == nullptr) continue;
    const pb::Message& prototype = *pb::MessageFactory::generated_factory()->GetPrototype(type);
    if (options.Find(typeid(prototype)) != nullptr) continue;
    const std::shared_ptr<pb::Message> message(prototype.New());
    if (!message->ParsePartialFromString(any.value())) {
      return InvalidArgument() << "options " << name << " are corrupt";
    }
    options.messages_.push_back(message);
  }
  return options;
}

absl::StatusOr<NodeOptions> NodeOptions::Unpack(const NodeConfig& node) {
  if (!node.has_options() && node.node_options().empty()) return NodeOptions();
  return Unpack(node.options(), node.node_options());
}

absl::StatusOr<NodeOptions> NodeOptions::Unpack(const CalculatorGraphConfig& graph) {
  return Unpack(graph.options(), graph.graph_options());
}

const pb::Message* NodeOptions::Find(const std::type_info& type) const {
  OptionLookups::Note(type);
  for (const auto& pointer : messages_) {
    const pb::Message& message = *pointer;
    if (typeid(message) == type) return &message;
  }
  return nullptr;
}

}  // namespace weft::internal
