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
      "The THUMBNAIL of SceneCutCalculator. A subject then loses its id if its place suddenly "
      "looks different, or looks different after a cut."};
  static constexpr Output<std::vector<int>> kIds{
      "IDS", "The id of each subject, in the same order. Ids count from 0."};
  WEFT_NODE_CONTRACT(
      Summary("Gives each subject an id that lasts through a video. A subject keeps its id while "
              "its region keeps its rect_id. It also keeps its id if it is lost, and is found "
              "again within a second at about the same place. Regions without a rect_id come from "
              "a still picture, so they are numbered from 0 and are not remembered."),
      kRegions, kIsNewScene, kIsCut, kThumbnail, kIds);

  absl::Status Process(CalculatorContext* cc) override {
    if (kIsNewScene(cc).GetOr(false)) subjects_.clear();
    now_ = {cc->InputTimestamp(), now_.number + 1, now_.shot + kIsCut(cc).GetOr(false),
            kThumbnail(cc).GetOr(image::Thumbnail())};
    if (kRegions(cc).IsEmpty()) return absl::OkStatus();
    const std::vector<NormalizedRect>& regions = *kRegions(cc);
    // Followed subjects come first, so that no newcomer takes their ids.
    for (Subject& subject : subjects_) {
      const auto region =
          std::ranges::find(regions, subject.region.rect_id(), &NormalizedRect::rect_id);
      if (region == regions.end()) continue;
      if (const double change = ChangeOf(subject); IsReplaced(subject, change)) {
        subject.region.clear_rect_id();
      } else {
        subject = {subject.id, *region, now_, change};
      }
    }
    std::erase_if(subjects_, [&](const Subject& s) { return s.seen.time + kMemory < now_.time; });
    std::vector<int> ids;
    ids.reserve(regions.size());
    for (const NormalizedRect& region : regions) {
      ids.push_back(region.has_rect_id() ? Identify(region) : static_cast<int>(ids.size()));
    }
    kIds(cc).Send(std::move(ids));
    return absl::OkStatus();
  }

 private:
  static constexpr TimestampDiff kMemory{1'000'000};
  static constexpr float kLeastOverlap = 0.2f;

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
    double last_change = 1;  // Of its place, between the last two frames that showed it.
  };

  // The sides of a wide region, such as a pose's, are mostly background.
  static NormalizedRect MiddleOf(NormalizedRect region) {
    constexpr float kWidest = 1.0f / 3;
    region.set_width(std::min(region.width(), kWidest));
    return region;
  }

  double ChangeOf(const Subject& subject) const {
    return now_.picture.ChangeIn(MiddleOf(subject.region), subject.seen.picture);
  }

  bool LooksAsItDid(const Subject& subject) const {
    return now_.picture.StillShows(subject.seen.picture, MiddleOf(subject.region));
  }

  // Whether its place has changed by more than its own motion, the camera's or the light explain.
  bool IsReplaced(const Subject& subject, double change) const {
    constexpr double kLeastChange = 0.35, kSuddenness = 3, kMostOfPicture = 0.6;
    const auto frames = static_cast<double>(now_.number - subject.seen.number);
    return change > std::max(kLeastChange, subject.last_change * (kSuddenness + frames)) &&
           now_.picture.ChangeFrom(subject.seen.picture).share_of_cells < kMostOfPicture &&
           !LooksAsItDid(subject);
  }

  // Its overlap with a subject that it may be, or else 0.
  float Likeness(const NormalizedRect& region, const Subject& subject) const {
    if (subject.region.rect_id() == region.rect_id()) return 2;  // More than any overlap.
    const float overlap = Overlap(region, subject.region);
    if (overlap < kLeastOverlap || subject.seen.time == now_.time) return 0;
    const bool is_same = subject.seen.shot == now_.shot ? !IsReplaced(subject, ChangeOf(subject))
                                                        : LooksAsItDid(subject);
    return is_same ? overlap : 0;
  }

  int Identify(const NormalizedRect& region) {
    Subject* best = nullptr;
    float most = 0;
    for (Subject& subject : subjects_) {
      const float likeness = Likeness(region, subject);
      if (likeness <= most) continue;
      best = &subject;
      most = likeness;
    }
    if (best == nullptr) return subjects_.emplace_back(Subject{next_id_++, region, now_}).id;
    if (best->seen.time != now_.time) *best = {best->id, region, now_};
    return best->id;
  }

  Frame now_;
  std::vector<Subject> subjects_;
  int next_id_ = 0;
};
WEFT_REGISTER_CALCULATOR(SubjectIdsCalculator);

}  // namespace
}  // namespace weft::internal
