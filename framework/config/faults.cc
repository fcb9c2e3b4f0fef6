#include "weft/framework/config/faults.h"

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

}  // namespace weft::internal
