// Abseil's logging macros, over glog.

#ifndef WEFT_COMPAT_ABSL_LOG_ABSL_LOG_H_
#define WEFT_COMPAT_ABSL_LOG_ABSL_LOG_H_

#if __has_include_next("absl/log/absl_log.h")
#pragma GCC system_header
#include_next "absl/log/absl_log.h"
#else

#include <atomic>
#include <bit>
#include <chrono>
#include <cstdint>

#include "absl/base/log_severity.h"
#include "absl/strings/string_view.h"
#include "glog/logging.h"

namespace weft::internal {

// Decides which turns of one logging statement are logged. Thread-safe.
class LogSite {
 public:
  bool EveryN(int64_t n) { return n > 0 && turns_++ % n == 0; }
  bool FirstN(int64_t n) { return turns_++ < n; }
  bool EveryPowerOfTwo() { return std::has_single_bit(static_cast<uint64_t>(++turns_)); }
  bool EverySeconds(double seconds) {
    using Seconds = std::chrono::duration<double>;
    const double now = Seconds(std::chrono::steady_clock::now().time_since_epoch()).count();
    double due = due_;
    return now >= due && due_.compare_exchange_strong(due, now + seconds);
  }

 private:
  std::atomic<int64_t> turns_ = 0;
  std::atomic<double> due_ = 0;
};

}  // namespace weft::internal

// The severities that glog lacks, under the names that its LOG looks for.
#define COMPACT_GOOGLE_LOG_QFATAL COMPACT_GOOGLE_LOG_FATAL
#define COMPACT_GOOGLE_LOG_LEVEL(severity) \
  ::google::LogMessage(                    \
      __FILE__, __LINE__,                  \
      static_cast<int>(::absl::NormalizeLogSeverity(::absl::LogSeverity(severity))))

// Each lambda is a type of its own, and so has its own static.
#define WEFT_INTERNAL_LOG_SITE             \
  []() -> ::weft::internal::LogSite& {     \
    static ::weft::internal::LogSite site; \
    return site;                           \
  }()

#define ABSL_LOG(severity) LOG(severity)
#define ABSL_LOG_IF(severity, condition) LOG_IF(severity, condition)
#define ABSL_PLOG(severity) PLOG(severity)
#define ABSL_DLOG(severity) DLOG(severity)
#define ABSL_DLOG_IF(severity, condition) DLOG_IF(severity, condition)
#define ABSL_VLOG(level) VLOG(level)
#define ABSL_DVLOG(level) DVLOG(level)
#define ABSL_VLOG_IS_ON(level) VLOG_IS_ON(level)

#define ABSL_LOG_IF_EVERY_N(severity, condition, n) \
  LOG_IF(severity, (condition) && WEFT_INTERNAL_LOG_SITE.EveryN(n))
#define ABSL_LOG_IF_FIRST_N(severity, condition, n) \
  LOG_IF(severity, (condition) && WEFT_INTERNAL_LOG_SITE.FirstN(n))
#define ABSL_LOG_IF_EVERY_POW_2(severity, condition) \
  LOG_IF(severity, (condition) && WEFT_INTERNAL_LOG_SITE.EveryPowerOfTwo())
#define ABSL_LOG_IF_EVERY_N_SEC(severity, condition, seconds) \
  LOG_IF(severity, (condition) && WEFT_INTERNAL_LOG_SITE.EverySeconds(seconds))

#define ABSL_LOG_EVERY_N(severity, n) ABSL_LOG_IF_EVERY_N(severity, true, n)
#define ABSL_LOG_FIRST_N(severity, n) ABSL_LOG_IF_FIRST_N(severity, true, n)
#define ABSL_LOG_EVERY_POW_2(severity) ABSL_LOG_IF_EVERY_POW_2(severity, true)
#define ABSL_LOG_EVERY_N_SEC(severity, seconds) ABSL_LOG_IF_EVERY_N_SEC(severity, true, seconds)
#define ABSL_DLOG_EVERY_N(severity, n) ABSL_LOG_IF_EVERY_N(severity, DCHECK_IS_ON(), n)
#define ABSL_DLOG_FIRST_N(severity, n) ABSL_LOG_IF_FIRST_N(severity, DCHECK_IS_ON(), n)
#define ABSL_VLOG_EVERY_N(level, n) ABSL_LOG_IF_EVERY_N(INFO, VLOG_IS_ON(level), n)
#define ABSL_VLOG_FIRST_N(level, n) ABSL_LOG_IF_FIRST_N(INFO, VLOG_IS_ON(level), n)
#define ABSL_VLOG_EVERY_N_SEC(level, seconds) \
  ABSL_LOG_IF_EVERY_N_SEC(INFO, VLOG_IS_ON(level), seconds)

#endif
#endif  // WEFT_COMPAT_ABSL_LOG_ABSL_LOG_H_
