// What the stand-in's two halves share. A recursive lock guards all of it.

#ifndef WEFT_GPU_TESTING_STAND_IN_STATE_H_
#define WEFT_GPU_TESTING_STAND_IN_STATE_H_

#include <list>
#include <mutex>
#include <vector>

#include "weft/gpu/testing/android_stand_in.h"

struct AHardwareBuffer {
  // A GL object that has the buffer's contents, and can move them to and from the host.
  struct Import {
    std::function<void(std::byte*)> load;
    std::function<void(const std::byte*)> store;
  };

  // Bring `memory` up to date, and publish a change to it.
  void Load();
  void Store();

  weft::internal::ndk::Description description;
  std::vector<std::byte> memory;
  std::list<Import> imports;
  int references = 1;
  int locks = 0;
  bool is_locked_to_write = false;
  std::byte* mapping = nullptr;
  int late_writes = 0;
};

namespace weft::stand_in {

struct State {
  std::recursive_mutex mutex;
  Counts counts = {};
  int late_tasks = 0;
  int fail_every = 0;
  int calls = 0;
  std::string hidden;
};
State& TheState();

class Locked : std::lock_guard<std::recursive_mutex> {
 public:
  Locked() : lock_guard(TheState().mutex) {}
};

void Demand(bool holds, const char* rule);
bool ShouldFail();
// Neither needs the lock.
void AwaitFence(int fence);
// Runs `task` with the lock, a little after the fence `ready`. Gives the fence after that.
int Later(int ready, std::function<void()> task);

}  // namespace weft::stand_in

#endif  // WEFT_GPU_TESTING_STAND_IN_STATE_H_
