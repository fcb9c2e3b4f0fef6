#include <filesystem>

#include "weft/framework/node.h"

namespace acme {
namespace {

class BusyCalculator : public weft::Node {
 public:
  static constexpr weft::Input<weft::AnyType> kIn{"", "Starts the work."};
  WEFT_NODE_CONTRACT(
      weft::Summary("Computes until the working folder has a file named \"enough\"."), kIn);

  absl::Status Process(weft::CalculatorContext* /*cc*/) override {
    while (!std::filesystem::exists("enough")) {
    }
    return absl::OkStatus();
  }
};
WEFT_REGISTER_CALCULATOR(BusyCalculator);

}  // namespace
}  // namespace acme
