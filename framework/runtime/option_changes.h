// The changes that an application makes to one node's options during a run.

#ifndef WEFT_FRAMEWORK_RUNTIME_OPTION_CHANGES_H_
#define WEFT_FRAMEWORK_RUNTIME_OPTION_CHANGES_H_

#include <deque>
#include <memory>
#include <mutex>
#include <string>

#include "weft/framework/calculator_contract.h"

namespace weft::internal {

// Thread-safe.
class OptionChanges {
 public:
  using Options = std::shared_ptr<const google::protobuf::Message>;

  // The contract has called AllowChanges, and outlives this.
  explicit OptionChanges(const CalculatorContract& contract);

  // See CalculatorGraph::SetNodeOption.
  absl::Status Set(const std::string& field, const std::string& value, Timestamp from);

  // From now on, no change may reach back to `timestamp`.
  Options At(Timestamp timestamp);

 private:
  struct Version {
    Timestamp from;
    Options options;
  };

  const CalculatorContract& contract_;
  std::mutex mutex_;
  std::deque<Version> versions_;  // In order, and never empty.
  Timestamp last_read_ = Timestamp::Unset();
};

}  // namespace weft::internal

#endif  // WEFT_FRAMEWORK_RUNTIME_OPTION_CHANGES_H_
