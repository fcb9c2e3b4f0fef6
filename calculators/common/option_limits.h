// The values that a built-in calculator's options may have. For UpdateContract.

#ifndef WEFT_CALCULATORS_COMMON_OPTION_LIMITS_H_
#define WEFT_CALCULATORS_COMMON_OPTION_LIMITS_H_

#include <initializer_list>
#include <limits>
#include <string_view>

#include "weft/framework/node_options.h"

namespace weft::internal {

// Both ends are allowed. NaN never is.
struct Limit {
  static constexpr double kLargest = std::numeric_limits<double>::max();

  double least;
  double most;
  const char* text;  // Follows "must be".
};

inline constexpr Limit kAnyNumber = {-std::numeric_limits<double>::infinity(),
                                     std::numeric_limits<double>::infinity(), "a number"};
inline constexpr Limit kFinite = {-Limit::kLargest, Limit::kLargest, "finite"};
inline constexpr Limit kPositive = {std::numeric_limits<double>::min(), Limit::kLargest,
                                    "positive and finite"};
inline constexpr Limit kNotNegative = {0, Limit::kLargest, "finite and not negative"};
inline constexpr Limit kFraction = {0, 1, "from 0 to 1"};
inline constexpr Limit kColorLevel = {0, 255, "from 0 to 255"};

struct LimitedFields {
  Limit limit;
  std::initializer_list<std::string_view> names;
};

// Checks the fields that are set. The limit of a list or a message holds for each number in it.
absl::Status CheckLimits(const google::protobuf::Message& options,
                         std::initializer_list<LimitedFields> limits);

// Fails if `field` is set but `needed`, without which it has no effect, is not.
absl::Status CheckNeeds(const google::protobuf::Message& options, const char* field,
                        const char* needed);
// Fails if just one of the two is set.
absl::Status CheckBothOrNeither(const google::protobuf::Message& options, const char* one,
                                const char* other);

}  // namespace weft::internal

#endif  // WEFT_CALCULATORS_COMMON_OPTION_LIMITS_H_
