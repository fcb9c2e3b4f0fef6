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

  // Unknown, and so like every other.
  Look() = default;
  // A spot that is hidden has no colour. `rightness` runs from -1 for a left hand to 1 for a right
  // one, and is 0 for other subjects.
  explicit Look(std::span<const std::optional<Color>> colors, float rightness = 0);

  // Adds a later frame's look, while older ones fade. A hidden spot keeps its colour, so a subject
  // that walks out of the picture is remembered whole.
  void Learn(const Look& later);

  // About the mean share by which the spots that both show differ: 0.1 from one frame to the next,
  // and mostly over 0.3 for two people. An even change of brightness counts for little.
  float ChangeTo(const Look& other) const;

  // Whether one is clearly a left hand, and the other a right one.
  bool IsOppositeHand(const Look& other) const;

 private:
  struct Spot {
    Color logarithm = {};
    float frames = 0;  // That have shown it.
  };

  std::vector<Spot> spots_;
  float rightness_ = 0;
  float frames_ = 0;
};

}  // namespace weft::internal

#endif  // WEFT_CALCULATORS_TRACKING_LOOK_H_
