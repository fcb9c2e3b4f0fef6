// The faults of a graph, and reporting several errors as one.

#ifndef WEFT_FRAMEWORK_CONFIG_FAULTS_H_
#define WEFT_FRAMEWORK_CONFIG_FAULTS_H_

#include <span>
#include <string>
#include <vector>

#include "weft/framework/status.h"

namespace weft::internal {

// For the errors of a run. One message a line. The code is theirs if they agree, and otherwise
// UNKNOWN.
absl::Status CombineErrors(std::span<const absl::Status> errors);

// Likewise for the faults of a graph. If their codes differ, the code is INVALID_ARGUMENT.
absl::Status CombineFaults(std::span<const absl::Status> faults);

// NOT_FOUND, with the nearest of the `known` names or else with where more of them come from.
absl::Status NoSuchCalculator(const std::string& name, std::span<const std::string> known);

// The faults found in a config so far.
class Faults {
 public:
  static constexpr size_t kMost = 500;

  // Does nothing if `status` is OK, or has been added before. `place` may be empty.
  // UNKNOWN, as from an exception in a contract, becomes INVALID_ARGUMENT. Other codes are kept.
  void Add(const std::string& place, const absl::Status& status);

  bool empty() const { return errors_.empty(); }
  // Once this is true, Add ignores further faults, so callers need not describe them.
  bool full() const { return errors_.size() > kMost; }
  const std::vector<absl::Status>& list() const { return errors_; }
  absl::Status status() const { return CombineFaults(errors_); }

 private:
  std::vector<absl::Status> errors_;
};

}  // namespace weft::internal

#endif  // WEFT_FRAMEWORK_CONFIG_FAULTS_H_
