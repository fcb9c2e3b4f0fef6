#include "weft/framework/runtime/invocation.h"

#include "weft/framework/runtime/run_state.h"

namespace weft::internal {
namespace {

// The node's side inputs, less the tags that are optional and were not supplied.
absl::Status GatherSideInputs(RunNode& node, const RunState& run_state) {
  const PacketTypeSet& types = node.contract->InputSidePackets();
  const auto packet_at = [&](CollectionItemId id) -> const Packet& {
    return run_state.side_packets[node.config->channels[kSideInputs][id.value()]].packet;
  };
  std::vector<std::string> present;
  for (const std::string& tag : types.GetTags()) {
    CollectionItemId end = types.EndId(tag);
    while (end > types.BeginId(tag) && packet_at(end - 1).IsEmpty()) --end;
    for (int index = 0; types.BeginId(tag) + index < end; ++index) {
      const std::string& name = types.TagMap()->Names()[types.GetId(tag, index).value()];
      present.push_back(tag.empty() ? name : PortLabel(tag, index) + ":" + name);
    }
  }
  std::shared_ptr<const TagMap> ports = types.TagMap();
  if (std::ssize(present) < types.NumEntries()) {
    const std::vector<std::string_view> entries(present.begin(), present.end());
    ports = std::make_shared<const TagMap>(*TagMap::Create(entries));
  }

  PacketSet& packets = node.side_inputs.emplace(ports);
  for (auto id = packets.BeginId(); id < packets.EndId(); ++id) {
    const auto [tag, index] = packets.TagAndIndexFromId(id);
    packets.Get(id) = packet_at(types.GetId(tag, index));
    WEFT_RETURN_IF_ERROR(types.Get(tag, index).Admit(packets.Get(id)))
        << "side packet \"" << ports->Names()[id.value()] << "\"";
  }
  return absl::OkStatus();
}

}  // namespace

// Shared by the copies of a Completion.
class Invocation::Token {
 public:
  explicit Token(Invocation& call) : call_(&call) {}
  ~Token() {
    if (call_ != nullptr) Finish(Internal() << "the call was deferred and its completion dropped");
  }

  void Finish(absl::Status status) {
    Invocation* const call = call_.exchange(nullptr);
    if (call == nullptr) return;
    call->completed_ = std::move(status);
    if (call->Arrive()) call->run_state_.completion_sink->Complete(*call);
  }

