// Calculators that follow the regions of subjects from frame to frame.

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "weft/calculators/common/option_limits.h"
#include "weft/calculators/image/thumbnail.h"
#include "weft/calculators/region/rects.h"
#include "weft/calculators/tracking/choose_regions_calculator.pb.h"

namespace weft::internal {
namespace {

using image::Thumbnail;
using Rects = std::vector<NormalizedRect>;

// The regions chosen so far.
class Choice {
 public:
  Choice(int most, float max_overlap) : most_(most), max_overlap_(max_overlap) {}

  void AddIfNew(const NormalizedRect& rect) {
    if (rects.size() < most_ && std::ranges::none_of(rects, Overlaps(rect))) rects.push_back(rect);
  }

  // A newly found region takes over the id of the one that it overlaps most.
  void Replace(NormalizedRect rect) {
    const auto nearest =
        std::ranges::max_element(rects, {}, [&](const auto& old) { return Overlap(rect, old); });
    if (!rect.has_rect_id() && nearest != rects.end() && nearest->has_rect_id() &&
        Overlaps(rect)(*nearest)) {
      rect.set_rect_id(nearest->rect_id());
    }
    std::erase_if(rects, Overlaps(rect));
    rects.push_back(std::move(rect));
  }

  Rects rects;

 private:
  struct OverlapTest {
    bool operator()(const NormalizedRect& other) const { return Overlap(rect, other) > most; }

    const NormalizedRect& rect;
    float most;
  };

  OverlapTest Overlaps(const NormalizedRect& rect) const { return {rect, max_overlap_}; }

  size_t most_;
  float max_overlap_;
};

class ChooseRegionsCalculator : public Node {
 public:
  using Options = ChooseRegionsCalculatorOptions;

  static constexpr Input<Rects> kTracked{"TRACKED",
                                         "The regions of the subjects that are being followed."};
  static constexpr Input<Rects> kFound{
      "FOUND",
      "The regions that a detector has found, best first. Only the first MOST can be chosen."};
  static constexpr Input<bool>::Optional kDoubt{
      "DOUBT",
      "True to check the tracked regions against the found ones. A tracked region is then dropped "
      "if the detector has found subjects, but none near it. If MOST tracked regions remain, no "
      "found one is chosen."};
  static constexpr Input<Thumbnail>::Optional kThumbnail{
      "THUMBNAIL",
      "The THUMBNAIL of SceneCutCalculator. With DOUBT, a tracked region is then also dropped if "
      "it no longer shows what it did in the picture before."};
  static constexpr SideInput<int> kMost{
      "MOST", "The greatest number of regions to choose. It must be positive."};
  static constexpr Output<Rects> kOut{
      "REGIONS",
      "The chosen regions. A region without a rect_id gets the next one, counting from 1. The list "
      "may be empty."};
  WEFT_NODE_CONTRACT(
      Summary("Chooses the regions in which a tracker looks for its subjects, from the tracked "
              "regions and the newly found ones. The option rule says which of two overlapping "
              "regions stays. An input with no packet counts as an empty list."),
      kTracked, kFound, kDoubt, kThumbnail, kMost, kOut, ReadsOptions<Options>());

  static absl::Status UpdateContract(CalculatorContract* cc) {
    return CheckLimits(cc->Options<Options>(), {{kFraction, {"max_overlap"}}});
  }

  absl::Status Open(CalculatorContext* cc) override {
    if (*kMost(cc) > 0) return absl::OkStatus();
    return InvalidArgument() << "a tracker must follow at least one subject, not " << *kMost(cc);
  }

  absl::Status Process(CalculatorContext* cc) override {
    Rects tracked = kTracked(cc).GetOr(Rects()), found = kFound(cc).GetOr(Rects());
    const bool doubts = kDoubt(cc).GetOr(false);
    if (!kThumbnail(cc).IsEmpty()) {
      const auto is_gone = [&](const auto& rect) {
        return !kThumbnail(cc)->StillShows(last_, rect);
      };
      if (doubts) std::erase_if(tracked, is_gone);
      last_ = *kThumbnail(cc);
    }
    if (doubts && !found.empty()) {
      std::erase_if(tracked, [&](const NormalizedRect& rect) { return !IsNearAny(rect, found); });
      if (std::ssize(tracked) >= *kMost(cc)) found.clear();
    }
    if (std::ssize(found) > *kMost(cc)) found.resize(*kMost(cc));
    Rects chosen = Choose(cc->Options<Options>(), *kMost(cc), tracked, found);
    if (std::ssize(chosen) > *kMost(cc)) chosen.resize(*kMost(cc));
    for (NormalizedRect& rect : chosen) {
      if (!rect.has_rect_id()) rect.set_rect_id(++last_id_);
    }
    kOut(cc).Send(std::move(chosen));
    return absl::OkStatus();
  }

