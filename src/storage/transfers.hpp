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
  std::shared_ptr<HostBlock> staging(std::int64_t bytes) { return relay_.staging(bytes); }
  void gather(std::span<const Piece> pieces, const Block& to);
  void scatter(const Block& from, std::span<const Piece> pieces);
  // Scatters a tile whose device might fail. `point_of_no_return` is called before any piece is written, and
  // where the route allows it, only once all of the tile has left that device.
  void commit(const Block& tile, std::span<const Piece> pieces,
              const std::function<void()>& point_of_no_return);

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
