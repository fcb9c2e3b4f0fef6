// Gives a CPU engine's model its threads.

#ifndef WEFT_MODELS_CORES_THREADED_MODEL_H_
#define WEFT_MODELS_CORES_THREADED_MODEL_H_

#include <chrono>
#include <functional>
#include <memory>

#include "weft/models/cores/crowd.h"
#include "weft/models/model.h"

namespace weft::internal {

// Engines take the number of threads as they load a model.
using ModelLoader = std::function<absl::StatusOr<std::unique_ptr<Model>>(int threads)>;

// With kIdleCores, the model is loaded again whenever ThreadChooser wants another number of
// threads. Results must not depend on the machine's load, but an engine may round differently with
// more threads. So each new copy must first repeat an earlier run to the bit. A model keeps to one
// thread if a copy fails that, if its inputs change shape, or if it keeps state.
absl::StatusOr<std::unique_ptr<Model>> LoadWithThreads(
    ModelLoader load, int threads, Crowd& crowd = Crowd::OfProcess(),
    std::function<std::chrono::steady_clock::time_point()> now = std::chrono::steady_clock::now);

}  // namespace weft::internal

#endif  // WEFT_MODELS_CORES_THREADED_MODEL_H_
