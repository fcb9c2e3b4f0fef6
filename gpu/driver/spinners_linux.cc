#include "weft/framework/workers.h"
#include "weft/gpu/driver/spin.h"

namespace weft::internal {

// A frame needs two at once: a GL context's thread, and the worker that feeds it.
int AffordableSpinners() {
  static const int third = AvailableCores() / 3;
  return third >= 2 ? third : 0;
}

}  // namespace weft::internal
