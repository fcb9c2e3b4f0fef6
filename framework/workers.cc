#include "weft/framework/workers.h"

namespace weft::internal {
namespace {

thread_local Workers* colleagues = nullptr;

}  // namespace

void Workers::Enlist() { colleagues = this; }

int AvailableWorkers() { return colleagues != nullptr ? colleagues->Size() : 1; }

void ParallelFor(int64_t count, Part part) {
  if (count > 1 && AvailableWorkers() > 1) return colleagues->Share(count, part);
  for (int64_t i = 0; i < count; ++i) part(i);
}

}  // namespace weft::internal
