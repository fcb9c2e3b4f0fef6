// A status with text added to it, as MediaPipe and later versions of Abseil build one.

#ifndef WEFT_COMPAT_ABSL_STATUS_STATUS_BUILDER_H_
#define WEFT_COMPAT_ABSL_STATUS_STATUS_BUILDER_H_

#if __has_include_next("absl/status/status_builder.h")
#pragma GCC system_header
#include_next "absl/status/status_builder.h"
#else

#include <memory>
#include <ostream>
#include <sstream>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/strings/cord.h"

namespace absl {

// A builder does not keep where it was made.
struct SourceLocation {
  static constexpr SourceLocation current() { return {}; }
};

// Gives "message; text", where weft::StatusBuilder gives "text: message". OK stays OK.
class [[nodiscard]] StatusBuilder {
 public:
  explicit StatusBuilder(Status status, SourceLocation /*where*/ = {})
      : status_(std::move(status)) {}
  explicit StatusBuilder(StatusCode code, SourceLocation /*where*/ = {}) : status_(code, "") {}
  StatusBuilder(Status status, const char* /*file*/, int /*line*/) : status_(std::move(status)) {}
  StatusBuilder(StatusCode code, const char* /*file*/, int /*line*/) : status_(code, "") {}

  bool ok() const { return status_.ok(); }
  StatusCode code() const { return status_.code(); }

  template <typename T>
  StatusBuilder& operator<<(const T& value) {
    if (!ok()) *text_ << value;
    return *this;
  }
  StatusBuilder& operator<<(std::ostream& (*manipulator)(std::ostream&)) {
    return operator<< <decltype(manipulator)>(manipulator);
  }

  // The text goes after, or before, the message, with nothing between them.
  StatusBuilder& SetAppend() { return SetJoin(Join::kAppend); }
  StatusBuilder& SetPrepend() { return SetJoin(Join::kPrepend); }
  StatusBuilder& SetCode(StatusCode code) {
    status_ = Rewritten(code, status_.message());
    return *this;
  }
  // A builder never logs.
  StatusBuilder& SetNoLogging() { return *this; }

  // What `adaptor` makes of this builder, such as another return type.
  template <typename Adaptor>
  auto With(Adaptor&& adaptor) {
    return std::forward<Adaptor>(adaptor)(std::move(*this));
  }

  operator Status() const {
    const std::string text = text_.str();
    if (text.empty()) return status_;
    const std::string message(status_.message());
    if (join_ == Join::kPrepend) return Rewritten(code(), text + message);
    const bool separates = join_ == Join::kAnnotate && !message.empty();
    return Rewritten(code(), message + (separates ? "; " : "") + text);
  }

 private:
  enum class Join { kAnnotate, kAppend, kPrepend };

  // A stream that can be copied, and costs nothing until it is written to.
  class Text {
   public:
    Text() = default;
    Text(const Text& other) {
      if (other.stream_) **this << other.str();
    }
    Text(Text&&) = default;
    Text& operator=(Text other) noexcept {
      stream_ = std::move(other.stream_);
      return *this;
    }

    std::ostream& operator*() {
      if (!stream_) stream_ = std::make_unique<std::ostringstream>();
      return *stream_;
    }
    std::string str() const { return stream_ ? stream_->str() : ""; }

   private:
    std::unique_ptr<std::ostringstream> stream_;
  };

  StatusBuilder& SetJoin(Join join) {
    join_ = join;
    return *this;
  }

  // With the same payloads.
  Status Rewritten(StatusCode code, string_view message) const {
    Status result(code, message);
    status_.ForEachPayload(
        [&](string_view url, const Cord& data) { result.SetPayload(url, data); });
    return result;
  }

  Status status_;
  Text text_;
  Join join_ = Join::kAnnotate;
};

}  // namespace absl

#endif
#endif  // WEFT_COMPAT_ABSL_STATUS_STATUS_BUILDER_H_
