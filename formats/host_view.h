// A tensor's elements as the CPU sees them: dense and row-major, unless a layout is asked for.

#ifndef WEFT_FORMATS_HOST_VIEW_H_
#define WEFT_FORMATS_HOST_VIEW_H_

#include <cstddef>
#include <span>
#include <type_traits>
#include <utility>

#include "weft/formats/lease.h"
#include "weft/formats/storage.h"

namespace weft {

// Move-only. What it returns is valid for as long as it lives.
template <Access kAccess>
class BasicHostView {
 public:
  template <typename T>
  using Element = std::conditional_t<kAccess == Access::kRead, const T, T>;

  explicit BasicHostView(Lease lease) : lease_(std::move(lease)) {}

  template <typename T>
  Element<T>* buffer() const {
    return reinterpret_cast<Element<T>*>(static_cast<HostAllocation&>(lease_.allocation()).data());
  }

  template <typename T>
  std::span<Element<T>> elements() const {
    return {buffer<T>(), static_cast<size_t>(lease_.bytes()) / sizeof(T)};
  }

  std::span<Element<std::byte>> bytes() const { return elements<std::byte>(); }

 private:
  Lease lease_;
};

// The argument to Tensor's Read, Write and Update. Every kind of view has these three members.
// Locate may return a StatusOr. A Reader or Writer is made from a Lease or, if that can fail, by
// its `static absl::StatusOr<...> Open(Lease, ...)`, which gets Locate's arguments too.
struct HostView {
  using Reader = BasicHostView<Access::kRead>;
  using Writer = BasicHostView<Access::kWrite>;
  static Placement Locate(const Layout& layout = {}) { return Placement::Host().With(layout); }
};

}  // namespace weft

#endif  // WEFT_FORMATS_HOST_VIEW_H_
