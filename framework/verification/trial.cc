#include "weft/framework/verification/trial.h"

#include "absl/strings/str_cat.h"
#include "weft/framework/support/value_or_throw.h"

namespace weft::verification {
namespace {

std::string StreamName(int stream) { return absl::StrCat("s", stream); }

// Most calls stay quick, so that the scheduler comes to trust them. A few outlast its nap.
void Dawdle(uint64_t roll) {
  if (roll % 512 == 0) {
    std::this_thread::sleep_for(std::chrono::microseconds(2500));
  } else if (roll % 32 == 0) {
    std::this_thread::sleep_for(std::chrono::microseconds(1));
  }
}

}  // namespace

Trial::Trial(const GraphModel& model, Schedule schedule, uint64_t seed)
    : model_(model), schedule_(schedule), seed_(seed), shuffler_(std::make_shared<Shuffler>(seed)) {
  Dice dice(Mix(seed, 1));
  std::string text = ConfigText(model, /*executor_per_node=*/schedule == Schedule::kShuffled);
  if (schedule == Schedule::kShuffled) {
    internal::ThrowIfError(graph_->SetExecutor("", shuffler_));
    for (size_t i = 0; i < model.nodes.size(); ++i) {
      internal::ThrowIfError(graph_->SetExecutor(absl::StrCat("n", i), shuffler_));
    }
  } else if (schedule == Schedule::kApplicationThread) {
    text += "executor { type: 'ApplicationThreadExecutor' }";
  } else {
    absl::StrAppend(&text, "num_threads: ",
                    schedule == Schedule::kOneThread    ? 1
                    : schedule == Schedule::kTwoThreads ? 2
                                                        : 8);
  }
  ResetProbe(nullptr);
  absl::StatusOr<GraphSource> source = ParseGraph(text);
  internal::ThrowIfError(source.status());
  internal::ThrowIfError(graph_->Initialize(*std::move(source)));
  graph_->SetOptions({.lossless = dice.OneIn(4), .profile = dice.OneIn(8)});
  AddReaders(dice);
}

void Trial::AddReaders(Dice& dice) {
  has_full_pollers_ = schedule_ != Schedule::kShuffled && dice.OneIn(3);
  for (int stream = 0; stream < model_.stream_count; ++stream) {
    const bool with_bounds = dice.OneIn(3);
    is_read_.push_back(!dice.OneIn(3));
    if (!is_read_.back()) continue;
    if (dice.OneIn(5)) {
      auto poller = graph_->AddOutputStreamPoller(StreamName(stream), with_bounds);
      internal::ThrowIfError(poller.status());
      if (has_full_pollers_) poller->SetMaxQueueSize(1);
      pollers_.emplace_back(stream, *std::move(poller));
      continue;
    }
    const auto observe = [this, stream](const Packet& packet) {
      Receive(stream, packet);
      return packet.IsEmpty() ? absl::OkStatus() : probe_->on_call(Site::kObserver, stream);
    };
    internal::ThrowIfError(graph_->ObserveOutputStream(StreamName(stream), observe, with_bounds));
  }
}

void Trial::ResetProbe(Interference interference) {
  calls_ = 0;
  deadline_ = kPatience;
  last_received_.assign(model_.stream_count, Timestamp::Unset());
  Probe::current = &probe_.emplace(model_, *shuffler_);
  probe_->on_call = [this, interference = std::move(interference)](Site site, int id) {
    const int call = calls_.fetch_add(1, std::memory_order_relaxed);
    if (schedule_ != Schedule::kShuffled) Dawdle(Mix(seed_, call));
    return interference ? interference(call, site, id) : absl::OkStatus();
  };
}

absl::Status Trial::Start() { return graph_->StartRun({{"p0", MakeValue(kSuppliedSideValue)}}); }

absl::Status Trial::Run(Interference interference, const std::function<void()>& when_fed) {
  ResetProbe(std::move(interference));
  const int inputs = static_cast<int>(model_.feeds.size());
  std::latch fed(inputs + 1);
  std::vector<std::jthread> threads;
  if (schedule_ == Schedule::kShuffled) {
    graph_->SetGraphInputStreamAddMode(CalculatorGraph::GraphInputStreamAddMode::ADD_IF_NOT_FULL);
    shuffler_->Schedule([&] {
      internal::ThrowIfError(Start());
      for (int input = 0; input < inputs; ++input) FeedInTurns(input, 0, fed);
      fed.count_down();
    });
    fed.wait();
  } else {
    WEFT_RETURN_IF_ERROR(Start());
    fed.count_down();
    for (int input = 0; input < inputs; ++input) {
      threads.emplace_back([&, input] {
        for (const Emission& event : model_.feeds[input]) Give(input, event).IgnoreError();
        fed.count_down();
      });
    }
  }
  for (auto& entry : pollers_) {
    threads.emplace_back([&] {
      absl::StatusOr<Packet> packet;
      while ((packet = entry.second.Next(deadline_)).ok()) Receive(entry.first, *packet);
      probe_->Require(!absl::IsDeadlineExceeded(packet.status()), "a poller sees the end");
    });
  }

  fed.wait();
  if (when_fed && !has_full_pollers_ && graph_->WaitUntilIdle(deadline_).ok()) when_fed();
  WEFT_RETURN_IF_ERROR(graph_->CloseAllInputStreams());
  WEFT_RETURN_IF_ERROR(graph_->WaitUntilDone(deadline_));
  probe_->Require(!deadline_.HasPassed(), "no wake-up is lost");
  return absl::OkStatus();
}

absl::Status Trial::StartAndFeed(Interference interference) {
  ResetProbe(std::move(interference));
  for (auto& [stream, poller] : pollers_) poller.SetMaxQueueSize(-1);
  graph_->SetOptions({});
  WEFT_RETURN_IF_ERROR(Start());
  for (int input = 0; input < std::ssize(model_.feeds); ++input) {
    for (const Emission& event : model_.feeds[input]) WEFT_RETURN_IF_ERROR(Give(input, event));
  }
  return graph_->CloseAllInputStreams();
}

void Trial::DestroyGraph() {
  graph_.reset();
  pollers_.clear();
}

absl::Status Trial::Give(int input, const Emission& event) {
  const std::string name = StreamName(input);
  if (event.bound) return graph_->SetInputStreamTimestampBound(name, Timestamp(*event.bound));
  const auto [time, number] = event.packets[0];
  const absl::Status status =
      graph_->AddPacketToInputStream(name, MakeValue(number).At(Timestamp(time)), deadline_);
  probe_->Require(!deadline_.HasPassed(), "a throttled input is released");
  return status;
}

void Trial::FeedInTurns(int input, size_t next, std::latch& fed) {
  if (next == model_.feeds[input].size() || deadline_.HasPassed()) return fed.count_down();
  shuffler_->Schedule([this, input, next, &fed] {
    const bool is_throttled = absl::IsUnavailable(Give(input, model_.feeds[input][next]));
    FeedInTurns(input, is_throttled ? next : next + 1, fed);
  });
}

void Trial::Receive(int stream, const Packet& packet) {
  probe_->Require(std::exchange(last_received_[stream], packet.Timestamp()) < packet.Timestamp(),
                  "the packets and bounds of a stream rise");
  if (packet.IsEmpty()) return;
  probe_->streams[stream].emplace_back(packet.Timestamp().Value(), packet.Get<Value>().number);
}

}  // namespace weft::verification
