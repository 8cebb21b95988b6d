#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "runtime/device_state.hpp"
#include "runtime/recycler.hpp"

namespace clquilt::detail {

// Host memory that the library owns. Its contents start undefined.
class HostBlock {
 public:
  // Ordinary pageable memory.
  explicit HostBlock(std::int64_t bytes);
  // Memory that the device's driver has page-locked: a host-side buffer, mapped for its whole life.
  HostBlock(std::int64_t bytes, DeviceState& device);
  HostBlock(const HostBlock&) = delete;
  HostBlock& operator=(const HostBlock&) = delete;
  ~HostBlock();

  std::byte* data() const { return data_; }
  std::int64_t bytes() const { return bytes_; }

 private:
  void unmap() const;

  std::int64_t bytes_;
  std::byte* data_ = nullptr;
  DeviceState* device_ = nullptr;
  std::unique_ptr<Buffer> buffer_;
};

inline constexpr std::int64_t smallest_pinned_block = std::int64_t{256} << 10;

// Blocks for transfers to pass through. Pinning is slow, so they are reused.
class StagingPool {
 public:
  // Pins for `device` while it works. With none, or for a small block, memory is pageable.
  explicit StagingPool(DeviceState* device) : device_(device) {}

  std::shared_ptr<HostBlock> take(std::int64_t bytes);

 private:
  DeviceState* device_;
  Recycler<HostBlock> idle_{std::int64_t{256} << 20};
};

}  // namespace clquilt::detail
