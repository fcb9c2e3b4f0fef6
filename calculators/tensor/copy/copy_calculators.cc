// The calculators that change where a tensor lives. Each emits the type that it was given, as a
// handle on the same contents with another home.

#include <algorithm>
#include <utility>
#include <vector>

#include "weft/calculators/tensor/copy/placement.h"
#include "weft/formats/image.h"
#include "weft/formats/tensor.h"
#include "weft/framework/node.h"
#include "weft/framework/tracer.h"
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

// Finishes calls on a thread of its own, so that no worker waits for a download.
class Mover : public Node {
 public:
  static constexpr Input<Movable> kIn{""};
  static constexpr Output<SameType<kIn>> kOut{""};

 protected:
  // Starts the input's download, and sends it on with that home once it has arrived.
  absl::Status SendByWayOfHost(CalculatorContext* cc, const Placement& home) {
    WEFT_ASSIGN_OR_RETURN(Packet on_host, WithHome(kIn(cc).Take(), Placement::Host()));
    waiter_.Post([cc, packet = std::move(on_host), home, tracer = internal::Tracer::Current(),
                  done = cc->Defer()]() mutable {
      const internal::Tracer::Scope tracing(std::move(tracer));
      // Ends the packet's life here, so that the next node can be its contents' only owner.
      const absl::Status status = SendOnArrival(cc, std::exchange(packet, {}), home);
      done(status);
    });
    return absl::OkStatus();
  }

  static absl::Status Send(CalculatorContext* cc, const Packet& packet, const Placement& home) {
    WEFT_ASSIGN_OR_RETURN(Packet moved, WithHome(packet, home));
    kOut(cc).Send(std::move(moved));
    return absl::OkStatus();
  }

 private:
  static absl::Status SendOnArrival(CalculatorContext* cc, const Packet& packet,
                                    const Placement& home) {
    for (const Tensor& tensor : TensorsIn(packet)) {
      WEFT_RETURN_IF_ERROR(tensor.Read<HostView>().status());
    }
    return Send(cc, packet, home);
  }

  internal::TaskThread waiter_;
};

// Emits as soon as the upload is queued, since the device orders later work after it.
class CopyToGPUCalculator : public Mover {
 public:
  WEFT_NODE_CONTRACT(kIn, kOut);

  static absl::Status UpdateContract(CalculatorContract* cc) {
    cc->UseService(kGpuService);
    return internal::CheckPlacement(cc->Options<CopyToGPUCalculatorOptions>());
  }

  absl::Status Open(CalculatorContext* cc) override {
    WEFT_ASSIGN_OR_RETURN(home_, internal::PlacementOf(cc->Options<CopyToGPUCalculatorOptions>(),
                                                       cc->Service(kGpuService).GetObject()));
    return absl::OkStatus();
  }

  absl::Status Process(CalculatorContext* cc) override {
    if (kIn(cc).IsEmpty()) return absl::OkStatus();
    const auto is_on_another_device = [this](const Tensor& tensor) {
      return !tensor.home().on_host() && !home_.storage->CanCopyFrom(*tensor.home().storage);
    };
    if (std::ranges::any_of(TensorsIn(kIn(cc).untyped()), is_on_another_device)) {
      return SendByWayOfHost(cc, home_);
    }
    return Send(cc, kIn(cc).Take(), home_);
  }

 private:
  Placement home_;
};
WEFT_REGISTER_CALCULATOR(CopyToGPUCalculator);

// Emits once the data has arrived.
class CopyFromGPUCalculator : public Mover {
 public:
  WEFT_NODE_CONTRACT(kIn, kOut);

  static absl::Status UpdateContract(CalculatorContract* cc) {
    cc->SetMaxInFlight(3);  // So that the next download is queued before this one ends.
    return absl::OkStatus();
  }

  absl::Status Process(CalculatorContext* cc) override {
    return kIn(cc).IsEmpty() ? absl::OkStatus() : SendByWayOfHost(cc, Placement::Host());
  }
};
WEFT_REGISTER_CALCULATOR(CopyFromGPUCalculator);

}  // namespace
}  // namespace weft
