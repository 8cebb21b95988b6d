#include "storage/transfers.hpp"

#include <limits>

#include "core/log.hpp"
#include "storage/commands.hpp"
#include "storage/migration.hpp"

namespace clquilt::detail {
namespace {

constexpr std::int64_t mebibyte = 1 << 20;
// The first transfer of at least the one size is timed on both routes, with up to the other.
constexpr std::int64_t least_race_bytes = 4 * mebibyte;
constexpr std::int64_t max_race_bytes = 32 * mebibyte;

// Two devices of one OpenCL context.
bool are_neighbours(const DeviceState* from, const DeviceState* to) {
  return from != nullptr && to != nullptr && from != to && from->context == to->context;
}

void copy_on_device(const Block& from, const Block& to) {
  CommandList commands;
  enqueue_copy(commands, to.device->inbound, from, to);
  commands.wait();
}

}  // namespace

Transfers::Transfers(const DeviceSet& devices, Route route)
    : devices_(devices), route_(route), links_(devices.size() * devices.size()), relay_(devices) {
  for (const auto& device : devices) races_[device->context.get()];
  if (!logs(LogLevel::info)) return;
  for (std::size_t second = 1; second < devices.size(); ++second) {
    for (std::size_t first = 0; first < second; ++first) {
      log(LogLevel::info, "route between device {} and device {}: {}", first, second,
          migrates(devices[first].get(), devices[second].get()) ? "migrate" : "staged");
    }
  }
}

bool Transfers::migrates(const DeviceState& device) const {
  const auto has_link_that = [&](Delivery delivery) {
    return std::ranges::any_of(devices_,
                               [&](const auto& other) { return link(device, *other).delivery == delivery; });
  };
  return prefers_migration(device) && (!has_link_that(Delivery::fails) || has_link_that(Delivery::works));
}

bool Transfers::prefers_migration(const DeviceState& device) const {
  if (route_ == Route::staged || device.properties.opencl_version < 120) return false;
  const Winner winner = races_.at(device.context.get()).winner;
  if (route_ == Route::migrate || winner == Winner::migrate) return true;
  // NVIDIA's driver migrates through pageable memory, so there staging is the better guess.
  return winner == Winner::open && device.properties.driver != Driver::nvidia;
}

// Whether migration is known to deliver. A check whose commands fail gives no verdict, and is made again.
bool Transfers::check_delivery(DeviceState& from, DeviceState& to) {
  if (std::min(from.properties.opencl_version, to.properties.opencl_version) < 120) return false;
  Link& checked = link(from, to);
  const std::lock_guard lock(checked.checking);
  if (checked.delivery != Delivery::unchecked) return checked.delivery == Delivery::works;
  bool delivers = false;
  if (const auto failure = failure_of([&] { delivers = migration_delivers(from, to); })) {
    if (!failure->may_be_memory()) failure->raise();
    return false;
  }
  checked.delivery = delivers ? Delivery::works : Delivery::fails;
  if (delivers) return true;
  link(to, from).delivery = Delivery::fails;
  log(LogLevel::warning,
      "a buffer that migrated from {} to {} arrived without its contents, so transfers between them are "
      "staged through the host",
      from.name.text, to.name.text);
  return false;
}

// Times both routes, once for each OpenCL context. If that fails, the guess stands.
void Transfers::race_routes(DeviceState& from, DeviceState& to, std::int64_t bytes) {
  Race& race = races_.at(from.context.get());
  if (race.has_started || !check_delivery(from, to) || race.has_started.exchange(true)) return;
  failure_of([&] {
    const Block model = host_block(ElementType::float32, nullptr, bytes / size_of(ElementType::float32), 1);
    const HeldBlock source = allocate_tile(from, model);
    const HeldBlock target = allocate_tile(to, model);
    const Charge visit = from.pool.charge(target.hold->bytes());
    CommandList zeroing;
    enqueue_zero_fill(zeroing, from, *source.hold);
    zeroing.wait();
    const Block first_element = target.block.part({{0, 1}, {0, 1}});
    const HeldBlock reader = allocate_tile(to, first_element);
    // The best of three, since either may also wait for a kernel.
    const auto best_time = [&](auto&& move) {
      double best = std::numeric_limits<double>::infinity();
      for (int round = 0; round < 3; ++round) {
        const double start = elapsed_seconds();
        move();
        copy_on_device(first_element, reader.block);  // ROCm moves a migrated buffer only when it is used
        best = std::min(best, elapsed_seconds() - start);
      }
      return best;
    };
    const double migrating = best_time([&] { migrate_in(source.block, target.block); });
    const double staging = best_time([&] { copy_by_host(source.block, target.block); });
    race.winner = migrating <= staging ? Winner::migrate : Winner::stage;
    log(LogLevel::info,
        "from {} to {}, {} bytes migrate in {:.3f} ms and are staged in {:.3f} ms: the route is {}",
        from.name.text, to.name.text, bytes, migrating * 1e3, staging * 1e3,
        migrates(from) ? "migrate" : "staged");
  });
}

bool Transfers::migrates(const DeviceState* from, const DeviceState* to) const {
  return are_neighbours(from, to) && prefers_migration(*from) && prefers_migration(*to) &&
         link(*from, *to).delivery != Delivery::fails;
}

void Transfers::copy(const Block& from, const Block& to) {
  retry_with_caches_freed(devices_, [&] { copy_once(from, to); });
}

void Transfers::copy_once(const Block& from, const Block& to) {
  if (are_congruent(from, to)) {
    if (from.device != nullptr && from.device == to.device && &from.buffer->root() != &to.buffer->root()) {
      return copy_on_device(from, to);
    }
    if (route_ == Route::automatic && from.bytes() >= least_race_bytes &&
        are_neighbours(from.device, to.device))
      race_routes(*from.device, *to.device, std::min(from.bytes(), max_race_bytes));
    if (from.runs_forward() && migrates(from.device, to.device) && check_delivery(*from.device, *to.device) &&
        try_migration(from, to)) {
      migrated += from.bytes();
      return;
    }
  }
  copy_by_host(from, to);
  count_host_route(from, to);
}

void Transfers::gather(std::span<const Piece> pieces, const Block& to) {
  for (const Piece& piece : pieces) copy(piece.block, to.part(piece.part));
}

void Transfers::deliver(const Block& original, const Block& downloaded_part, const Block& to) {
  retry_with_caches_freed(devices_, [&] { copy_by_host(downloaded_part, to); });
  count_host_route(original, to);
}

void Transfers::count_host_route(const Block& from, const Block& to) {
  if (from.device != nullptr) {
    (to.device != nullptr ? staged : downloaded) += to.bytes();
  } else if (to.device != nullptr) {
    uploaded += to.bytes();
  }
}

// Shards stay at home, so what migrates is a tile buffer. It counts against the memory of both devices while
// it travels. False, with nothing changed but `to`, if one of them has no room.
bool Transfers::try_migration(const Block& from, const Block& to) {
  const auto has_room = [](auto&& allocate) { return !failure_of(allocate).has_value(); };
  // PoCL-Remote overlooks a kernel's writes to a buffer that the kernel also gets as const. Migrating that
  // buffer back would then move nothing, so a copy of it travels instead.
  if (to.is_whole_tile || (from.is_whole_tile && !from.device->properties.is_remote)) {
    const Block& tile = to.is_whole_tile ? to : from;
    DeviceState& visited = to.is_whole_tile ? *from.device : *to.device;
    if (tile.buffer->bytes() > visited.pool.max_allocation()) return false;
    std::optional<Charge> visit;
    if (!has_room([&] { visit.emplace(visited.pool.charge(tile.buffer->bytes())); })) return false;
    to.is_whole_tile ? migrate_in(from, to) : migrate_out(from, to);
    return true;
  }
  const std::int64_t chunk_bytes = std::min(
      {64 * mebibyte, to.device->pool.max_allocation() / 16, from.device->pool.max_allocation() / 16});
  for (const Rect& chunk : chunks_of(from, chunk_bytes)) {
    HeldBlock transit;
    if (!has_room([&] { transit = allocate_tile(*to.device, from.part(chunk)); }) ||
        !try_migration(from.part(chunk), transit.block)) {
      return false;
    }
    copy_on_device(transit.block, to.part(chunk));
  }
  return true;
}

}  // namespace clquilt::detail
