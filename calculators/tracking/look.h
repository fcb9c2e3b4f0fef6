// What a subject looks like, wherever it is in the picture and however it stands.

#ifndef WEFT_CALCULATORS_TRACKING_LOOK_H_
#define WEFT_CALCULATORS_TRACKING_LOOK_H_

#include <array>
#include <optional>
#include <span>
#include <vector>

namespace weft::internal {

// The colours at fixed spots of a subject, such as its forehead or its left shoulder.
class Look {
 public:
  using Color = std::array<float, 3>;  // From 0 to 255.

  Look() = default;  // Unknown.
  // A spot that is hidden has no colour. `rightness` runs from -1 for a left hand to 1 for a right
  // one, and is 0 for other subjects.
  explicit Look(std::span<const std::optional<Color>> colors, float rightness = 0);

  // Adds a later frame's look, while older ones fade. A hidden spot keeps its colour, so a subject
  // that walks out of the picture is remembered whole.
  void Learn(const Look& later);

  // How much the spots that both show differ, relative to how much each look varies in itself. One
  // person mostly stays below 0.15, and two differ by more than 0.2, in grey or dim pictures too.
  struct Change {
    float of_colors;
    float of_pattern;  // The same, but a change in the strength or colour of the light is ignored.
  };
  // Nothing if they have too few spots in common.
  std::optional<Change> ChangeTo(const Look& other) const;

  // Whether one is clearly a left hand, and the other a right one.
  bool IsOppositeHand(const Look& other) const;

 private:
  struct Spot {
    Color color = {};
    float frames = 0;  // That have shown it.
  };

  std::vector<Spot> spots_;
  float rightness_ = 0;
  float frames_ = 0;
};

}  // namespace weft::internal

#endif  // WEFT_CALCULATORS_TRACKING_LOOK_H_
