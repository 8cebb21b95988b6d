#include "storage/transfers.hpp"

#include <array>

#include "runtime/log.hpp"
#include "storage/commands.hpp"

namespace clquilt::detail {
namespace {

constexpr std::int64_t mebibyte = 1 << 20;

// A driver moves pageable memory over a link at a fifth of the rate, so large blocks go through pinned ones.
bool is_direct(const Block& from, const Block& to) {
  if ((from.device == nullptr) == (to.device == nullptr) || !are_congruent(from, to)) return false;
  const Block& host = from.device == nullptr ? from : to;
  const DeviceState& device = from.device == nullptr ? *to.device : *from.device;
  return host.pinned || device.properties.shares_host_memory || host.bytes() < mebibyte;
}

Queue& queue_between(const Block& from, const Block& to) {
  return to.device != nullptr ? to.device->inbound : from.device->outbound;
}

// A staging block that mirrors a device's block, so that one command moves it.
Block staging_for(const Block& model, const HostBlock& memory) {
  Block block = packed_like(model);
  block.host = memory.data();
  block.pinned = true;  // or as near as it gets
  if (!model.runs_forward()) {
    block.offset = block.rows * block.cols - 1;
    block.row_stride = block.col_stride = -1;
  }
  return block;
}

// Fills a tile buffer on the device of `from`, and migrates it to its own device.
void migrate_in(const Block& from, const Block& tile) {
  CommandList commands;
  tile.buffer->set_away(true);
  enqueue_migration(commands, from.device->outbound, *tile.buffer, Contents::discard);
  enqueue_copy(commands, from.device->outbound, from, tile);
  commands.wait();
  enqueue_migration(commands, tile.device->inbound, *tile.buffer, Contents::keep);
  commands.wait();
  tile.buffer->set_away(false);
}

// Migrates a tile buffer to the device of `to`, copies it there, and brings it back empty.
void migrate_out(const Block& tile, const Block& to) {
  CommandList commands;
  tile.buffer->set_away(true);
  enqueue_migration(commands, to.device->inbound, *tile.buffer, Contents::keep);
  commands.wait();
  enqueue_copy(commands, to.device->inbound, tile, to);
  commands.wait();
  // The elements have arrived. If the buffer does not come back, it is merely not used again.
  failure_of([&] {
    enqueue_migration(commands, tile.device->inbound, *tile.buffer, Contents::discard);
    commands.wait();
    tile.buffer->set_away(false);
  });
}

void copy_on_device(const Block& from, const Block& to) {
  CommandList commands;
  enqueue_copy(commands, to.device->inbound, from, to);
  commands.wait();
}

}  // namespace

std::vector<Rect> chunks_of(const Block& block, std::int64_t bytes) {
  const std::int64_t elements = std::max<std::int64_t>(bytes / size_of(block.type), 1);
  const bool row_major = block.is_row_major();
  const Range inner{0, row_major ? block.cols : block.rows};
  const Range outer{0, row_major ? block.rows : block.cols};
  const std::int64_t inner_step = std::min(inner.size(), elements);
  const std::int64_t outer_step = elements / inner_step;
  std::vector<Rect> chunks;
  for (std::int64_t j = 0; j < ceil_div(outer.size(), outer_step); ++j) {
    for (std::int64_t i = 0; i < ceil_div(inner.size(), inner_step); ++i) {
      Rect chunk{inner.part(i, inner_step), outer.part(j, outer_step)};
      if (row_major) std::swap(chunk.rows, chunk.cols);
      chunks.push_back(chunk);
    }
  }
  return chunks;
}

Transfers::Transfers(const DeviceSet& devices, Route route)
    : devices_(devices),
      route_(route),
      has_link_(!pinning_device(devices).properties.shares_host_memory),
      staging_(has_link_ ? &pinning_device(devices) : nullptr) {
  if (!logs(LogLevel::info)) return;
  for (std::size_t second = 1; second < devices.size(); ++second) {
    for (std::size_t first = 0; first < second; ++first) {
      log(LogLevel::info, "route between device {} and device {}: {}", first, second,
          migrates(devices[first].get(), devices[second].get()) ? "migrate" : "staged");
    }
  }
}

bool Transfers::migrates(const DeviceState& device) const {
  // NVIDIA's driver migrates through pageable memory, far more slowly than pinned staging.
  const bool wanted =
      route_ == Route::migrate || (route_ == Route::automatic && device.properties.driver != Driver::nvidia);
  return wanted && device.properties.opencl_version >= 120;
}

bool Transfers::migrates(const DeviceState* from, const DeviceState* to) const {
  return from != nullptr && to != nullptr && from != to && from->context == to->context && migrates(*from) &&
         migrates(*to);
}

void Transfers::copy(const Block& from, const Block& to) {
  retry_with_caches_freed(devices_, [&] { copy_once(from, to); });
}

void Transfers::copy_once(const Block& from, const Block& to) {
  if (are_congruent(from, to)) {
    if (from.device != nullptr && from.device == to.device && from.buffer != to.buffer) {
      return copy_on_device(from, to);
    }
    if (from.runs_forward() && migrates(from.device, to.device) && try_migration(from, to)) {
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

void Transfers::scatter(const Block& from, std::span<const Piece> pieces) {
  for (const Piece& piece : pieces) copy(from.part(piece.part), piece.block);
}

void Transfers::commit(const Block& tile, std::span<const Piece> pieces,
                       const std::function<void()>& point_of_no_return) {
  // Within an OpenCL context, the tile and its home would be lost together.
  if (std::ranges::any_of(pieces, [&](const Piece& piece) {
        return piece.block.device == tile.device || migrates(tile.device, piece.block.device);
      })) {
    point_of_no_return();
    return scatter(tile, pieces);
  }
  const auto memory = staging_.take(tile.bytes());
  const Block safe = staging_for(tile, *memory);
  copy_by_host(tile, safe);
  point_of_no_return();
  for (const Piece& piece : pieces) {
    retry_with_caches_freed(devices_, [&] { copy_by_host(safe.part(piece.part), piece.block); });
    count_host_route(tile, piece.block);
  }
}

void Transfers::count_host_route(const Block& from, const Block& to) {
  if (from.device != nullptr) {
    (to.device != nullptr ? staged : downloaded) += to.bytes();
  } else if (to.device != nullptr) {
    uploaded += to.bytes();
  }
}

void Transfers::copy_by_host(const Block& from, const Block& to) {
  if (from.device == nullptr && to.device == nullptr) return copy_on_host(from, to);
  if (!is_direct(from, to)) return relay(from, to);
  CommandList commands;
  enqueue_copy(commands, queue_between(from, to), from, to);
  commands.wait();
}

// Passes the block through staging memory in chunks, so that one chunk leaves while the next arrives.
void Transfers::relay(const Block& from, const Block& to) {
  const Block& model = from.device != nullptr ? from : to;
  // With no link in the way, a chunk that stays in the cache is best.
  const std::vector<Rect> chunks = chunks_of(model, (has_link_ ? 16 : 4) * mebibyte);
  struct Slot {
    std::shared_ptr<HostBlock> memory;
    Block block;
    CommandList commands;
  };
  std::array<Slot, 3> slots;
  const auto start = [&](Slot& slot, const Block& source, const Block& target) {
    slot.commands.wait_and_clear();
    if (is_direct(source, target)) {
      enqueue_copy(slot.commands, queue_between(source, target), source, target);
    } else {
      copy_by_host(source, target);
    }
  };
  for (std::size_t index = 0; index <= chunks.size(); ++index) {
    if (index < chunks.size()) {
      Slot& slot = slots[index % slots.size()];
      if (!slot.memory) slot.memory = staging_.take(model.part(chunks.front()).bytes());
      slot.block = staging_for(model.part(chunks[index]), *slot.memory);
      start(slot, from.part(chunks[index]), slot.block);
    }
    if (index > 0) {
      Slot& slot = slots[(index - 1) % slots.size()];
      start(slot, slot.block, to.part(chunks[index - 1]));
    }
  }
  for (Slot& slot : slots) slot.commands.wait();
}

// Shards stay at home, so what migrates is a tile buffer. It counts against the memory of both devices while
// it travels. False, with nothing changed but `to`, if one of them has no room.
bool Transfers::try_migration(const Block& from, const Block& to) {
  const auto has_room = [](auto&& allocate) { return !failure_of(allocate).has_value(); };
  if (to.is_whole_tile || from.is_whole_tile) {
    const Block& tile = to.is_whole_tile ? to : from;
    DeviceState& visited = to.is_whole_tile ? *from.device : *to.device;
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
