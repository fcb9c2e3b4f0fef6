#include "weft/framework/testing/harness.h"

#include <atomic>
#include <deque>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "weft/framework/config/expanded_graph.h"
#include "weft/framework/mutex.h"
#include "weft/framework/testing/node_text.h"

namespace weft::internal {
namespace {

constexpr Deadline kAtOnce{Deadline::Clock::time_point()};

// A wait's own, as opposed to a calculator's error with the same code.
bool IsTimeout(const absl::Status& status) {
  return absl::IsDeadlineExceeded(status) && absl::StartsWith(status.message(), "timed out");
}

// Holds each task until the test's thread runs it. A deferred call may add one from any thread.
class HeldTasks : public Executor {
 public:
  void Schedule(std::function<void()> task) override {
    const MutexLock lock(mutex_);
    tasks_.push_back(std::move(task));
  }

  bool RunOne() {
    std::function<void()> task;
    {
      const MutexLock lock(mutex_);
      if (tasks_.empty()) return false;
      task = std::move(tasks_.front());
      tasks_.pop_front();
    }
    task();
    return true;
  }

 private:
  Mutex mutex_;
  std::deque<std::function<void()>> tasks_ ABSL_GUARDED_BY(mutex_);
};

struct Tapped {
  // Moves what the poller has into the other two.
  void Drain() {
    absl::StatusOr<Packet> next;
    while ((next = poller.Next(kAtOnce)).ok()) {
      bound = next->Timestamp().NextAllowedInStream();
      if (!next->IsEmpty()) packets.push_back(*std::move(next));
    }
    if (absl::IsOutOfRange(next.status())) bound = Timestamp::Done();
  }

  OutputStreamPoller poller;
  std::vector<Packet> packets;
  Timestamp bound = Timestamp::PreStream();
};

}  // namespace

struct HarnessBase::State {
  // Empty if the port is not connected.
  std::string Find(PortList list, PortName port) const {
    const std::shared_ptr<const TagMap> ports = PortsOrThrow(node, list);
    const CollectionItemId id = ports->GetId(port.tag, port.index);
    return id.IsValid() ? ports->Names()[id.value()] : "";
  }

  std::string NameOf(PortList list, PortName port) const {
    if (std::string name = Find(list, port); !name.empty()) return name;
    throw StatusError(NotFound() << "the node has no " << PortKindName(list) << " "
                                 << PortLabel(port.tag, port.index));
  }

  void Connect(PortList list, PortName port) {
    auto& entries = PortEntries(node, list);
    const std::string tag = port.tag;
    const std::string name = (tag.empty() ? "" : absl::AsciiStrToLower(tag) + "_") +
                             (IsInputList(list) ? "in_" : "out_") + std::to_string(port.index);
    *entries.Add() = tag.empty() ? name : PortLabel(tag, port.index) + ":" + name;
  }

  void RefuseIfStarted(const char* method) const {
    if (started) throw StatusError(FailedPrecondition() << method << " must precede every step");
  }

  absl::Status Open() {
    if (!std::exchange(started, true)) opening = Start();
    return opening;
  }

  absl::Status Start() {
    WEFT_RETURN_IF_ERROR(graph.SetExecutor("", tasks));
    WEFT_RETURN_IF_ERROR(graph.Initialize(GraphAround(node)));
    const std::shared_ptr<const TagMap> ports = PortsOrThrow(node, kOutputs);
    for (const std::string& name : ports->Names()) {
      WEFT_ASSIGN_OR_RETURN(OutputStreamPoller poller, graph.AddOutputStreamPoller(name, true));
      outputs.emplace(name, Tapped{std::move(poller)});
    }
    WEFT_RETURN_IF_ERROR(graph.StartRun(side_packets, headers));
    tasks->RunOne();
    return absl::OkStatus();
  }

  absl::Status CatchUp() {
    while (tasks->RunOne() && node.input_stream_size() > 0) {
    }
    const absl::Status status = graph.WaitUntilIdle(kAtOnce);
    return IsTimeout(status) ? absl::OkStatus() : status;
  }

