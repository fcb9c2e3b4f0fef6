#include "weft/bindings/c/boundary.h"

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/str_split.h"

struct weft_status {
  absl::StatusCode code;
  std::string message;
};

namespace weft::internal {
namespace {

static_assert(WEFT_UNAUTHENTICATED == static_cast<int>(absl::StatusCode::kUnauthenticated));

// For when there is no memory for another status. The message is short enough to need none either.
weft_status* OutOfMemory() {
  static weft_status status{absl::StatusCode::kResourceExhausted, "out of memory"};
  return &status;
}

}  // namespace

weft_status* Guard(absl::FunctionRef<absl::Status()> body) noexcept try {
  absl::Status status;
  try {
    status = body();
  } catch (...) {
    status = CurrentExceptionStatus();
  }
  return status.ok() ? nullptr : new weft_status{status.code(), std::string(status.message())};
} catch (...) {
  return OutOfMemory();
}

absl::Status TakeStatus(weft_status* status) {
  const std::unique_ptr<weft_status, void (*)(weft_status*)> owner(status, weft_status_free);
  return status == nullptr ? absl::OkStatus() : absl::Status(status->code, status->message);
}

absl::Status CheckPresent(std::string_view names, std::initializer_list<bool> present) {
  const bool* const missing = std::ranges::find(present, false);
  if (missing == present.end()) return absl::OkStatus();
  const std::vector<std::string> each = absl::StrSplit(std::string(names), ", ");
  return InvalidArgument() << "the argument `" << each[missing - present.begin()] << "` is null";
}

std::function<void()> Releaser(UserData owner) {
  return [slot = std::make_shared<std::optional<UserData>>(std::move(owner))] { slot->reset(); };
}

char* NewString(std::string_view bytes) {
  char* const string = new char[bytes.size() + 1];
  *std::ranges::copy(bytes, string).out = '\0';
  return string;
}

void NameList::Assign(std::vector<std::string> names) {
  names_ = std::move(names);
  for (const std::string& name : names_) pointers_.push_back(name.c_str());
}

absl::Status NameList::Lend(const char* const** names, size_t* count) const {
  WEFT_REQUIRE(names, count);
  *names = pointers_.data();
  *count = pointers_.size();
  return absl::OkStatus();
}

}  // namespace weft::internal

void weft_string_free(char* string) { delete[] string; }

weft_status* weft_status_new(weft_code code, const char* message) {
  // Status::code() reads a number that it does not know as UNKNOWN.
  return weft::internal::Guard([&] {
    return absl::Status(static_cast<absl::StatusCode>(code), message != nullptr ? message : "");
  });
}

weft_code weft_status_code(const weft_status* status) {
  return static_cast<weft_code>(status != nullptr ? status->code : absl::StatusCode::kOk);
}

const char* weft_status_message(const weft_status* status) {
  return status != nullptr ? status->message.c_str() : "";
}

void weft_status_free(weft_status* status) {
  if (status != weft::internal::OutOfMemory()) delete status;
}
