// A calculator with options of its own.

#include <cmath>
#include <cstdint>

#include "posterize_calculator.pb.h"
#include "weft/formats/image.h"
#include "weft/framework/node.h"

namespace example {

class PosterizeCalculator : public weft::Node {
 public:
  static constexpr weft::Input<weft::Image> kIn{"IMAGE", "A picture with uint8 samples."};
  static constexpr weft::Output<weft::Image> kOut{"IMAGE", "The result, in the same format."};
  WEFT_NODE_CONTRACT(weft::Summary("Rounds a picture's samples to a few evenly spaced levels."),
                     kIn, kOut, weft::ReadsOptions<PosterizeCalculatorOptions>());

  // Bad options fail here, before the graph runs.
  static absl::Status UpdateContract(weft::CalculatorContract* cc) {
    const int levels = cc->Options<PosterizeCalculatorOptions>().levels();
    if (levels >= 2 && levels <= 256) return absl::OkStatus();
    return weft::InvalidArgument() << "levels must be from 2 to 256, not " << levels;
  }

  absl::Status Process(weft::CalculatorContext* cc) override {
    weft::Image image = *kIn(cc);
    if (image.element_type() != weft::ElementType::kUInt8) {
      return weft::InvalidArgument() << "expected uint8, not " << image.element_type();
    }
    const float step = 255.0f / (cc->Options<PosterizeCalculatorOptions>().levels() - 1);
    {
      // The input is shared, so this works on a copy of it.
      WEFT_ASSIGN_OR_RETURN(const auto view, image.Update<weft::HostView>());
      for (uint8_t& sample : view.elements<uint8_t>()) {
        sample = std::lround(std::round(sample / step) * step);
      }
    }
    kOut(cc).Send(std::move(image));
    return absl::OkStatus();
  }
};
WEFT_REGISTER_CALCULATOR(PosterizeCalculator);

}  // namespace example