  absl::Status WaitUntilDone() {
    while (true) {
      while (tasks->RunOne()) {
      }
      const absl::Status status = graph.WaitUntilDone(std::chrono::milliseconds(1));
      if (!IsTimeout(status)) return status;
    }
  }

  Tapped& Output(PortName port) {
    const auto found = outputs.find(NameOf(kOutputs, port));
    if (found == outputs.end())
      throw StatusError(FailedPrecondition() << "the node has not opened");
    found->second.Drain();
    return found->second;
  }

  NodeConfig node;
  PacketMap side_packets;
  PacketMap headers;
  bool started = false;
  absl::Status opening;
  const std::shared_ptr<HeldTasks> tasks = std::make_shared<HeldTasks>();
  CalculatorGraph graph;
  std::map<std::string, Tapped> outputs;
};

HarnessBase::HarnessBase(const std::string& node_text)
    : state_(new State{.node = ParseNodeOrThrow(node_text)}) {}

HarnessBase::~HarnessBase() {
  state_->graph.Cancel();
  state_->WaitUntilDone().IgnoreError();
}

void HarnessBase::Adopt(TypeId id, CalculatorType type, const std::vector<Declared>& ports) {
  static std::atomic<int> count = 0;
  NodeConfig& node = state_->node;
  node.set_calculator("Harnessed" + std::to_string(count++));
  AddCalculatorType(node.calculator(), type);
  if (node.name().empty()) node.set_name(id.name());

  for (const PortList list : {kInputs, kOutputs, kSideOutputs}) {
    if (!PortEntries(node, list).empty()) continue;
    for (const Declared& port : ports) {
      if (PortListOf(port.kind) == list) state_->Connect(list, port.tag);
    }
  }
}

void HarnessBase::SetSide(PortName port, Packet packet) {
  state_->RefuseIfStarted("SetSide");
  if (state_->Find(kSideInputs, port).empty()) state_->Connect(kSideInputs, port);
  state_->side_packets[state_->NameOf(kSideInputs, port)] = std::move(packet);
}

void HarnessBase::SetHeader(PortName port, Packet header) {
  state_->RefuseIfStarted("SetHeader");
  state_->headers[state_->NameOf(kInputs, port)] = std::move(header);
}

CalculatorGraph& HarnessBase::graph() { return state_->graph; }

absl::Status HarnessBase::Step() {
  WEFT_RETURN_IF_ERROR(state_->Open());
  return state_->CatchUp();
}

absl::Status HarnessBase::Send(PortName port, Packet packet) {
  WEFT_RETURN_IF_ERROR(state_->Open());
  WEFT_RETURN_IF_ERROR(
      graph().AddPacketToInputStream(state_->NameOf(kInputs, port), std::move(packet)));
  return state_->CatchUp();
}

absl::Status HarnessBase::SetBound(PortName port, Timestamp bound) {
  WEFT_RETURN_IF_ERROR(state_->Open());
  WEFT_RETURN_IF_ERROR(graph().SetInputStreamTimestampBound(state_->NameOf(kInputs, port), bound));
  return state_->CatchUp();
}

absl::Status HarnessBase::Close(PortName port) {
  WEFT_RETURN_IF_ERROR(state_->Open());
  WEFT_RETURN_IF_ERROR(graph().CloseInputStream(state_->NameOf(kInputs, port)));
  return state_->CatchUp();
}

absl::Status HarnessBase::Finish() {
  WEFT_RETURN_IF_ERROR(state_->Open());
  WEFT_RETURN_IF_ERROR(graph().CloseAllPacketSources());
  return state_->WaitUntilDone();
}

std::vector<Packet> HarnessBase::Take(PortName port) {
  return std::exchange(state_->Output(port).packets, {});
}

Timestamp HarnessBase::Bound(PortName port) { return state_->Output(port).bound; }

Packet HarnessBase::Side(PortName port) {
  return graph().GetOutputSidePacket(state_->NameOf(kSideOutputs, port)).value_or(Packet());
}

}  // namespace weft::internal
