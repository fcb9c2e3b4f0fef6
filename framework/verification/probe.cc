#include "weft/framework/verification/probe.h"

#include "weft/framework/calculator.h"

namespace weft::verification {
namespace {

int IndexOf(const std::string& node_name) { return std::stoi(node_name.substr(1)); }

class ModelCalculator final : public CalculatorBase {
 public:
  static absl::Status GetContract(CalculatorContract* cc) {
    const NodeModel& node = Probe::current->model.nodes[IndexOf(cc->GetNodeName())];
    for (PacketTypeSet* ports :
         {&cc->Inputs(), &cc->Outputs(), &cc->InputSidePackets(), &cc->OutputSidePackets()}) {
      for (PacketType& port : *ports) port.Set<Value>();
    }
    if (node.bounds == NodeModel::Bounds::kOffsetInContract) cc->SetTimestampOffset(node.shift);
    cc->SetProcessTimestampBounds(node.processes_bounds);
    return absl::OkStatus();
  }

  absl::Status Open(CalculatorContext* cc) override {
    id_ = IndexOf(cc->NodeName());
    WEFT_RETURN_IF_ERROR(probe_.on_call(Site::kOpen, id_));
    ++record().opens;
    if (node().bounds == NodeModel::Bounds::kOffsetInOpen) cc->SetOffset(node().shift);
    history_ =
        Mix(id_, node().side_input ? cc->InputSidePackets().Index(0).Get<Value>().number : 0);
    Emit(cc, [this](int output) { return node().InOpen(Mix(history_, output)); });
    if (!node().sets_side_packet_in_close)
      cc->OutputSidePackets().Index(0).Set(MakeValue(history_));
    return absl::OkStatus();
  }

  absl::Status Process(CalculatorContext* cc) override {
    probe_.Require(record().closes == 0, "Process comes before Close");
    if (node().IsSource()) {
      CheckLowerLayersAreClosed();
      if (source_time_ == node().source_calls) return StatusStop();
    } else if (std::ranges::all_of(cc->Inputs(), &InputStream::IsEmpty)) {
      probe_.Require(node().processes_bounds, "a call has a packet");
      return absl::OkStatus();  // How many of these there are depends on the schedule.
    }
    WEFT_RETURN_IF_ERROR(probe_.on_call(Site::kProcess, id_));
    probe_.Require(
        record().in_flight.fetch_add(1, std::memory_order_relaxed) < node().max_in_flight,
        "at most max_in_flight calls overlap");
    if (!node().defers) return Compute(cc, absl::OkStatus());
    probe_.completer.Schedule([this, cc, done = cc->Defer()] { Complete(cc, done); });
    return absl::OkStatus();
  }

  absl::Status Close(CalculatorContext* cc) override {
    probe_.Require(record().in_flight == 0, "Close waits for every call");
    ++record().closes;
    WEFT_RETURN_IF_ERROR(probe_.on_call(Site::kClose, id_));
    Emit(cc, [this](int output) { return node().InClose(Mix(history_, output)); });
    if (node().sets_side_packet_in_close) cc->OutputSidePackets().Index(0).Set(MakeValue(history_));
    return absl::OkStatus();
  }

 private:
  const NodeModel& node() const { return probe_.model.nodes[id_]; }
  Probe::NodeRecord& record() const { return probe_.nodes[id_]; }

  void CheckLowerLayersAreClosed() const {
    for (size_t other = 0; other < probe_.nodes.size(); ++other) {
      const NodeModel& rival = probe_.model.nodes[other];
      if (!rival.IsSource() || rival.source_layer >= node().source_layer) continue;
      probe_.Require(probe_.nodes[other].closes == 1, "a source waits for the layers below");
    }
  }

  // After an exception, `done` is dropped uncalled.
  void Complete(CalculatorContext* cc, const Completion& done) {
    try {
      done(Compute(cc, probe_.on_call(Site::kCompletion, id_)));
    } catch (const std::exception&) {
      --record().in_flight;
    }
  }

  // Emits even if `result` is an error, to give the framework outputs to discard.
  absl::Status Compute(CalculatorContext* cc, absl::Status result) {
    const int64_t time = node().IsSource() ? source_time_++ : cc->InputTimestamp().Value();
    uint64_t digest = history_;
    for (const InputStream& input : cc->Inputs()) {
      digest = Mix(digest, input.IsEmpty() ? 0 : input.Get<Value>().number);
    }
    if (node().max_in_flight == 1) {
      history_ = digest;
      record().calls.emplace_back(time, digest);
    } else {
      const internal::MutexLock lock(record().overlapping_calls);
      Samples& calls = record().calls;
      calls.emplace(std::ranges::lower_bound(calls, Sample(time, digest)), time, digest);
    }
    Emit(cc, [&](int output) { return node().InProcess(time, Mix(digest, output)); });
    record().in_flight.fetch_sub(1, std::memory_order_relaxed);
    return result;
  }

  void Emit(CalculatorContext* cc, const std::function<Emission(int output)>& emission_for) const {
    OutputStream* stream = cc->Outputs().begin();
    for (const int output : node().outputs) {
      const Emission emission = emission_for(output);
      for (const auto& [time, number] : emission.packets) {
        stream->AddPacket(MakeValue(number).At(Timestamp(time)));
      }
      if (emission.bound) stream->SetNextTimestampBound(Timestamp(*emission.bound));
      if (emission.close) stream->Close();
      ++stream;
    }
  }

  Probe& probe_ = *Probe::current;
  int id_ = 0;
  uint64_t history_ = 0;
  int source_time_ = 0;
  Alive alive_;
};
WEFT_REGISTER_CALCULATOR(ModelCalculator);

}  // namespace

void Probe::Require(bool holds, const char* rule) {
  if (!holds) broken_rule = rule;
}

}  // namespace weft::verification
