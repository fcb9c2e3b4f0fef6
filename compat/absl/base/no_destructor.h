// A static object that is never destroyed.

#ifndef WEFT_COMPAT_ABSL_BASE_NO_DESTRUCTOR_H_
#define WEFT_COMPAT_ABSL_BASE_NO_DESTRUCTOR_H_

#if __has_include_next("absl/base/no_destructor.h")
#pragma GCC system_header
#include_next "absl/base/no_destructor.h"
#else

#include <new>
#include <utility>

namespace absl {

template <typename T>
class NoDestructor {
 public:
  template <typename... Args>
  explicit NoDestructor(Args&&... args) {
    new (storage_) T(std::forward<Args>(args)...);
  }
  // For a braced list, as in `NoDestructor<std::vector<int>> primes({2, 3})`.
  explicit NoDestructor(T&& value) { new (storage_) T(std::move(value)); }
  NoDestructor(const NoDestructor&) = delete;
  NoDestructor& operator=(const NoDestructor&) = delete;

  T* get() { return std::launder(reinterpret_cast<T*>(storage_)); }
  const T* get() const { return std::launder(reinterpret_cast<const T*>(storage_)); }
  T& operator*() { return *get(); }
  const T& operator*() const { return *get(); }
  T* operator->() { return get(); }
  const T* operator->() const { return get(); }

 private:
  alignas(T) unsigned char storage_[sizeof(T)];
};

template <typename T>
NoDestructor(T) -> NoDestructor<T>;

}  // namespace absl

#endif
#endif  // WEFT_COMPAT_ABSL_BASE_NO_DESTRUCTOR_H_
