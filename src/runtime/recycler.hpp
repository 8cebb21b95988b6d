#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <list>
#include <memory>
#include <mutex>

#include "core/element.hpp"

namespace clquilt::detail {

// Rounds a request up by at most an eighth, so that similar requests share blocks.
inline std::int64_t size_class(std::int64_t bytes) {
  const auto step = static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(bytes)) / 8);
  return round_up(bytes, std::max<std::int64_t>(step, 256));
}

// Idle blocks of memory that wait to be used again. Beyond the capacity, the oldest are freed. A block's
// destructor may wait for a device, so none runs under the lock.
template <class Block>
class Recycler {
 public:
  explicit Recycler(std::int64_t capacity) : capacity_(capacity) {}

  // The most recently used block of at least that many bytes, or null. It wastes less than half.
  std::unique_ptr<Block> take(std::int64_t bytes) { return take_between(bytes, 2 * bytes - 1); }
  std::unique_ptr<Block> take_exactly(std::int64_t bytes) { return take_between(bytes, bytes); }

  // Destructors call it, so it never throws.
  void put(std::unique_ptr<Block> block) noexcept {
    if (block->bytes() > capacity_) return;  // it would only push the others out
    std::list<std::unique_ptr<Block>> surplus;
    const std::lock_guard lock(mutex_);
    try {
      idle_.push_front(std::move(block));
    } catch (const std::bad_alloc&) {
      return;  // the block is freed instead
    }
    bytes_ += idle_.front()->bytes();
    while (bytes_ > capacity_ || idle_.size() > max_blocks) {
      bytes_ -= idle_.back()->bytes();
      surplus.splice(surplus.end(), idle_, std::prev(idle_.end()));
    }
  }

  // Frees the oldest block. False if there is none.
  bool free_one() {
    std::unique_ptr<Block> oldest;
    const std::lock_guard lock(mutex_);
    if (!idle_.empty()) oldest = remove(std::prev(idle_.end()));
    return oldest != nullptr;
  }

 private:
  static constexpr std::size_t max_blocks = 256;

  std::unique_ptr<Block> take_between(std::int64_t least, std::int64_t most) {
    const std::lock_guard lock(mutex_);
    const auto found = std::ranges::find_if(
        idle_, [&](const auto& block) { return block->bytes() >= least && block->bytes() <= most; });
    return found == idle_.end() ? nullptr : remove(found);
  }

  std::unique_ptr<Block> remove(typename std::list<std::unique_ptr<Block>>::iterator position) {
    auto block = std::move(*position);
    idle_.erase(position);
    bytes_ -= block->bytes();
    return block;
  }

  std::mutex mutex_;
  std::list<std::unique_ptr<Block>> idle_;
  std::int64_t bytes_ = 0;
  std::int64_t capacity_;
};

}  // namespace clquilt::detail
