// The calculators that change where a tensor lives. Each emits a handle on the same contents with
// another home.

#include <algorithm>
#include <utility>
#include <vector>

#include "weft/calculators/tensor/copy/placement.h"
#include "weft/formats/gpu_buffer.h"
#include "weft/formats/image.h"
#include "weft/formats/image_frame.h"
#include "weft/formats/tensor.h"
#include "weft/framework/node.h"
#include "weft/framework/tracing/tracer.h"
#include "weft/gpu/driver/task_thread.h"
#include "weft/gpu/gpu_service.h"
#include "weft/gpu/storage/storages.h"

namespace weft::internal {
namespace {

using Tensors = std::vector<Tensor>;
using Movable = OneOf<Tensor, Image, ImageFrame, GpuBuffer, Tensors>;

// The tensors in a packet of any Movable type.
absl::StatusOr<Tensors> TensorsIn(Packet packet) {
  if (packet.Has<Tensors>()) return packet.Get<Tensors>();
  WEFT_RETURN_IF_ERROR(PacketType().Set<Tensor>().Admit(packet));
  return Tensors{packet.Get<Tensor>()};
}

// The reverse, as the type that `model` holds.
absl::StatusOr<Packet> PacketLike(const Packet& model, Tensors tensors) {
  if (model.Has<Tensors>()) return MakePacket<Tensors>(std::move(tensors));
  if (model.Has<Tensor>()) return MakePacket<Tensor>(std::move(tensors[0]));
  if (model.Has<ImageFrame>()) {
    WEFT_ASSIGN_OR_RETURN(ImageFrame frame,
                          ImageFrame::FromTensor(tensors[0], model.Get<ImageFrame>().Format()));
    return MakePacket<ImageFrame>(std::move(frame));
  }
  WEFT_ASSIGN_OR_RETURN(Image image, Image::FromTensor(tensors[0]));
  if (model.Has<GpuBuffer>()) return MakePacket<GpuBuffer>(std::move(image));
  return MakePacket<Image>(std::move(image));
}

// Starts the transfers, and does not wait for them.
absl::Status MoveHome(Tensors& tensors, const Placement& home) {
  for (Tensor& tensor : tensors) {
    WEFT_ASSIGN_OR_RETURN(tensor, tensor.WithHome(home));
  }
  return absl::OkStatus();
}

// Emits the type that it was given. Finishes calls on a thread of its own, so that no worker waits
// for a download.
class Mover : public Node {
 public:
  static constexpr Input<Movable> kIn{"", "A tensor, a list of tensors or a picture."};
  static constexpr Output<SameType<kIn>> kOut{"", "The same contents, at their new home."};

 protected:
  // Starts the download of the input's tensors, and sends them on to `home` once they have arrived.
  absl::Status SendByWayOfHost(CalculatorContext* cc, Tensors tensors, const Placement& home) {
    WEFT_RETURN_IF_ERROR(MoveHome(tensors, Placement::Host()));
    waiter_.Post([cc, input = kIn(cc).Take(), tensors = std::move(tensors), home,
                  tracer = Tracer::Current(), done = cc->Defer()]() mutable {
      const Tracer::Scope tracing(std::move(tracer));
      // Ends these handles' lives here, so that the next node can be the contents' only owner.
      const absl::Status status =
          SendOnArrival(cc, std::exchange(input, {}), std::move(tensors), home);
      done(status);
    });
    return absl::OkStatus();
  }

  static absl::Status Send(CalculatorContext* cc, const Packet& input, Tensors tensors,
                           const Placement& home) {
    WEFT_RETURN_IF_ERROR(MoveHome(tensors, home));
    WEFT_ASSIGN_OR_RETURN(Packet moved, PacketLike(input, std::move(tensors)));
    kOut(cc).Send(std::move(moved).At(input.Timestamp()));
    return absl::OkStatus();
  }

 private:
  static absl::Status SendOnArrival(CalculatorContext* cc, const Packet& input, Tensors tensors,
                                    const Placement& home) {
    for (const Tensor& tensor : tensors) WEFT_RETURN_IF_ERROR(tensor.Read<HostView>().status());
    return Send(cc, input, std::move(tensors), home);
  }

  TaskThread waiter_;
};

class CopyToGPUCalculator : public Mover {
 public:
  WEFT_NODE_CONTRACT(
      Summary("Moves tensors or a picture to a GPU, in the storage and layout that the options "
              "give. It sends them as soon as the upload is queued, since the device orders later "
              "work after it. What is on another device goes by way of the host. If the graph has "
              "no GPU, AUTO storage is host memory."),
      kIn, kOut, ReadsOptions<CopyToGPUCalculatorOptions>(), RunsOn(BackEnds::kCpuAndGpu));

