// What every view of a tensor is built on.

#ifndef WEFT_FORMATS_LEASE_H_
#define WEFT_FORMATS_LEASE_H_

#include <cstdint>
#include <memory>
#include <thread>

#include "weft/formats/storage.h"

namespace weft {
namespace internal {
class Contents;
}

// Open access to one current copy of a tensor. It keeps the contents alive, and may be moved to and
// destroyed on any thread.
class Lease {
 public:
  Lease(Lease&&) noexcept = default;
  Lease& operator=(Lease&& other) noexcept;
  ~Lease() { Close(); }

  Allocation& allocation() const { return *allocation_; }

  // The size of the tensor in its layout, were that in no texture. The allocation may be larger.
  int64_t bytes() const { return bytes_; }

 private:
  friend class internal::Contents;

  Lease(std::shared_ptr<internal::Contents> contents, Access access, int64_t bytes);
  void Close();

  std::shared_ptr<internal::Contents> contents_;
  std::shared_ptr<Allocation> allocation_;  // Set once BeginAccess has succeeded.
  int64_t bytes_;
  Access access_;
  std::thread::id opener_ = std::this_thread::get_id();
};

// Opens a tensor at any placement and shows only the lease: `tensor.Update<PlacementView>(where)`
// leaves it current there alone.
struct PlacementView {
  using Reader = Lease;
  using Writer = Lease;
  static Placement Locate(const Placement& placement) { return placement; }
};

}  // namespace weft

#endif  // WEFT_FORMATS_LEASE_H_
