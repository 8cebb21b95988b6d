// The routes that pass through the host's memory.
#pragma once

#include <span>

#include "runtime/device_set.hpp"
#include "runtime/host_memory.hpp"
#include "storage/block.hpp"

namespace clquilt::detail {

class Relay {
 public:
  explicit Relay(const DeviceSet& devices);

  // Between any two memories, in any two orders. Returns when the bytes have arrived.
  void copy(const Block& from, const Block& to);

  struct Staged {
    std::shared_ptr<HostBlock> memory;
    Block block;
  };
  // Staging memory into which one command can read a device's block.
  Staged staging_like(const Block& model);

 private:
  void copy_in_chunks(const Block& from, const Block& to);
  void pass_chunks(const Block& from, const Block& to, std::span<const Rect> chunks,
                   std::atomic<std::size_t>& next);

  bool has_link_;  // some device is behind a bus
  StagingPool staging_;
  Workers helpers_;
};

// Cuts a block into parts of at most `bytes`, along its own order.
std::vector<Rect> chunks_of(const Block& block, std::int64_t bytes);

}  // namespace clquilt::detail
