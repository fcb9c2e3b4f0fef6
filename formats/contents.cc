#include "weft/formats/contents.h"

#include <algorithm>
#include <chrono>
#include <utility>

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

absl::StatusOr<Lease> Contents::Read(const TensorSpec& spec, const Placement& where) {
  WEFT_ASSIGN_OR_RETURN(Lease lease, Enter(spec, Access::kRead));
  WEFT_ASSIGN_OR_RETURN(std::shared_ptr<Allocation> allocation, Fetch(spec, where));
  WEFT_RETURN_IF_ERROR(Begin(allocation, Access::kRead));
  lease.allocation_ = std::move(allocation);
  return lease;
}

absl::Status Contents::Prefetch(const TensorSpec& spec, const Placement& where) {
  WEFT_ASSIGN_OR_RETURN(const Lease lease, Enter(spec, Access::kRead));
  return Fetch(spec, where).status();
}

absl::StatusOr<Lease> Contents::Write(std::shared_ptr<Contents>& handle, const TensorSpec& spec,
                                      const Placement& where, Old old) {
  WEFT_ASSIGN_OR_RETURN(const bool shared, IsShared(handle));
  std::shared_ptr<Allocation> allocation;
  if (old == Old::kPreserve && shared) {
    WEFT_ASSIGN_OR_RETURN(allocation, handle->Duplicate(spec, where));
  } else if (!shared && (old == Old::kPreserve || handle->IsCurrent(where))) {
    WEFT_ASSIGN_OR_RETURN(const Lease lease, handle->Enter(spec, Access::kRead));
    WEFT_ASSIGN_OR_RETURN(allocation, handle->Fetch(spec, where));
  } else {
    WEFT_ASSIGN_OR_RETURN(allocation, where.storage->Allocate(spec, where.layout));
  }
  if (!shared) return handle->Overwrite(spec, where, std::move(allocation));

  auto detached = std::make_shared<Contents>();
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
  Lock lock(handle->mutex_);
  const bool written = !handle->replicas_.empty();
  lock.unlock();
  WEFT_ASSIGN_OR_RETURN(
      std::shared_ptr<Allocation> allocation,
      written ? handle->Fetch(spec, where) : where.storage->Allocate(spec, where.layout));
  return handle->Overwrite(spec, where, std::move(allocation));
}

bool Contents::IsCurrent(const Placement& where) const {
  const Lock lock(mutex_);
  return Find(where) != nullptr;
}

absl::StatusOr<Lease> Contents::Enter(const TensorSpec& spec, Access access) {
  const std::thread::id self = std::this_thread::get_id();
  Lock lock(mutex_);
  if (writing_ && (openers_.front() == self ||
                   !changed_.wait_for(lock, kWriterPatience, [this] { return !writing_; }))) {
    return FailedPrecondition() << "cannot use a tensor while a write view of it is open";
  }
  if (access == Access::kRead && replicas_.empty()) {
    return FailedPrecondition() << "cannot read a " << spec.type << " " << spec.shape
                                << " tensor that was never written";
  }
  writing_ = access == Access::kWrite;
  openers_.push_back(self);
  return Lease(shared_from_this(), access, spec.bytes);
}

void Contents::Leave(Access access, std::thread::id opener) {
  const Lock lock(mutex_);
  openers_.erase(absl::c_find(openers_, opener));
  if (access == Access::kWrite) {
    writing_ = false;
    changed_.notify_all();
  }
}

absl::StatusOr<bool> Contents::IsShared(const std::shared_ptr<Contents>& handle) {
  const Lock lock(handle->mutex_);
  const size_t others = handle.use_count() - 1;
  if (others == handle->openers_.size() &&
      absl::c_linear_search(handle->openers_, std::this_thread::get_id())) {
    return FailedPrecondition() << "cannot write to a tensor while this thread holds a view of it";
  }
  return others > 0;
}

absl::StatusOr<Lease> Contents::Overwrite(const TensorSpec& spec, const Placement& where,
                                          std::shared_ptr<Allocation> allocation) {
  WEFT_ASSIGN_OR_RETURN(Lease lease, Enter(spec, Access::kWrite));
  WEFT_RETURN_IF_ERROR(Begin(allocation, Access::kWrite));
  lease.allocation_ = allocation;
  Replicas swapped = {Replica{where, std::move(allocation)}};
  const Lock lock(mutex_);
  replicas_.swap(swapped);
  return lease;
}

