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
      "The THUMBNAIL of SceneCutCalculator. After a cut, a lost subject is then found again only "
      "if its place looks as it did."};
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
    now_ = {cc->InputTimestamp(), now_.shot + kIsCut(cc).GetOr(false),
            kThumbnail(cc).GetOr(image::Thumbnail())};
    if (kRegions(cc).IsEmpty()) return absl::OkStatus();
    const std::vector<NormalizedRect>& regions = *kRegions(cc);
    // Followed subjects come first, so that no newcomer takes their ids.
    for (Subject& subject : subjects_) {
      const auto region =
          std::ranges::find(regions, subject.region.rect_id(), &NormalizedRect::rect_id);
      if (region != regions.end()) subject = {subject.id, *region, now_};
    }
    std::erase_if(subjects_, [&](const Subject& s) { return s.seen.time + kMemory < now_.time; });
    std::vector<int> ids;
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
    int shot = 0;
    image::Thumbnail picture;
  };

  struct Subject {
    int id;
    NormalizedRect region;
    Frame seen;
  };

  // Its overlap with a subject that it may be, or else 0.
  float Likeness(const NormalizedRect& region, const Subject& subject) const {
    if (subject.region.rect_id() == region.rect_id()) return 2;  // More than any overlap.
    const float overlap = Overlap(region, subject.region);
    if (overlap < kLeastOverlap || subject.seen.time == now_.time) return 0;
    if (subject.seen.shot == now_.shot) return overlap;
    return now_.picture.StillShows(subject.seen.picture, subject.region) ? overlap : 0;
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
    *best = {best->id, region, now_};
    return best->id;
  }

  Frame now_;
  std::vector<Subject> subjects_;
  int next_id_ = 0;
};
WEFT_REGISTER_CALCULATOR(SubjectIdsCalculator);

}  // namespace
}  // namespace weft::internal