  static absl::Status UpdateContract(CalculatorContract* cc) {
    cc->UseService(kGpuService);
    return CheckPlacement(cc->Options<CopyToGPUCalculatorOptions>());
  }

  absl::Status Open(CalculatorContext* cc) override {
    WEFT_ASSIGN_OR_RETURN(home_, PlacementOf(cc->Options<CopyToGPUCalculatorOptions>(),
                                             cc->Service(kGpuService).GetObject()));
    return absl::OkStatus();
  }

  absl::Status Process(CalculatorContext* cc) override {
    if (kIn(cc).IsEmpty()) return absl::OkStatus();
    const auto is_on_another_device = [this](const Tensor& tensor) {
      return !tensor.home().on_host() && !home_.storage->CanCopyFrom(*tensor.home().storage);
    };
    WEFT_ASSIGN_OR_RETURN(Tensors tensors, TensorsIn(kIn(cc).untyped()));
    if (std::ranges::any_of(tensors, is_on_another_device)) {
      return SendByWayOfHost(cc, std::move(tensors), home_);
    }
    return Send(cc, kIn(cc).Take(), std::move(tensors), home_);
  }

 private:
  Placement home_;
};
WEFT_REGISTER_CALCULATOR(CopyToGPUCalculator);

class CopyFromGPUCalculator : public Mover {
 public:
  WEFT_NODE_CONTRACT(
      Summary("Moves tensors or a picture to host memory, and sends them once the data has "
              "arrived. No worker waits meanwhile, and up to three packets are in flight. Nothing "
              "is copied if the host's copy is still current."),
      kIn, kOut, RunsOn(BackEnds::kCpuAndGpu));

  static absl::Status UpdateContract(CalculatorContract* cc) {
    cc->UseService(kGpuService).Optional();
    cc->SetMaxInFlight(3);  // So that the next download is queued before this one ends.
    return absl::OkStatus();
  }

  absl::Status Process(CalculatorContext* cc) override {
    if (kIn(cc).IsEmpty()) return absl::OkStatus();
    WEFT_ASSIGN_OR_RETURN(Tensors tensors, TensorsIn(kIn(cc).untyped()));
    return SendByWayOfHost(cc, std::move(tensors), Placement::Host());
  }
};
WEFT_REGISTER_CALCULATOR(CopyFromGPUCalculator);

class PreferGPUCalculator : public Node {
 public:
  static constexpr Input<Image> kIn{"",
                                    "The picture. An ImageFrame or a GpuBuffer is accepted too."};
  static constexpr Output<Image> kOut{
      "", "The same picture, at its new home. The stream has the input's header."};
  WEFT_NODE_CONTRACT(
      Summary(
          "Moves a picture to where the nodes after it run fastest. That is the graph's GPU, "
          "unless the graph has none or its automatic choice finds only a software driver. The "
          "picture stays where it is if it is on a GPU already, or if the GPU has no room for it."),
      kIn, kOut, RunsOn(BackEnds::kCpuAndGpu));

  static absl::Status UpdateContract(CalculatorContract* cc) {
    cc->UseService(kGpuService);
    return absl::OkStatus();
  }

  absl::Status Open(CalculatorContext* cc) override {
    kOut(cc).SetHeader(kIn(cc).Header());
    WEFT_ASSIGN_OR_RETURN(home_, cc->Service(kGpuService).GetObject().GetFastestPlacement());
    return absl::OkStatus();
  }

  absl::Status Process(CalculatorContext* cc) override {
    if (kIn(cc).IsEmpty()) return absl::OkStatus();
    WEFT_ASSIGN_OR_RETURN(Image picture, Place(*kIn(cc)));
    kOut(cc).Send(std::move(picture));
    return absl::OkStatus();
  }

 private:
  absl::StatusOr<Image> Place(const Image& picture) const {
    if (!picture) return InvalidArgument() << "the picture is empty";
    if (home_.on_host() || Storages::Of(picture.tensor().home()) != nullptr) return picture;
    // YUV is uploaded only later, when it is too late to stay.
    if (PaddedSize(picture.bytes()) > Storages::Of(home_)->device()->limits().buffer_bytes) {
      return picture;
    }
    const absl::StatusOr<Tensor> uploaded = picture.tensor().WithHome(home_);
    if (absl::IsResourceExhausted(uploaded.status())) return picture;
    WEFT_RETURN_IF_ERROR(uploaded.status());
    return Image::FromTensor(*uploaded);
  }

  Placement home_;
};
WEFT_REGISTER_CALCULATOR(PreferGPUCalculator);

}  // namespace
}  // namespace weft::internal