absl::StatusOr<std::shared_ptr<Allocation>> Contents::Duplicate(const TensorSpec& spec,
                                                                const Placement& where) {
  WEFT_ASSIGN_OR_RETURN(const Lease lease, Read(spec, where));
  return where.storage->Copy(spec, {where, lease.allocation_}, where.layout);
}

absl::StatusOr<std::shared_ptr<Allocation>> Contents::Fetch(const TensorSpec& spec,
                                                            const Placement& where) {
  Lock lock(mutex_);
  if (std::shared_ptr<Allocation> current = Find(where)) return current;
  std::optional<Replica> source = DirectSource(where);
  lock.unlock();
  if (!source.has_value()) {
    WEFT_ASSIGN_OR_RETURN(std::shared_ptr<Allocation> host, Fetch(spec, Placement::Host()));
    source = Replica{Placement::Host(), std::move(host)};
  }

  // Readers that want the same place share one transfer, unless the thread that began it may
  // itself be waiting for this one.
  const bool may_wait =
      !where.storage->OwnsCurrentThread() && !source->placement.storage->OwnsCurrentThread();
  lock.lock();
  if (may_wait) changed_.wait(lock, [&] { return !absl::c_linear_search(arriving_, where); });
  if (std::shared_ptr<Allocation> current = Find(where)) {
    lock.unlock();
    return current;
  }
  arriving_.push_back(where);
  lock.unlock();
  const absl::Cleanup arrived = [&] {
    const Lock relock(mutex_);
    arriving_.erase(absl::c_find(arriving_, where));
    changed_.notify_all();
  };

  WEFT_ASSIGN_OR_RETURN(const std::shared_ptr<Allocation> made, Transfer(spec, *source, where));
  const Lock relock(mutex_);
  if (Find(where) == nullptr) replicas_.push_back({where, made});
  return Find(where);
}

absl::StatusOr<std::shared_ptr<Allocation>> Contents::Transfer(const TensorSpec& spec,
                                                               const Replica& source,
                                                               const Placement& where) {
  WEFT_RETURN_IF_ERROR(Begin(source.allocation, Access::kRead));
  const absl::Cleanup end = [&] { source.allocation->EndAccess(Access::kRead); };
  Storage& from = *source.placement.storage;
  Storage& to = *where.storage;
  absl::StatusOr<std::shared_ptr<Allocation>> made;
  if (to.CanCopyFrom(from)) {
    made = to.Copy(spec, source, where.layout);
  } else if (where.on_host()) {
    made = from.Download(spec, source);
  } else {
    made = to.Upload(spec, static_cast<const HostAllocation&>(*source.allocation), where.layout);
  }
  WEFT_RETURN_IF_ERROR(made.status()) << "copying a " << spec.type << " " << spec.shape
                                      << " tensor from " << from.name() << " to " << to.name();
  return made;
}

absl::Status Contents::Begin(const std::shared_ptr<Allocation>& allocation, Access access) {
  absl::Status status = allocation->BeginAccess(access);
  if (status.ok()) return status;
  Replica failed;
  const Lock lock(mutex_);
  const auto found = absl::c_find_if(
      replicas_, [&](const Replica& replica) { return replica.allocation == allocation; });
  // The written replica stays: it is the source of any second attempt.
  if (found != replicas_.end() && found != replicas_.begin()) {
    failed = std::move(*found);
    replicas_.erase(found);
  }
  return status;
}

std::shared_ptr<Allocation> Contents::Find(const Placement& where) const {
  for (const Replica& replica : replicas_) {
    if (replica.placement == where) return replica.allocation;
  }
  return nullptr;
}

std::optional<Replica> Contents::DirectSource(const Placement& where) const {
  for (const Replica& replica : replicas_) {
    if (where.storage->CanCopyFrom(*replica.placement.storage)) return replica;
  }
  if (where == Placement::Host()) return replicas_.front();
  return std::nullopt;
}

}  // namespace internal
}  // namespace weft
