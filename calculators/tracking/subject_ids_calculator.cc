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
  static constexpr float kAlike = 0.16f, kUnlike = 0.2f;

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
    Timestamp recognised;  // When it was last seen uncovered.
    Look look;
    std::optional<float> usual_change;  // Of its look, in the frames that followed it.
    bool is_mistaken = false;           // It has turned out to be an earlier subject.
  };

  // What the tracker has found in this frame.
  struct Sighting {
    const NormalizedRect& region;
    const Look& look;
  };

  // A subject that a sighting may be of.
  struct Match {
    size_t sighting;
    Subject* subject;
    std::optional<float> change;  // Of its look. Nothing if too little of it shows.
    float doubt = 0;
    bool is_relit = false;    // The light has changed, which explains its other colours.
    bool is_covered = false;  // Its other colours may be those of a subject before it.
  };

  std::vector<int> Identify(const std::vector<NormalizedRect>& regions,
                            const std::vector<Look>& looks) {
    std::vector<Match> matches;
    for (size_t i = 0; i < regions.size(); ++i) {
      for (Subject& subject : subjects_) {
        if (const auto match = Compare(subject, i, {regions[i], looks[i]}))
          matches.push_back(*match);
      }
    }
    const std::vector<const Match*> chosen = Choose(matches, regions.size());
    std::vector<int> ids;
    for (size_t i = 0; i < regions.size(); ++i) {
      const Match match = chosen[i] != nullptr
                              ? *chosen[i]
                              : Match{i, &subjects_.emplace_back(Subject{next_id_++, now_.number})};
      Remember(match, {regions[i], looks[i]});
      ids.push_back(match.subject->id);
    }
    subjects_.remove_if([&](const Subject& s) { return IsForgotten(s); });
    return ids;
  }

  // For each sighting, its least doubtful match with a subject that no other has, or null.
  static std::vector<const Match*> Choose(std::vector<Match>& matches, size_t sightings) {
    std::ranges::sort(
        matches, {}, [](const Match& m) { return std::tuple(m.doubt, m.subject->id, m.sighting); });
    std::vector<const Match*> chosen(sightings);
    const auto is_free = [&](const Match& match) {
      return std::ranges::none_of(
          chosen, [&](const Match* m) { return m != nullptr && m->subject == match.subject; });
    };
    for (const Match& match : matches) {
      if (chosen[match.sighting] == nullptr && is_free(match)) chosen[match.sighting] = &match;
    }
    // A subject that came as another went may turn out to be that one. A sighting whose match
    // is still free has been given another.
    for (const Match& match : matches) {
      const Match*& first = chosen[match.sighting];
      if (is_free(match) && !match.subject->is_mistaken && match.subject->id < first->subject->id &&
          match.subject->seen.number <= first->subject->first_frame &&
          match.change.value_or(kUnlike) < kAlike) {
        first->subject->is_mistaken = true;
        first = &match;
      }
    }
    return chosen;
  }

  // Nothing if the sighting cannot be of that subject.
  std::optional<Match> Compare(Subject& subject, size_t index, const Sighting& sighting) const {
    constexpr float kLeastOverlap = 0.2f, kDoubtOfTracker = 0.1f, kDoubtPerSize = 0.03f;
    const bool is_followed = subject.region.rect_id() == sighting.region.rect_id();
    if (!is_followed && (IsForgotten(subject) || subject.look.IsOppositeHand(sighting.look))) {
      return std::nullopt;
    }
    const bool is_in_place =
        is_followed || Overlap(sighting.region, subject.region) >= kLeastOverlap;
    const std::optional<Look::Change> change = subject.look.ChangeTo(sighting.look);
    if (!is_in_place && !(change && CanHaveMoved(subject, sighting.region))) return std::nullopt;

    Match match = {index, &subject};
    if (change) {
      match.is_relit = change->of_colors > kAlike && HasLightChanged(subject);
      // The light may also change on a subject alone, which is likelier than a swap in mid-track.
      const float trust_in_colors = match.is_relit ? 0 : is_followed && GoesOn(subject) ? 0.4f : 1;
      match.change = std::lerp(change->of_pattern, change->of_colors, trust_in_colors);
      if (*match.change >= (is_in_place ? MostChangeOf(subject, sighting) : kUnlike)) {
        match.is_covered = is_in_place && MayBeCovered(subject, sighting.region);
        if (!match.is_covered) return std::nullopt;
      }
    }
    match.doubt = match.change.value_or(kUnlike);
    if (!is_followed) {
      match.doubt += kDoubtOfTracker + kDoubtPerSize * SizesBetween(subject, sighting.region);
    }
    return match;
  }

  void Remember(const Match& match, const Sighting& sighting) {
    constexpr float kWeightOfFrame = 0.3f;
    for (Subject& other : subjects_) {
      if (other.region.rect_id() == sighting.region.rect_id()) other.region.clear_rect_id();
    }
    Subject& subject = *match.subject;
    subject.region = sighting.region;
    subject.seen = now_;
    if (match.is_covered) return;
    subject.recognised = now_.time;
    if (match.is_relit) subject.look = Look();
    subject.look.Learn(sighting.look);
    if (!match.change) return;
    subject.usual_change =
        std::lerp(subject.usual_change.value_or(*match.change), *match.change, kWeightOfFrame);
  }

  // For a sighting at about its place. Landmarks fit loosely on some subjects, and lag in motion.
  float MostChangeOf(const Subject& subject, const Sighting& sighting) const {
    constexpr float kAtFirst = 0.08f, kMargin = 0.08f, kChangePerSize = 0.7f;
    const float most = std::max(kUnlike, 2 * subject.usual_change.value_or(kAtFirst) + kMargin);
    return GoesOn(subject) ? most + kChangePerSize * SizesBetween(subject, sighting.region) : most;
  }

  // Whether most of the picture has changed without a cut, as it does when a lamp is turned on.
  bool HasLightChanged(const Subject& subject) const {
    constexpr float kMostOfPicture = 0.6f;
    return subject.seen.shot == now_.shot &&
           now_.picture.ChangeFrom(subject.seen.picture).share_of_cells >= kMostOfPicture;
  }

  // Whether a subject that was seen together with this one is at that region. That excuses another
  // look only for a while.
  bool MayBeCovered(const Subject& subject, const NormalizedRect& region) const {
    constexpr float kLeastOverlap = 0.1f;
    if (subject.seen.shot != now_.shot || subject.recognised + kMemory < now_.time) return false;
    return std::ranges::any_of(subjects_, [&](const Subject& s) {
      return &s != &subject && s.seen.number >= subject.first_frame &&
             s.first_frame <= subject.seen.number && Overlap(region, s.region) > kLeastOverlap;
    });
  }

  bool CanHaveMoved(const Subject& subject, const NormalizedRect& region) const {
    constexpr float kMostGrowth = 1.5f;
    const float growth = region.height() / subject.region.height();
    // Somebody who was already there has not come from elsewhere, however alike the two are.
    // Without thumbnails, nothing shows that they were not.
    return SizesBetween(subject, region) < FramesSince(subject) &&
           std::max(growth, 1 / growth) < kMostGrowth &&
           !now_.picture.IsUnchangedIn(region, subject.seen.picture);
  }

  bool IsForgotten(const Subject& subject) const {
    return subject.is_mistaken || subject.seen.time + kMemory < now_.time;
  }

  // Whether it was seen in the frame before, with no cut since.
  bool GoesOn(const Subject& subject) const {
    return subject.seen.shot == now_.shot && FramesSince(subject) == 1;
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
