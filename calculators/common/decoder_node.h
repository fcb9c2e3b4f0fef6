// What the calculators that read a model's outputs on the host have in common.

#ifndef WEFT_CALCULATORS_COMMON_DECODER_NODE_H_
#define WEFT_CALCULATORS_COMMON_DECODER_NODE_H_

#include <span>
#include <vector>

#include "weft/calculators/common/readback.h"
#include "weft/framework/node.h"

namespace weft::internal {

// Its subclass has the input TENSORS, and occupies no worker while a GPU computes them.
class DecoderNode : public Node {
 public:
  absl::Status Process(CalculatorContext* cc) final {
    const Packet& packet = cc->Inputs().Tag("TENSORS").Value();
    std::span<const Tensor> tensors;
    if (packet.Has<Tensor>()) tensors = {&packet.Get<Tensor>(), 1};
    if (packet.Has<std::vector<Tensor>>()) tensors = packet.Get<std::vector<Tensor>>();
    if (!tensors.empty() && !ReadsAllTensors()) tensors = tensors.first(1);
    return readback_.Finish(cc, tensors, [this, cc] { return Decode(cc); });
  }

 private:
  // In place of Process, and perhaps on another thread.
  virtual absl::Status Decode(CalculatorContext* cc) = 0;
  // Or only the first.
  virtual bool ReadsAllTensors() const { return false; }

  Readback readback_;
};

}  // namespace weft::internal

#endif  // WEFT_CALCULATORS_COMMON_DECODER_NODE_H_
