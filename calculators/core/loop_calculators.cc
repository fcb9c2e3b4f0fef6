#include "weft/calculators/core/loop_calculators.h"

#include <utility>

#include "weft/calculators/core/forwarding.h"

namespace weft::internal {
namespace {

constexpr Input<AnyType> kIterableIn{"ITERABLE"};
constexpr Input<AnyType>::Multiple kClonesIn{"CLONE"};
constexpr Input<AnyType>::Optional kTick{"TICK"};
constexpr Output<AnyType> kItemOut{"ITEM"};
constexpr Output<AnyType>::Multiple kClonesOut{"CLONE"};
constexpr Output<Timestamp>::Optional kTimeOut{"TIME"};
constexpr Output<Timestamp> kBatchEndOut{"BATCH_END"};

constexpr Input<AnyType> kItemIn{"ITEM"};
constexpr Input<Timestamp> kBatchEndIn{"BATCH_END"};
constexpr Output<AnyType> kIterableOut{"ITERABLE"};

}  // namespace

absl::Status BeginLoop::Declare(CalculatorContract* cc, TypeId iterable, TypeId item) {
  cc->SetProcessTimestampBounds(true);
  cc->Inputs().Tag(kIterableIn.Tag()).SetOneOf({iterable});
  cc->Outputs().Tag(kItemOut.Tag()).SetOneOf({item});
  WEFT_RETURN_IF_ERROR(
      Declaration::Of(kTick, kTimeOut, kBatchEndOut, TimestampChange::Arbitrary()).ApplyTo(cc));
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

absl::Status EndLoop::Declare(CalculatorContract* cc, TypeId iterable, TypeId item) {
  cc->Inputs().Tag(kItemIn.Tag()).SetOneOf({item});
  cc->Outputs().Tag(kIterableOut.Tag()).SetOneOf({iterable});
  return Declaration::Of(kBatchEndIn, TimestampChange::Arbitrary()).ApplyTo(cc);
}

absl::Status EndLoop::Process(CalculatorContext* cc) {
  if (!kItemIn(cc).IsEmpty()) WEFT_RETURN_IF_ERROR(Collect(kItemIn(cc).Take()));
  if (!kBatchEndIn(cc).IsEmpty()) kIterableOut(cc).Send(TakeCollected().At(*kBatchEndIn(cc)));
  return absl::OkStatus();
}

}  // namespace weft::internal
