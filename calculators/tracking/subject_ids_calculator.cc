#include <algorithm>
#include <cmath>
#include <list>
#include <numeric>
#include <optional>
#include <tuple>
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
  static constexpr Input<std::vector<Look>>::Optional kLooks{
      "LOOKS", "The LOOKS of LooksCalculator, one for each region."};
  static constexpr Input<bool>::Optional kIsNewScene{
      "IS_NEW_SCENE",
      "True if the picture is unrelated to those before. All their subjects are then forgotten."};
  static constexpr Input<bool>::Optional kIsCut{"IS_CUT", "The IS_CUT of SceneCutCalculator."};
  static constexpr Input<image::Thumbnail>::Optional kThumbnail{
      "THUMBNAIL",
      "The THUMBNAIL of SceneCutCalculator. It shows where the picture has changed, and whether "
      "the light has."};
  static constexpr Output<std::vector<int>> kIds{
      "IDS", "The id of each subject, in the same order. Ids count from 0."};
  WEFT_NODE_CONTRACT(
      Summary("Gives each subject an id that lasts through a video. A subject is followed by its "
              "region's rect_id. One that is lost keeps its id if it is found again within a "
              "second, at about the same place. With LOOKS, it must also look as it did, and with "
              "THUMBNAIL too it may have moved further. A subject that is followed then loses its "
              "id if it suddenly looks different. Regions without a rect_id come from a still "
              "picture, so they are numbered from 0 and are not remembered."),
      kRegions, kLooks, kIsNewScene, kIsCut, kThumbnail, kIds);

  absl::Status Process(CalculatorContext* cc) override {
    if (kIsNewScene(cc).GetOr(false)) subjects_.clear();
    now_ = {cc->InputTimestamp(), now_.number + 1, now_.shot + kIsCut(cc).GetOr(false),
            kThumbnail(cc).GetOr(image::Thumbnail())};
    if (kRegions(cc).IsEmpty()) return absl::OkStatus();
    const std::vector<NormalizedRect>& regions = *kRegions(cc);
    const auto looks = kLooks(cc).GetOr(std::vector<Look>(regions.size()));
    if (looks.size() != regions.size()) {
      return InvalidArgument() << "there are " << regions.size() << " regions, but " << looks.size()
                               << " looks";
    }
    std::vector<int> ids(regions.size());
    std::iota(ids.begin(), ids.end(), 0);
    if (std::ranges::all_of(regions, &NormalizedRect::has_rect_id)) ids = Identify(regions, looks);
    kIds(cc).Send(std::move(ids));
    return absl::OkStatus();
  }

 private:
  static constexpr TimestampDiff kMemory{1'000'000};
  // Changes of look. One subject mostly stays below the first, and two differ by more than the
  // second.
  static constexpr float kAlike = 0.22f, kUnlike = 0.28f;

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
    std::optional<float> usual_change;  // Of its look, in the frames that followed it.
  };

  // What the tracker has found in this frame.
  struct Sighting {
    const NormalizedRect& region;
    const Look& look;
    Subject* owner = nullptr;
  };

  std::vector<int> Identify(const std::vector<NormalizedRect>& regions,
                            const std::vector<Look>& looks) {
    std::vector<Sighting> sightings;
    for (size_t i = 0; i < regions.size(); ++i) sightings.push_back({regions[i], looks[i]});
    Match(sightings);
    std::vector<int> ids;
    for (Sighting& sighting : sightings) {
      if (sighting.owner == nullptr) {
        sighting.owner = &subjects_.emplace_back(Subject{next_id_++, now_.number});
      } else if (Subject* const earlier = EarlierSelfOf(sighting, sightings)) {
        subjects_.remove_if([&](const Subject& s) { return &s == sighting.owner; });
        sighting.owner = earlier;
      }
      Remember(sighting);
      ids.push_back(sighting.owner->id);
    }
    subjects_.remove_if([&](const Subject& s) { return IsForgotten(s); });
    return ids;
  }

  // Gives owners to the sightings of known subjects, the least doubtful first.
  void Match(std::vector<Sighting>& sightings) {
    struct Pair {
      float doubt;
      Sighting* sighting;
      Subject* subject;
    };
    std::vector<Pair> pairs;
    for (Sighting& sighting : sightings) {
      for (Subject& subject : subjects_) {
        if (const auto doubt = DoubtThat(subject, sighting)) {
          pairs.push_back({*doubt, &sighting, &subject});
        }
      }
    }
    std::ranges::sort(pairs, {},
                      [](const Pair& p) { return std::tuple(p.doubt, p.subject->id, p.sighting); });
    for (const auto& [doubt, sighting, subject] : pairs) {
      if (sighting->owner == nullptr && !IsAmong(*subject, sightings)) sighting->owner = subject;
    }
  }

  // Nothing if the sighting cannot be of that subject.
  std::optional<float> DoubtThat(const Subject& subject, const Sighting& sighting) const {
    constexpr float kAgainstTracker = 0.15f, kPerSizeMoved = 0.05f, kLeastOverlap = 0.2f;
    const float change = subject.look.ChangeTo(sighting.look);
    const bool is_followed = subject.region.rect_id() == sighting.region.rect_id();
    if (!is_followed && (IsForgotten(subject) || subject.look.IsOppositeHand(sighting.look))) {
      return std::nullopt;
    }
    const bool may_be = is_followed || Overlap(sighting.region, subject.region) >= kLeastOverlap
                            ? change < MostChangeOf(subject, sighting) || HasLightChanged(subject)
                            : change < kUnlike && CanHaveMoved(subject, sighting.region);
    if (!may_be) return std::nullopt;
    if (is_followed) return change;
    return change + kAgainstTracker + kPerSizeMoved * SizesBetween(subject, sighting.region);
  }

  // A subject that came as another went may turn out to be that one, in its first few frames.
  Subject* EarlierSelfOf(const Sighting& sighting, const std::vector<Sighting>& sightings) {
    constexpr int kDoubtfulFrames = 3;
    const Subject& newcomer = *sighting.owner;
    if (now_.number - newcomer.first_frame > kDoubtfulFrames) return nullptr;
    const auto earlier = std::ranges::find_if(subjects_, [&](const Subject& s) {
      return s.id < newcomer.id && s.seen.number <= newcomer.first_frame &&
             !IsAmong(s, sightings) && s.look.ChangeTo(sighting.look) < kAlike &&
             DoubtThat(s, sighting);
    });
    return earlier == subjects_.end() ? nullptr : &*earlier;
  }

  void Remember(const Sighting& sighting) {
    constexpr float kWeightOfFrame = 0.3f;
    Subject& subject = *sighting.owner;
    if (subject.first_frame < now_.number) {
      const float change = subject.look.ChangeTo(sighting.look);
      subject.usual_change =
          std::lerp(subject.usual_change.value_or(change), change, kWeightOfFrame);
    }
    for (Subject& other : subjects_) {
      if (other.region.rect_id() == sighting.region.rect_id()) other.region.clear_rect_id();
    }
    subject.region = sighting.region;
    subject.seen = now_;
    subject.look.Learn(sighting.look);
  }

  // For a sighting at about its place. Landmarks fit loosely on some subjects, and lag in motion.
  float MostChangeOf(const Subject& subject, const Sighting& sighting) const {
    constexpr float kAtFirst = 0.1f, kPerSizeMoved = 1;
    const float most = std::max(kUnlike, subject.usual_change.value_or(kAtFirst) + kAlike);
    const bool goes_on = subject.seen.shot == now_.shot && FramesSince(subject) == 1;
    return goes_on ? most + kPerSizeMoved * SizesBetween(subject, sighting.region) : most;
  }

  // Whether most of the picture has just changed without a cut, as it does in a flash.
  bool HasLightChanged(const Subject& subject) const {
    constexpr float kShortGap = 3, kMostOfPicture = 0.6f;
    return FramesSince(subject) <= kShortGap && subject.seen.shot == now_.shot &&
           now_.picture.ChangeFrom(subject.seen.picture).share_of_cells >= kMostOfPicture;
  }

  bool CanHaveMoved(const Subject& subject, const NormalizedRect& region) const {
    constexpr float kMostGrowth = 1.5f;
    const float growth = region.height() / subject.region.height();
    // Somebody who was already there has not come from elsewhere, however alike the two are.
    return SizesBetween(subject, region) < FramesSince(subject) &&
           std::max(growth, 1 / growth) < kMostGrowth &&
           !now_.picture.IsUnchangedIn(region, subject.seen.picture);
  }

  bool IsForgotten(const Subject& subject) const { return subject.seen.time + kMemory < now_.time; }

  float FramesSince(const Subject& subject) const {
    return static_cast<float>(now_.number - subject.seen.number);
  }

  static bool IsAmong(const Subject& subject, const std::vector<Sighting>& sightings) {
    return std::ranges::count(sightings, &subject, &Sighting::owner) > 0;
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