 private:
  std::atomic<Invocation*> call_;
};

Invocation::Invocation(RunNode& node, RunState& run_state)
    : CalculatorContext(*node.contract, node.id, run_state.plan.environment),
      node(node),
      run_state_(run_state) {
  for (size_t port = 0; port < node.inputs.size(); ++port) {
    inputs_.begin()[port].port_ = &node.input_ports[port];
  }
  for (size_t port = 0; port < node.outputs.size(); ++port) {
    outputs_.begin()[port].port_ = &node.outputs[port].port;
    outputs_.begin()[port].context_ = this;
  }
  for (int port = 0; port < side_outputs_.NumEntries(); ++port) {
    OutputSidePacket& output = side_outputs_.begin()[port];
    output.name_ = &side_outputs_.TagMap()->Names()[port];
    output.type_ = &contract_.OutputSidePackets().begin()[port];
    output.context_ = this;
  }
  if (node.side_inputs) side_inputs_ = &*node.side_inputs;
}

Invocation::~Invocation() = default;

bool Invocation::ExecuteProcess() {
  try {
    if (!node.checked_inputs.empty()) {
      if (absl::Status admitted = AdmitInputs(); !admitted.ok()) return EndUnusually(admitted);
    }
    absl::Status result = node.calculator->Process(this);
    if (!result.ok() || deferred_ || needs_attention_) [[unlikely]] {
      return EndUnusually(std::move(result));
    }
    if (node.inputs.empty()) source_order = node.calculator->SourceProcessOrder(this);
  } catch (...) {
    return EndUnusually(CurrentExceptionStatus());
  }
  ReleaseInputs();
  return true;
}

bool Invocation::ExecuteOpenOrClose() {
  try {
    End(kind == Kind::kOpen ? Open() : node.calculator->Close(this));
  } catch (...) {
    End(CurrentExceptionStatus());
  }
  return true;
}

bool Invocation::EndUnusually(absl::Status result) {
  if (std::exchange(deferred_, false)) {
    returned_ = std::move(result);
    return Arrive();
  }
  End(std::move(result));
  return true;
}

void Invocation::ExecuteLateClose(const absl::Status& graph_status) {
  Prepare(Kind::kClose, Timestamp::Done());
  graph_status_ = graph_status;
  Execute();
}

absl::Status Invocation::Open() {
  WEFT_RETURN_IF_ERROR(GatherSideInputs(node, run_state_));
  side_inputs_ = &*node.side_inputs;
  node.calculator = node.config->calculator->create();
  return node.calculator->Open(this);
}

absl::Status Invocation::AdmitInputs() {
  for (const int port : node.checked_inputs) {
    InputStream& input = inputs_.begin()[port];
    WEFT_RETURN_IF_ERROR(contract_.Inputs().begin()[port].Admit(input.Value()))
        << "input stream \"" << input.Name() << "\"";
  }
  return absl::OkStatus();
}

Completion Invocation::Defer() {
  if (kind != Kind::kProcess || deferred_) {
    throw StatusError(FailedPrecondition() << "Defer may be called only once, and only in Process");
  }
  deferred_ = true;
  awaited_arrivals_ = 2;
  return [token = std::make_shared<Token>(*this)](absl::Status status) {
    token->Finish(std::move(status));
  };
}

void Invocation::SerializeCalls() {
  if (kind != Kind::kOpen)
    Fail(FailedPrecondition() << "SerializeCalls may only be called in Open");
  serializes_calls = true;
}

void Invocation::Warn(const std::string& text) {
  run_state_.warnings.Add(text, run_state_.plan.options);
}

void Invocation::AddCommit(std::function<absl::Status()> commit) {
  commits.push_back(std::move(commit));
}

std::shared_ptr<const google::protobuf::Message> Invocation::ChangedOptions(
    const google::protobuf::Message& initial) {
  if (&initial != contract_.changeable().options) {
    throw StatusError(FailedPrecondition()
                      << "CurrentOptions needs the contract to call AllowChanges for that type");
  }
  return node.option_changes->At(input_timestamp_);
}

bool Invocation::Arrive() {
  if (awaited_arrivals_.fetch_sub(1, std::memory_order_acq_rel) > 1) return false;
  was_deferred = true;
  returned_.Update(completed_);
  End(std::move(returned_));
  return true;
}

void Invocation::End(absl::Status result) {
  if (node.role == RunNode::Role::kSource && kind != Kind::kClose && result.ok()) {
    try {
      source_order = node.calculator->SourceProcessOrder(this);
    } catch (...) {
      result = CurrentExceptionStatus();
    }
  }
  if (!result.ok() || !status_.ok()) NoteFailure(std::move(result));
  ReleaseInputs();
}

// Before the outputs are published, so that the next node can be a payload's only owner.
inline void Invocation::ReleaseInputs() {
  for (InputStream& input : inputs_) {
    if (!input.IsEmpty()) input.packet_ = Packet();
  }
}

void Invocation::NoteFailure(absl::Status result) {
  needs_attention_ = true;
  if (result == StatusStop() && node.role != RunNode::Role::kObserver) {
    stop_requested = kind == Kind::kProcess;
    result = stop_requested ? absl::OkStatus()
                            : FailedPrecondition() << "only Process may return StatusStop()";
  }
  status_.Update(result);
  if (status_.ok()) return;
  StatusBuilder error(status_);
  error << node.Place() << " failed";
  if (node.role != RunNode::Role::kObserver) {
    error << (kind == Kind::kOpen    ? " in Open"
              : kind == Kind::kClose ? " in Close"
                                     : " in Process");
  }
  if (kind == Kind::kProcess && !node.inputs.empty()) error << " at " << input_timestamp_;
  status_ = error;
}

void Invocation::DiscardOutputs(std::vector<Packet>& discarded) {
  for (OutputStream& output : outputs_) {
    std::ranges::move(output.packets_, std::back_inserter(discarded));
    output.packets_.clear();
    output.requested_bound_ = Timestamp::Unset();
  }
  status_ = absl::OkStatus();
}

}  // namespace weft::internal
