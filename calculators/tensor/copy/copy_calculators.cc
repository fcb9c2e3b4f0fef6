// The calculators that change where a tensor lives. Each emits the type that it was given, as a
// handle on the same contents with another home.

#include <utility>
#include <vector>

#include "weft/calculators/tensor/copy/placement.h"
#include "weft/formats/image.h"
#include "weft/formats/tensor.h"
#include "weft/framework/node.h"
#include "weft/gpu/gpu_service.h"
#include "weft/gpu/task_thread.h"

namespace weft {
namespace {

using Tensors = std::vector<Tensor>;
using Movable = OneOf<Tensor, Image, Tensors>;

// The tensors in a packet of any Movable type.
std::span<const Tensor> TensorsIn(const Packet& packet) {
  if (packet.Has<Tensors>()) return packet.Get<Tensors>();
  return {packet.Has<Image>() ? &packet.Get<Image>().tensor() : &packet.Get<Tensor>(), 1};
}

// Starts the transfers, and does not wait for them.
absl::StatusOr<Packet> WithHome(const Packet& packet, const Placement& home) {
  Tensors moved;
  for (const Tensor& tensor : TensorsIn(packet)) {
    WEFT_ASSIGN_OR_RETURN(moved.emplace_back(), tensor.WithHome(home));
  }
  if (packet.Has<Tensors>()) return MakePacket<Tensors>(std::move(moved)).At(packet.Timestamp());
  if (packet.Has<Tensor>()) return MakePacket<Tensor>(std::move(moved[0])).At(packet.Timestamp());
  WEFT_ASSIGN_OR_RETURN(Image image, Image::FromTensor(moved[0]));
  return MakePacket<Image>(std::move(image)).At(packet.Timestamp());
}

// Emits as soon as the upload is queued, since the device orders later work after it.
class CopyToGPUCalculator : public Node {
 public:
  static constexpr Input<Movable> kIn{""};
  static constexpr Output<SameType<kIn>> kOut{""};
  WEFT_NODE_CONTRACT(kIn, kOut);

  static absl::Status UpdateContract(CalculatorContract* cc) {
    cc->UseService(kGpuService);
    return absl::OkStatus();
  }

  absl::Status Open(CalculatorContext* cc) override {
    WEFT_ASSIGN_OR_RETURN(home_, internal::PlacementOf(cc->Options<CopyToGPUCalculatorOptions>(),
                                                       cc->Service(kGpuService).GetObject()));
    return absl::OkStatus();
  }

  absl::Status Process(CalculatorContext* cc) override {
    if (kIn(cc).IsEmpty()) return absl::OkStatus();
    WEFT_ASSIGN_OR_RETURN(Packet moved, WithHome(kIn(cc).Take(), home_));
    kOut(cc).Send(std::move(moved));
    return absl::OkStatus();
  }

 private:
  Placement home_;
};
WEFT_REGISTER_CALCULATOR(CopyToGPUCalculator);

// Emits once the data has arrived. A thread of its own does the waiting, so that no worker does.
class CopyFromGPUCalculator : public Node {
 public:
  static constexpr Input<Movable> kIn{""};
  static constexpr Output<SameType<kIn>> kOut{""};
  WEFT_NODE_CONTRACT(kIn, kOut);

  static absl::Status UpdateContract(CalculatorContract* cc) {
    cc->SetMaxInFlight(3);  // So that the next download is queued before this one ends.
    return absl::OkStatus();
  }

  absl::Status Process(CalculatorContext* cc) override {
    if (kIn(cc).IsEmpty()) return absl::OkStatus();
    WEFT_ASSIGN_OR_RETURN(Packet moved, WithHome(kIn(cc).Take(), Placement::Host()));
    waiter_.Post([cc, packet = std::move(moved), done = cc->Defer()]() mutable {
      done(SendOnArrival(cc, std::move(packet)));
    });
    return absl::OkStatus();
  }

 private:
  static absl::Status SendOnArrival(CalculatorContext* cc, Packet packet) {
    for (const Tensor& tensor : TensorsIn(packet)) {
      WEFT_RETURN_IF_ERROR(tensor.Read<HostView>().status());
    }
    kOut(cc).Send(std::move(packet));
    return absl::OkStatus();
  }

  internal::TaskThread waiter_;
};
WEFT_REGISTER_CALCULATOR(CopyFromGPUCalculator);

}  // namespace
}  // namespace weft
