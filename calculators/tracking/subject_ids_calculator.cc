#include <algorithm>
#include <cmath>
#include <functional>
#include <list>
#include <numeric>
#include <optional>
#include <vector>

#include "weft/calculators/image/thumbnail.h"
#include "weft/calculators/region/rects.h"
#include "weft/calculators/tracking/look.h"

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
              "second, at about the same place. With THUMBNAIL, it must also look as it did, but "
              "may have moved further. A subject that is followed then loses its id if it suddenly "
              "looks different. Regions without a rect_id come from a still picture, so they are "
              "numbered from 0 and are not remembered."),
      kRegions, kIsNewScene, kIsCut, kThumbnail, kIds);

  absl::Status Process(CalculatorContext* cc) override {
    if (kIsNewScene(cc).GetOr(false)) subjects_.clear();
    now_ = {cc->InputTimestamp(), now_.number + 1, now_.shot + kIsCut(cc).GetOr(false),
            kThumbnail(cc).GetOr(image::Thumbnail())};
    if (kRegions(cc).IsEmpty()) return absl::OkStatus();
    const std::vector<NormalizedRect>& regions = *kRegions(cc);
    std::vector<int> ids(regions.size());
    std::iota(ids.begin(), ids.end(), 0);
    if (std::ranges::all_of(regions, &NormalizedRect::has_rect_id)) ids = Identify(regions);
    kIds(cc).Send(std::move(ids));
    return absl::OkStatus();
  }

 private:
  static constexpr TimestampDiff kMemory{1'000'000};
  // Changes of look. One subject mostly stays below the first, and two differ by more than the
  // second.
  static constexpr double kAlike = 0.25, kUnlike = 0.35;

  struct Frame {
    Timestamp time;
    int64_t number = 0;
    int shot = 0;
    image::Thumbnail picture;
  };

  struct Subject {
    int id;
    int64_t first_frame;
    NormalizedRect region;
    Frame seen;
    Look look;
    std::optional<double> usual_change;  // From its look, in the frames that followed it.
  };

  // A region that may be a subject's.
  struct Match {
    double likeness;
    size_t region;
    Subject* subject;
  };

  std::vector<int> Identify(const std::vector<NormalizedRect>& regions) {
    std::vector<Subject*> owners(regions.size());
    for (size_t i = 0; i < regions.size(); ++i) owners[i] = Follow(regions[i]);
    subjects_.remove_if([&](const Subject& s) { return s.seen.time + kMemory < now_.time; });
    std::vector<bool> is_matched(regions.size());
    for (const auto& [likeness, i, lost] : MatchesWithLost(regions, owners)) {
      if (is_matched[i] || lost->seen.number == now_.number) continue;
      subjects_.remove_if([&](const Subject& s) { return &s == owners[i]; });
      See(*lost, regions[i]);
      owners[i] = lost;
      is_matched[i] = true;
    }
    std::vector<int> ids;
    for (size_t i = 0; i < regions.size(); ++i) {
      if (owners[i] == nullptr) {
        owners[i] = &subjects_.emplace_back(Subject{next_id_++, now_.number});
        See(*owners[i], regions[i]);
      }
      ids.push_back(owners[i]->id);
    }
    return ids;
  }

  // Null if the region is new, or somebody else has taken it over.
  Subject* Follow(const NormalizedRect& region) {
    constexpr double kWeightOfFrame = 0.3;
    const auto subject = std::ranges::find(subjects_, region.rect_id(),
                                           [](const Subject& s) { return s.region.rect_id(); });
    if (subject == subjects_.end()) return nullptr;
    const double change = subject->look.ChangeIn(now_.picture, region);
    if (!IsInPlace(*subject, change)) {
      subject->region.clear_rect_id();
      return nullptr;
    }
    subject->usual_change =
        std::lerp(subject->usual_change.value_or(change), change, kWeightOfFrame);
    See(*subject, region);
    return &*subject;
  }

  void See(Subject& subject, const NormalizedRect& region) const {
    subject.region = region;
    subject.seen = now_;
    subject.look.Learn(now_.picture, region);
  }

  // Whether a region with that owner, if any, may be the lost subject's. A subject that came as
  // another went may turn out to be that one, in its first few frames.
  bool MayBe(const Subject* owner, const Subject& lost) const {
    constexpr int kDoubtfulFrames = 3;
    if (lost.seen.number == now_.number) return false;
    return owner == nullptr || (now_.number - owner->first_frame <= kDoubtfulFrames &&
                                lost.id < owner->id && lost.seen.number <= owner->first_frame);
  }

  // The likeliest come first: those in a subject's place, and then the nearest.
  std::vector<Match> MatchesWithLost(const std::vector<NormalizedRect>& regions,
                                     const std::vector<Subject*>& owners) {
    constexpr float kLeastOverlap = 0.2f;
    std::vector<Match> matches;
    for (size_t i = 0; i < regions.size(); ++i) {
      for (Subject& subject : subjects_) {
        if (!MayBe(owners[i], subject)) continue;
        const double change = subject.look.ChangeIn(now_.picture, regions[i]);
        if (owners[i] != nullptr && change > kAlike) continue;
        if (const float overlap = Overlap(regions[i], subject.region); overlap >= kLeastOverlap) {
          if (IsInPlace(subject, change)) matches.push_back({overlap, i, &subject});
        } else if (change < kUnlike && CanHaveMoved(subject, regions[i])) {
          matches.push_back({-SizesBetween(subject, regions[i]), i, &subject});
        }
      }
    }
    std::ranges::sort(matches, std::greater(), &Match::likeness);
    return matches;
  }

  // Whether what is at about its place is the subject, if its look has changed by so much.
  bool IsInPlace(const Subject& subject, double change) const {
    constexpr double kSuddenness = 3, kMostAfterGap = 0.55, kMostOfPicture = 0.6;
    constexpr int kShortGap = 3;
    constexpr float kWidest = 1.0f / 3;  // The sides of a pose's region are background.
    const bool is_same_shot = subject.seen.shot == now_.shot;
    const double sudden = kSuddenness * subject.usual_change.value_or(kAlike);
    const bool goes_on = is_same_shot && FramesSince(subject) == 1;
    if (change < (goes_on ? std::max(sudden, kAlike) : std::clamp(sudden, kUnlike, kMostAfterGap)))
      return true;
    if (FramesSince(subject) > kShortGap) return false;
    // The light or the camera may explain it, or the region may have strayed from the subject.
    const image::Thumbnail& earlier = subject.seen.picture;
    NormalizedRect middle = subject.region;
    middle.set_width(std::min(middle.width(), kWidest));
    return (is_same_shot && now_.picture.ChangeFrom(earlier).share_of_cells >= kMostOfPicture) ||
           now_.picture.StillShows(earlier, middle);
  }

  bool CanHaveMoved(const Subject& subject, const NormalizedRect& region) const {
    constexpr float kMostGrowth = 1.5f;
    const float growth = region.height() / subject.region.height();
    // Somebody who was already there has not come from elsewhere, however alike the two are.
    Look place;
    place.Learn(subject.seen.picture, region);
    return SizesBetween(subject, region) < FramesSince(subject) &&
           std::max(growth, 1 / growth) < kMostGrowth &&
           place.ChangeIn(now_.picture, region) > kUnlike;
  }

  float FramesSince(const Subject& subject) const {
    return static_cast<float>(now_.number - subject.seen.number);
  }

  static float SizesBetween(const Subject& subject, const NormalizedRect& region) {
    const Vec2 way = Vec2::CenterOf(region) - Vec2::CenterOf(subject.region);
    return (way / Vec2::SizeOf(subject.region)).length();
  }

  Frame now_;
  std::list<Subject> subjects_;  // So that pointers to them last.
  int next_id_ = 0;
};
WEFT_REGISTER_CALCULATOR(SubjectIdsCalculator);

}  // namespace
}  // namespace weft::internal
