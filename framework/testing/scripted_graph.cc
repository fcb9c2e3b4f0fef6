#include "weft/framework/testing/scripted_graph.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"

namespace weft {
namespace {

std::map<std::string, Script>& Scripts() {
  static auto* const scripts = new std::map<std::string, Script>;
  return *scripts;
}

Script ScriptOf(const std::string& node) {
  const auto found = Scripts().find(node);
  return found != Scripts().end() ? found->second : Script();
}

class Scripted final : public CalculatorBase {
 public:
  static absl::Status GetContract(CalculatorContract* cc) {
    for (PacketTypeSet* ports :
         {&cc->Inputs(), &cc->Outputs(), &cc->InputSidePackets(), &cc->OutputSidePackets()}) {
      for (PacketType& port : *ports) port.SetAny();
    }
    if (const Script script = ScriptOf(cc->GetNodeName()); script.contract) script.contract(cc);
    return absl::OkStatus();
  }

  absl::Status Open(CalculatorContext* cc) override {
    script_ = ScriptOf(cc->NodeName());
    return script_.open ? script_.open(cc) : absl::OkStatus();
  }
  absl::Status Process(CalculatorContext* cc) override {
    return script_.process ? script_.process(cc) : Forward(cc);
  }
  absl::Status Close(CalculatorContext* cc) override {
    return script_.close ? script_.close(cc) : absl::OkStatus();
  }

 private:
  Script script_;
};
WEFT_REGISTER_CALCULATOR(Scripted);

std::string ShowTime(Timestamp timestamp) {
  return absl::StrReplaceAll(timestamp.DebugString(), {{"Timestamp::", ""}, {"()", ""}});
}

}  // namespace

Packet IntAt(int64_t timestamp) { return MakePacket<int>(timestamp).At(Timestamp(timestamp)); }

void ZeroOffset(CalculatorContract* cc) { cc->SetTimestampOffset(0); }

absl::Status Forward(CalculatorContext* cc) {
  const int count = std::min(cc->Inputs().NumEntries(), cc->Outputs().NumEntries());
  for (int id = 0; id < count; ++id) {
    const Packet& packet = cc->Inputs().begin()[id].Value();
    if (!packet.IsEmpty()) cc->Outputs().begin()[id].AddPacket(packet);
  }
  return absl::OkStatus();
}

absl::Status EmitNothing(CalculatorContext* /*cc*/) { return absl::OkStatus(); }

Script::Step CountTo(int64_t count) {
  return [count, next = int64_t{0}](CalculatorContext* cc) mutable {
    if (next == count) return StatusStop();
    cc->Outputs().Index(0).AddPacket(IntAt(next++));
    return absl::OkStatus();
  };
}

std::string Show(const Packet& packet) {
  return (packet.IsEmpty() ? "-" : std::to_string(packet.Get<int>())) + "@" +
         ShowTime(packet.Timestamp());
}

std::string ExpandShorthand(const std::string& text) {
  std::string result;
  for (const absl::string_view line : absl::StrSplit(text, '\n')) {
    if (line.find("->") == absl::string_view::npos) {
      absl::StrAppend(&result, line, "\n");
      continue;
    }
    const std::pair<std::string, std::string> parts = absl::StrSplit(line, '|');
    const Strings words = absl::StrSplit(parts.first, ' ', absl::SkipEmpty());
    absl::StrAppend(&result, "node { calculator: 'Scripted' name: '",
                    words[0].substr(0, words[0].size() - 1), "' ");
    const char* direction = "input";
    for (const std::string& word : std::span(words).subspan(1)) {
      if (word == "->") {
        direction = "output";
      } else if (word[0] == '$') {
        absl::StrAppend(&result, direction, "_side_packet: '", word.substr(1), "' ");
      } else {
        absl::StrAppend(&result, direction, "_stream: '", word, "' ");
      }
    }
    absl::StrAppend(&result, parts.second, " }\n");
  }
  return result;
}

ScriptedGraphTest::ScriptedGraphTest() = default;

ScriptedGraphTest::~ScriptedGraphTest() {
  graph_.reset();
  Scripts().clear();
}

Script& ScriptedGraphTest::script(const std::string& node) { return Scripts()[node]; }

absl::Status ScriptedGraphTest::Load(const std::string& text) {
  graph_->SetOptions(options_);
  WEFT_ASSIGN_OR_RETURN(GraphSource source, ParseGraph(ExpandShorthand(text), "test.pbtxt"));
  return graph_->Initialize(std::move(source));
}

absl::Status ScriptedGraphTest::Start(const std::string& text, const Strings& streams,
                                      const PacketMap& side_packets) {
  WEFT_RETURN_IF_ERROR(Load(text));
  for (const std::string& stream : streams) WEFT_RETURN_IF_ERROR(Observe(stream));
  return graph_->StartRun(side_packets);
}

absl::Status ScriptedGraphTest::Observe(const std::string& stream, bool with_bounds) {
  const auto note = [this, stream](const Packet& packet) {
    Note(stream, Show(packet));
    return absl::OkStatus();
  };
  return graph_->ObserveOutputStream(stream, note, with_bounds);
}

absl::Status ScriptedGraphTest::Add(const std::string& stream,
                                    std::initializer_list<int64_t> timestamps) {
  for (const int64_t timestamp : timestamps) {
    WEFT_RETURN_IF_ERROR(graph_->AddPacketToInputStream(stream, IntAt(timestamp), kPatience));
  }
  return absl::OkStatus();
}

absl::Status ScriptedGraphTest::Bound(const std::string& stream, int64_t bound) {
  return graph_->SetInputStreamTimestampBound(stream, Timestamp(bound));
}

absl::Status ScriptedGraphTest::CloseAndWait() {
  WEFT_RETURN_IF_ERROR(graph_->CloseAllInputStreams());
  return Done();
}

void ScriptedGraphTest::Note(const std::string& key, std::string entry) {
  const internal::MutexLock lock(mutex_);
  notes_[key].push_back(std::move(entry));
}

Strings ScriptedGraphTest::Noted(const std::string& key) {
  const internal::MutexLock lock(mutex_);
  return notes_[key];
}

Strings ScriptedGraphTest::TakeNoted(const std::string& key) {
  const internal::MutexLock lock(mutex_);
  return std::exchange(notes_[key], {});
}

Script::Step ScriptedGraphTest::Noting(const std::string& key, const std::string& entry,
                                       const Script::Step& then) {
  return [this, key, entry, then](CalculatorContext* cc) {
    Note(key, entry);
    return then(cc);
  };
}

Script::Step ScriptedGraphTest::NotingInputs(const std::string& key) {
  return [this, key](CalculatorContext* cc) {
    std::string entry = ShowTime(cc->InputTimestamp()) + ":";
    for (const InputStream& input : cc->Inputs()) entry += " " + Show(input.Value());
    Note(key, entry);
    return absl::OkStatus();
  };
}

}  // namespace weft
