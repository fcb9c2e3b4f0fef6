#include <vector>

#include "mediapipe/framework/formats/landmark.pb.h"
#include "mediapipe/framework/formats/rect.pb.h"
#include "weft/calculators/core/loop_calculators.h"

namespace weft::internal {
namespace {

using mediapipe::NormalizedLandmarkList;
using mediapipe::NormalizedRect;

class BeginLoopSubjectCalculator : public BeginLoop {
 public:
  using Subjects = std::vector<NormalizedLandmarkList>;

  static constexpr Input<std::vector<NormalizedRect>> kRegions{
      "REGIONS",
      "The region of each subject in ITERABLE, in the same order. Any other number of regions is "
      "an error."};
  static constexpr Output<NormalizedRect> kRegion{"REGION",
                                                  "With each item, that subject's region."};

  static Declaration GetDeclaration() {
    Declaration declaration = DeclarationFor(kTypeId<Subjects>, kTypeId<NormalizedLandmarkList>);
    Summary(
        "Starts a loop over a tracker's results: it sends each subject's landmarks as an item, "
        "together with its region. The outputs have their own timestamps, which count up from 0, "
        "so any other stream must enter the loop through CLONE. An empty or missing list gives a "
        "BATCH_END and no items.")
        .AddTo(declaration);
    kRegions.AddTo(declaration);
    kRegion.AddTo(declaration);
    return declaration;
  }

  static absl::Status GetContract(CalculatorContract* cc) {
    WEFT_RETURN_IF_ERROR(GetDeclaration().ApplyTo(cc));
    // Last, because it refines the types of CLONE.
    return Declare(cc, kTypeId<Subjects>, kTypeId<NormalizedLandmarkList>);
  }

 private:
  absl::Status SendItems(CalculatorContext* cc, Packet iterable) override {
    const size_t regions = kRegions(cc).IsEmpty() ? 0 : kRegions(cc)->size();
    if (const size_t subjects = iterable.Get<Subjects>().size(); subjects != regions) {
      return InvalidArgument() << "there are " << regions << " regions for " << subjects
                               << " subjects";
    }
    WEFT_ASSIGN_OR_RETURN(const auto subjects, iterable.ConsumeOrCopy<Subjects>());
    for (size_t i = 0; i < regions; ++i) {
      const Timestamp time =
          SendItem(cc, MakePacket<NormalizedLandmarkList>(std::move((*subjects)[i])));
      kRegion(cc).Send((*kRegions(cc))[i], time);
    }
    return absl::OkStatus();
  }
};
WEFT_REGISTER_CALCULATOR(BeginLoopSubjectCalculator);

}  // namespace
}  // namespace weft::internal
