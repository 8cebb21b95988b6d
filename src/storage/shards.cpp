#include "storage/shards.hpp"

#include <unistd.h>

#include <cstring>
#include <limits>

#include "core/text.hpp"
#include "storage/commands.hpp"

namespace clquilt::detail {
namespace {

constexpr std::int64_t max_panels = 65536;

std::string describe(const StorageShape& shape) {
  return shape.is_vector ? fmt::format("a vector of {} {} elements", shape.rows, name_of(shape.type))
                         : fmt::format("a {} x {} {} matrix", shape.rows, shape.cols, name_of(shape.type));
}

// Cuts at every multiple of `panel`, and within panels so that no part exceeds `limit`.
std::vector<std::int64_t> cuts(std::int64_t extent, std::int64_t panel, std::int64_t limit) {
  std::vector<std::int64_t> result{0};
  while (result.back() < extent) {
    const std::int64_t start = result.back();
    result.push_back(start + std::min({limit, panel - start % panel, extent - start}));
  }
  return result;
}

std::size_t part_holding(const std::vector<std::int64_t>& cuts, std::int64_t index) {
  return static_cast<std::size_t>(std::ranges::upper_bound(cuts, index) - cuts.begin() - 1);
}

Block block_in(const Shard& shard, Window window) {
  window.origin = {window.origin.row - shard.cells.rows.begin, window.origin.col - shard.cells.cols.begin};
  return block_of(shard.block, window);
}

void allocate(Shard& shard, ElementType type, DeviceState& device, PlacementKind kind) {
  shard.block = host_block(type, nullptr, shard.cells.rows.size(), shard.cells.cols.size());
  shard.fresh = true;
  if (kind == PlacementKind::pinned || kind == PlacementKind::borrowed) {
    shard.block.pinned = kind == PlacementKind::pinned;
    // A remote driver would allocate on its own machine too, for no gain.
    shard.host = shard.block.pinned && !device.properties.is_remote
                     ? std::make_unique<HostBlock>(shard.block.bytes(), device)
                     : std::make_unique<HostBlock>(shard.block.bytes());
    shard.block.host = shard.host->data();
  } else {
    shard.buffer = device.pool.allocate(shard.block.bytes(), Purpose::storage);
    shard.block.device = &device;
    shard.block.buffer = shard.buffer.get();
  }
}

void fill_with_zeros(const Block& block) {
  if (block.device == nullptr) {
    std::memset(block.host, 0, static_cast<std::size_t>(block.bytes()));
    return;
  }
  CommandList commands;
  enqueue_zero_fill(commands, *block.device, *block.buffer);
  commands.wait();
}

}  // namespace

void check_capacity(const DeviceSet& devices, const Home& home, const StorageShape& shape) {
  double limit = 0;
  std::string owner = "the host";
  if (home.devices.empty()) {
    limit = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  } else {
    for (const std::size_t index : home.devices) limit += static_cast<double>(devices[index]->pool.limit());
    owner = home.devices.size() == 1 ? devices[home.devices.front()]->name.text : "its devices";
  }
  const double bytes = static_cast<double>(shape.rows) * static_cast<double>(shape.cols) *
                       static_cast<double>(size_of(shape.type));
  if (bytes <= limit) return;
  const bool is_users = !home.devices.empty() && devices[home.devices.front()]->pool.has_user_limit();
  fail(ErrorKind::out_of_memory, "{} needs {:.0f} bytes ({}), but the {} of {} is {:.0f} bytes ({})",
       describe(shape), bytes, format_bytes(bytes), is_users ? "memory_limit" : "limit", owner, limit,
       format_bytes(limit));
}

Shards::Shards(const DeviceSet& devices, Home home, const StorageShape& shape) : home_(std::move(home)) {
  if (shape.rows == 0 || shape.cols == 0) return;

  std::vector<DeviceState*> owners;
  for (const std::size_t index : home_.devices) owners.push_back(devices[index].get());
  if (owners.empty()) owners.push_back(&pinning_device(devices));

  const bool by_rows = shape.is_vector || home_.spread.axis == Axis::rows;
  const std::int64_t extent = by_rows ? shape.rows : shape.cols;
  const std::int64_t panel =
      home_.spread.block > 0 ? home_.spread.block : ceil_div(extent, std::ssize(owners));
  if (ceil_div(extent, panel) > max_panels) {
    reject("spreading {} in blocks of {} makes {} panels, and the limit is {}: choose a larger block",
           describe(shape), panel, ceil_div(extent, panel), max_panels);
  }
  std::int64_t max_elements = std::numeric_limits<std::int64_t>::max();
  for (const DeviceState* owner : owners) {
    max_elements = std::min(max_elements, owner->properties.info.max_allocation / size_of(shape.type));
  }
  row_cuts_ = cuts(shape.rows, by_rows ? panel : shape.rows, max_elements);
  col_cuts_ = cuts(shape.cols, by_rows ? shape.cols : panel, max_elements / row_cuts_[1]);

  for (std::size_t col = 0; col + 1 < col_cuts_.size(); ++col) {
    for (std::size_t row = 0; row + 1 < row_cuts_.size(); ++row) {
      Shard& shard = shards_.emplace_back();
      shard.cells = {{row_cuts_[row], row_cuts_[row + 1]}, {col_cuts_[col], col_cuts_[col + 1]}};
      const auto turn = static_cast<std::size_t>((by_rows ? row_cuts_[row] : col_cuts_[col]) / panel);
      if (auto failure =
              failure_of([&] { allocate(shard, shape.type, *owners[turn % owners.size()], home_.kind); })) {
        failure->message = fmt::format("cannot create {}: {}", describe(shape), failure->message);
        failure->raise();
      }
    }
  }
}

Shards::Shards(const Block& foreign, std::shared_ptr<Buffer> buffer)
    : row_cuts_{0, foreign.rows}, col_cuts_{0, foreign.cols} {
  if (foreign.device != nullptr) home_ = {PlacementKind::device, {foreign.device->index()}};
  Shard& shard = shards_.emplace_back();
  shard.cells = {{0, foreign.rows}, {0, foreign.cols}};
  shard.block = foreign;
  shard.buffer = std::move(buffer);
}

Shard& Shards::shard_at(Cell cell) const {
  return shards_[part_holding(row_cuts_, cell.row) +
                 part_holding(col_cuts_, cell.col) * (row_cuts_.size() - 1)];
}

template <class Visit>
void Shards::for_each_part(const Window& window, Visit visit) const {
  const Rect cells = bounds(window);
  for (std::int64_t col = cells.cols.begin; col < cells.cols.end; col = shard_at({0, col}).cells.cols.end) {
    for (std::int64_t row = cells.rows.begin; row < cells.rows.end;) {
      Shard& shard = shard_at({row, col});
      const Rect part = clip(window, shard.cells);
      if (part.area() > 0) visit(shard, part);
      row = shard.cells.rows.end;
    }
  }
}

std::vector<Piece> Shards::pieces(const Window& window) const {
  std::vector<Piece> result;
  for_each_part(window, [&](const Shard& shard, const Rect& part) {
    result.push_back({part, block_in(shard, subwindow(window, part))});
  });
  return result;
}

std::optional<Block> Shards::in_place(const Window& window, const DeviceState& device,
                                      bool overwrites) const {
  const Shard& shard = shard_at(window.origin);
  const bool needs_zeros = shard.fresh && !(overwrites && window.rows * window.cols == shard.cells.area());
  if (shard.block.device != &device || needs_zeros || !shard.cells.contains(bounds(window)))
    return std::nullopt;
  const Block block = block_in(shard, window);
  return block.runs_forward() ? std::optional(block) : std::nullopt;
}

bool Shards::is_in_one_shard(const Window& window) const {
  if (shards_.size() == 1) return true;
  return shard_at(window.origin).cells.contains(bounds(window));
}

DeviceState* Shards::device_of(const Window& window) const { return shard_at(window.origin).block.device; }

void Shards::materialize(const Window& window, bool overwrites) const {
  for_each_part(window, [&](Shard& shard, const Rect& part) {
    if (!shard.fresh) return;
    const std::lock_guard lock(shard.fill_mutex);
    if (shard.fresh && !(overwrites && part.area() == shard.cells.area())) fill_with_zeros(shard.block);
    shard.fresh = false;
  });
}

}  // namespace clquilt::detail
