// The changes that an application makes to one node's options during a run.

#ifndef WEFT_FRAMEWORK_RUNTIME_OPTION_CHANGES_H_
#define WEFT_FRAMEWORK_RUNTIME_OPTION_CHANGES_H_

#include <deque>
#include <memory>
#include <string>

#include "weft/framework/config/validated_graph.h"
#include "weft/framework/mutex.h"

namespace weft::internal {

// Thread-safe.
class OptionChanges {
 public:
  using Options = std::shared_ptr<const google::protobuf::Message>;

  // The node's contract has called AllowChanges. The node outlives this.
  explicit OptionChanges(const ValidatedNode& node);

  // See CalculatorGraph::SetNodeOption.
  absl::Status Set(const std::string& field, const std::string& value, Timestamp from);

  // From now on, no change may reach back to `timestamp`.
  Options At(Timestamp timestamp);

 private:
  struct Version {
    Timestamp from;
    Options options;
  };

  // Fails if a graph whose node had these options would have been refused.
  absl::Status Check(const google::protobuf::Message& changed) const;

  const RegisteredCalculator& calculator_;
  const CalculatorContract& contract_;
  Mutex mutex_;
  std::deque<Version> versions_ ABSL_GUARDED_BY(mutex_);  // In order, and never empty.
  Timestamp last_read_ ABSL_GUARDED_BY(mutex_) = Timestamp::Unset();
};

}  // namespace weft::internal

#endif  // WEFT_FRAMEWORK_RUNTIME_OPTION_CHANGES_H_
