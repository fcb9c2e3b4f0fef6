// What every function of the C API does where C meets C++.

#ifndef WEFT_BINDINGS_C_BOUNDARY_H_
#define WEFT_BINDINGS_C_BOUNDARY_H_

#include <functional>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "weft/bindings/c/weft.h"
#include "weft/framework/status.h"

namespace weft::internal {

// Runs the body of a C function. Its error or exception becomes the caller's status.
weft_status* Guard(absl::FunctionRef<absl::Status()> body) noexcept;

// Frees `status`, which a callback returned.
absl::Status TakeStatus(weft_status* status);

// `names` lists the arguments, with commas between.
absl::Status CheckPresent(std::string_view names, std::initializer_list<bool> present);

template <typename... Pointers>
absl::Status CheckNotNull(std::string_view names, Pointers... pointers) {
  return CheckPresent(names, {pointers != nullptr...});
}

// For weft_string_free. A zero byte is added.
char* NewString(std::string_view bytes);

// Strings, and an array of them for C.
class NameList {
 public:
  void Assign(std::vector<std::string> names);
  absl::Status Lend(const char* const** names, size_t* count) const;

 private:
  std::vector<std::string> names_;
  std::vector<const char*> pointers_;
};

// Marks the thread as being in the application's code, which a free function must not wait for.
class CallbackScope {
 public:
  CallbackScope() { ++depth_; }
  CallbackScope(const CallbackScope&) = delete;
  ~CallbackScope() { --depth_; }

  static bool IsActive() { return depth_ > 0; }

 private:
  static inline thread_local int depth_ = 0;
};

// Owns the application's pointer. A function makes one first, so that every path releases it.
class UserData {
 public:
  UserData() = default;
  UserData(weft_release release, void* data) : release_(release), data_(data) {}
  UserData(UserData&& other) noexcept
      : release_(std::exchange(other.release_, nullptr)), data_(other.data_) {}
  ~UserData() {
    const CallbackScope scope;
    if (release_ != nullptr) release_(data_);
  }

  void* get() const { return data_; }

 private:
  weft_release release_ = nullptr;
  void* data_ = nullptr;
};

// For WrapOptions::release. It releases when it is called or, if the wrapping fails, destroyed.
std::function<void()> Releaser(UserData owner);

}  // namespace weft::internal

// Returns an error that names the first argument that is null.
#define WEFT_REQUIRE(...) \
  WEFT_RETURN_IF_ERROR(::weft::internal::CheckNotNull(#__VA_ARGS__, __VA_ARGS__))
// The same for an array, which may be null if it is empty.
#define WEFT_REQUIRE_ARRAY(array, count) \
  WEFT_RETURN_IF_ERROR(::weft::internal::CheckPresent(#array, {(array) != nullptr || (count) == 0}))

#endif  // WEFT_BINDINGS_C_BOUNDARY_H_
