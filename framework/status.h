// Building, annotating and propagating absl::Status.

#ifndef WEFT_FRAMEWORK_STATUS_H_
#define WEFT_FRAMEWORK_STATUS_H_

#include <exception>
#include <sstream>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "weft/framework/version.h"

namespace weft {

// An error whose message is written with <<. Converts to absl::Status and to any absl::StatusOr.
//
//   return InvalidArgument() << "axis " << axis << " is outside a shape of rank " << rank;
class [[nodiscard]] StatusBuilder {
 public:
  explicit StatusBuilder(absl::StatusCode code);
  // The text is put before the message of `cause`, as "text: message". The code is kept.
  explicit StatusBuilder(absl::Status cause);
  StatusBuilder(StatusBuilder&&) noexcept;
  ~StatusBuilder();

  template <typename T>
  StatusBuilder& operator<<(const T& value) {
    text_ << value;
    return *this;
  }

  operator absl::Status() const;

 private:
  absl::Status cause_;
  std::ostringstream text_;
};

StatusBuilder AlreadyExists();
StatusBuilder DataLoss();
StatusBuilder DeadlineExceeded();
StatusBuilder FailedPrecondition();
StatusBuilder Internal();
StatusBuilder InvalidArgument();
StatusBuilder NotFound();
StatusBuilder OutOfRange();
StatusBuilder ResourceExhausted();
StatusBuilder Unavailable();
StatusBuilder Unimplemented();
StatusBuilder Unknown();

// Thrown by the few calls that cannot return a status, such as Packet::Get. If it leaves a
// calculator or a callback, its status becomes the run's error.
class StatusError : public std::exception {
 public:
  explicit StatusError(absl::Status status);

  const absl::Status& status() const { return status_; }
  const char* what() const noexcept override { return what_.c_str(); }

 private:
  absl::Status status_;
  std::string what_;
};

// The exception being handled, as a status. Call it only inside a catch block.
absl::Status CurrentExceptionStatus();

}  // namespace weft

// Returns from the enclosing function if `expression` is an error. Context may follow:
//
//   WEFT_RETURN_IF_ERROR(Decode(file)) << path;  // "photo.png: <message>"
#define WEFT_RETURN_IF_ERROR(expression)                                                  \
  for (::absl::Status weft_status = (expression); ABSL_PREDICT_FALSE(!weft_status.ok());) \
  return ::weft::StatusBuilder(std::move(weft_status))

// Unwraps an absl::StatusOr into `target`, or returns its error. Context is a third argument,
// in which `_` is the error:
//
//   WEFT_ASSIGN_OR_RETURN(Tensor tensor, Read(file), _ << path);
// NOLINTBEGIN(bugprone-macro-parentheses): `target` is a declaration.
#define WEFT_ASSIGN_OR_RETURN(target, expression, ...)                                      \
  auto WEFT_INTERNAL_JOIN(weft_result, __LINE__) = (expression);                            \
  if (ABSL_PREDICT_FALSE(!WEFT_INTERNAL_JOIN(weft_result, __LINE__).ok())) {                \
    ::weft::StatusBuilder _(std::move(WEFT_INTERNAL_JOIN(weft_result, __LINE__)).status()); \
    __VA_ARGS__;                                                                            \
    return _;                                                                               \
  }                                                                                         \
  target = *std::move(WEFT_INTERNAL_JOIN(weft_result, __LINE__))
// NOLINTEND(bugprone-macro-parentheses)

// Returns INTERNAL unless `condition` holds. An explanation may follow with <<.
#define WEFT_RET_CHECK(condition)                           \
  while (ABSL_PREDICT_FALSE(!static_cast<bool>(condition))) \
  return ::weft::StatusBuilder(::absl::InternalError("check failed: " #condition))

#define WEFT_INTERNAL_AT_STARTUP(...) \
  [[maybe_unused]] static const bool WEFT_INTERNAL_JOIN(weft_registered, __COUNTER__) = __VA_ARGS__
#define WEFT_INTERNAL_JOIN(a, b) WEFT_INTERNAL_PASTE(a, b)
#define WEFT_INTERNAL_PASTE(a, b) a##b

#endif  // WEFT_FRAMEWORK_STATUS_H_
