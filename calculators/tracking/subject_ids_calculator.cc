#include <algorithm>
#include <vector>

#include "weft/calculators/image/thumbnail.h"
#include "weft/calculators/region/rects.h"

namespace weft::internal {
namespace {

class SubjectIdsCalculator : public Node {
 public:
  static constexpr Input<std::vector<NormalizedRect>> kRegions{
      "REGIONS", "The region of each subject, with the rect_id that ChooseRegionsCalculator gave."};
  static constexpr Input<bool>::Optional kIsNewScene{
      "IS_NEW_SCENE",
      "True if the picture is unrelated to those before. All their subjects are then forgotten."};
  static constexpr Input<bool>::Optional kIsCut{"IS_CUT", "The IS_CUT of SceneCutCalculator."};
  static constexpr Input<image::Thumbnail>::Optional kThumbnail{
      "THUMBNAIL",
      "The THUMBNAIL of SceneCutCalculator, by which subjects are told apart by their looks."};
  static constexpr Output<std::vector<int>> kIds{
      "IDS", "The id of each subject, in the same order. Ids count from 0."};
  WEFT_NODE_CONTRACT(
      Summary("Gives each subject an id that lasts through a video. A subject is followed by its "
              "region's rect_id. One that is lost keeps its id if it is found again within a "
              "second, at about the same place. With THUMBNAIL, it also keeps its id if it has "
              "moved to a place nearby and looks the same. It loses its id if it suddenly looks "
              "different, or looks different after a cut. Regions without a rect_id come from a "
              "still picture, so they are numbered from 0 and are not remembered."),
      kRegions, kIsNewScene, kIsCut, kThumbnail, kIds);

  absl::Status Process(CalculatorContext* cc) override {
    if (kIsNewScene(cc).GetOr(false)) subjects_.clear();
    now_ = {cc->InputTimestamp(), now_.number + 1, now_.shot + kIsCut(cc).GetOr(false),
            kThumbnail(cc).GetOr(image::Thumbnail())};
    if (kRegions(cc).IsEmpty()) return absl::OkStatus();
    const std::vector<NormalizedRect>& regions = *kRegions(cc);
    std::vector<int> ids(regions.size(), kUnknown);
    // Each step is less sure than the one before, so it gets only the subjects that are left.
    for (size_t i = 0; i < regions.size(); ++i) {
      ids[i] = regions[i].has_rect_id() ? Follow(regions[i]) : static_cast<int>(i);
    }
    std::erase_if(subjects_, [&](const Subject& s) { return s.seen.time + kMemory < now_.time; });
    for (const Likeness likeness :
         {&SubjectIdsCalculator::LikenessInPlace, &SubjectIdsCalculator::LikenessAfterMove}) {
      for (size_t i = 0; i < regions.size(); ++i) {
        if (ids[i] == kUnknown) ids[i] = FindAgain(regions[i], likeness);
      }
    }
    for (size_t i = 0; i < regions.size(); ++i) {
      if (ids[i] == kUnknown) ids[i] = subjects_.emplace_back(next_id_++, regions[i], now_).id;
    }
    kIds(cc).Send(std::move(ids));
    return absl::OkStatus();
  }

 private:
  static constexpr int kUnknown = -1;
  static constexpr TimestampDiff kMemory{1'000'000};
  static constexpr double kLeastChange = 0.35;  // Of a place that shows something else than it did.

  struct Frame {
    Timestamp time;
    int64_t number = 0;
    int shot = 0;
    image::Thumbnail picture;
  };

  struct Subject {
    int id;
    NormalizedRect region;
    Frame seen;
    double last_change = 1;  // Of its look, between the last two frames that showed it.
  };

  // Above 0 if the region may be that of a subject that was lost. More is likelier.
  using Likeness = double (SubjectIdsCalculator::*)(const NormalizedRect&, const Subject&) const;

  int Follow(const NormalizedRect& region) {
    const auto subject = std::ranges::find(subjects_, region.rect_id(),
                                           [](const Subject& s) { return s.region.rect_id(); });
    if (subject == subjects_.end()) return kUnknown;
    const double change = ChangeOf(*subject, region);
    if (IsReplaced(*subject, change)) {
      subject->region.clear_rect_id();
      return kUnknown;
    }
    *subject = {subject->id, region, now_, change};
    return subject->id;
  }

