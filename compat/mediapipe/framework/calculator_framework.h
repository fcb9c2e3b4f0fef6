// Everything for writing calculators and running graphs.

#ifndef WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_CALCULATOR_FRAMEWORK_H_
#define WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_CALCULATOR_FRAMEWORK_H_

// Sources lean on what MediaPipe's header happens to include.
#include <algorithm>
#include <array>
#include <cmath>
#include <deque>
#include <list>
#include <map>
#include <numeric>
#include <optional>
#include <queue>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/substitute.h"
#include "absl/synchronization/mutex.h"
#include "absl/time/clock.h"
#include "absl/types/optional.h"
#include "absl/types/span.h"
#include "mediapipe/framework/calculator_base.h"
#include "mediapipe/framework/calculator_graph.h"
#include "mediapipe/framework/deps/clock.h"
#include "mediapipe/framework/deps/no_destructor.h"
#include "mediapipe/framework/port/map_util.h"
#include "mediapipe/framework/port/proto_ns.h"
#include "mediapipe/framework/subgraph.h"
#include "mediapipe/framework/tool/sink.h"
#include "mediapipe/framework/tool/status_util.h"
#include "mediapipe/framework/tool/validate_name.h"

#endif  // WEFT_COMPAT_MEDIAPIPE_FRAMEWORK_CALCULATOR_FRAMEWORK_H_
