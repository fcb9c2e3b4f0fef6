// Where a tensor's elements can live. To add a place, implement Storage and Allocation and give
// them a view (see host_view.h); nothing else changes. A storage knows only how to copy:
// contents.cc decides when.

#ifndef WEFT_FORMATS_STORAGE_H_
#define WEFT_FORMATS_STORAGE_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "weft/formats/element_type.h"
#include "weft/formats/shape.h"

namespace weft {

// The logical form of a tensor, already checked.
struct TensorSpec {
  ElementType type = ElementType::kNone;
  Shape shape;
  int64_t bytes = 0;  // Of the dense elements.
};

// How elements are arranged within an allocation.
struct Layout {
  enum class Kind {
    kDense,  // Row-major, with no padding.
  };

  Kind kind = Kind::kDense;

  friend bool operator==(const Layout&, const Layout&) = default;
};

enum class Access { kRead, kWrite };

// Memory that holds one tensor. It may be used and destroyed on any thread, also after its storage.
class Allocation {
 public:
  virtual ~Allocation() = default;

  // These two bracket every view. BeginAccess orders the caller after work that is still in flight
  // on the memory, by waiting if it must; it fails if the work that was to fill the memory did.
  // EndAccess leaves whatever fence the next user needs. Reads may overlap one another.
  virtual absl::Status BeginAccess(Access /*access*/) { return absl::OkStatus(); }
  virtual void EndAccess(Access /*access*/) {}
};

// Memory that the CPU can address. Every allocation of the host storage is one.
class HostAllocation : public Allocation {
 public:
  static constexpr size_t kAlignment = 64;

  virtual std::byte* data() const = 0;
};

class Storage;

// A storage, which stands for its device too, and a layout in it.
struct Placement {
  // Dense host memory.
  static const Placement& Host();

  bool on_host() const { return storage == Host().storage; }

  friend bool operator==(const Placement&, const Placement&) = default;

  std::shared_ptr<Storage> storage;
  Layout layout;
};

// One copy of a tensor's elements.
struct Replica {
  Placement placement;
  std::shared_ptr<Allocation> allocation;
};

// One kind of memory on one device. Thread-safe, and never called with a tensor's lock held.
//
// Each transfer fills a new allocation, so a failure damages nothing. A transfer may still be
// running when its call returns, provided that the result's BeginAccess accounts for that and that
// the source can be overwritten or dropped safely. The source is open for reading during the call.
class Storage {
 public:
  virtual ~Storage() = default;

  // As statistics and errors give it: "HOST", "GL_BUFFER".
  virtual std::string_view name() const = 0;

  // The contents are undefined.
  virtual absl::StatusOr<std::shared_ptr<Allocation>> Allocate(const TensorSpec& spec,
                                                               const Layout& layout) = 0;

  // To and from dense host memory: the route by which any storage reaches any other.
  virtual absl::StatusOr<std::shared_ptr<Allocation>> Upload(const TensorSpec& spec,
                                                             const HostAllocation& source,
                                                             const Layout& layout) = 0;
  virtual absl::StatusOr<std::shared_ptr<HostAllocation>> Download(const TensorSpec& spec,
                                                                   const Replica& source) = 0;

  // Copies without passing through the host, from a storage that CanCopyFrom accepts.
  virtual absl::StatusOr<std::shared_ptr<Allocation>> Copy(const TensorSpec& spec,
                                                           const Replica& source,
                                                           const Layout& layout) = 0;
  virtual bool CanCopyFrom(const Storage& source) const { return &source == this; }

  // True on a thread that this storage needs in order to serve other threads, such as a GL
  // context's. That thread is never made to wait for their transfers.
  virtual bool OwnsCurrentThread() const { return false; }
};

}  // namespace weft

#endif  // WEFT_FORMATS_STORAGE_H_
