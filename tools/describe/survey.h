// What a calculator's contract allows, found by wiring up nodes and asking it about each.

#ifndef WEFT_TOOLS_DESCRIBE_SURVEY_H_
#define WEFT_TOOLS_DESCRIBE_SURVEY_H_

#include <string>
#include <string_view>
#include <vector>

#include "weft/tools/options/trial.h"

namespace weft::internal {

struct CalculatorSurvey {
  // Stands for every tag, in a contract that takes whichever it is given.
  static constexpr std::string_view kAnyTag = "ANY__TAG";
  // This many ports of one tag stand for any number.
  static constexpr int kMany = 9;

  struct Port {
    PortList list;
    std::string tag;
    std::string type;
    int least = 0;
    int most = 0;
  };

  std::vector<Port> ports;  // By list, then tag.
  OptionTypes options;
  bool runs_on_cpu = false;
  bool runs_on_gpu = false;
  std::string input_stream_handler;     // Empty for the default.
  std::vector<std::string> changeable;  // The options that may change during a run.
};

// Options are left at their defaults, so it misses any port that only an option brings.
CalculatorSurvey SurveyCalculator(const std::string& name, const CalculatorType& calculator);

}  // namespace weft::internal

#endif  // WEFT_TOOLS_DESCRIBE_SURVEY_H_
