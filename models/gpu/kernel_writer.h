// Turns the values of a plan into expressions, for one kernel.

#ifndef WEFT_MODELS_GPU_KERNEL_WRITER_H_
#define WEFT_MODELS_GPU_KERNEL_WRITER_H_

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "weft/models/gpu/kernel_plan.h"
#include "weft/models/gpu/text.h"
#include "weft/models/gpu/weights.h"

namespace weft::internal::network {

// What a kernel binds. The arena is read and written through two names, at places that never
// overlap.
enum Object { kWeights, kArena, kArenaOut, kResults, kFirstInput };

// "weights", "input0".
std::string NameOfObject(int object);
// An input is read by the slice if it has whole slices. Results are dense, so they have no slices.
int WidthOfObject(const KernelPlan& plan, int object);

// A stored value becomes a load. Any other becomes a call of a function that computes it, which the
// driver's compiler inlines: that is all there is to fusion.
//
// So that like layers get the same text, it has blanks for all that would tell them apart.
class KernelWriter {
 public:
  // For what sets the kernel's function names apart from those of other kernels.
  static constexpr char kPrefixBlank[] = "@prefix@";
  // For a uint, which is offsets()[index].
  static std::string OffsetBlank(size_t index);

  KernelWriter(const KernelPlan& plan, Weights& weights) : plan_(plan), weights_(weights) {}

  const KernelPlan& plan() const { return plan_; }

  // A float4. The last axis counts slices.
  std::string Read(ValueId id, const At& at);
  // A float. The last axis counts elements.
  std::string ReadLane(ValueId id, const At& at);
  // As Read, but it computes even a stored value.
  std::string Compute(ValueId id, const At& at);
  // A Map's result. `argument` gives its inputs.
  std::string Apply(const Value& map, absl::FunctionRef<std::string(ValueId)> argument);
  // Input `id` of a Map whose result has those extents.
  std::string ReadRepeated(ValueId id, const Extents& extents, const At& at);

  // A float4: the end of the chain of `id`, given the slice of its head.
  std::string Finish(ValueId id, const std::string& row, const std::string& slice,
                     const std::string& head);
  // Statements. `slice` and `value` must be names.
  std::string Store(ValueId id, const std::string& row, const std::string& slice,
                    const std::string& value);

  // The float4 at `index` of the table that `owner` needs.
  std::string Table(ValueId owner, int64_t vectors, const std::string& index, Weights::Make make);

  // What the expressions so far need.
  const std::string& functions() const { return functions_; }
  const std::set<int>& objects() const { return objects_; }
  const std::vector<int64_t>& offsets() const { return offsets_; }

 private:
  // The stem, and a number that stands for the value within this kernel.
  std::string NameFor(const char* stem, ValueId id);
  // The blank for where a stored value starts.
  std::string OffsetOf(ValueId id);
  // An expression for where the table starts.
  std::string PlaceTable(ValueId owner, int64_t vectors, Weights::Make make);
  std::string NewOffset(int64_t offset);
  std::string Access(int object, const std::string& index, const std::string& written = "");
  std::string ReadConstant(ValueId id, const At& at);
  std::string ReadInput(ValueId id, const At& at, bool lane);
  // Statements that end by returning the chain's last value, given `head`.
  std::string Epilogue(const Chain& chain, const At& at);
  // A call of a function of a value's indices, which `body` writes when it is first needed.
  std::string Call(const char* type, const std::string& name, const At& at,
                   absl::FunctionRef<std::string()> body);

  const KernelPlan& plan_;
  Weights& weights_;
  std::map<ValueId, size_t> numbers_;
  std::vector<int64_t> offsets_;
  std::map<ValueId, std::string> value_starts_;
  std::map<ValueId, std::string> table_starts_;
  std::optional<size_t> first_table_;  // Its index in `offsets_`.
  std::set<std::string> defined_;
  std::string functions_;
  std::set<int> objects_;
};

}  // namespace weft::internal::network

#endif  // WEFT_MODELS_GPU_KERNEL_WRITER_H_
