#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <span>
#include <vector>

#include "storage/relay.hpp"

namespace clquilt::detail {

// A part of a view, in the view's indices, and the memory that holds it.
struct Piece {
  Rect part;
  Block block;
};

// Moves blocks between any two memories, by the right route, and counts the bytes. Every member returns when
// the bytes have arrived.
class Transfers {
 public:
  Transfers(const DeviceSet& devices, Route route);

  // Whether the device is expected to send and take buffers by migration, within its OpenCL context.
  bool migrates(const DeviceState& device) const;

  void copy(const Block& from, const Block& to);
  // Never migrates, and counts nothing: for the library's own small checks and scalars.
  void copy_by_host(const Block& from, const Block& to) { relay_.copy(from, to); }

  void gather(std::span<const Piece> pieces, const Block& to);

  // For a transfer through the host in two halves: the memory in between, and the second half.
  Relay::Staged staging_like(const Block& model) { return relay_.staging_like(model); }
  void deliver(const Block& original, const Block& downloaded_part, const Block& to);

  std::atomic<std::int64_t> migrated{0};
  std::atomic<std::int64_t> staged{0};
  std::atomic<std::int64_t> uploaded{0};
  std::atomic<std::int64_t> downloaded{0};

 private:
  enum class Winner { open, migrate, stage };
  struct Race {
    std::atomic<bool> has_started{false};
    std::atomic<Winner> winner{Winner::open};
  };

  // Whether migration delivers from one device to another.
  enum class Delivery { unchecked, works, fails };
  struct Link {
    std::mutex checking;
    std::atomic<Delivery> delivery{Delivery::unchecked};
  };

  Link& link(const DeviceState& from, const DeviceState& to) const {
    return links_[from.index() * devices_.size() + to.index()];
  }
  bool prefers_migration(const DeviceState& device) const;
  bool check_delivery(DeviceState& from, DeviceState& to);
  bool migrates(const DeviceState* from, const DeviceState* to) const;
  void copy_once(const Block& from, const Block& to);
  void count_host_route(const Block& from, const Block& to);
  void race_routes(DeviceState& from, DeviceState& to, std::int64_t bytes);
  bool try_migration(const Block& from, const Block& to);

  const DeviceSet& devices_;
  Route route_;
  std::map<cl_context, Race> races_;
  mutable std::vector<Link> links_;  // one for each ordered pair of devices
  Relay relay_;
};

}  // namespace clquilt::detail
