#include "weft/tools/describe/survey.h"

#include <algorithm>
#include <deque>
#include <map>
#include <set>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "weft/gpu/gpu_service.h"

namespace weft::internal {
namespace {

constexpr size_t kMostTrials = 20'000;

using Tag = std::pair<PortList, std::string>;
// How many ports each tag has. None has 0.
using Wiring = std::map<Tag, int>;

int CountOf(const Wiring& wiring, const Tag& tag) {
  const auto found = wiring.find(tag);
  return found == wiring.end() ? 0 : found->second;
}

Wiring With(Wiring wiring, const Tag& tag, int count) {
  wiring[tag] = count;
  if (count == 0) wiring.erase(tag);
  return wiring;
}

NodeConfig NodeWith(const std::string& calculator, const Wiring& wiring) {
  NodeConfig node;
  node.set_calculator(calculator);
  int serial = 0;
  for (const auto& [tag, count] : wiring) {
    for (int index = 0; index < count; ++index) {
      const std::string label = tag.second.empty() ? "" : absl::StrCat(tag.second, ":", index, ":");
      PortEntries(node, tag.first).Add(absl::StrCat(label, "p", serial++));
    }
  }
  return node;
}

// Visits each port that is connected or that the contract asked for, with its tag and index.
template <typename Visit>
void ForEachPort(const ValidatedNode& node, Visit visit) {
  for (const PortList list : kPortLists) {
    const PacketTypeSet& ports = node.types(list);
    for (auto id = ports.BeginId(); id < ports.EndId(); ++id) {
      const auto [tag, index] = ports.TagAndIndexFromId(id);
      visit(Tag(list, tag), index, ports.Get(id));
    }
    for (const auto& [port, type] : UnconnectedOf(ports)) {
      visit(Tag(list, port.first), port.second, type);
    }
  }
}

std::string TypeText(const ValidatedNode& node, const PacketType& type) {
  std::string text = absl::StrReplaceAll(type.DebugTypeName(), {{"weft::", ""}});
  if (!type.IsAny() || type.GetSameAs() == &type) return text;
  ForEachPort(node, [&](const Tag& tag, int /*index*/, const PacketType& other) {
    if (&other != type.GetSameAs()) return;
    text = absl::StrCat("as the ", PortKindName(tag.first));
    if (!tag.second.empty() && tag.second != CalculatorSurvey::kAnyTag) text += " " + tag.second;
  });
  return text;
}

// A contract may give up at the first port that it misses, so the search goes on from each wiring
// that showed something new, by changing one tag or a pair of an input and an output.
class Surveyor {
 public:
  Surveyor(const std::string& name, const CalculatorType& calculator)
      : name_(name), calculator_(calculator) {
    for (const PortList list : kPortLists) {
      tags_.insert({{list, ""}, {list, std::string(CalculatorSurvey::kAnyTag)}});
    }
  }

  CalculatorSurvey Run() && {
    Try({});
    for (; !frontier_.empty() && tried_.size() < kMostTrials; frontier_.pop_front()) {
      TryAround(frontier_.front());
    }
    return Summarize();
  }

 private:
  // A wiring that had the ports that the contract declared, and no others.
  struct Fit {
    Wiring wiring;
    bool is_accepted;
    bool needs_gpu;
    std::string handler;
  };

  void TryAround(const Wiring& wiring) {
    const std::vector<Tag> tags(tags_.begin(), tags_.end());
    for (const Tag& tag : tags) {
      for (const int count : {0, 1, 2, 3, CalculatorSurvey::kMany}) Try(With(wiring, tag, count));
    }
    for (const Tag& input : tags) {
      for (const Tag& output : tags) {
        if (!IsInputList(input.first) || IsInputList(output.first)) continue;
        for (const int count : {0, 1, CalculatorSurvey::kMany}) {
          Try(With(With(wiring, input, count), output, count));
        }
      }
    }
  }

  void Try(const Wiring& wiring) {
    if (!tried_.insert(wiring).second) return;
    const NodeConfig config = NodeWith(name_, wiring);
    log_.missing_tags.clear();
    const absl::StatusOr<ContractTrial> trial = TryContract(calculator_, config);
    if (!trial.ok()) return;

    const size_t known = Knowledge();
    NoteTags(trial->node);
    const Wiring declared = NotePorts(trial->node, wiring);
    NoteOutcome(*trial, wiring, declared == wiring);
    if (Knowledge() > known) frontier_.push_back(wiring);
    Try(declared);
  }

