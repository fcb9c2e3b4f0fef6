#include "weft/formats/raster/cells.h"

#include <algorithm>

#include "weft/formats/raster/region.h"

namespace weft::internal::raster {
namespace {

constexpr size_t kMaxMembers = 32;

// The coarsest outer loop, if every region's outer loop is that one or can be split into it.
std::optional<Loop> SharedOuterLoop(std::span<const Cells::Member> members) {
  Loop shared;
  for (const auto& [stream, region] : members) {
    if (region.loops.empty()) return std::nullopt;
    if (region.loops[0].stride.dst > shared.stride.dst) shared = region.loops[0];
  }
  for (const auto& [stream, region] : members) {
    const Loop& own = region.loops[0];
    if (shared.stride.dst % own.stride.dst != 0 ||
        own.size * own.stride.dst != shared.size * shared.stride.dst) {
      return std::nullopt;
    }
  }
  return shared;
}

Loop TakeOuterSteps(int64_t count, Region& region) {
  Loop& own = region.loops[0];
  own.size /= count;
  const Loop taken = {count, own.stride * own.size};
  if (own.size == 1) region.loops.erase(region.loops.begin());
  return taken;
}

}  // namespace

int64_t Cells::volume() const {
  int64_t volume = 0;
  for (const Member& member : members) volume += member.region.volume();
  return volume;
}

std::optional<Cells> AsCells(std::span<const Region> regions) {
  if (regions.empty() || regions.size() > kMaxMembers) return std::nullopt;
  Cells cells;
  std::vector<Cells::Stream> walks;
  for (const Region& region : regions) {
    cells.members.push_back({Cells::kFill, region});
    walks.emplace_back().input = region.input;
    if (region.is_fill()) cells.fill = region.fill;
  }
  while (const std::optional<Loop> shared = SharedOuterLoop(cells.members)) {
    for (size_t i = 0; i < walks.size(); ++i) {
      walks[i].loops.push_back(TakeOuterSteps(shared->size, cells.members[i].region));
    }
  }
  for (size_t i = 0; i < walks.size(); ++i) {
    if (regions[i].is_fill()) {
      if (regions[i].fill != cells.fill) return std::nullopt;
      continue;
    }
    const auto same = std::ranges::find_if(cells.streams, [&](const Cells::Stream& stream) {
      return stream.input == walks[i].input && stream.loops == walks[i].loops;
    });
    cells.members[i].stream = static_cast<int>(same - cells.streams.begin());
    if (same == cells.streams.end()) cells.streams.push_back(walks[i]);
  }
  if (cells.streams.empty() || cells.streams.size() > Cells::kMaxStreams || cells.loops().empty()) {
    return std::nullopt;
  }
  const auto table = [](const Loop& loop) { return loop.stride.table; };
  for (const Cells::Stream& stream : cells.streams) {
    if (!std::ranges::equal(stream.loops, cells.loops(), {}, table, table)) return std::nullopt;
  }
  return cells;
}

std::vector<Move> MovesIn(const Cells& cells, std::span<const int64_t> extents) {
  std::vector<Move> moves;
  for (const Cells::Member& member : cells.members) {
    auto loops = cells.streams[std::max(member.stream, 0)].loops;
    for (size_t i = 0; i < loops.size(); ++i) loops[i].size = extents[i];
    loops.insert(loops.end(), member.region.loops.begin(), member.region.loops.end());
    ForEachStep(member.region.offset, loops,
                [&](Index at) { moves.push_back({member.stream, at}); });
  }
  if (cells.members.size() > 1) {
    std::ranges::sort(moves, {}, [](const Move& move) { return move.at.dst; });
  }
  return moves;
}

}  // namespace weft::internal::raster
