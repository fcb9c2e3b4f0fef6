#include "weft/gpu/raster/batches.h"

#include <algorithm>
#include <cstring>
#include <iterator>
#include <map>
#include <tuple>
#include <utility>

#include "weft/formats/shapes/sizes.h"
#include "weft/gpu/raster/shuffles.h"

namespace weft::internal::raster {
namespace {

constexpr size_t kMaxRecords = 1 << 18;  // Keeps a table within any device's binding limit.

// Records that could be one launch.
struct Bundle {
  Windows windows;
  std::vector<int> inputs;
  std::vector<Record> records;
};

// Large regions take turns, a few groups each. Where they lie side by side, as the inputs of a
// concat do, the output is then written once through.
int64_t CountRounds(std::span<const Record> records) {
  constexpr int64_t kGroupsPerTurn = 16;
  if (records.size() == 1 || records[0].variant.inner_levels == 0) return 1;
  return DivideUp(std::ranges::min_element(records, {}, &Record::groups)->groups, kGroupsPerTurn);
}

Batch Join(const Bundle& bundle, std::span<Record> records, int sources) {
  size_t levels = 0;
  for (const Record& record : records) levels = std::max(levels, record.levels.size());
  const uint32_t record_bytes = sizeof(RecordHead) + levels * sizeof(Level);
  Batch batch = {records.front().variant, bundle.inputs, bundle.windows};
  if (batch.inputs.size() > 1)
    batch.inputs.resize(batch.variant.sources = sources, batch.inputs[0]);
  batch.records.resize(records.size() * record_bytes);

  const int64_t rounds = CountRounds(records);
  uint32_t round_groups = 0;
  std::byte* out = batch.records.data();
  for (Record& record : records) {
    record.head.first_group = round_groups;
    round_groups += record.head.groups_per_round = DivideUp(record.groups, rounds);
    std::memcpy(out, &record.head, sizeof(RecordHead));
    std::ranges::copy(std::as_bytes(std::span(record.levels)), out + sizeof(RecordHead));
    out += record_bytes;
  }
  const Divisor by_round = DivisorFor(std::max(round_groups, 1u));
  batch.launch.parameters = {static_cast<uint32_t>(records.size()),
                             record_bytes / kRowBytes,
                             round_groups,
                             by_round.magic,
                             by_round.shift,
                             0};
  batch.launch.groups = rounds * round_groups;
  return batch;
}

class Batcher {
 public:
  Batcher(const Target& target, const Textures& textures) : target_(target), textures_(textures) {}

  void Add(Record record, int input, Windows windows = {}) {
    alike_[{record.variant, windows, input}].push_back(std::move(record));
  }

  std::vector<Batch> Finish() {
    std::vector<Bundle> bundles;
    for (auto& [key, records] : alike_) {
      const auto& [variant, windows, input] = key;
      if (bundles.empty() || !CanTake(bundles.back(), variant, windows, input))
        bundles.push_back({windows});
      Bundle& bundle = bundles.back();
      for (Record& record : records) {
        record.head.source = bundle.inputs.size();
        bundle.records.push_back(std::move(record));
      }
      if (input != Region::kNoInput) bundle.inputs.push_back(input);
    }
    std::vector<Batch> batches;
    for (Bundle& bundle : bundles) {
      for (std::span<Record> rest = bundle.records; !rest.empty();) {
        const size_t count = std::min(kMaxRecords, rest.size());
        batches.push_back(Join(bundle, rest.first(count), target_.sources));
        rest = rest.subspan(count);
      }
    }
    return batches;
  }

 private:
  bool CanTake(const Bundle& bundle, const Variant& variant, Windows windows, int input) const {
    return variant.kind == Variant::Kind::kRuns && variant == bundle.records[0].variant &&
           windows == bundle.windows && windows.src == 0 &&
           std::ssize(bundle.inputs) < target_.sources && !textures_.inputs[input] &&
           !textures_.inputs[bundle.inputs[0]];
  }

  const Target& target_;
  const Textures& textures_;
  std::map<std::tuple<Variant, Windows, int>, std::vector<Record>> alike_;
};

bool FitsOneWindow(const Pass& pass, int64_t window_bytes) {
  bool fits = true;
  for (const Region& region : pass.regions) {
    ForEachPart(pass, region, window_bytes, [&](const Region& part, Windows windows) {
      fits &= windows == Windows() && part.loops == region.loops;
    });
  }
  return fits;
}

std::vector<Batch> BatchRecords(const Pass& pass, bool tries_texels, const Target& target,
                                Textures& textures) {
  Batcher batcher(target, textures);
  if (const auto texels = tries_texels ? AsTexels(pass) : std::nullopt) {
    for (const TexelRegion& each : *texels) {
      const bool is_plain = each.lanes == 4 && !textures.output;
      batcher.Add(is_plain ? MakeRecord(pass, each.region, target)
                           : MakeRecord(pass, each, textures.output.has_value(), target),
                  each.region.input);
    }
    return batcher.Finish();
  }
  textures.output.reset();
  for (const Region& region : pass.regions) {
    ForEachPart(pass, region, target.window_bytes, [&](const Region& part, Windows windows) {
      batcher.Add(MakeRecord(pass, part, target), part.input, windows);
    });
  }
  return batcher.Finish();
}

}  // namespace

std::vector<Batch> MakeBatches(const Pass& pass, const Target& target, Textures& textures) {
  // Cutting a region to fit a window could cut its texels.
  if (!FitsOneWindow(pass, target.window_bytes)) {
    return BatchRecords(pass, /*tries_texels=*/false, target, textures);
  }
  if (textures.has_any()) return BatchRecords(pass, /*tries_texels=*/true, target, textures);
  Pass rest = pass;
  std::vector<Batch> batches = TakeShuffles(pass, target, rest.regions);
  // AsTexels counts on having every region of the pass.
  std::ranges::move(BatchRecords(rest, /*tries_texels=*/batches.empty(), target, textures),
                    std::back_inserter(batches));
  return batches;
}

}  // namespace weft::internal::raster
