#include "weft/gpu/driver/descriptor.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>

namespace weft::internal {

Descriptor::~Descriptor() {
  if (*this) close(number_);
}

absl::StatusOr<Descriptor> Descriptor::Duplicate() const {
  Descriptor copy(fcntl(number_, F_DUPFD_CLOEXEC, 0));
  if (!copy) return absl::ErrnoToStatus(errno, "cannot duplicate a file descriptor");
  return copy;
}

}  // namespace weft::internal