  int FindAgain(const NormalizedRect& region, Likeness likeness_of) {
    Subject* best = nullptr;
    double most = 0;
    for (Subject& subject : subjects_) {
      if (subject.seen.number == now_.number) continue;
      const double likeness = (this->*likeness_of)(region, subject);
      if (likeness <= most) continue;
      best = &subject;
      most = likeness;
    }
    if (best == nullptr) return kUnknown;
    *best = {best->id, region, now_};
    return best->id;
  }

  double LikenessInPlace(const NormalizedRect& region, const Subject& subject) const {
    constexpr float kLeastOverlap = 0.2f;
    const float overlap = Overlap(region, subject.region);
    if (overlap < kLeastOverlap) return 0;
    const bool is_same = subject.seen.shot == now_.shot
                             ? !IsReplaced(subject, ChangeOf(subject, region))
                             : LooksAsItDid(subject);
    return is_same ? overlap : 0;
  }

  double LikenessAfterMove(const NormalizedRect& region, const Subject& subject) const {
    constexpr float kMostSizesInFrame = 1, kMostGrowth = 1.5f;
    const Vec2 motion = MotionOf(subject, region), size = Vec2::SizeOf(subject.region);
    const float distance = (motion / size).length(), growth = region.height() / size.y;
    const image::Thumbnail& earlier = subject.seen.picture;
    // Somebody who was already there has not come from elsewhere, however alike the two are.
    const bool is_same = distance < kMostSizesInFrame * FramesSince(subject) &&
                         std::max(growth, 1 / growth) < kMostGrowth &&
                         now_.picture.ChangeIn(CoreOf(region), earlier) > kLeastChange &&
                         now_.picture.StillShows(earlier, CoreOf(subject.region), motion);
    return is_same ? 1 / (1 + distance) : 0;
  }

  // Whether it has changed by more than its own motion, the camera's or the light explain.
  bool IsReplaced(const Subject& subject, double change) const {
    constexpr double kSuddenness = 3, kMostOfPicture = 0.6;
    const double usual = subject.last_change * (kSuddenness + FramesSince(subject));
    return change > std::max(kLeastChange, usual) &&
           now_.picture.ChangeFrom(subject.seen.picture).share_of_cells < kMostOfPicture &&
           !LooksAsItDid(subject);
  }

  // It may have moved to the region, or have stayed while the region wandered.
  double ChangeOf(const Subject& subject, const NormalizedRect& region) const {
    const NormalizedRect middle = MiddleOf(subject.region);
    return std::min(now_.picture.ChangeIn(middle, subject.seen.picture),
                    now_.picture.ChangeIn(middle, subject.seen.picture, MotionOf(subject, region)));
  }

  bool LooksAsItDid(const Subject& subject) const {
    return now_.picture.StillShows(subject.seen.picture, MiddleOf(subject.region));
  }

  float FramesSince(const Subject& subject) const {
    return static_cast<float>(now_.number - subject.seen.number);
  }

  static Vec2 MotionOf(const Subject& subject, const NormalizedRect& region) {
    return Vec2::CenterOf(region) - Vec2::CenterOf(subject.region);
  }

  // The sides of a wide region, such as a pose's, are mostly background.
  static NormalizedRect MiddleOf(NormalizedRect region) {
    constexpr float kWidest = 1.0f / 3;
    region.set_width(std::min(region.width(), kWidest));
    return region;
  }

  // Without the margin around the subject, which does not move with it.
  static NormalizedRect CoreOf(NormalizedRect region) {
    constexpr float kShare = 0.6f;
    Place(region, Vec2::CenterOf(region), Vec2::SizeOf(region) * kShare);
    return MiddleOf(region);
  }

  Frame now_;
  std::vector<Subject> subjects_;
  int next_id_ = 0;
};
WEFT_REGISTER_CALCULATOR(SubjectIdsCalculator);

}  // namespace
}  // namespace weft::internal
