#pragma once

#include <atomic>
#include <functional>
#include <memory>

#include "runtime/buffer.hpp"
#include "runtime/properties.hpp"
#include "runtime/recycler.hpp"

namespace clquilt::detail {

struct MemoryBudget {
  std::int64_t limit = 0;         // the user's, or 0
  std::int64_t host_sharers = 1;  // devices of the context whose memory is the host's
};

// All of one device's memory: it counts, enforces the limit, and reuses buffers.
class MemoryPool {
 public:
  MemoryPool(cl_context context, const DeviceName& name, const DeviceProperties& device, MemoryBudget budget);

  // The smaller of the device's memory and the user's limit.
  std::int64_t limit() const { return limit_; }
  bool has_user_limit() const { return has_user_limit_; }
  std::int64_t max_allocation() const { return max_allocation_; }
  // What tiles, replicas and scratch may take together, beside the matrices that exist now, or beside that
  // many bytes of them. Caches give way to keep to it, but a request beyond it fails only at the limit.
  std::int64_t workspace() const { return workspace_beside(stored_); }
  std::int64_t workspace_beside(std::int64_t stored) const;
  std::int64_t stored() const { return stored_; }
  std::int64_t live() const { return live_; }
  std::int64_t peak() const { return peak_; }

  // Both free cached memory as needed, and throw a Fault of kind out_of_memory if that is not enough.
  std::shared_ptr<Buffer> allocate(std::int64_t bytes, Purpose purpose);
  Charge charge(std::int64_t bytes, Purpose purpose = Purpose::tile);

  void free_caches();
  // `evict` drops one cached item that holds a buffer of this pool, or returns false.
  void set_evictor(std::function<bool()> evict) { evict_ = std::move(evict); }

 private:
  std::shared_ptr<Buffer> allocate_storage(std::int64_t bytes);
  std::unique_ptr<Buffer> create(std::int64_t bytes, Purpose purpose);
  bool free_one();
  [[noreturn]] void refuse(const std::string& cause, std::int64_t enough) const;

  cl_context context_;
  const DeviceName& name_;
  cl_mem_flags flags_;
  std::int64_t limit_;
  std::int64_t max_allocation_;
  bool has_user_limit_;
  std::int64_t max_workspace_;
  std::atomic<std::int64_t> stored_{0};
  std::atomic<std::int64_t> live_{0};
  std::atomic<std::int64_t> peak_{0};
  std::function<bool()> evict_;
  Recycler<Buffer> idle_storage_;
  // Scratch comes back while its kernels are still queued. As a tile, it would make a transfer wait for them.
  Recycler<Buffer> idle_tiles_;
  Recycler<Buffer> idle_scratch_;
};

}  // namespace clquilt::detail
