// The text and the cost of each operation that computes. In this text one item computes one slice
// of the result, so the operation can be fused into its reader. stage_text.h has the kernels in
// which items cooperate.

#ifndef WEFT_MODELS_GPU_OPERATOR_TEXT_H_
#define WEFT_MODELS_GPU_OPERATOR_TEXT_H_

#include <string>

#include "weft/models/gpu/kernel_writer.h"

namespace weft::internal::network {

// Statements that set the float4 `head` to the slice at the indices i0, i1 and so on.
std::string HeadText(KernelWriter& writer, ValueId head);

// Of a constant, or of one of the network's inputs.
Reads ReadsOfGiven(const Value& value);
Reads ReadsOfChain(const KernelPlan& plan, const Chain& chain);
// The part of that which is not the head's.
double ReadsOfEpilogue(const KernelPlan& plan, const Chain& chain);

inline int64_t TapsOf(const Window& window) { return window[0].size * window[1].size; }

// One in which every output channel reads every input channel.
inline bool IsFullConv(const Value& value) {
  return value.made_by<Conv>() != nullptr && value.made_by<Conv>()->groups == 1;
}

// How many slices of its input a Reduce combines into each of its own.
int64_t TermsOf(const KernelPlan& plan, const Value& reduce);

// The pieces of a Reduce's text.
class Reduction {
 public:
  Reduction(KernelWriter& writer, const Value& reduce);

  // Statements that declare the float4 `total`, and combine into it every `parts`th term, from the
  // one at `part` on, of the result's slice that has the flat index `output`.
  std::string Total(const std::string& output, const std::string& part, int parts);
  std::string Combine(const std::string& a, const std::string& b) const;
  // The result's slice, from a total of all its terms.
  std::string Result(const std::string& total) const;

 private:
  KernelWriter& writer_;
  const Value& value_;
  const Reduce& reduce_;
  const Extents& source_;
  const bool joins_lanes_;
};

}  // namespace weft::internal::network

#endif  // WEFT_MODELS_GPU_OPERATOR_TEXT_H_
