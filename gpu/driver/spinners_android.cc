#include "weft/gpu/driver/spin.h"

namespace weft::internal {

// A phone has cores to spare, but no energy.
int AffordableSpinners() { return 0; }

}  // namespace weft::internal
