#include "weft/calculators/core/loop_calculators.h"

#include <utility>

#include "weft/calculators/core/forwarding.h"

namespace weft::internal {
namespace {

constexpr Input<AnyType> kIterableIn{"ITERABLE", "The list to loop over."};
constexpr Input<AnyType>::Multiple kClonesIn{
    "CLONE",
    "Streams from outside the loop that its body needs, such as the picture. Each needs a CLONE "
    "output with the same index."};
constexpr Input<AnyType>::Optional kTick{"TICK",
                                         "Each packet gets a BATCH_END, even if ITERABLE has "
                                         "nothing at that timestamp. Its contents are not read."};
constexpr Output<AnyType> kItemOut{"ITEM", "Each item, in order, at a timestamp of its own."};
constexpr Output<SameType<kClonesIn>>::Multiple kClonesOut{
    "CLONE",
    "With each item, the packet that the CLONE input had at the list's timestamp, if it had one."};
constexpr Output<Timestamp>::Optional kTimeOut{"TIME", "With each item, the list's timestamp."};
constexpr Output<Timestamp> kBatchEndOut{
    "BATCH_END", "With the last item, the list's timestamp. Connect it to the EndLoop node."};

constexpr Input<AnyType> kItemIn{"ITEM",
                                 "The body's result for each item. The body may leave items out."};
constexpr Input<Timestamp> kBatchEndIn{"BATCH_END", "The BATCH_END output of the BeginLoop node."};
constexpr Output<AnyType> kIterableOut{
    "ITERABLE",
    "The results, in order, at the timestamp of the list that the BeginLoop node received."};

}  // namespace

Declaration BeginLoop::DeclarationFor(TypeId iterable, TypeId item) {
  return Declaration::Of(
      Summary("Starts a loop: it sends a list's items one by one, so that the nodes between it and "
              "an EndLoop node run once for each. The outputs have their own timestamps, which "
              "count up from 0, so any other stream must enter the loop through CLONE. An empty or "
              "missing list gives a BATCH_END and no items."),
      kIterableIn.Carrying({iterable}), kClonesIn, kTick, kItemOut.Carrying({item}), kClonesOut,
      kTimeOut, kBatchEndOut, TimestampChange::Arbitrary());
}

absl::Status BeginLoop::Declare(CalculatorContract* cc, TypeId iterable, TypeId item) {
  WEFT_RETURN_IF_ERROR(DeclarationFor(iterable, item).ApplyTo(cc));
  cc->SetProcessTimestampBounds(true);
  WEFT_RETURN_IF_ERROR(MirrorTypes(PortsTagged(cc->Inputs(), kClonesIn.Tag()),
                                   PortsTagged(cc->Outputs(), kClonesOut.Tag())))
      << kClonesIn.Tag();
  return absl::OkStatus();
}

absl::Status BeginLoop::Process(CalculatorContext* cc) {
  const Timestamp first = clock_;
  if (!kIterableIn(cc).IsEmpty()) WEFT_RETURN_IF_ERROR(SendItems(cc, kIterableIn(cc).Take()));
  if (clock_ == first) ++clock_;
  kBatchEndOut(cc).Send(cc->InputTimestamp(), clock_ - 1);
  for (OutputStream& output : cc->Outputs()) RaiseBound(output, clock_);
  return absl::OkStatus();
}

Timestamp BeginLoop::SendItem(CalculatorContext* cc, Packet item) {
  kItemOut(cc).Send(std::move(item).At(clock_));
  if (kTimeOut(cc).IsConnected()) kTimeOut(cc).Send(cc->InputTimestamp(), clock_);
  int index = 0;
  for (const auto clone : kClonesIn(cc)) {
    if (!clone.IsEmpty()) kClonesOut(cc)[index].Send(clone.untyped().At(clock_));
    ++index;
  }
  return std::exchange(clock_, clock_ + 1);
}

Declaration EndLoop::DeclarationFor(TypeId iterable, TypeId item) {
  return Declaration::Of(
      Summary("Ends a loop that a BeginLoop node started: it collects the items until BATCH_END, "
              "and sends them as one list. If there were no items, it sends no list, not even an "
              "empty one, and only moves the output's timestamp bound."),
      kItemIn.Carrying({item}), kBatchEndIn, kIterableOut.Carrying({iterable}),
      TimestampChange::Arbitrary());
}

absl::Status EndLoop::Declare(CalculatorContract* cc, TypeId iterable, TypeId item) {
  return DeclarationFor(iterable, item).ApplyTo(cc);
}

absl::Status EndLoop::Process(CalculatorContext* cc) {
  if (!kItemIn(cc).IsEmpty()) WEFT_RETURN_IF_ERROR(Collect(kItemIn(cc).Take()));
  if (!kBatchEndIn(cc).IsEmpty()) kIterableOut(cc).Send(TakeCollected().At(*kBatchEndIn(cc)));
  return absl::OkStatus();
}

}  // namespace weft::internal
