#include "weft/calculators/core/list_calculators.h"

#include <algorithm>

#include "absl/container/inlined_vector.h"
#include "mediapipe/calculators/core/clip_vector_size_calculator.pb.h"
#include "mediapipe/calculators/core/concatenate_vector_calculator.pb.h"
#include "mediapipe/calculators/core/split_vector_calculator.pb.h"
#include "mediapipe/calculators/util/collection_has_min_size_calculator.pb.h"
#include "weft/calculators/common/option_limits.h"
#include "weft/calculators/core/forwarding.h"
#include "weft/framework/node.h"

namespace weft::internal {
namespace {

using SplitOptions = mediapipe::SplitVectorCalculatorOptions;
using ConcatenateOptions = mediapipe::ConcatenateVectorCalculatorOptions;
using ClipOptions = mediapipe::ClipVectorSizeCalculatorOptions;
using MinSizeOptions = mediapipe::CollectionHasMinSizeCalculatorOptions;
// Built for each call, since calls may overlap.
using Pieces = absl::InlinedVector<ListPiece, 16>;

constexpr SideInput<int>::Optional kMaxSize{
    "", "Replaces max_vec_size, and may be 0. If it is connected, it must be supplied."};
constexpr SideInput<int>::Optional kMinSize{
    "", "Replaces min_size. If it is connected, it must be supplied."};

bool SendsItems(const SplitOptions& options) {
  return options.element_only() && !options.combine_outputs();
}

std::vector<ListPiece> PiecesOf(const SplitOptions& options) {
  std::vector<ListPiece> pieces;
  pieces.reserve(options.ranges_size());
  for (const auto& range : options.ranges())
    pieces.push_back({nullptr, range.begin(), range.end()});
  return pieces;
}

absl::Status CheckRanges(const SplitOptions& options) {
  std::vector<ListPiece> pieces = PiecesOf(options);
  if (pieces.empty()) return InvalidArgument() << "the options give no ranges";
  std::ranges::sort(pieces, {}, &ListPiece::begin);
  int64_t covered = 0;
  for (const auto& [packet, begin, end] : pieces) {
    const char* fault = begin < 0 || begin >= end                 ? "must have 0 <= begin < end"
                        : SendsItems(options) && end != begin + 1 ? "is too long for element_only"
                        : options.combine_outputs() && begin < covered ? "overlaps another"
                                                                       : nullptr;
    if (fault != nullptr) {
      return InvalidArgument() << "the range [" << begin << ", " << end << ") " << fault;
    }
    covered = end;
  }
  return absl::OkStatus();
}

}  // namespace

Declaration SplitList::DeclarationFor(const ListType& type) {
  constexpr Input<AnyType> kIn{"", "The list to split."};
  constexpr Output<AnyType>::Multiple kOut{
      "",
      "One output for each range, in order, with a list of its items; with element_only, it has "
      "the bare item instead. With combine_outputs, there is just one output, with a list."};
  return Declaration::Of(
      Summary("Copies ranges of items out of a list, each to its own output or all to one. A list "
              "that is too short for the ranges is an error."),
      kIn.Carrying({type.list}), kOut.Carrying({type.list, type.item}),
      ReadsOptions<SplitOptions>());
}

absl::Status SplitList::UpdateContract(CalculatorContract* cc, const ListType& type) {
  const auto& options = cc->Options<SplitOptions>();
  for (PacketType& output : PortsTagged(cc->Outputs())) {
    output.SetOneOf({SendsItems(options) ? type.item : type.list});
  }
  WEFT_RETURN_IF_ERROR(CheckRanges(options));
  const int outputs = options.combine_outputs() ? 1 : options.ranges_size();
  if (cc->Outputs().NumEntries("") != outputs) {
    return InvalidArgument() << "the ranges need " << outputs << " untagged outputs, but there are "
                             << cc->Outputs().NumEntries("");
  }
  return absl::OkStatus();
}

absl::Status SplitList::Open(CalculatorContext* cc) {
  const auto& options = cc->Options<SplitOptions>();
  pieces_ = PiecesOf(options);
  least_size_ = std::ranges::max(pieces_, {}, &ListPiece::end).end;
  combines_ = options.combine_outputs();
  sends_items_ = SendsItems(options);
  return absl::OkStatus();
}

absl::Status SplitList::Process(CalculatorContext* cc) {
  const Packet& list = cc->Inputs().Index(0).Value();
  if (list.IsEmpty()) return absl::OkStatus();
  if (type_.size(list) < least_size_) {
    return InvalidArgument() << "the ranges need " << least_size_ << " elements, but the input has "
                             << type_.size(list);
  }
  Pieces pieces(pieces_.begin(), pieces_.end());
  for (ListPiece& piece : pieces) piece.packet = &list;
  const size_t per_output = combines_ ? pieces.size() : 1;
  const ListPiece* piece = pieces.data();
  for (OutputStream& output : cc->Outputs()) {
    Packet part =
        sends_items_ ? type_.copy_item(list, piece->begin) : type_.join({piece, per_output});
    output.AddPacket(std::move(part).At(cc->InputTimestamp()));
    piece += per_output;
  }
  return absl::OkStatus();
}

Declaration ConcatenateLists::DeclarationFor(const ListType& type) {
  constexpr Input<AnyType>::Multiple kIn{
      "", "The lists or single items to join. It needs at least one input."};
  constexpr Output<AnyType> kOut{"", "All the items, in the order of the inputs."};
  return Declaration::Of(
      Summary("Joins the lists and single items of one timestamp into one list. It skips inputs "
              "that have no packet, unless only_emit_if_all_present is set."),
      kIn.Carrying({type.item, type.list}), kOut.Carrying({type.list}),
      ReadsOptions<ConcatenateOptions>());
}

absl::Status ConcatenateLists::UpdateContract(CalculatorContract* cc, const ListType& /*type*/) {
  if (cc->Inputs().HasTag("")) return absl::OkStatus();
  return InvalidArgument() << "it needs an untagged input";
}

absl::Status ConcatenateLists::Open(CalculatorContext* cc) {
  if (cc->Options<ConcatenateOptions>().only_emit_if_all_present()) {
    least_inputs_ = cc->Inputs().NumEntries();
  }
  return absl::OkStatus();
}

absl::Status ConcatenateLists::Process(CalculatorContext* cc) {
  Pieces pieces;
  for (const InputStream& input : cc->Inputs()) {
    const Packet& packet = input.Value();
    if (packet.IsEmpty()) continue;
    pieces.push_back({&packet, 0, packet.GetTypeId() == type_.list ? type_.size(packet) : 1});
  }
  if (pieces.size() < least_inputs_) return absl::OkStatus();
  const bool is_whole = pieces.size() == 1 && pieces[0].packet->GetTypeId() == type_.list;
  Packet joined = is_whole ? *pieces[0].packet : type_.join({pieces.data(), pieces.size()});
  cc->Outputs().Index(0).AddPacket(std::move(joined).At(cc->InputTimestamp()));
  return absl::OkStatus();
}

Declaration ClipList::DeclarationFor(const ListType& type) {
  constexpr Input<AnyType> kIn{"", "The list to shorten."};
  constexpr Output<AnyType> kOut{"", "The items that are kept."};
  return Declaration::Of(Summary("Keeps the first max_vec_size items of a list, and drops the "
                                 "rest. A shorter list passes unchanged."),
                         kIn.Carrying({type.list}), kMaxSize, kOut.Carrying({type.list}),
                         ReadsOptions<ClipOptions>());
}

absl::Status ClipList::UpdateContract(CalculatorContract* cc, const ListType& /*type*/) {
  const int size = cc->Options<ClipOptions>().max_vec_size();
  if (size < 1) return InvalidArgument() << "max_vec_size is " << size << ", but must be positive";
  RequireConnectedSidePackets(cc);
  return absl::OkStatus();
}

absl::Status ClipList::Open(CalculatorContext* cc) {
  const auto& options = cc->Options<ClipOptions>();
  max_size_ = kMaxSize(cc).GetOr(options.max_vec_size());
  if (max_size_ >= 0) return absl::OkStatus();
  return InvalidArgument() << "the side packet gives a negative size, " << max_size_;
}

absl::Status ClipList::Process(CalculatorContext* cc) {
  Packet& list = cc->Inputs().Index(0).Value();
  if (!list.IsEmpty() && type_.size(list) > max_size_) {
    const ListPiece kept{&list, 0, max_size_};
    list = type_.join({&kept, 1}).At(list.Timestamp());
  }
  Forward(cc->Inputs().Index(0), cc->Outputs().Index(0));
  return absl::OkStatus();
}

Declaration ListHasMinSize::DeclarationFor(const ListType& type) {
  constexpr Input<AnyType> kIn{"ITERABLE", "The list to measure."};
  constexpr Output<bool> kOut{"", "True if the list is long enough, and otherwise false."};
  return Declaration::Of(Summary("Tells whether a list has at least min_size items. At a timestamp "
                                 "with no list, it sends nothing, rather than false."),
                         kIn.Carrying({type.list}), kMinSize, kOut, ReadsOptions<MinSizeOptions>());
}

absl::Status ListHasMinSize::UpdateContract(CalculatorContract* cc, const ListType& /*type*/) {
  WEFT_RETURN_IF_ERROR(CheckLimits(cc->Options<MinSizeOptions>(), {{kNotNegative, {"min_size"}}}));
  RequireConnectedSidePackets(cc);
  return absl::OkStatus();
}

absl::Status ListHasMinSize::Open(CalculatorContext* cc) {
  const auto& options = cc->Options<MinSizeOptions>();
  min_size_ = kMinSize(cc).GetOr(options.min_size());
  return absl::OkStatus();
}

absl::Status ListHasMinSize::Process(CalculatorContext* cc) {
  const Packet& list = cc->Inputs().begin()->Value();
  if (list.IsEmpty()) return absl::OkStatus();
  cc->Outputs().Index(0).AddPacket(
      MakePacket<bool>(type_.size(list) >= min_size_).At(cc->InputTimestamp()));
  return absl::OkStatus();
}

}  // namespace weft::internal
