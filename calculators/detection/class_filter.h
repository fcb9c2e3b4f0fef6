// Which classes a calculator reports.

#ifndef WEFT_CALCULATORS_DETECTION_CLASS_FILTER_H_
#define WEFT_CALCULATORS_DETECTION_CLASS_FILTER_H_

#include <set>

#include "weft/framework/status.h"

namespace weft::internal {

class ClassFilter {
 public:
  // `options` has allow_classes and ignore_classes.
  template <typename Options>
  static absl::StatusOr<ClassFilter> Of(const Options& options) {
    if (options.allow_classes_size() > 0 && options.ignore_classes_size() > 0) {
      return InvalidArgument() << "it cannot have both allow_classes and ignore_classes";
    }
    ClassFilter filter;
    filter.allowed_.insert(options.allow_classes().begin(), options.allow_classes().end());
    filter.ignored_.insert(options.ignore_classes().begin(), options.ignore_classes().end());
    return filter;
  }

  // Once any class is allowed, no other passes.
  void Allow(int id) { allowed_.insert(id); }
  void Ignore(int id) { ignored_.insert(id); }
  bool Passes(int id) const {
    return (allowed_.empty() || allowed_.contains(id)) && !ignored_.contains(id);
  }

 private:
  std::set<int> allowed_;
  std::set<int> ignored_;
};

}  // namespace weft::internal

#endif  // WEFT_CALCULATORS_DETECTION_CLASS_FILTER_H_
