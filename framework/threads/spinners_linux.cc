#include "weft/framework/threads/fast_cores.h"
#include "weft/framework/threads/spin.h"

namespace weft::internal {

int SpinnersForThisMachine() {
  const int third = FastCores() / 3;
  return third >= kSpinnersForAGpu ? third : 0;
}

}  // namespace weft::internal
