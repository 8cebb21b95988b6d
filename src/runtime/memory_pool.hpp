#pragma once

#include <atomic>
#include <functional>
#include <memory>

#include "runtime/buffer.hpp"
#include "runtime/properties.hpp"
#include "runtime/recycler.hpp"

namespace clquilt::detail {

// All of one device's memory: it counts, enforces the limit, and reuses tile and scratch buffers.
class MemoryPool {
 public:
  MemoryPool(cl_context context, const DeviceName& name, const DeviceProperties& device,
             std::int64_t memory_limit);

  // The smaller of the device's memory and the user's limit.
  std::int64_t limit() const { return limit_; }
  std::int64_t max_allocation() const { return max_allocation_; }
  // What each of the caches above and in this pool may hold.
  std::int64_t cache_capacity() const { return cache_capacity_; }
  std::int64_t live() const { return live_; }
  std::int64_t peak() const { return peak_; }

  // Both free cached memory as needed, and throw a Fault of kind out_of_memory if that is not enough.
  std::shared_ptr<Buffer> allocate(std::int64_t bytes, Purpose purpose);
  Charge charge(std::int64_t bytes);

  void free_caches();
  // `evict` drops one cached item that holds a buffer of this pool, or returns false.
  void set_evictor(std::function<bool()> evict) { evict_ = std::move(evict); }

 private:
  std::unique_ptr<Buffer> create(std::int64_t bytes, Purpose purpose);
  bool free_one();

  cl_context context_;
  const DeviceName& name_;
  std::int64_t limit_;
  std::int64_t max_allocation_;
  std::int64_t cache_capacity_;
  std::atomic<std::int64_t> live_{0};
  std::atomic<std::int64_t> peak_{0};
  std::function<bool()> evict_;
  // Scratch comes back while its kernels are still queued. As a tile, it would make a transfer wait for them.
  Recycler<Buffer> idle_tiles_;
  Recycler<Buffer> idle_scratch_;
};

}  // namespace clquilt::detail
