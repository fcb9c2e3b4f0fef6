// Regions that lie side by side, such as the channels of a concat, seen as one pattern that
// repeats. An executor can then work out once what each vector of a few cells is made of.

#ifndef WEFT_FORMATS_RASTER_CELLS_H_
#define WEFT_FORMATS_RASTER_CELLS_H_

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "weft/formats/raster/plan.h"

namespace weft::internal::raster {

struct Cells {
  static constexpr int kMaxStreams = 4;
  static constexpr int kFill = -1;  // In place of a stream.

  // A walk through one input, from cell to cell. The streams' loops differ only in stride.src.
  struct Stream {
    int input = 0;
    absl::InlinedVector<Loop, 4> loops;
  };
  // What one region does in the first cell. It may have no loops left.
  struct Member {
    int stream = 0;
    Region region;
  };

  std::span<const Loop> loops() const { return streams[0].loops; }
  // The elements in one cell.
  int64_t volume() const;

  std::vector<Stream> streams;
  std::vector<Member> members;
  uint64_t fill = 0;
};

// Takes out the outer loops that all the regions share. Of a single region, that is every loop.
// Nothing if they share none, read nothing, need too many streams or have different fills.
std::optional<Cells> AsCells(std::span<const Region> regions);

struct Move {
  int stream = 0;
  Index at;
};

// Every element of the first `extents[i]` steps of each loop, in the order of the output.
std::vector<Move> MovesIn(const Cells& cells, std::span<const int64_t> extents);

}  // namespace weft::internal::raster

#endif  // WEFT_FORMATS_RASTER_CELLS_H_
