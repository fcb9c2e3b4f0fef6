// Reuse of memory that is slow to obtain.

#ifndef WEFT_FORMATS_MEMORY_POOL_H_
#define WEFT_FORMATS_MEMORY_POOL_H_

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "weft/framework/mutex.h"
#include "weft/framework/status.h"

namespace weft::internal {

// Rounds a size up, by at most an eighth or to 64 bytes, so that similar sizes share blocks.
inline int64_t SizeClass(int64_t bytes) {
  const int64_t step = std::max<int64_t>(64, std::bit_floor(static_cast<uint64_t>(bytes)) / 8);
  return std::max<int64_t>(step, (bytes + step - 1) / step * step);
}

// Lends blocks, and keeps those that come back up to a budget, dropping the longest unused first.
// Thread-safe. A block may outlive the pool. None is made or destroyed with the pool's lock held.
template <typename Block, typename Key = int64_t>
class Pool {
 public:
  // With this many idle blocks of a kind still busy, the oldest is lent rather than another made.
  // That bounds how far the host runs ahead of a device.
  static constexpr int kMaxBusy = 3;

  explicit Pool(int64_t idle_budget) : shelf_(std::make_shared<Shelf>(idle_budget)) {}

  // An idle block with that key, preferring one that is not `busy(block)`, or else a new one from
  // `make()`, which returns StatusOr<unique_ptr<Block>>.
  template <typename Make, typename Busy>
  absl::StatusOr<std::shared_ptr<Block>> Take(const Key& key, int64_t bytes, Make make, Busy busy) {
    std::unique_ptr<Block> block = shelf_->Remove(key, busy);
    if (block == nullptr) {
      absl::StatusOr<std::unique_ptr<Block>> made = make();
      if (absl::IsResourceExhausted(made.status()) && Clear()) made = make();
      WEFT_ASSIGN_OR_RETURN(block, std::move(made));
    }
    return std::shared_ptr<Block>(block.release(),
                                  [home = std::weak_ptr(shelf_), key, bytes](Block* returned) {
                                    Idle idle = {key, bytes, std::unique_ptr<Block>(returned)};
                                    if (const std::shared_ptr<Shelf> shelf = home.lock())
                                      shelf->Add(std::move(idle));
                                  });
  }

  // Drops the idle blocks. Returns whether there were any.
  bool Clear() { return shelf_->Clear(); }

 private:
  struct Idle {
    Key key;
    int64_t bytes;
    std::unique_ptr<Block> block;
  };

  class Shelf {
   public:
    explicit Shelf(int64_t budget) : budget_(budget) {}

    // Newest first, since that is the likeliest to be in a cache.
    template <typename Busy>
    std::unique_ptr<Block> Remove(const Key& key, Busy busy) {
      const MutexLock lock(mutex_);
      int busy_count = 0;
      auto oldest = idle_.end();
      for (auto idle = idle_.end(); idle != idle_.begin();) {
        if (!((--idle)->key == key)) continue;
        if (!busy(*idle->block)) return Erase(idle);
        ++busy_count;
        oldest = idle;
      }
      return busy_count >= kMaxBusy ? Erase(oldest) : nullptr;
    }

    void Add(Idle idle) {
      if (idle.bytes > budget_) return;
      std::vector<std::unique_ptr<Block>> dropped;
      const MutexLock lock(mutex_);
      bytes_ += idle.bytes;
      idle_.push_back(std::move(idle));
      while (bytes_ > budget_ || idle_.size() > kMaxIdleBlocks) {
        dropped.push_back(Erase(idle_.begin()));
      }
    }

    bool Clear() {
      std::vector<Idle> dropped;
      const MutexLock lock(mutex_);
      dropped.swap(idle_);
      bytes_ = 0;
      return !dropped.empty();
    }

   private:
    static constexpr size_t kMaxIdleBlocks = 128;  // Keeps the search short.

    std::unique_ptr<Block> Erase(typename std::vector<Idle>::iterator idle)
        ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
      std::unique_ptr<Block> block = std::move(idle->block);
      bytes_ -= idle->bytes;
      idle_.erase(idle);
      return block;
    }

    const int64_t budget_;
    Mutex mutex_;
    std::vector<Idle> idle_ ABSL_GUARDED_BY(mutex_);  // Oldest first.
    int64_t bytes_ ABSL_GUARDED_BY(mutex_) = 0;
  };

  const std::shared_ptr<Shelf> shelf_;
};

}  // namespace weft::internal

#endif  // WEFT_FORMATS_MEMORY_POOL_H_
