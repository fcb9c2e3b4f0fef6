// Statuses, their builders and the early-return macros, under each name that they have had.

#ifndef WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_PORT_STATUS_H_
#define WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_PORT_STATUS_H_

#include "absl/status/status.h"
#include "absl/status/status_builder.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "mediapipe/framework/port/logging.h"

namespace mediapipe {

using ::absl::OkStatus;
using ::absl::Status;
using ::absl::StatusBuilder;
using ::absl::StatusCode;
using ::absl::StatusOr;
using source_location = ::absl::SourceLocation;

// As NotFoundError("text"), IsNotFound(status) and NotFoundErrorBuilder(MEDIAPIPE_LOC) << "text".
#define WEFT_INTERNAL_CANONICAL_ERROR(Code)                                                     \
  using ::absl::Code##Error;                                                                    \
  using ::absl::Is##Code;                                                                       \
  inline StatusBuilder Code##ErrorBuilder(source_location where = source_location::current()) { \
    return StatusBuilder(StatusCode::k##Code, where);                                           \
  }                                                                                             \
  static_assert(true)

WEFT_INTERNAL_CANONICAL_ERROR(Aborted);
WEFT_INTERNAL_CANONICAL_ERROR(AlreadyExists);
WEFT_INTERNAL_CANONICAL_ERROR(Cancelled);
WEFT_INTERNAL_CANONICAL_ERROR(DataLoss);
WEFT_INTERNAL_CANONICAL_ERROR(DeadlineExceeded);
WEFT_INTERNAL_CANONICAL_ERROR(FailedPrecondition);
WEFT_INTERNAL_CANONICAL_ERROR(Internal);
WEFT_INTERNAL_CANONICAL_ERROR(InvalidArgument);
WEFT_INTERNAL_CANONICAL_ERROR(NotFound);
WEFT_INTERNAL_CANONICAL_ERROR(OutOfRange);
WEFT_INTERNAL_CANONICAL_ERROR(PermissionDenied);
WEFT_INTERNAL_CANONICAL_ERROR(ResourceExhausted);
WEFT_INTERNAL_CANONICAL_ERROR(Unauthenticated);
WEFT_INTERNAL_CANONICAL_ERROR(Unavailable);
WEFT_INTERNAL_CANONICAL_ERROR(Unimplemented);
WEFT_INTERNAL_CANONICAL_ERROR(Unknown);

#undef WEFT_INTERNAL_CANONICAL_ERROR

}  // namespace mediapipe

#define MEDIAPIPE_LOC ::absl::SourceLocation::current()

#define MP_RETURN_IF_ERROR ABSL_RETURN_IF_ERROR
#define MP_ASSIGN_OR_RETURN ABSL_ASSIGN_OR_RETURN
// Other libraries define these two as well.
#ifndef RETURN_IF_ERROR
#define RETURN_IF_ERROR ABSL_RETURN_IF_ERROR
#endif
#ifndef ASSIGN_OR_RETURN
#define ASSIGN_OR_RETURN ABSL_ASSIGN_OR_RETURN
#endif

#define MEDIAPIPE_CHECK_OK ABSL_CHECK_OK
#define MEDIAPIPE_QCHECK_OK ABSL_CHECK_OK
#define MEDIAPIPE_DCHECK_OK ABSL_DCHECK_OK

#endif  // WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_PORT_STATUS_H_
