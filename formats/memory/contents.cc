#include "weft/formats/memory/contents.h"

#include <chrono>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/cleanup/cleanup.h"
#include "weft/framework/status.h"

namespace weft {

Lease::Lease(std::shared_ptr<internal::Contents> contents, Access access, int64_t bytes)
    : contents_(std::move(contents)), bytes_(bytes), access_(access) {}

Lease& Lease::operator=(Lease&& other) noexcept {
  Close();
  contents_ = std::move(other.contents_);
  allocation_ = std::move(other.allocation_);
  bytes_ = other.bytes_;
  access_ = other.access_;
  opener_ = other.opener_;
  return *this;
}

void Lease::Close() {
  if (allocation_ != nullptr) std::exchange(allocation_, nullptr)->EndAccess(access_);
  if (contents_ != nullptr) std::exchange(contents_, nullptr)->Leave(access_, opener_);
}

namespace internal {
namespace {

// A producer may send a tensor just before its write view goes out of scope. One that keeps the
// view open gets an error rather than a hang.
constexpr std::chrono::seconds kWriterPatience(5);

}  // namespace

absl::StatusOr<Lease> Contents::Read(const TensorSpec& spec, const Placement& where,
                                     Writer tolerated) {
  WEFT_ASSIGN_OR_RETURN(Lease lease, Enter(spec, Access::kRead, tolerated));
  WEFT_ASSIGN_OR_RETURN(const Replica replica, Fetch(spec, where));
  WEFT_RETURN_IF_ERROR(Open(lease, spec, replica));
  return lease;
}

absl::Status Contents::Prefetch(const TensorSpec& spec, const Placement& where) {
  WEFT_ASSIGN_OR_RETURN(const Lease lease, Enter(spec, Access::kRead));
  return Fetch(spec, where).status();
}

absl::StatusOr<Lease> Contents::Write(std::shared_ptr<Contents>& handle, const TensorSpec& spec,
                                      const Placement& where, Old old) {
  WEFT_ASSIGN_OR_RETURN(const bool shared, IsShared(handle));
  WEFT_ASSIGN_OR_RETURN(std::shared_ptr<Allocation> allocation,
                        handle->AllocationToWrite(spec, where, old, shared));
  if (!shared) return handle->Overwrite(spec, where, std::move(allocation));

  auto detached = std::make_shared<Contents>(handle->destination_);
  WEFT_ASSIGN_OR_RETURN(Lease lease, detached->Overwrite(spec, where, std::move(allocation)));
  handle = std::move(detached);
  return lease;
}

absl::StatusOr<Lease> Contents::WriteInPlace(const std::shared_ptr<Contents>& handle,
                                             const TensorSpec& spec, const Placement& where) {
  WEFT_ASSIGN_OR_RETURN(const bool shared, IsShared(handle));
  if (shared) {
    return FailedPrecondition() << "cannot write in place to a tensor whose contents another "
                                   "handle shares; use Write or Update on a mutable Tensor";
  }
  const Old old = handle->IsWritten() ? Old::kPreserve : Old::kDiscard;
  WEFT_ASSIGN_OR_RETURN(std::shared_ptr<Allocation> allocation,
                        handle->AllocationToWrite(spec, where, old, /*shared=*/false));
  WEFT_ASSIGN_OR_RETURN(Lease lease, handle->Overwrite(spec, where, std::move(allocation)));
  const MutexLock lock(handle->mutex_);
  handle->writer_ = Writer::kInPlace;
  return lease;
}

bool Contents::IsWritten() const {
  const MutexLock lock(mutex_);
  return !replicas_.empty();
}

bool Contents::IsCurrent(const TensorSpec& spec, const Placement& where) const {
  const MutexLock lock(mutex_);
  return Find(spec, where) != nullptr;
}

bool Contents::WouldNarrow(const Placement& where) const {
  if (!where.layout.half_precision) return false;
  const MutexLock lock(mutex_);
  return !replicas_.empty() && !replicas_.front().placement.layout.half_precision;
}

Contents::Replicas Contents::WithAliases(Replica replica) {
  std::vector<Replica> aliases;
  replica.allocation->AddAliases(aliases);
  Replicas all;
  all.push_back(std::move(replica));
  for (Replica& alias : aliases) {
    if (alias.placement != all.front().placement) all.push_back(std::move(alias));
  }
  return all;
}

absl::StatusOr<Lease> Contents::Enter(const TensorSpec& spec, Access access, Writer tolerated) {
  const std::thread::id self = std::this_thread::get_id();
  const MutexLock lock(mutex_);
  if (!IsFree(tolerated) && !AwaitWriter(tolerated)) {
    return FailedPrecondition() << "cannot use a tensor while a write view of it is open";
  }
  if (access == Access::kRead && replicas_.empty()) {
    return FailedPrecondition() << "cannot read a " << spec.type << " " << spec.shape
                                << " tensor that was never written";
  }
  if (access == Access::kWrite && !openers_.empty()) {
    return FailedPrecondition() << "cannot write to a tensor while another thread reads it";
  }
  if (access == Access::kWrite) writer_ = Writer::kExclusive;
  openers_.push_back(self);
  return Lease(shared_from_this(), access, spec.bytes);
}

bool Contents::IsFree(Writer tolerated) const {
  return writer_ == Writer::kNone || writer_ == tolerated;
}

bool Contents::AwaitWriter(Writer tolerated) {
  if (openers_.front() == std::this_thread::get_id()) return false;
  const auto deadline = std::chrono::steady_clock::now() + kWriterPatience;
  while (!IsFree(tolerated)) {
    if (!changed_.WaitUntil(mutex_, deadline)) return IsFree(tolerated);
  }
  return true;
}

void Contents::Leave(Access access, std::thread::id opener) {
  const MutexLock lock(mutex_);
  openers_.erase(absl::c_find(openers_, opener));
  if (access == Access::kWrite) {
    writer_ = Writer::kNone;
    changed_.NotifyAll();
  }
}

absl::Status Contents::Open(Lease& lease, const TensorSpec& spec, const Replica& replica) {
  if (replica.placement.layout != Layout()) {
    WEFT_ASSIGN_OR_RETURN(const Footprint footprint, FootprintOf(spec, replica.placement.layout));
    lease.bytes_ = footprint.bytes;
  }
  WEFT_RETURN_IF_ERROR(Begin(replica.allocation, lease.access_));
  lease.allocation_ = replica.allocation;
  return absl::OkStatus();
}

absl::StatusOr<bool> Contents::IsShared(const std::shared_ptr<Contents>& handle) {
  const MutexLock lock(handle->mutex_);
  const size_t others = handle.use_count() - 1;
  if (others == handle->openers_.size() &&
      absl::c_linear_search(handle->openers_, std::this_thread::get_id())) {
    return FailedPrecondition()
           << "cannot write to a tensor while a view that this thread opened is still open";
  }
  return others > 0;
}

Contents::Made Contents::AllocationToWrite(const TensorSpec& spec, const Placement& where, Old old,
                                           bool shared) {
  if (!shared) {
    std::shared_ptr<Allocation> own;
    {
      const MutexLock lock(mutex_);
      if (const Replica* current = Find(spec, where)) own = current->allocation;
    }
    if (own != nullptr && own->IsWritable()) return own;
  }
  if (old == Old::kPreserve) {
    WEFT_ASSIGN_OR_RETURN(const Lease lease, Enter(spec, Access::kRead));
    WEFT_ASSIGN_OR_RETURN(const Replica source, SourceFor(spec, where));
    return Transfer(spec, source, where);
  }
  if (destination_ != nullptr && where == Placement::Host()) {
    if (std::shared_ptr<Allocation> pinned = destination_->AllocateForUpload(spec)) return pinned;
  }
  return where.storage->Allocate(spec, where.layout);
}

absl::StatusOr<Lease> Contents::Overwrite(const TensorSpec& spec, const Placement& where,
                                          std::shared_ptr<Allocation> allocation) {
  Replicas swapped = WithAliases({where, std::move(allocation), spec.shape});
  WEFT_ASSIGN_OR_RETURN(Lease lease, Enter(spec, Access::kWrite));
  WEFT_RETURN_IF_ERROR(Open(lease, spec, swapped.front()));
  const MutexLock lock(mutex_);
  replicas_.swap(swapped);
  return lease;
}

absl::StatusOr<Replica> Contents::Fetch(const TensorSpec& spec, const Placement& where) {
  {
    const MutexLock lock(mutex_);
    if (const Replica* current = Find(spec, where)) return *current;
  }
  if (WouldNarrow(where)) {
    return FailedPrecondition() << "reading a float32 tensor in half precision would change its "
                                   "elements; WithHome makes such a tensor";
  }
  WEFT_ASSIGN_OR_RETURN(const Replica source, SourceFor(spec, where));

  {
    // Readers that want the same place share one transfer.
    const MutexLock lock(mutex_);
    while (absl::c_linear_search(arriving_, where)) changed_.Wait(mutex_);
    if (const Replica* current = Find(spec, where)) return *current;
    arriving_.push_back(where);
  }
  const absl::Cleanup arrived = [&] {
    const MutexLock lock(mutex_);
    arriving_.erase(absl::c_find(arriving_, where));
    changed_.NotifyAll();
  };
  WEFT_ASSIGN_OR_RETURN(std::shared_ptr<Allocation> made, Transfer(spec, source, where));
  const Replicas added = WithAliases({where, std::move(made), spec.shape});
  const MutexLock lock(mutex_);
  replicas_.insert(replicas_.end(), added.begin(), added.end());
  return added.front();
}

absl::StatusOr<Replica> Contents::SourceFor(const TensorSpec& spec, const Placement& where) {
  const Replicas replicas = CopyOfReplicas();
  const auto is_direct = [&](const Replica& replica) {
    return where.storage->CanCopyFrom(*replica.placement.storage);
  };
  const auto source = absl::c_find_if(replicas, is_direct);
  if (source == replicas.end()) {
    if (where == Placement::Host()) return replicas.front();
    return Fetch(spec, Placement::Host());
  }
  // One transfer lays the elements out for one shape.
  if (source->shape != spec.shape && source->placement.layout.DependsOnShape() &&
      where.layout.DependsOnShape()) {
    return Fetch(spec, source->placement.With({}));
  }
  return *source;
}

Contents::Made Contents::Transfer(TensorSpec spec, const Replica& source, const Placement& where) {
  if (source.placement.layout.DependsOnShape()) spec.shape = source.shape;
  WEFT_RETURN_IF_ERROR(Begin(source.allocation, Access::kRead));
  const absl::Cleanup end = [&] { source.allocation->EndAccess(Access::kRead); };
  Storage& from = *source.placement.storage;
  Storage& to = *where.storage;
  Made made;
  if (to.CanCopyFrom(from)) {
    made = to.Copy(spec, source, where.layout);
  } else if (where.on_host()) {
    made = from.Download(spec, source);
  } else {
    made = to.Upload(spec, static_cast<const HostAllocation&>(*source.allocation), where.layout);
  }
  WEFT_RETURN_IF_ERROR(made.status()) << "copying " << spec.type << " " << spec.shape << " from "
                                      << from.name() << " to " << to.name();
  return made;
}

absl::Status Contents::Begin(const std::shared_ptr<Allocation>& allocation, Access access) {
  absl::Status status = allocation->BeginAccess(access);
  if (status.ok()) return status;
  Replica failed;
  const MutexLock lock(mutex_);
  const auto found = absl::c_find_if(
      replicas_, [&](const Replica& replica) { return replica.allocation == allocation; });
  // The written replica stays: it is the source of any second attempt.
  if (found != replicas_.end() && found != replicas_.begin()) {
    failed = std::move(*found);
    replicas_.erase(found);
  }
  return status;
}

const Replica* Contents::Find(const TensorSpec& spec, const Placement& where) const {
  for (const Replica& replica : replicas_) {
    if (replica.placement != where) continue;
    if (!where.layout.DependsOnShape() || replica.shape == spec.shape) return &replica;
  }
  return nullptr;
}

Contents::Replicas Contents::CopyOfReplicas() const {
  const MutexLock lock(mutex_);
  return replicas_;
}

}  // namespace internal
}  // namespace weft
