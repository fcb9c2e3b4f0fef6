#include "weft/models/gpu/generate.h"

#include <algorithm>
#include <map>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "weft/framework/status.h"
#include "weft/models/gpu/kernel_writer.h"
#include "weft/models/gpu/stage_text.h"

namespace weft::internal::network {
namespace {

constexpr size_t kMostStagesInOne = 6;

// The most buffers that one dispatch of these stages can need. Each of the network's inputs is a
// buffer of its own.
int BuffersFor(const KernelPlan& plan, std::span<const Stage> stages) {
  std::set<int> buffers = {kWeights};
  for (const Stage& stage : stages) {
    buffers.insert(plan.uses[stage.value].is_result ? kResults : kArenaOut);
    for (const ValueId source : stage.sources) {
      buffers.insert(plan[source].operation ? kArena : kFirstInput + source);
    }
  }
  return static_cast<int>(buffers.size());
}

// How many of the first stages can share a dispatch.
size_t CountJoinable(const KernelPlan& plan, std::span<const Stage> stages) {
  size_t count = 1;
  while (count < std::min(stages.size(), kMostStagesInOne) &&
         stages[count].level == stages[0].level &&
         BuffersFor(plan, stages.first(count + 1)) <= plan.target.buffers) {
    ++count;
  }
  return count;
}

std::string NameOfStage(const KernelPlan& plan, const Stage& stage) {
  std::vector<std::string> names;
  for (const ValueId id : stage.fused) {
    if (plan.uses[id].is_result && stage.fused.size() > 1) continue;  // A copy that costs nothing.
    const Conv* conv = plan[id].made_by<Conv>();
    std::string& name = names.emplace_back(NameOf(*plan[id].operation));
    if (conv == nullptr) continue;
    if (conv->groups > 1) name = plan[plan[id].inputs[1]].extents[3] == 1 ? "depthwise" : "grouped";
    absl::StrAppend(&name, conv->window[0].size, "x", conv->window[1].size);
  }
  return absl::StrCat(absl::StrJoin(names, "+"), " [",
                      absl::StrJoin(plan[stage.value].extents, ", "), "]");
}

// A dispatch with a kernel of its own, whose text still has the KernelWriter's blanks.
struct Draft {
  Dispatch dispatch;
  KernelText kernel;
  std::vector<int64_t> offsets;
};

// Each stage takes a range of the groups. The barriers stay outside the branches between stages,
// where some compilers get them wrong.
Draft WriteDispatch(const KernelPlan& plan, std::span<const Stage> stages, Weights& weights) {
  KernelWriter writer(plan, weights);
  Dispatch dispatch;
  KernelText kernel;
  std::vector<std::string> phases;
  for (const Stage& stage : stages) {
    const StageText text = WriteStage(writer, stage);
    phases.resize(std::max(phases.size(), text.phases.size()));
    for (size_t i = 0; i < text.phases.size(); ++i) {
      phases[i] += Fill(
          "{\nuint group = group_index - $start;\nif ($is_own) {\n$phase}\n}\n",
          {{"$start", dispatch.groups},
           {"$is_own", stages.size() == 1 ? "true" : "group < " + Expression(text.groups).text},
           {"$phase", text.phases[i]}});
    }
    absl::StrAppend(&dispatch.name, dispatch.name.empty() ? "" : " and ", NameOfStage(plan, stage));
    dispatch.groups += text.groups;
    kernel.group_vectors = std::max(kernel.group_vectors, text.group_vectors);
  }
  kernel.body = absl::StrJoin(phases, "group_barrier();\n");
  // Kernels may share a program.
  kernel.functions = absl::StrCat("#ifndef HAS_HELPERS\n#define HAS_HELPERS", kTextHelpers,
                                  "#endif\n", writer.functions());
  kernel.objects.assign(writer.objects().begin(), writer.objects().end());
  return {std::move(dispatch), std::move(kernel), writer.offsets()};
}

// Makes one kernel for drafts that have the same text, and points their dispatches to it.
KernelText ShareKernel(int index, std::span<Draft* const> drafts) {
  KernelText kernel = drafts[0]->kernel;
  std::vector<std::pair<std::string, std::string>> blanks = {
      {KernelWriter::kPrefixBlank, absl::StrCat("k", index, "_")}};
  for (size_t i = 0; i < drafts[0]->offsets.size(); ++i) {
    const int64_t first = drafts[0]->offsets[i];
    std::string offset = Expression(first).text;
    if (std::ranges::any_of(drafts, [&](Draft* draft) { return draft->offsets[i] != first; })) {
      offset = kernel.parameters.emplace_back(absl::StrCat("offset", i));
      for (Draft* draft : drafts) draft->dispatch.arguments.push_back(draft->offsets[i]);
    }
    blanks.emplace_back(KernelWriter::OffsetBlank(i), offset);
  }
  absl::StrReplaceAll(blanks, &kernel.functions);
  absl::StrReplaceAll(blanks, &kernel.body);
  for (Draft* draft : drafts) draft->dispatch.kernel = index;
  return kernel;
}

std::vector<KernelText> ShareKernels(std::span<Draft> drafts) {
  std::map<std::pair<KernelText, size_t>, std::vector<Draft*>> alike;
  for (Draft& draft : drafts) alike[{draft.kernel, draft.offsets.size()}].push_back(&draft);
  std::vector<KernelText> kernels;
  kernels.reserve(alike.size());
  for (const auto& [text, sharers] : alike) {
    kernels.push_back(ShareKernel(static_cast<int>(kernels.size()), sharers));
  }
  return kernels;
}

}  // namespace

absl::StatusOr<Code> Generate(const KernelPlan& plan) {
  Weights weights(plan.target.buffer_bytes);
  std::vector<Draft> drafts;
  int level = -1;
  for (std::span stages = plan.stages; !stages.empty();) {
    const size_t count = CountJoinable(plan, stages);
    auto& [dispatch, kernel, offsets] =
        drafts.emplace_back(WriteDispatch(plan, stages.first(count), weights));
    dispatch.waits = level >= 0 && level != stages[0].level;
    level = stages[0].level;
    stages = stages.subspan(count);
    if (std::ssize(kernel.objects) > plan.target.buffers) {
      return ResourceExhausted() << "one of its operators reads more inputs than the GPU can bind";
    }
    if (dispatch.groups > INT32_MAX) return ResourceExhausted() << "one of its layers is too large";
    if (!weights.fits()) {
      return ResourceExhausted() << "its weights are over the GPU's limit of "
                                 << plan.target.buffer_bytes << " bytes";
    }
  }
  Code code = {.kernels = ShareKernels(drafts), .weights = std::move(weights).Release()};
  for (Draft& draft : drafts) code.dispatches.push_back(std::move(draft.dispatch));
  return code;
}

}  // namespace weft::internal::network
