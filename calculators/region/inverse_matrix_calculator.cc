#include <algorithm>
#include <array>
#include <limits>

#include "weft/calculators/common/ports.h"
#include "weft/calculators/region/solve.h"

namespace weft::internal {
namespace {

// In doubles: a small region has a tiny determinant.
absl::StatusOr<Matrix> Inverse(const Matrix& matrix) {
  using Row = std::array<double, 8>;  // The matrix's, and then the inverse's.
  std::array<Row, 4> rows = {};
  for (int i = 0; i < 4; ++i) {
    std::copy_n(&matrix[4 * i], 4, rows[i].begin());
    rows[i][4 + i] = 1;
  }
  if (const double determinant = Solve(rows);
      !(determinant > std::numeric_limits<double>::epsilon())) {
    return InvalidArgument() << "the matrix has no inverse: its determinant is " << determinant;
  }
  Matrix inverse;
  for (int i = 0; i < 16; ++i) inverse[i] = static_cast<float>(rows[i / 4][4 + i % 4]);
  return inverse;
}

class InverseMatrixCalculator : public Node {
 public:
  static constexpr Input<Matrix> kIn{"MATRIX", "The matrix, row by row."};
  static constexpr Output<Matrix> kOut{"MATRIX", "Its inverse, row by row."};
  WEFT_NODE_CONTRACT(Summary("Inverts a 4 by 4 matrix, such as the one from a model's input to the "
                             "picture. A matrix with no inverse is an error."),
                     kIn, kOut);

  absl::Status Process(CalculatorContext* cc) override {
    if (kIn(cc).IsEmpty()) return absl::OkStatus();
    WEFT_ASSIGN_OR_RETURN(const Matrix inverse, Inverse(*kIn(cc)));
    kOut(cc).Send(inverse);
    return absl::OkStatus();
  }
};
WEFT_REGISTER_CALCULATOR(InverseMatrixCalculator);

}  // namespace
}  // namespace weft::internal