  // Grows with each discovery.
  size_t Knowledge() const {
    return tags_.size() + ports_.size() + outcomes_.size() + dispensable_.size();
  }

  void NoteTags(const ValidatedNode& node) {
    for (const auto& [ports, tag] : log_.missing_tags) {
      // Tags that are made from others, such as a switch's C0__IMAGE, have no end.
      if (absl::StrContains(tag, "__")) continue;
      for (const PortList list : kPortLists) {
        if (node.types(list).TagMap().get() == ports) tags_.emplace(list, tag);
      }
    }
  }

  // Gives the wiring with the ports that it lacked, and without those that were given no type.
  Wiring NotePorts(const ValidatedNode& node, const Wiring& wiring) {
    Wiring declared;
    ForEachPort(node, [&](const Tag& tag, int index, const PacketType& type) {
      if (!type.IsInitialized() || index < 0) return;
      if (type.IsOptional() && !wiring.contains(tag)) dispensable_.insert(tag);
      if (index < CountOf(wiring, tag) || !type.IsOptional()) {
        declared[tag] = std::max(declared[tag], std::min(index + 1, CalculatorSurvey::kMany));
      }
      CalculatorSurvey::Port& port =
          ports_.try_emplace(tag, CalculatorSurvey::Port{tag.first, tag.second}).first->second;
      port.most = std::max(port.most, index + 1);
      const std::string text = TypeText(node, type);
      if (port.type.empty() || port.type == "any type") port.type = text;
      const bool follows_another = !type.IsAny() && type.GetSameAs() != &type;
      if (follows_another && port.type != text) port.type = "as the input that is connected";
    });
    return declared;
  }

  void NoteOutcome(const ContractTrial& trial, const Wiring& wiring, bool fits) {
    std::string outcome = trial.status.ToString() + (fits ? " fits" : "");
    std::erase_if(outcome, absl::ascii_isdigit);  // A message is no news for another count.
    outcomes_.insert(outcome);

    changeable_ = trial.node.contract->changeable().fields;
    bool needs_gpu = false;
    for (const GraphServiceRequest& request : trial.node.contract->ServiceRequests()) {
      if (std::string_view(request.key()) != kGpuService.key) continue;
      asks_for_gpu_ = true;
      needs_gpu |= !request.IsOptional();
    }
    if (!fits) return;
    fits_.push_back(
        {wiring, trial.status.ok(), needs_gpu, trial.node.contract->GetInputStreamHandler()});
    for (const auto& [tag, port] : ports_) {
      if (trial.status.ok() && !wiring.contains(tag)) dispensable_.insert(tag);
    }
  }

  CalculatorSurvey Summarize() {
    // A calculator that cannot do without options accepts no wiring.
    if (std::ranges::any_of(fits_, &Fit::is_accepted)) {
      std::erase_if(fits_, [](const Fit& fit) { return !fit.is_accepted; });
    }
    CalculatorSurvey survey{
        .options = OptionTypesOf(name_, log_),
        .runs_on_cpu = !asks_for_gpu_ || !std::ranges::all_of(fits_, &Fit::needs_gpu),
        .runs_on_gpu = asks_for_gpu_,
        .input_stream_handler = fits_.empty() ? "" : fits_[0].handler,
        .changeable = changeable_};
    for (auto& [tag, port] : ports_) {
      port.least = fits_.empty() || dispensable_.contains(tag) ? 0 : port.most;
      for (const Fit& fit : fits_) port.least = std::min(port.least, CountOf(fit.wiring, tag));
      survey.runs_on_cpu |= port.type == "GpuBuffer";  // Without a GPU, that is on the host.
      survey.ports.push_back(std::move(port));
    }
    return survey;
  }

  const std::string& name_;
  const CalculatorType& calculator_;
  LookupLog log_;
  std::vector<std::string> changeable_;
  std::set<Wiring> tried_;
  std::deque<Wiring> frontier_;

  std::set<Tag> tags_;  // Worth trying.
  std::map<Tag, CalculatorSurvey::Port> ports_;
  std::set<std::string> outcomes_;
  std::set<Tag> dispensable_;
  std::vector<Fit> fits_;
  bool asks_for_gpu_ = false;
};

}  // namespace

CalculatorSurvey SurveyCalculator(const std::string& name, const CalculatorType& calculator) {
  return Surveyor(name, calculator).Run();
}

}  // namespace weft::internal
