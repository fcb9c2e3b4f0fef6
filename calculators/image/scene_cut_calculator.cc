#include <optional>

#include "weft/calculators/image/picture_ports.h"
#include "weft/calculators/image/thumbnailer.h"

namespace weft::internal::image {
namespace {

class SceneCutCalculator : public Node {
 public:
  static constexpr Input<AnyPicture>::Optional kImage{
      "IMAGE",
      "The picture, which is worked on where it is: on the host or on a GPU. Connect either this "
      "or IMAGE_GPU."};
  static constexpr Input<GpuBuffer>::Optional kImageGpu{
      "IMAGE_GPU",
      "The picture, which is moved to the GPU if the graph has one. Connect either this or IMAGE."};
  static constexpr Output<bool> kIsCut{"IS_CUT",
                                       "True for the first picture, and for one that differs from "
                                       "the one before in size or in layout."};
  static constexpr Output<bool>::Optional kIsNewScene{
      "IS_NEW_SCENE",
      "True for a cut at which the size or the background changes too. Unlike IS_CUT, it is false "
      "if subjects only come, go or jump. A blank picture is no scene: the one after it is "
      "compared with the one before it."};
  static constexpr Output<int>::Optional kScene{"SCENE", "The number of new scenes so far."};
  static constexpr Output<Thumbnail>::Optional kThumbnail{
      "THUMBNAIL", "48 by 48 samples of the picture, by which to recognise subjects after a cut."};
  WEFT_NODE_CONTRACT(
      Summary("Tells where a video is cut, or where a sequence goes on to an unrelated picture. It "
              "compares each picture with the one before as 12 by 12 cells of mean colour. "
              "It leaves out black bars. Ordinary motion and an even change of brightness do not "
              "count as a cut."),
      kImage, kImageGpu, kIsCut, kIsNewScene, kScene, kThumbnail, RunsOn(BackEnds::kCpuAndGpu));

  static absl::Status UpdateContract(CalculatorContract* cc) {
    return UseOnePictureInput(cc, {"IMAGE", "IMAGE_GPU"});
  }

  absl::Status Process(CalculatorContext* cc) override {
    WEFT_ASSIGN_OR_RETURN(const Image picture,
                          PictureIn(cc, {"IMAGE", "IMAGE_GPU"}, Takes::kGrayOrRgb));
    if (!picture) return absl::OkStatus();
    return thumbnailer_.Finish(cc, picture, {&Thumbnail::kWhole, 1},
                               [this, cc, size = SizeOf(picture)](std::span<const Thumbnail> made) {
                                 return Compare(cc, size, made[0]);
                               });
  }

 private:
  absl::Status Compare(CalculatorContext* cc, Size size, const Thumbnail& thumbnail) {
    constexpr float kMostWithinShot = 0.4f, kMostChangedWithinScene = 0.75f;
    const bool is_resized = size != last_size_;
    const Thumbnail::Change change = thumbnail.ChangeFrom(last_);
    const Thumbnail::Change of_scene =
        before_blanks_ ? thumbnail.ChangeFrom(*before_blanks_) : change;
    const bool is_cut = is_resized || change.of_layout > kMostWithinShot;
    const bool is_blank = thumbnail.IsBlank();
    const bool is_new_scene = is_resized || (!is_blank && of_scene.of_layout > kMostWithinShot &&
                                             of_scene.share_of_cells > kMostChangedWithinScene);
    kIsCut(cc).Send(is_cut);
    kIsNewScene(cc).Send(is_new_scene);
    kScene(cc).Send(scenes_ += is_new_scene);
    kThumbnail(cc).Send(thumbnail);
    if (is_resized || !is_blank) {
      before_blanks_.reset();
    } else if (!before_blanks_) {
      before_blanks_ = last_;
    }
    last_size_ = size;
    last_ = thumbnail;
    return absl::OkStatus();
  }

  Thumbnailer thumbnailer_;
  Size last_size_;
  Thumbnail last_;
  std::optional<Thumbnail> before_blanks_;  // The scene that blank pictures have interrupted.
  int scenes_ = 0;
};
WEFT_REGISTER_CALCULATOR(SceneCutCalculator);

}  // namespace
}  // namespace weft::internal::image
