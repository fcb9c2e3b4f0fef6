#include "weft/framework/config/faults.h"

#include <algorithm>

#include "absl/strings/str_cat.h"

namespace weft::internal {

absl::Status CombineErrors(std::span<const absl::Status> errors) {
  if (errors.empty()) return absl::OkStatus();
  if (errors.size() == 1) return errors[0];
  absl::StatusCode code = errors[0].code();
  std::string message;
  for (const absl::Status& error : errors) {
    if (error.code() != code) code = absl::StatusCode::kUnknown;
    absl::StrAppend(&message, message.empty() ? "" : "\n", error.message());
  }
  return {code, message};
}

void Faults::Add(const std::string& place, const absl::Status& status) {
  if (status.ok() || full()) return;
  absl::Status fault = StatusBuilder(status) << place;
  if (std::ranges::count(errors_, fault) > 0) return;
  errors_.push_back(errors_.size() < kMost
                        ? std::move(fault)
                        : absl::Status(errors_[0].code(),
                                       absl::StrCat("there are more faults than these ", kMost)));
}

}  // namespace weft::internal
