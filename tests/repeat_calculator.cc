// A plug-in's calculator that tells little about itself: its contract stops at the first port that
// it misses, and only Open reads the options.

#include <string>
#include <vector>

#include "absl/strings/str_join.h"
#include "tests/repeat.pb.h"
#include "weft/framework/calculator.h"
#include "weft/framework/resources.h"

namespace acme {
namespace {

class RepeatCalculator : public weft::CalculatorBase {
 public:
  static absl::Status GetContract(weft::CalculatorContract* cc) {
    WEFT_RET_CHECK(cc->Inputs().HasTag("TEXT"));
    WEFT_RET_CHECK(cc->Outputs().HasTag("TEXT"));
    cc->Inputs().Tag("TEXT").Set<std::string>();
    cc->Outputs().Tag("TEXT").Set<std::string>();
    if (cc->Outputs().HasTag("SIZE")) cc->Outputs().Tag("SIZE").Set<int>();
    return absl::OkStatus();
  }

  absl::Status Open(weft::CalculatorContext* cc) override {
    options_ = cc->Options<RepeatCalculatorOptions>();
    if (!options_.has_tail_file()) return absl::OkStatus();
    WEFT_ASSIGN_OR_RETURN(const auto file, cc->GetResources().Get(options_.tail_file()));
    options_.add_tail(std::string(file->ToStringView()));
    return absl::OkStatus();
  }

  absl::Status Process(weft::CalculatorContext* cc) override {
    std::vector<std::string> parts(options_.times(), cc->Inputs().Tag("TEXT").Get<std::string>());
    parts.insert(parts.end(), options_.tail().begin(), options_.tail().end());
    const std::string text = absl::StrJoin(parts, options_.separator());
    const weft::Timestamp now = cc->InputTimestamp();
    cc->Outputs().Tag("TEXT").AddPacket(weft::MakePacket<std::string>(text).At(now));
    if (cc->Outputs().HasTag("SIZE")) {
      cc->Outputs().Tag("SIZE").AddPacket(weft::MakePacket<int>(text.size()).At(now));
    }
    return absl::OkStatus();
  }

 private:
  RepeatCalculatorOptions options_;
};
WEFT_REGISTER_CALCULATOR(RepeatCalculator);

}  // namespace
}  // namespace acme
