#include "weft/framework/runtime/option_changes.h"

#include <algorithm>
#include <tuple>

#include "absl/strings/str_join.h"
#include "google/protobuf/message.h"
#include "weft/framework/config/check_options.h"
#include "weft/framework/config/set_field.h"
#include "weft/framework/support/suggestion.h"

namespace weft::internal {

OptionChanges::OptionChanges(const ValidatedNode& node)
    : calculator_(*node.calculator),
      contract_(*node.contract),
      versions_{{Timestamp::Unset(), Options(Options(), contract_.changeable().options)}} {}

absl::Status OptionChanges::Set(const std::string& field, const std::string& value,
                                Timestamp from) {
  const std::vector<std::string>& allowed = contract_.changeable().fields;
  if (std::ranges::count(allowed, field.substr(0, field.find_first_of(".["))) == 0) {
    return InvalidArgument() << "the option \"" << field << "\" cannot change during a run; only "
                             << absl::StrJoin(allowed, ", ") << " can"
                             << DidYouMean(field, allowed);
  }
  if (!from.IsAllowedInStream()) return InvalidArgument() << "no option can change at " << from;

  const MutexLock lock(mutex_);
  if (from <= last_read_) {
    return FailedPrecondition() << "it is too late to change " << field << " from " << from
                                << ": the node has reached " << last_read_;
  }
  if (from < versions_.back().from) {
    return FailedPrecondition() << "changes must come in order, but " << from << " follows "
                                << versions_.back().from;
  }
  std::shared_ptr<google::protobuf::Message> changed(versions_.back().options->New());
  changed->CopyFrom(*versions_.back().options);
  WEFT_RETURN_IF_ERROR(SetField(*changed, field, value));
  WEFT_RETURN_IF_ERROR(Check(*changed));
  if (versions_.back().from == from) versions_.pop_back();
  versions_.push_back({from, std::move(changed)});
  return absl::OkStatus();
}

absl::Status OptionChanges::Check(const google::protobuf::Message& changed) const try {
  NodeConfig config = contract_.GetNodeConfig();
  WEFT_ASSIGN_OR_RETURN(const NodeOptions initial, NodeOptions::Unpack(config));
  config.clear_options();
  config.clear_node_options();
  std::ignore = config.add_node_options()->PackFrom(changed);
  for (const auto& other : initial.messages()) {
    if (other->GetDescriptor() != changed.GetDescriptor())
      std::ignore = config.add_node_options()->PackFrom(*other);
  }
  WEFT_ASSIGN_OR_RETURN(const NodeOptions options, NodeOptions::Unpack(config));
  CalculatorContract trial(
      contract_.GetNodeConfig(), contract_.GetNodeName(),
      {contract_.Inputs().TagMap(), contract_.Outputs().TagMap(),
       contract_.InputSidePackets().TagMap(), contract_.OutputSidePackets().TagMap()},
      options);
  WEFT_RETURN_IF_ERROR(calculator_.get_contract(&trial));
  return CheckCalculatorOptions(calculator_, config.calculator(), options);
} catch (...) {
  return CurrentExceptionStatus();
}

OptionChanges::Options OptionChanges::At(Timestamp timestamp) {
  const MutexLock lock(mutex_);
  last_read_ = std::max(last_read_, timestamp);
  auto current = std::ranges::upper_bound(versions_, timestamp, {}, &Version::from);
  if (current != versions_.begin()) --current;
  // Where calls overlap, an earlier one may have yet to ask.
  if (contract_.GetMaxInFlight() == 1) current = versions_.erase(versions_.begin(), current);
  return current->options;
}

}  // namespace weft::internal
