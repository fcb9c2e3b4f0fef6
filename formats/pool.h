// Reuse of memory that is slow to obtain.

#ifndef WEFT_FORMATS_POOL_H_
#define WEFT_FORMATS_POOL_H_

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "weft/framework/status.h"

namespace weft::internal {

// Rounds a size up, by at most an eighth or to 64 bytes, so that similar sizes share blocks.
inline int64_t SizeClass(int64_t bytes) {
  const int64_t step = std::max<int64_t>(64, std::bit_floor(static_cast<uint64_t>(bytes)) / 8);
  return std::max<int64_t>(step, (bytes + step - 1) / step * step);
}

// Lends blocks, and keeps those that come back up to a budget, dropping the longest unused first.
// Thread-safe. A block may outlive the pool. None is made or destroyed with the pool's lock held.
template <typename Block>
class Pool {
 public:
  explicit Pool(int64_t idle_budget) : shelf_(std::make_shared<Shelf>(idle_budget)) {}

  // An idle block of exactly `bytes` for which `usable(block)` holds, or else a new one from
  // `make()`, which returns StatusOr<unique_ptr<Block>>.
  template <typename Make, typename Usable>
  absl::StatusOr<std::shared_ptr<Block>> Take(int64_t bytes, Make make, Usable usable) {
    std::unique_ptr<Block> block = shelf_->Remove(bytes, usable);
    if (block == nullptr) {
      absl::StatusOr<std::unique_ptr<Block>> made = make();
      if (absl::IsResourceExhausted(made.status()) && shelf_->Clear()) made = make();
      WEFT_ASSIGN_OR_RETURN(block, std::move(made));
    }
    return std::shared_ptr<Block>(block.release(), [home = std::weak_ptr(shelf_), bytes](Block* b) {
      std::unique_ptr<Block> returned(b);
      if (const std::shared_ptr<Shelf> shelf = home.lock()) shelf->Add(bytes, std::move(returned));
    });
  }

  template <typename Make>
  absl::StatusOr<std::shared_ptr<Block>> Take(int64_t bytes, Make make) {
    return Take(bytes, make, [](const Block&) { return true; });
  }

 private:
  class Shelf {
   public:
    explicit Shelf(int64_t budget) : budget_(budget) {}

    // The newest match, which is the likeliest to be in a cache.
    template <typename Usable>
    std::unique_ptr<Block> Remove(int64_t bytes, Usable usable) {
      const std::lock_guard lock(mutex_);
      const auto found = std::find_if(idle_.rbegin(), idle_.rend(), [&](const Idle& idle) {
        return idle.bytes == bytes && usable(*idle.block);
      });
      if (found == idle_.rend()) return nullptr;
      std::unique_ptr<Block> block = std::move(found->block);
      idle_.erase(std::next(found).base());
      bytes_ -= bytes;
      return block;
    }

    void Add(int64_t bytes, std::unique_ptr<Block> block) {
      if (bytes > budget_) return;
      std::vector<Idle> dropped;
      const std::lock_guard lock(mutex_);
      idle_.push_back({bytes, std::move(block)});
      bytes_ += bytes;
      while (bytes_ > budget_ || idle_.size() > kMaxIdleBlocks) {
        bytes_ -= idle_.front().bytes;
        dropped.push_back(std::move(idle_.front()));
        idle_.erase(idle_.begin());
      }
    }

    // Returns whether that freed anything.
    bool Clear() {
      std::vector<Idle> dropped;
      const std::lock_guard lock(mutex_);
      dropped.swap(idle_);
      bytes_ = 0;
      return !dropped.empty();
    }

   private:
    struct Idle {
      int64_t bytes;
      std::unique_ptr<Block> block;
    };

    static constexpr size_t kMaxIdleBlocks = 128;  // Keeps the search short.

    const int64_t budget_;
    std::mutex mutex_;
    std::vector<Idle> idle_;  // Oldest first.
    int64_t bytes_ = 0;
  };

  const std::shared_ptr<Shelf> shelf_;
};

}  // namespace weft::internal

#endif  // WEFT_FORMATS_POOL_H_
