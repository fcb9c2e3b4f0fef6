// Handlers under which some inputs do not wait for others.

#include <vector>

#include "mediapipe/framework/stream_handler/sync_set_input_stream_handler.pb.h"
#include "weft/framework/input_stream_handler.h"

namespace weft {
namespace {

using State = Readiness::State;

// Of two sets' readiness, the one that decides: a call before a wait before a close, and then the
// lower timestamp.
bool Precedes(const Readiness& a, const Readiness& b) {
  if (a.state != b.state && (a.state == State::kProcess || b.state == State::kProcess)) {
    return a.state == State::kProcess;
  }
  return a.timestamp < b.timestamp;
}

// Synchronises inputs within sets. One call serves one set.
class SyncSetInputStreamHandler final : public InputStreamHandler {
 public:
  absl::Status Configure(const CalculatorContract& contract,
                         const MediaPipeOptions& options) override {
    const TagMap& ports = *contract.Inputs().TagMap();
    const auto& listed = options.GetExtension(mediapipe::SyncSetInputStreamHandlerOptions::ext);
    const int unlisted = listed.sync_set_size();
    sets_.assign(unlisted + 1, {SyncSet(contract.GetProcessTimestampBounds())});
    set_of_input_.assign(ports.NumEntries(), unlisted);
    for (int set = 0; set < unlisted; ++set) {
      if (listed.sync_set(set).tag_index().empty()) return InvalidArgument() << "a set is empty";
      for (const std::string& tag_index : listed.sync_set(set).tag_index()) {
        WEFT_ASSIGN_OR_RETURN(const CollectionItemId id, ports.ParseId(tag_index));
        if (std::exchange(set_of_input_[id.value()], set) != unlisted) {
          return InvalidArgument() << "\"" << tag_index << "\" is listed twice";
        }
      }
    }
    return absl::OkStatus();
  }

  Readiness GetReadiness(InputQueues queues) override {
    for (Set& set : sets_) set.queues.clear();
    for (size_t i = 0; i < queues.size(); ++i) sets_[set_of_input_[i]].queues.push_back(queues[i]);
    Readiness first = Readiness::Close();
    for (int i = 0; i < std::ssize(sets_); ++i) {
      const Readiness readiness = sets_[i].sync.GetReadiness(sets_[i].queues);
      if (!Precedes(readiness, first)) continue;
      first = readiness;
      chosen_ = i;
    }
    return first;
  }

  void Fill(Timestamp input_timestamp, InputQueues queues, InputStream* inputs) override {
    sets_[chosen_].sync.MarkProcessed(input_timestamp);
    for (size_t i = 0; i < queues.size(); ++i) {
      if (set_of_input_[i] == chosen_) {
        queues[i]->DeliverTo(inputs[i], input_timestamp);
      } else {
        queues[i]->ShowBoundTo(inputs[i]);
      }
    }
  }

 private:
  struct Set {
    SyncSet sync;
    std::vector<InputQueue*> queues;
  };

  std::vector<Set> sets_;
  std::vector<int> set_of_input_;
  int chosen_ = 0;
};
WEFT_REGISTER_INPUT_STREAM_HANDLER(SyncSetInputStreamHandler);

// Delivers each packet as soon as it arrives. When an input ends while others go on, there is one
// more call to say so.
class ImmediateInputStreamHandler final : public InputStreamHandler {
 public:
  absl::Status Configure(const CalculatorContract& contract,
                         const MediaPipeOptions& /*options*/) override {
    process_bounds_ = contract.GetProcessTimestampBounds();
    inputs_.assign(contract.Inputs().NumEntries(), {SyncSet(process_bounds_)});
    return absl::OkStatus();
  }

  Readiness GetReadiness(InputQueues queues) override {
    Readiness first = Readiness::Close();
    bool end_is_untold = false;
    for (size_t i = 0; i < queues.size(); ++i) {
      Input& input = inputs_[i];
      input.readiness = input.sync.GetReadiness(queues.subspan(i, 1));
      if (Precedes(input.readiness, first)) first = input.readiness;
      end_is_untold |= input.readiness.state == State::kClose && !input.end_is_told;
    }
    tells_end_ = first.state == State::kWait && end_is_untold;
    if (!tells_end_) return first;
    return Readiness::Process(process_bounds_ ? Timestamp::Max() : first.timestamp);
  }

  void Fill(Timestamp input_timestamp, InputQueues queues, InputStream* inputs) override {
    for (size_t i = 0; i < queues.size(); ++i) {
      Input& input = inputs_[i];
      if (input.readiness.state == State::kProcess &&
          input.readiness.timestamp == input_timestamp) {
        input.sync.Fill(input_timestamp, queues.subspan(i, 1), &inputs[i]);
      } else {
        queues[i]->ShowBoundTo(inputs[i]);
        input.end_is_told |= tells_end_ && input.readiness.state == State::kClose;
      }
    }
  }

 private:
  struct Input {
    SyncSet sync;
    Readiness readiness{};
    bool end_is_told = false;
  };

  std::vector<Input> inputs_;
  bool process_bounds_ = false;
  bool tells_end_ = false;  // The coming call has no packets.
};
WEFT_REGISTER_INPUT_STREAM_HANDLER(ImmediateInputStreamHandler);

// The last input is an int that selects, for its timestamp, one of the others to wait for.
class MuxInputStreamHandler final : public InputStreamHandler {
 public:
  Readiness GetReadiness(InputQueues queues) override {
    const InputQueue& control = *queues.back();
    const Timestamp timestamp = control.next();
    if (timestamp >= Timestamp::OneOverPostStream()) return Readiness::Close();
    const InputQueues data = queues.first(queues.size() - 1);
    for (InputQueue* queue : data) queue->DropBefore(timestamp);
    if (control.empty()) return Readiness::Wait(timestamp);

    selected_ = control[0].Get<int>();
    if (selected_ < 0 || selected_ >= std::ssize(data)) {
      throw StatusError(InvalidArgument() << "the selector at " << timestamp << " is " << selected_
                                          << ", but there are " << data.size() << " inputs");
    }
    return data[selected_]->bound() > timestamp ? Readiness::Process(timestamp)
                                                : Readiness::Wait(timestamp);
  }

  void Fill(Timestamp input_timestamp, InputQueues queues, InputStream* inputs) override {
    for (int i = 0; i < std::ssize(queues); ++i) {
      if (i == selected_ || i == std::ssize(queues) - 1) {
        queues[i]->DeliverTo(inputs[i], input_timestamp);
      } else {
        queues[i]->DropBefore(input_timestamp.NextAllowedInStream());
        queues[i]->ShowBoundTo(inputs[i]);
      }
    }
  }

 private:
  int selected_ = 0;
};
WEFT_REGISTER_INPUT_STREAM_HANDLER(MuxInputStreamHandler);

}  // namespace
}  // namespace weft
