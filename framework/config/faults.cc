#include "weft/framework/config/faults.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "weft/framework/support/suggestion.h"

namespace weft::internal {
namespace {

absl::Status Combine(std::span<const absl::Status> errors, absl::StatusCode mixed) {
  if (errors.empty()) return absl::OkStatus();
  if (errors.size() == 1) return errors[0];
  absl::StatusCode code = errors[0].code();
  std::string message;
  for (const absl::Status& error : errors) {
    if (error.code() != code) code = mixed;
    absl::StrAppend(&message, message.empty() ? "" : "\n", error.message());
  }
  return {code, message};
}

}  // namespace

absl::Status CombineErrors(std::span<const absl::Status> errors) {
  return Combine(errors, absl::StatusCode::kUnknown);
}

absl::Status CombineFaults(std::span<const absl::Status> faults) {
  return Combine(faults, absl::StatusCode::kInvalidArgument);
}

absl::Status NoSuchCalculator(const std::string& name, std::span<const std::string> known) {
  std::string hint = DidYouMean(name, known);
  if (known.empty()) {
    hint =
        "; none at all is registered, so link the libraries that define them whole "
        "(alwayslink, --whole-archive)";
  } else if (hint.empty() || !name.ends_with("Calculator")) {
    absl::StrAppend(&hint, hint.empty() ? ";" : " If not,",
                    " subgraph files come from --graph-path (SetGraphPath in a program), and other "
                    "calculators from --plugin");
  }
  return NotFound() << "there is no calculator or subgraph \"" << name << "\"" << hint;
}

void Faults::Add(const std::string& place, const absl::Status& status) {
  if (status.ok() || full()) return;
  absl::Status fault = StatusBuilder(status) << place;
  if (absl::IsUnknown(fault)) fault = absl::InvalidArgumentError(fault.message());
  if (std::ranges::count(errors_, fault) > 0) return;
  errors_.push_back(errors_.size() < kMost
                        ? std::move(fault)
                        : absl::Status(errors_[0].code(),
                                       absl::StrCat("there are more faults than these ", kMost)));
}

}  // namespace weft::internal
