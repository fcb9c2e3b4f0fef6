// Computes until the working folder has a file named "enough".

#include <filesystem>

#include "weft/framework/calculator.h"

namespace acme {
namespace {

class BusyCalculator : public weft::CalculatorBase {
 public:
  static absl::Status GetContract(weft::CalculatorContract* cc) {
    cc->Inputs().Index(0).SetAny();
    return absl::OkStatus();
  }

  absl::Status Process(weft::CalculatorContext* /*cc*/) override {
    while (!std::filesystem::exists("enough")) {
    }
    return absl::OkStatus();
  }
};
WEFT_REGISTER_CALCULATOR(BusyCalculator);

}  // namespace
}  // namespace acme
