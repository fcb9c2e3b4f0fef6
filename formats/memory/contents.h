// The coherence rules: which copies of a tensor are current, and when another is made.

#ifndef WEFT_FORMATS_MEMORY_CONTENTS_H_
#define WEFT_FORMATS_MEMORY_CONTENTS_H_

#include <memory>
#include <thread>

#include "absl/container/inlined_vector.h"
#include "absl/status/statusor.h"
#include "weft/formats/lease.h"
#include "weft/formats/storage.h"
#include "weft/framework/mutex.h"

namespace weft::internal {

// The elements that Tensor handles share. Every replica held is current; a stale one is dropped.
//
// Thread-safe. The lock covers bookkeeping only: no storage is called, and no allocation is
// destroyed, while it is held.
class Contents : public std::enable_shared_from_this<Contents> {
 public:
  // Not yet written. Host memory will come from `destination`, if there is one and it has any.
  explicit Contents(std::shared_ptr<Storage> destination = nullptr)
      : destination_(std::move(destination)) {}
  explicit Contents(Replica written) : replicas_(WithAliases(std::move(written))) {}

  enum class Writer { kNone, kInPlace, kExclusive };

  // Transfers the elements to `where` unless they are current there. Waits for an open writer,
  // unless it is of the `tolerated` kind.
  absl::StatusOr<Lease> Read(const TensorSpec& spec, const Placement& where,
                             Writer tolerated = Writer::kNone);

  // Starts the transfer that Read would need, without waiting for it to finish.
  absl::Status Prefetch(const TensorSpec& spec, const Placement& where);

  enum class Old { kDiscard, kPreserve };

  // Opens `handle` for writing at `where`, first pointing it at new contents if anything else can
  // see the present ones. After a failure, `handle` still reads as it did.
  static absl::StatusOr<Lease> Write(std::shared_ptr<Contents>& handle, const TensorSpec& spec,
                                     const Placement& where, Old old);

  // As Write, for a caller that cannot repoint its handle: fails if anything shares the contents.
  static absl::StatusOr<Lease> WriteInPlace(const std::shared_ptr<Contents>& handle,
                                            const TensorSpec& spec, const Placement& where);

  bool IsWritten() const;
  bool IsCurrent(const TensorSpec& spec, const Placement& where) const;
  // Whether a copy at `where` would have less precision than the elements have now.
  bool WouldNarrow(const Placement& where) const;

 private:
  friend class weft::Lease;

  using Replicas = absl::InlinedVector<Replica, 2>;
  using Made = absl::StatusOr<std::shared_ptr<Allocation>>;

  // That replica, and then those which are the same memory at other places.
  static Replicas WithAliases(Replica replica);

  // Registers a lease that has no allocation yet.
  absl::StatusOr<Lease> Enter(const TensorSpec& spec, Access access,
                              Writer tolerated = Writer::kNone);
  // Whether no writer is open, other than of the `tolerated` kind.
  bool IsFree(Writer tolerated) const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  // Waits for the open writer until IsFree. False if it is this thread, or stays open too long.
  bool AwaitWriter(Writer tolerated) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Leave(Access access, std::thread::id opener);
  // Gives the lease its allocation.
  absl::Status Open(Lease& lease, const TensorSpec& spec, const Replica& replica);

  // Whether another handle or a view can see the contents of `handle`.
  static absl::StatusOr<bool> IsShared(const std::shared_ptr<Contents>& handle);
  // What a writer may have: memory that nothing else sees, with the present elements if it asks.
  Made AllocationToWrite(const TensorSpec& spec, const Placement& where, Old old, bool shared);
  // Opens `allocation` for writing, as the only replica.
  absl::StatusOr<Lease> Overwrite(const TensorSpec& spec, const Placement& where,
                                  std::shared_ptr<Allocation> allocation);

  // The caller of these three holds a lease. The replica at `where`, made current if need be.
  absl::StatusOr<Replica> Fetch(const TensorSpec& spec, const Placement& where);
  // A replica from which one Transfer reaches `where`.
  absl::StatusOr<Replica> SourceFor(const TensorSpec& spec, const Placement& where);
  Made Transfer(TensorSpec spec, const Replica& source, const Placement& where);

  // BeginAccess, forgetting a replica whose transfer turns out to have failed.
  absl::Status Begin(const std::shared_ptr<Allocation>& allocation, Access access);

  const Replica* Find(const TensorSpec& spec, const Placement& where) const
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  Replicas CopyOfReplicas() const;

  const std::shared_ptr<Storage> destination_;
  mutable Mutex mutex_;
  CondVar changed_;
  Replicas replicas_ ABSL_GUARDED_BY(mutex_);  // The one that was written comes first.
  // Where some thread is starting a transfer to.
  absl::InlinedVector<Placement, 1> arriving_ ABSL_GUARDED_BY(mutex_);
  absl::InlinedVector<std::thread::id, 2> openers_ ABSL_GUARDED_BY(mutex_);  // One for each lease.
  Writer writer_ ABSL_GUARDED_BY(mutex_) = Writer::kNone;
};

}  // namespace weft::internal

#endif  // WEFT_FORMATS_MEMORY_CONTENTS_H_
