#include "weft/framework/threads/spin.h"

namespace weft::internal {

// A phone has cores to spare, but no energy.
int SpinnersForThisMachine() { return 0; }

}  // namespace weft::internal
