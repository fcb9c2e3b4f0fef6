// Small systems of linear equations.

#ifndef WEFT_CALCULATORS_REGION_SOLVE_H_
#define WEFT_CALCULATORS_REGION_SOLVE_H_

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <utility>

namespace weft::internal {

// Each row has an equation's coefficients, and then its right-hand sides. Gaussian elimination
// replaces those with the unknowns, and gives the determinant's magnitude. If that is 0, or NaN,
// there is no solution.
template <size_t kUnknowns, size_t kColumns>
double Solve(std::array<std::array<double, kColumns>, kUnknowns>& rows) {
  double determinant = 1;
  for (size_t i = 0; i < kUnknowns; ++i) {
    const auto magnitude = [i](const auto& row) { return std::abs(row[i]); };
    std::swap(rows[i], *std::ranges::max_element(rows.begin() + i, rows.end(), {}, magnitude));
    determinant *= magnitude(rows[i]);
    if (!(determinant > 0)) return determinant;
    for (size_t below = i + 1; below < kUnknowns; ++below) {
      const double share = rows[below][i] * (1 / rows[i][i]);
      for (size_t k = i + 1; k < kColumns; ++k) rows[below][k] -= share * rows[i][k];
    }
  }
  for (size_t i = kUnknowns; i-- > 0;) {
    for (size_t side = kUnknowns; side < kColumns; ++side) {
      for (size_t k = i + 1; k < kUnknowns; ++k) rows[i][side] -= rows[i][k] * rows[k][side];
      rows[i][side] /= rows[i][i];
    }
  }
  return determinant;
}

}  // namespace weft::internal

#endif  // WEFT_CALCULATORS_REGION_SOLVE_H_
