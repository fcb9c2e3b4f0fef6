#include "weft/models/gpu/kernel_writer.h"

#include <algorithm>
#include <map>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "weft/models/gpu/layout_text.h"
#include "weft/models/gpu/operator_text.h"

namespace weft::internal::network {
namespace {

// Of an element or a slice, in a value whose rows have `length` of them.
std::string Flat(const At& at, const Extents& extents, int64_t length) {
  return absl::StrCat(at.Row(extents), " * ", length, "u + ", at.last());
}

// A slice from the floats that `lane` gives for elements of the last axis.
std::string JoinLanes(const Extents& extents, const At& at,
                      absl::FunctionRef<std::string(const At&)> lane) {
  std::vector<std::string> lanes(4, "0.0f");
  for (int64_t i = 0; i < std::min<int64_t>(extents.back(), 4); ++i) {
    const std::string element =
        Fill(extents.back() > 4 ? "min(4u * $slice + $i, $last)" : "$i",
             {{"$slice", at.last()}, {"$i", i}, {"$last", extents.back() - 1}});
    lanes[i] = lane(at.With(extents.size() - 1, element));
  }
  return absl::StrCat("make_float4(", absl::StrJoin(lanes, ", "), ")");
}

}  // namespace

std::string NameOfObject(int object) {
  constexpr const char* kNames[] = {"weights", "arena", "arena_out", "results"};
  return object < kFirstInput ? kNames[object] : absl::StrCat("input", object - kFirstInput);
}

int WidthOfObject(const KernelPlan& plan, int object) {
  if (object < kFirstInput) return object == kResults ? 32 : 128;
  return plan[plan.network.inputs[object - kFirstInput]].extents.back() % 4 == 0 ? 128 : 32;
}

std::string KernelWriter::OffsetBlank(size_t index) { return absl::StrCat("@", index, "@"); }

std::string KernelWriter::Read(ValueId id, const At& at) {
  const Value& value = plan_[id];
  const KernelPlan::Use& use = plan_.uses[id];
  if (value.is_constant()) return ReadConstant(id, at);
  if (!value.operation) return ReadInput(id, at, /*lane=*/false);
  if (!use.is_stored) return Compute(id, at);
  return Access(
      kArena, absl::StrCat(OffsetOf(id), " + ", Flat(at, value.extents, SlicesOf(value.extents))));
}

std::string KernelWriter::ReadLane(ValueId id, const At& at) {
  const Value& value = plan_[id];
  if (!value.operation && !value.is_constant() && value.extents.back() % 4 != 0) {
    return ReadInput(id, at, /*lane=*/true);
  }
  if (!plan_.uses[id].is_stored && IsLayout(plan_.HeadOf(id))) {
    return Call("float", NameFor("lane", id), at, [&] { return LaneText(*this, id); });
  }
  const At slice = at.With(at.axes.size() - 1, "(" + at.last() + " / 4u)");
  return absl::StrCat("lane4(", Read(id, slice), ", ", at.last(), " % 4u)");
}

std::string KernelWriter::Compute(ValueId id, const At& at) {
  const Chain& chain = plan_.uses[id].chain;
  const ValueId head_id = chain.front();
  const Value& head = plan_[head_id];
  const At own = At::Parameters(head.extents);
  const auto body = [&]() -> std::string {
    if (!IsLayout(head)) {
      return absl::StrCat("float4 head;\n", HeadText(*this, head_id), Epilogue(chain, own));
    }
    if (KeepsSlices(plan_, head)) return SliceText(*this, id);
    const auto lane = [&](const At& element) {
      return Call("float", NameFor("lane", id), element, [&] { return LaneText(*this, id); });
    };
    return absl::StrCat("return ", JoinLanes(head.extents, own, lane), ";\n");
  };
  const Extents& extents = plan_[id].extents;
  return Call("float4", NameFor("value", id),
              extents == head.extents ? at : At::InRow(at.Row(extents), at.last(), head.extents),
              body);
}

std::string KernelWriter::Apply(const Value& map,
                                absl::FunctionRef<std::string(ValueId)> argument) {
  const FunctionDefinition& function = DefinitionOf(map.made_by<Map>()->function);
  const std::string name = absl::StrCat(kPrefixBlank, function.name);
  if (defined_.insert(name).second) {
    constexpr const char* kParameters[] = {"float4 a", "float4 b", "float4 c"};
    absl::StrAppend(&functions_, "WEFT_INLINE float4 ", name, "(",
                    absl::StrJoin(kParameters, kParameters + function.inputs, ", "), ") { ",
                    function.kernel, " }\n");
  }
  std::vector<std::string> arguments(map.inputs.size());
  std::ranges::transform(map.inputs, arguments.begin(), argument);
  return absl::StrCat(name, "(", absl::StrJoin(arguments, ", "), ")");
}

std::string KernelWriter::ReadRepeated(ValueId id, const Extents& extents, const At& at) {
  const Extents& own = plan_[id].extents;
  At within = at;
  for (size_t axis = 0; axis < own.size(); ++axis) {
    if (own[axis] != extents[axis]) within = within.With(axis, "0u");
  }
  const std::string read = Read(id, within);
  return own.back() == extents.back() ? read : "splat4(" + read + ".x)";
}

std::string KernelWriter::Finish(ValueId id, const std::string& row, const std::string& slice,
                                 const std::string& head) {
  const std::string name = kPrefixBlank + NameFor("finish", id);
  if (defined_.insert(name).second) {
    const std::string body =
        Epilogue(plan_.uses[id].chain, At::InRow("row", "slice", plan_.HeadOf(id).extents));
    absl::StrAppend(&functions_, "WEFT_INLINE float4 ", name,
                    "(WEFT_SCOPE, uint row, uint slice, float4 head) {\n", body, "}\n");
  }
  return absl::StrCat(name, "(WEFT_IN_SCOPE, ", row, ", ", slice, ", ", head, ")");
}

std::string KernelWriter::Store(ValueId id, const std::string& row, const std::string& slice,
                                const std::string& value) {
  const KernelPlan::Use& use = plan_.uses[id];
  const Extents& extents = plan_[id].extents;
  const auto index = [&](int64_t length, const std::string& within) {
    return absl::StrCat(OffsetOf(id), " + ", row, " * ", length, "u + ", within);
  };
  if (!use.is_result) return Access(kArenaOut, index(SlicesOf(extents), slice), value) + ";\n";
  std::string text;
  for (int lane = 0; lane < std::min<int64_t>(extents.back(), 4); ++lane) {
    const std::string element = absl::StrCat("4u * ", slice, " + ", lane, "u");
    absl::StrAppend(&text, "if (", element, " < ", extents.back(), "u) ",
                    Access(kResults, index(extents.back(), element), value + '.' + "xyzw"[lane]),
                    ";\n");
  }
  return text;
}

std::string KernelWriter::Table(ValueId owner, int64_t vectors, const std::string& index,
                                Weights::Make make) {
  if (!table_starts_.contains(owner)) table_starts_[owner] = PlaceTable(owner, vectors, make);
  return Access(kWeights, table_starts_[owner] + " + " + index);
}

// A kernel's tables lie together, so that one offset finds them all. That is worth a copy of a
// small one that an earlier kernel has too.
std::string KernelWriter::PlaceTable(ValueId owner, int64_t vectors, Weights::Make make) {
  constexpr int64_t kMostCopied = 1024;
  const std::optional<int64_t> earlier = weights_.Find(owner);
  if (earlier && vectors > kMostCopied) return NewOffset(*earlier);
  const int64_t start = weights_.Append(owner, vectors, make);
  if (!first_table_) {
    first_table_ = offsets_.size();
    return NewOffset(start);
  }
  return absl::StrCat(OffsetBlank(*first_table_), " + ", start - offsets_[*first_table_], "u");
}

std::string KernelWriter::NameFor(const char* stem, ValueId id) {
  return absl::StrCat(stem, numbers_.try_emplace(id, numbers_.size()).first->second);
}

std::string KernelWriter::OffsetOf(ValueId id) {
  if (!value_starts_.contains(id)) value_starts_[id] = NewOffset(plan_.uses[id].offset);
  return value_starts_[id];
}

std::string KernelWriter::NewOffset(int64_t offset) {
  offsets_.push_back(offset);
  return OffsetBlank(offsets_.size() - 1);
}

std::string KernelWriter::Access(int object, const std::string& index, const std::string& written) {
  objects_.insert(object);
  return absl::StrCat(NameOfObject(object), written.empty() ? "_read" : "_write",
                      WidthOfObject(plan_, object), "(", index, written.empty() ? "" : ", ",
                      written, ")");
}

std::string KernelWriter::ReadConstant(ValueId id, const At& at) {
  const Extents& extents = plan_[id].extents;
  const std::vector<float>& elements = *plan_[id].elements;
  if (elements.size() == 1) return "splat4(" + Expression(elements[0]).text + ")";
  const int64_t length = extents.back(), slices = SlicesOf(extents);
  return Table(id, VectorsOf(extents), Flat(at, extents, slices), [&](std::span<float> table) {
    for (int64_t row = 0; row < RowsOf(extents); ++row) {
      std::copy_n(&elements[row * length], length, &table[row * slices * 4]);
    }
  });
}

std::string KernelWriter::ReadInput(ValueId id, const At& at, bool lane) {
  const std::vector<ValueId>& inputs = plan_.network.inputs;
  const int object = kFirstInput + (std::ranges::find(inputs, id) - inputs.begin());
  const Extents& extents = plan_[id].extents;
  if (extents.back() % 4 == 0) return Access(object, Flat(at, extents, SlicesOf(extents)));
  const auto element = [&](const At& place) {
    return Access(object, Flat(place, extents, extents.back()));
  };
  return lane ? element(at) : JoinLanes(extents, at, element);
}

std::string KernelWriter::Epilogue(const Chain& chain, const At& at) {
  const Extents& head = plan_[chain.front()].extents;
  std::map<ValueId, std::string> names = {{chain.front(), "head"}};
  std::string text;
  for (const ValueId id : std::span(chain).subspan(1)) {
    const Value& value = plan_[id];
    if (value.made_by<Reshape>()) {
      names[id] = names[value.inputs[0]];
      continue;
    }
    const At here = value.extents == head ? at : At::InRow(at.Row(head), at.last(), value.extents);
    const std::string result = Apply(value, [&](ValueId input) {
      return names.contains(input) ? names[input] : ReadRepeated(input, value.extents, here);
    });
    names[id] = NameFor("v", id);
    absl::StrAppend(&text, "float4 ", names[id], " = ", result, ";\n");
  }
  return absl::StrCat(text, "return ", names[chain.back()], ";\n");
}

std::string KernelWriter::Call(const char* type, const std::string& name, const At& at,
                               absl::FunctionRef<std::string()> body) {
  if (defined_.insert(name).second) {
    const std::string statements = body();  // It may define other functions, which must come first.
    absl::StrAppend(&functions_, "WEFT_INLINE ", type, " ", kPrefixBlank, name, "(WEFT_SCOPE");
    for (size_t axis = 0; axis < at.axes.size(); ++axis) {
      absl::StrAppend(&functions_, ", uint i", axis);
    }
    absl::StrAppend(&functions_, ") {\n", statements, "}\n");
  }
  return absl::StrCat(kPrefixBlank, name, "(WEFT_IN_SCOPE, ", absl::StrJoin(at.axes, ", "), ")");
}

}  // namespace weft::internal::network
