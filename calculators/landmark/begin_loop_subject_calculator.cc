// Loops over a tracker's results.

#include <vector>

#include "mediapipe/framework/formats/landmark.pb.h"
#include "mediapipe/framework/formats/rect.pb.h"
#include "weft/calculators/core/loop_calculators.h"

namespace weft::internal {
namespace {

using mediapipe::NormalizedLandmarkList;
using mediapipe::NormalizedRect;

// Sends each subject's landmarks as ITEM, together with its REGION.
class BeginLoopSubjectCalculator : public BeginLoop {
 public:
  using Subjects = std::vector<NormalizedLandmarkList>;

  static constexpr Input<std::vector<NormalizedRect>> kRegions{"REGIONS"};
  static constexpr Output<NormalizedRect> kRegion{"REGION"};

  static absl::Status GetContract(CalculatorContract* cc) {
    WEFT_RETURN_IF_ERROR(Declare(cc, kTypeId<Subjects>, kTypeId<NormalizedLandmarkList>));
    return Declaration::Of(kRegions, kRegion, TimestampChange::Arbitrary()).ApplyTo(cc);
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
