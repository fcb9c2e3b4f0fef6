// Where a tensor's elements can live. To add a place, implement Storage and Allocation and give
// them a view (see host_view.h); nothing else changes. A storage knows only how to copy:
// contents.cc decides when.

#ifndef WEFT_FORMATS_STORAGE_H_
#define WEFT_FORMATS_STORAGE_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "weft/formats/layout.h"

namespace weft {

enum class Access { kRead, kWrite };

struct Replica;

// Memory that holds one tensor. It may be used and destroyed on any thread, also after its storage.
class Allocation {
 public:
  virtual ~Allocation() = default;

  // These two bracket every view. BeginAccess orders the caller after work that is still in flight
  // on the memory, by waiting if it must; it fails if the work that was to fill the memory did.
  // EndAccess leaves whatever fence the next user needs. Reads may overlap one another.
  virtual absl::Status BeginAccess(Access /*access*/) { return absl::OkStatus(); }
  virtual void EndAccess(Access /*access*/) {}

  // If this is false, a writer gets other memory.
  virtual bool IsWritable() const { return true; }

  // For memory that serves several places at once: adds a replica for each of them.
  // They are current whenever this allocation is, and their accesses must be ordered with its own.
  virtual void AddAliases(std::vector<Replica>& /*aliases*/) const {}
};

// Memory that the CPU can address. Every allocation of the host storage is one.
class HostAllocation : public Allocation {
 public:
  static constexpr size_t kAlignment = 64;  // Of all but the application's own memory.

  virtual std::byte* data() const = 0;
};

class Storage;

// A storage, which stands for its device too, and a layout in it.
struct Placement {
  // Dense host memory.
  static const Placement& Host();

  bool on_host() const { return storage == Host().storage; }
  Placement With(const Layout& other) const { return {storage, other}; }

  friend bool operator==(const Placement&, const Placement&) = default;

  std::shared_ptr<Storage> storage;
  Layout layout;
};

// One copy of a tensor's elements.
struct Replica {
  Placement placement;
  std::shared_ptr<Allocation> allocation;
  Shape shape;  // The shape that the elements were laid out for.
};

// One kind of memory on one device. Thread-safe, and never called with a tensor's lock held. It
// fails on a layout that it does not have.
//
// Each transfer fills a new allocation, so a failure damages nothing. A transfer may still be
// running when its call returns, provided that the result's BeginAccess accounts for that. The
// source is open for reading during the call. Afterwards it may be overwritten, once its own
// BeginAccess has returned, but only if the result has been dropped or has begun an access.
class Storage {
 public:
  virtual ~Storage() = default;

  // As statistics and errors give it: "HOST", "GL_BUFFER".
  virtual std::string_view name() const = 0;

  // The contents are undefined.
  virtual absl::StatusOr<std::shared_ptr<Allocation>> Allocate(const TensorSpec& spec,
                                                               const Layout& layout) = 0;

  // From and to dense host memory: the route by which any storage reaches any other.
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

  // Dense host memory that Upload is quicker from, or null if there is none to spare.
  virtual std::shared_ptr<HostAllocation> AllocateForUpload(const TensorSpec& /*spec*/) {
    return nullptr;
  }
};

}  // namespace weft

#endif  // WEFT_FORMATS_STORAGE_H_
