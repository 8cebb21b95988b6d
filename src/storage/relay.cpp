#include "storage/relay.hpp"

#include <array>

#include "core/log.hpp"
#include "storage/commands.hpp"

namespace clquilt::detail {
namespace {

constexpr std::int64_t least_staged_bytes = std::int64_t{1} << 20;
constexpr std::int64_t max_message_bytes = std::int64_t{16} << 20;
// NVIDIA's driver lets only a few commands of other queues pass a read that is under way.
constexpr std::int64_t max_read_bytes = std::int64_t{128} << 20;
// One thread fills 3 to 7 GB of staging memory a second, and a GPU's link takes about 50.
constexpr std::size_t max_upload_threads = 12;

// How many threads copy between staging and pageable memory for one transfer. Emptying is the faster way.
std::size_t staging_threads(bool is_upload) {
  static const std::size_t cores = std::thread::hardware_concurrency();
  const std::size_t uploading = std::min(cores * 3 / 4, max_upload_threads);
  return std::max<std::size_t>(is_upload ? uploading : uploading * 2 / 3, 1);
}

// A driver moves pageable memory over a link at a fifth of the rate, so large blocks go through pinned ones.
bool is_direct(const Block& from, const Block& to) {
  if ((from.device == nullptr) == (to.device == nullptr) || !are_congruent(from, to)) return false;
  const Block& host = from.device == nullptr ? from : to;
  const DeviceState& device = from.device == nullptr ? *to.device : *from.device;
  // PoCL-Remote ignores the pitch of host memory, and its daemon allocates anew for each large message.
  if (device.properties.is_remote) return is_contiguous(host) && host.bytes() <= max_message_bytes;
  return host.pinned || !device.properties.is_behind_bus() || host.bytes() < least_staged_bytes;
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

Relay::Relay(const DeviceSet& devices)
    : has_link_(pinning_device(devices).properties.is_behind_bus()),
      staging_(has_link_ ? &pinning_device(devices) : nullptr),
      helpers_(max_upload_threads) {}

void Relay::copy(const Block& from, const Block& to) {
  if (from.device == nullptr && to.device == nullptr) return copy_on_host(from, to);
  if (!is_direct(from, to)) return copy_in_chunks(from, to);
  if (to.device == nullptr && from.device->properties.driver == Driver::nvidia &&
      from.bytes() > max_read_bytes) {
    for (const Rect& chunk : chunks_of(from, max_read_bytes)) copy(from.part(chunk), to.part(chunk));
    return;
  }
  const double start = elapsed_seconds();
  CommandList commands;
  enqueue_copy(commands, queue_between(from, to), from, to);
  commands.wait();
  (to.device != nullptr ? to.device : from.device)->rates.moved(to.bytes(), elapsed_seconds() - start);
}

Relay::Staged Relay::staging_like(const Block& model) {
  const auto memory = staging_.take(model.bytes());
  return {memory, staging_for(model, *memory)};
}

void Relay::copy_in_chunks(const Block& from, const Block& to) {
  const Block& model = from.device != nullptr ? from : to;
  const bool host_copies = from.device == nullptr || to.device == nullptr;
  const std::size_t threads =
      host_copies && model.device->properties.is_behind_bus() ? staging_threads(to.device != nullptr) : 1;
  // Small chunks keep many threads busy, and stay in the cache of a device that is the processor.
  const std::int64_t mebibytes = threads > 1 ? 2 : has_link_ && !host_copies ? 16 : 4;
  const std::vector<Rect> chunks = chunks_of(model, mebibytes << 20);
  std::atomic<std::size_t> next{0};
  helpers_.run_together(to.device != nullptr ? 0 : 1, std::min(threads, chunks.size()),
                        [&] { pass_chunks(from, to, chunks, next); });
}

// Takes chunks through staging memory until none is left. One leaves while the next arrives.
void Relay::pass_chunks(const Block& from, const Block& to, std::span<const Rect> chunks,
                        std::atomic<std::size_t>& next) {
  const Block& model = from.device != nullptr ? from : to;
  struct Slot {
    Staged staged;
    Rect chunk;
    CommandList commands;
  };
  std::array<Slot, 3> slots;
  const auto start = [&](Slot& slot, const Block& source, const Block& target) {
    slot.commands.wait_and_clear();
    if (is_direct(source, target)) {
      enqueue_copy(slot.commands, queue_between(source, target), source, target);
    } else if (source.device == nullptr && target.device == nullptr &&
               model.device->properties.is_behind_bus() && model.bytes() >= least_staged_bytes) {
      stream_on_host(source, target);
    } else {
      copy(source, target);
    }
  };
  const auto send = [&](Slot& slot) { start(slot, slot.staged.block, to.part(slot.chunk)); };
  Slot* arriving = nullptr;
  for (std::size_t turn = 0, index = next++; index < chunks.size(); ++turn, index = next++) {
    Slot& slot = slots[turn % slots.size()];
    if (!slot.staged.memory) slot.staged.memory = staging_.take(model.part(chunks.front()).bytes());
    slot.chunk = chunks[index];
    slot.staged.block = staging_for(model.part(slot.chunk), *slot.staged.memory);
    start(slot, from.part(slot.chunk), slot.staged.block);
    if (arriving != nullptr) send(*arriving);
    arriving = slot.commands.empty() ? nullptr : &slot;
    if (arriving == nullptr) send(slot);
  }
  if (arriving != nullptr) send(*arriving);
  for (Slot& slot : slots) slot.commands.wait();
}

}  // namespace clquilt::detail
