// How a network is to run on a GPU: what is fused, in which order, and where each value is kept.
// It is plain data. fuse.h, tiling.h and schedule.h fill it in, in that order.

#ifndef WEFT_MODELS_GPU_KERNEL_PLAN_H_
#define WEFT_MODELS_GPU_KERNEL_PLAN_H_

#include <set>
#include <vector>

#include "weft/models/gpu/target.h"
#include "weft/models/network/network.h"

namespace weft::internal::network {

// A value of any kind, the *head*, and then those that follow from it element by element. Only the
// last is read from outside the chain.
using Chain = std::vector<ValueId>;

// What computing one slice of a value, or one lane of it, takes where it is read. The unit is one
// load of a float4.
struct Reads {
  double slice = 1;
  double lane = 1;
};

// How a group shares out its part of a convolution. A tile has so many pixels and slices of the
// result, and the input's slices are dealt out among `parts` items, whose sums are then added.
struct Tiling {
  struct Side {
    int total() const { return items * each; }

    int items = 1;
    int each = 1;  // That one item keeps in registers.
  };

  int items() const { return pixels.items * slices.items * parts; }

  Side pixels;
  Side slices;
  int parts = 1;
  bool shares_input = false;  // The group first computes the tile's input into its own memory.
};

// The work that stores one value.
struct Stage {
  ValueId value;
  Tiling tiling;              // If its head is a full convolution. A reduction uses only `parts`.
  std::set<ValueId> fused;    // All the values that it computes.
  std::set<ValueId> sources;  // The stored values and the inputs that it loads.
  int level = 0;              // Stages of one level do not depend on each other.
};

struct KernelPlan {
  struct Use {
    // The chain that ends in this value. Empty if the value is inside a chain, or is not computed.
    Chain chain;
    // If false, the value is computed again wherever it is read.
    bool is_stored = true;
    Reads reads;
    // Where it is stored: densely among the results, in floats, or else in the arena, in float4s.
    bool is_result = false;
    int64_t offset = 0;
  };

  const Value& operator[](ValueId id) const { return network[id]; }
  const Value& HeadOf(ValueId id) const { return network[uses[id].chain.front()]; }

  Target target;
  Network network;
  std::vector<Use> uses;  // One for each value.
  std::vector<Stage> stages;
  int64_t arena_vectors = 0;
  std::vector<int64_t> output_offsets;  // In floats.
  int64_t result_floats = 0;
};

}  // namespace weft::internal::network

#endif  // WEFT_MODELS_GPU_KERNEL_PLAN_H_
