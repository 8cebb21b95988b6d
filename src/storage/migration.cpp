#include "storage/migration.hpp"

#include <array>
#include <chrono>
#include <numeric>

#include "storage/commands.hpp"

namespace clquilt::detail {
namespace {

using Pattern = std::array<std::int64_t, 32>;

Block block_of(const Pattern& pattern) {
  return host_block(ElementType::int64, reinterpret_cast<const std::byte*>(pattern.data()),
                    std::ssize(pattern), 1);
}

void copy_and_wait(Queue& queue, const Block& from, const Block& to) {
  CommandList commands;
  enqueue_copy(commands, queue, from, to);
  commands.wait();
}

HeldBlock upload_outside_pool(DeviceState& device, const Pattern& pattern) {
  cl_int status = CL_SUCCESS;
  cl_mem memory = clCreateBuffer(device.context.get(), CL_MEM_READ_WRITE, sizeof pattern, nullptr, &status);
  check(status, "allocating a buffer to check migration", device.name);
  HeldBlock held{packed_like(block_of(pattern)),
                 std::make_shared<Buffer>(memory, sizeof pattern, Purpose::tile, Charge())};
  held.block.device = &device;
  held.block.buffer = held.hold.get();
  copy_and_wait(device.inbound, block_of(pattern), held.block);
  return held;
}

}  // namespace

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

bool migration_delivers(DeviceState& from, DeviceState& to) {
  // Never the same twice, since a device's memory may still hold an earlier pattern.
  Pattern sent;
  std::iota(sent.begin(), sent.end(), std::chrono::steady_clock::now().time_since_epoch().count());
  Pattern arrived{};
  const HeldBlock source = upload_outside_pool(from, sent);
  const HeldBlock tile = upload_outside_pool(to, arrived);
  migrate_in(source.block, tile.block);
  copy_and_wait(to.outbound, tile.block, block_of(arrived));
  return arrived == sent;
}

}  // namespace clquilt::detail
