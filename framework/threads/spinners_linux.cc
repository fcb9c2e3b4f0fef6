#include "weft/framework/threads/spin.h"
#include "weft/framework/workers.h"

namespace weft::internal {

int AffordableSpinners() {
  static const int third = AvailableCores() / 3;
  return third >= kSpinnersForAGpu ? third : 0;
}

}  // namespace weft::internal
