#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "weft/calculators/common/option_limits.h"
#include "weft/calculators/region/rects.h"
#include "weft/calculators/tracking/hold_regions_calculator.pb.h"

namespace weft::internal {
namespace {

// A subject, as it was last found.
struct Sighting {
  float SecondsUntil(Timestamp now) const {
    return static_cast<float>(now.Seconds() - time.Seconds());
  }

  // Its region, and copies at short steps along the way that it has gone if it has kept moving.
  void AddPlaces(Timestamp now, std::vector<NormalizedRect>& places) const {
    constexpr float kStep = 0.3f, kFarthest = 4;  // In sizes of the region.
    places.push_back(region);
    const Vec2 size = Vec2::SizeOf(region), way = velocity * SecondsUntil(now);
    const float length = (way / size).length(), followed = std::min(length, kFarthest);
    const int steps = static_cast<int>(std::lround(followed / kStep));
    for (int step = 1; step <= steps; ++step) {
      Place(places.emplace_back(region),
            Vec2::CenterOf(region) + way * (followed / length * step / steps), size);
    }
  }

  // How well `found` fits it, whether it has stopped or has kept moving.
  float Likeness(const NormalizedRect& found, Timestamp now) const {
    const Box box = Box::About(Vec2::CenterOf(found), Vec2::SizeOf(found));
    const auto after = [&](float seconds) {
      return IntersectionOverUnion(
          box, Box::About(Vec2::CenterOf(region) + velocity * seconds, Vec2::SizeOf(region)));
    };
    return std::max(after(0), after(SecondsUntil(now)));
  }

  void MoveTo(const NormalizedRect& found, Timestamp now) {
    constexpr float kMemory = 0.15f;  // In seconds. It evens out the jitter of a detector's boxes.
    const float seconds = SecondsUntil(now);
    if (seconds > 0) {
      followed_for = std::min(followed_for, kMemory) + seconds;
      const Vec2 moved = Vec2::CenterOf(found) - Vec2::CenterOf(region);
      velocity = velocity + (moved - velocity * seconds) / followed_for;
    }
    region = found;
    time = now;
  }

  NormalizedRect region;
  Timestamp time;
  Vec2 velocity;           // In fractions of the picture a second.
  float followed_for = 0;  // The seconds over which `velocity` is a mean.
};

class HoldRegionsCalculator : public Node {
 public:
  using Options = HoldRegionsCalculatorOptions;
  using Regions = std::vector<NormalizedRect>;

  static constexpr Input<Regions> kFound{
      "NORM_RECTS",
      "The regions of the subjects that were found in a frame. One with no area is left out. "
      "Without a list, nothing is sent."};
  static constexpr Input<ImageSize>::Optional kSize{
      "IMAGE_SIZE", "The picture's width and height. Nothing is held across a change in them."};
  static constexpr Output<Regions> kOut{
      "NORM_RECTS", "The regions that were found, and then those that are held."};
  WEFT_NODE_CONTRACT(
      Summary("Keeps subjects covered through the frames in which a detector misses them. It adds "
              "the last region of each subject that has gone missing. If the subject was moving, "
              "it also adds copies along its way, for up to four times the region's size. "
              "Timestamps must be in microseconds."),
      kFound, kSize, kOut, ReadsOptions<Options>());

  static absl::Status UpdateContract(CalculatorContract* cc) {
    return CheckLimits(cc->Options<Options>(), {{{0, 60, "from 0 to 60"}, {"seconds"}}});
  }

  absl::Status Process(CalculatorContext* cc) override {
    if (kFound(cc).IsEmpty()) return absl::OkStatus();
    const Timestamp now = cc->InputTimestamp();
    if (!kSize(cc).IsEmpty() && std::exchange(size_, *kSize(cc)) != *kSize(cc)) subjects_.clear();
    std::erase_if(subjects_, [&](const Sighting& subject) {
      return subject.SecondsUntil(now) > cc->Options<Options>().seconds();
    });
    Regions regions = *kFound(cc);
    std::erase_if(regions,
                  [](const auto& rect) { return rect.width() == 0 || rect.height() == 0; });
    Follow(regions, now);
    for (const Sighting& subject : subjects_) {
      if (subject.time != now) subject.AddPlaces(now, regions);
    }
    kOut(cc).Send(std::move(regions));
    return absl::OkStatus();
  }

 private:
  // The best fits are paired first, so that a missing subject does not take its neighbour's region.
  void Follow(const Regions& found, Timestamp now) {
    constexpr float kLeastLikeness = 0.4f;
    struct Fit {
      float likeness;
      size_t subject, region;
    };
    std::vector<Fit> fits;
    for (size_t subject = 0; subject < subjects_.size(); ++subject) {
      for (size_t region = 0; region < found.size(); ++region) {
        const float likeness = subjects_[subject].Likeness(found[region], now);
        if (likeness > kLeastLikeness) fits.push_back({likeness, subject, region});
      }
    }
    std::ranges::sort(fits, std::greater(), &Fit::likeness);
    std::vector<bool> is_taken(found.size());
    for (const Fit& fit : fits) {
      if (is_taken[fit.region] || subjects_[fit.subject].time == now) continue;
      is_taken[fit.region] = true;
      subjects_[fit.subject].MoveTo(found[fit.region], now);
    }
    for (size_t region = 0; region < found.size(); ++region) {
      if (!is_taken[region]) subjects_.push_back({.region = found[region], .time = now});
    }
  }

  std::vector<Sighting> subjects_;
  ImageSize size_;
};
WEFT_REGISTER_CALCULATOR(HoldRegionsCalculator);

}  // namespace
}  // namespace weft::internal
