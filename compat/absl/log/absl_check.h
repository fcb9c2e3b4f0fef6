// Abseil's assertions, over glog. A failed one ends the process.

#ifndef WEFT_COMPAT_ABSL_LOG_ABSL_CHECK_H_
#define WEFT_COMPAT_ABSL_LOG_ABSL_CHECK_H_

#if __has_include_next("absl/log/absl_check.h")
#pragma GCC system_header
#include_next "absl/log/absl_check.h"
#else

#include <optional>
#include <ostream>
#include <sstream>
#include <string>
#include <type_traits>

#include "absl/log/absl_log.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace weft::internal {

template <typename T>
void PrintOperand(std::ostream& out, const T& value) {
  if constexpr (requires { out << value; }) {
    google::MakeCheckOpValueString(&out, value);
  } else if constexpr (std::is_enum_v<T>) {
    out << +static_cast<std::underlying_type_t<T> >(value);
  } else {
    out << "(unprintable)";
  }
}

// Both say what is wrong, if anything is.
template <typename A, typename B, typename Compare>
std::optional<std::string> CheckFailure(const char* text, const A& a, const B& b, Compare compare) {
  if (compare(a, b)) return std::nullopt;
  std::ostringstream out;
  PrintOperand(out << text << " (", a);
  PrintOperand(out << " vs. ", b);
  return out.str() + ")";
}

template <typename Result>
std::optional<std::string> CheckFailure(const char* text, const Result& result) {
  if (result.ok()) return std::nullopt;
  if constexpr (requires { result.status(); }) {
    return CheckFailure(text, result.status());
  } else {
    return text + (" (" + absl::Status(result).ToString() + ")");
  }
}

}  // namespace weft::internal

#define WEFT_INTERNAL_CHECK(...)                                                \
  while (const auto weft_failure = ::weft::internal::CheckFailure(__VA_ARGS__)) \
  LOG(FATAL) << "Check failed: " << *weft_failure << " "

// GetReferenceableValue copies an integer, which may be a static constant with no definition.
#define WEFT_INTERNAL_CHECK_OP(a, op, b)                                     \
  WEFT_INTERNAL_CHECK(#a " " #op " " #b, ::google::GetReferenceableValue(a), \
                      ::google::GetReferenceableValue(b),                    \
                      [](const auto& weft_a, const auto& weft_b) { return weft_a op weft_b; })

#define ABSL_CHECK(...) CHECK((__VA_ARGS__))
#define ABSL_PCHECK(condition) PCHECK(condition)
#define ABSL_CHECK_OK(...) WEFT_INTERNAL_CHECK(#__VA_ARGS__ " is OK", (__VA_ARGS__))
#define ABSL_CHECK_EQ(a, b) WEFT_INTERNAL_CHECK_OP(a, ==, b)
#define ABSL_CHECK_NE(a, b) WEFT_INTERNAL_CHECK_OP(a, !=, b)
#define ABSL_CHECK_LT(a, b) WEFT_INTERNAL_CHECK_OP(a, <, b)
#define ABSL_CHECK_LE(a, b) WEFT_INTERNAL_CHECK_OP(a, <=, b)
#define ABSL_CHECK_GT(a, b) WEFT_INTERNAL_CHECK_OP(a, >, b)
#define ABSL_CHECK_GE(a, b) WEFT_INTERNAL_CHECK_OP(a, >=, b)
#define ABSL_CHECK_STREQ CHECK_STREQ
#define ABSL_CHECK_STRNE CHECK_STRNE

#define ABSL_QCHECK ABSL_CHECK
#define ABSL_QCHECK_OK ABSL_CHECK_OK
#define ABSL_QCHECK_EQ ABSL_CHECK_EQ
#define ABSL_QCHECK_NE ABSL_CHECK_NE
#define ABSL_QCHECK_LT ABSL_CHECK_LT
#define ABSL_QCHECK_LE ABSL_CHECK_LE
#define ABSL_QCHECK_GT ABSL_CHECK_GT
#define ABSL_QCHECK_GE ABSL_CHECK_GE

// With NDEBUG these are compiled, but not evaluated.
#define WEFT_INTERNAL_IF_DEBUG for (bool weft_due = DCHECK_IS_ON(); weft_due; weft_due = false)
#define ABSL_DCHECK WEFT_INTERNAL_IF_DEBUG ABSL_CHECK
#define ABSL_DCHECK_OK WEFT_INTERNAL_IF_DEBUG ABSL_CHECK_OK
#define ABSL_DCHECK_EQ WEFT_INTERNAL_IF_DEBUG ABSL_CHECK_EQ
#define ABSL_DCHECK_NE WEFT_INTERNAL_IF_DEBUG ABSL_CHECK_NE
#define ABSL_DCHECK_LT WEFT_INTERNAL_IF_DEBUG ABSL_CHECK_LT
#define ABSL_DCHECK_LE WEFT_INTERNAL_IF_DEBUG ABSL_CHECK_LE
#define ABSL_DCHECK_GT WEFT_INTERNAL_IF_DEBUG ABSL_CHECK_GT
#define ABSL_DCHECK_GE WEFT_INTERNAL_IF_DEBUG ABSL_CHECK_GE

#endif
#endif  // WEFT_COMPAT_ABSL_LOG_ABSL_CHECK_H_