 private:
  // A detector's region and a landmark model's differ even for the same subject.
  static bool IsNearAny(const NormalizedRect& rect, const Rects& others) {
    constexpr float kLeastOverlap = 0.4f;
    return std::ranges::any_of(
        others, [&](const auto& other) { return Overlap(rect, other) > kLeastOverlap; });
  }

  static Rects Choose(const Options& options, int most, const Rects& tracked, const Rects& found) {
    Choice choice(most, options.max_overlap());
    switch (options.rule()) {
      case Options::OLDER_STAYS: {
        for (const auto& rect : Rects(tracked.rbegin(), tracked.rend())) choice.AddIfNew(rect);
        std::ranges::reverse(choice.rects);
        const auto old = std::ssize(choice.rects);
        for (const NormalizedRect& rect : found) choice.AddIfNew(rect);
        std::ranges::rotate(choice.rects, choice.rects.begin() + old);
        break;
      }
      case Options::TRACKED_STAY:
        choice.rects = tracked;
        for (const NormalizedRect& rect : found) choice.AddIfNew(rect);
        break;
      case Options::LATER_REPLACES:
        for (const NormalizedRect& rect : tracked) choice.Replace(rect);
        for (const NormalizedRect& rect : found) choice.Replace(rect);
        break;
    }
    return std::move(choice.rects);
  }

  Thumbnail last_;
  int64_t last_id_ = 0;
};
WEFT_REGISTER_CALCULATOR(ChooseRegionsCalculator);

class CopyRectIdCalculator : public Node {
 public:
  static constexpr Input<NormalizedRect> kFrom{
      "FROM",
      "The rectangle that has the id. If it has none, or there is no packet, TO passes unchanged."};
  static constexpr Input<NormalizedRect> kTo{"TO", "The rectangle that gets the id."};
  static constexpr Output<NormalizedRect> kOut{"TO", "The input TO, with the id."};
  WEFT_NODE_CONTRACT(Summary("Gives one rectangle the rect_id of another, to mark both as regions "
                             "of the same subject."),
                     kFrom, kTo, kOut);

  absl::Status Process(CalculatorContext* cc) override {
    if (kTo(cc).IsEmpty()) return absl::OkStatus();
    NormalizedRect rect = *kTo(cc);
    if (!kFrom(cc).IsEmpty() && kFrom(cc)->has_rect_id()) rect.set_rect_id(kFrom(cc)->rect_id());
    kOut(cc).Send(std::move(rect));
    return absl::OkStatus();
  }
};
WEFT_REGISTER_CALCULATOR(CopyRectIdCalculator);

class BridgeGapsCalculator : public Node {
 public:
  static constexpr Input<NormalizedRect> kSearched{
      "SEARCHED", "Each region in which a tracker of one subject has looked, with its rect_id."};
  static constexpr Input<NormalizedRect> kFound{"FOUND", "The subject's region, if it was there."};
  static constexpr Input<Timestamp> kFrameEnd{
      "FRAME_END",
      "The BATCH_END of the tracker's loop. It shows the frames in which no region is searched."};
  static constexpr Input<int> kScene{"SCENE", "With each region, the SCENE of SceneCutCalculator."};
  static constexpr Output<NormalizedRect> kOut{"FOUND", "The input FOUND, with the lasting id."};
  static constexpr Output<bool>::Optional kIsSame{
      "IS_SAME", "With each FOUND, whether its id is that of the one before."};
  WEFT_NODE_CONTRACT(
      Summary("Gives a tracker's only subject a rect_id that lasts while it is lost and found "
              "again. The id changes only in a new scene, or if the tracker goes straight from one "
              "subject to another."),
      kSearched, kFound, kFrameEnd, kScene, kOut, kIsSame);

  absl::Status Process(CalculatorContext* cc) override {
    const std::optional<int64_t> before = std::exchange(followed_, std::nullopt);
    if (kSearched(cc).IsEmpty() || kFound(cc).IsEmpty()) return absl::OkStatus();
    followed_ = kSearched(cc)->rect_id();
    const int scene = kScene(cc).GetOr(scene_);
    const bool is_same = std::exchange(scene_, scene) == scene && (!before || before == followed_);
    if (!is_same) ++id_;
    kIsSame(cc).Send(is_same);
    NormalizedRect rect = *kFound(cc);
    rect.set_rect_id(id_);
    kOut(cc).Send(std::move(rect));
    return absl::OkStatus();
  }

 private:
  std::optional<int64_t> followed_;  // The tracker's id for the subject, unless that is lost.
  int scene_ = 0;
  int64_t id_ = 1;
};
WEFT_REGISTER_CALCULATOR(BridgeGapsCalculator);

}  // namespace
}  // namespace weft::internal
