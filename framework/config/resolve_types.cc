#include "absl/container/flat_hash_map.h"
#include "weft/framework/config/validation_steps.h"

namespace weft::internal {
namespace {

const PacketType& AnyPacketType() {
  static const PacketType* const any = &(new PacketType)->SetAny();
  return *any;
}

// Whether some packet that `from` allows could be given to `to`.
bool MayFlow(const PacketType& from, const PacketType& to) {
  return from.IsAny() ||
         std::ranges::any_of(from.types(), [&](TypeId type) { return to.AcceptsOrConverts(type); });
}

// Sorts ports and channels into groups that carry the same type (union-find). Types flow forwards
// only: what a consumer wants never changes what a stream carries, since the edge may convert.
class TypeResolver {
 public:
  TypeResolver(ValidatedGraph& graph, Faults& faults) : graph_(graph), faults_(faults) {}

  void Run() {
    ForEachEdge([this](const ValidatedNode& node, PortList list, int port, Channel& channel) {
      Propagate(GroupOf(channel, list), GroupOf(node.types(list).begin()[port]));
    });
    ForEachEdge([this](const ValidatedNode& node, PortList list, int port, Channel& channel) {
      const absl::Status status =
          Check(GroupOf(channel, list), GroupOf(node.types(list).begin()[port]));
      if (status.ok()) return;
      faults_.Add(node.Place(list, port), InvalidArgument()
                                              << PortKindName(list) << " \"" << channel.name
                                              << "\" " << status.message());
    });
    for (const PortList list : {kInputs, kSideInputs}) {
      Channels& channels = graph_.channels(list);
      for (int id = 0; id < channels.size(); ++id) Record(channels[id], list);
    }
  }

 private:
  struct Group {
    int parent;
    const PacketType* type;
    std::vector<const PacketType*> wanted;  // Only while `type` is any.
  };

  template <typename Visit>
  void ForEachEdge(Visit visit) {
    for (const ValidatedNode& node : graph_.nodes) {
      for (const PortList list : {kInputs, kSideInputs}) {
        for (int port = 0; port < std::ssize(node.channels[list]); ++port) {
          visit(node, list, port, graph_.channels(list)[node.channels[list][port]]);
        }
      }
    }
  }

  int Find(const void* key, const PacketType& type) {
    const auto [entry, added] = ids_.try_emplace(key, static_cast<int>(groups_.size()));
    if (added) groups_.push_back({entry->second, &type});
    int id = entry->second;
    while (groups_[id].parent != id) id = groups_[id].parent = groups_[groups_[id].parent].parent;
    return id;
  }
  int GroupOf(const PacketType& port) { return Find(port.GetSameAs(), *port.GetSameAs()); }
  int GroupOf(const Channel& channel, PortList list) {
    if (channel.producer == kNoNode) return Find(&channel, AnyPacketType());
    const PortList outputs = list == kInputs ? kOutputs : kSideOutputs;
    return GroupOf(graph_.nodes[channel.producer].types(outputs).begin()[channel.port]);
  }

  void Propagate(int from, int to) {
    const PacketType& carried = *groups_[from].type;
    if (groups_[to].type->IsAny()) {
      groups_[to].parent = from;
    } else if (carried.types().size() == 1 && groups_[to].type->Accepts(carried.types()[0])) {
      groups_[to].type = &carried;  // Narrows a OneOf, for the outputs that are the same as it.
    }
  }

  absl::Status Check(int from, int to) {
    const PacketType& carried = *groups_[from].type;
    const PacketType& taken = *groups_[to].type;
    if (taken.IsAny()) return absl::OkStatus();
    if (!MayFlow(carried, taken)) {
      return InvalidArgument() << "carries " << carried.DebugTypeName() << ", but the node takes "
                               << taken.DebugTypeName();
    }
    if (!carried.IsAny()) return absl::OkStatus();
    for (const PacketType* other : groups_[from].wanted) {
      if (std::ranges::equal(other->types(), taken.types())) return absl::OkStatus();
      if (!MayFlow(*other, taken) && !MayFlow(taken, *other)) {
        return InvalidArgument() << "is read as " << other->DebugTypeName()
                                 << " elsewhere, but the node takes " << taken.DebugTypeName();
      }
    }
    groups_[from].wanted.push_back(&taken);
    return absl::OkStatus();
  }

  void Record(Channel& channel, PortList list) {
    const Group& group = groups_[GroupOf(channel, list)];
    const auto choices = [](const PacketType* type) { return type->types().size(); };
    channel.type = group.wanted.empty() ? group.type : std::ranges::min(group.wanted, {}, choices);
    if (channel.producer != kNoNode) return;
    channel.wanted = group.type->IsAny() ? group.wanted : std::vector{group.type};
  }

  ValidatedGraph& graph_;
  Faults& faults_;
  std::vector<Group> groups_;
  absl::flat_hash_map<const void*, int> ids_;
};

}  // namespace

void ResolveTypes(ValidatedGraph& graph, Faults& faults) { TypeResolver(graph, faults).Run(); }

}  // namespace weft::internal
