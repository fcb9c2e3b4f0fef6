#include "weft/framework/status.h"

#include <new>

#include "absl/strings/str_cat.h"

namespace weft {

using absl::StatusCode;

StatusBuilder::StatusBuilder(StatusCode code) : cause_(code, "") {}
StatusBuilder::StatusBuilder(absl::Status cause) : cause_(std::move(cause)) {}
StatusBuilder::StatusBuilder(StatusBuilder&&) noexcept = default;
StatusBuilder::~StatusBuilder() = default;

StatusBuilder::operator absl::Status() const {
  const std::string text = text_.str();
  if (text.empty()) return cause_;
  if (cause_.message().empty()) return {cause_.code(), text};
  return {cause_.code(), absl::StrCat(text, ": ", cause_.message())};
}

StatusBuilder AlreadyExists() { return StatusBuilder(StatusCode::kAlreadyExists); }
StatusBuilder DataLoss() { return StatusBuilder(StatusCode::kDataLoss); }
StatusBuilder DeadlineExceeded() { return StatusBuilder(StatusCode::kDeadlineExceeded); }
StatusBuilder FailedPrecondition() { return StatusBuilder(StatusCode::kFailedPrecondition); }
StatusBuilder Internal() { return StatusBuilder(StatusCode::kInternal); }
StatusBuilder InvalidArgument() { return StatusBuilder(StatusCode::kInvalidArgument); }
StatusBuilder NotFound() { return StatusBuilder(StatusCode::kNotFound); }
StatusBuilder OutOfRange() { return StatusBuilder(StatusCode::kOutOfRange); }
StatusBuilder ResourceExhausted() { return StatusBuilder(StatusCode::kResourceExhausted); }
StatusBuilder Unavailable() { return StatusBuilder(StatusCode::kUnavailable); }
StatusBuilder Unimplemented() { return StatusBuilder(StatusCode::kUnimplemented); }
StatusBuilder Unknown() { return StatusBuilder(StatusCode::kUnknown); }

StatusError::StatusError(absl::Status status)
    : status_(std::move(status)), what_(status_.ToString()) {}

absl::Status CurrentExceptionStatus() {
  try {
    throw;
  } catch (const StatusError& error) {
    return error.status();
  } catch (const std::bad_alloc&) {
    return ResourceExhausted() << "out of memory";
  } catch (const std::exception& error) {
    return Unknown() << "exception: " << error.what();
  } catch (...) {
    return Unknown() << "exception of a type that is not a std::exception";
  }
}

}  // namespace weft
