// What the calculators that read a model's outputs on the host have in common.

#ifndef WEFT_CALCULATORS_COMMON_DECODER_NODE_H_
#define WEFT_CALCULATORS_COMMON_DECODER_NODE_H_

#include <span>
#include <vector>

#include "weft/calculators/common/readback.h"
#include "weft/framework/node.h"

namespace weft::internal {

// A subclass must have the input TENSORS. It occupies no worker while a GPU computes those tensors.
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
  // Does the work of Process once the tensors are on the host. It may run on another thread.
  virtual absl::Status Decode(CalculatorContext* cc) = 0;
  // If false, Decode waits only for the first tensor.
  virtual bool ReadsAllTensors() const { return false; }

  Readback readback_;
};

}  // namespace weft::internal

#endif  // WEFT_CALCULATORS_COMMON_DECODER_NODE_H_
