// The part of Sequence that sizes and allocates workspace.
#include <cmath>

#include "core/text.hpp"
#include "execute/sequence.hpp"
#include "execute/staging.hpp"

namespace clquilt::detail {
namespace {

// Aligned, and never a power of two, at which the columns of a strip would evict each other from a cache.
std::int64_t padded(std::int64_t rows) { return rows < 512 ? rows : round_up(rows, 32) + 16; }

// Those in the OpenCL context of `device`. Workspace on any other would fail a call that could outlast its
// loss.
std::vector<std::size_t> in_context_of(const DeviceState& device, const Engine& engine,
                                       std::vector<std::size_t> devices) {
  std::erase_if(devices, [&](std::size_t other) { return engine.device(other).context != device.context; });
  return devices;
}

}  // namespace

// A call whose operands live on none of its devices must outlast the loss of any one of those.
bool Sequence::keeps_workspace_on_host(const Operand& near) const {
  return !is_in_task() && !near.empty() && usable_home(near) == nullptr &&
         has_stand_in(engine_.machine, device_near(near), queue_->usable);
}

Workspace Sequence::workspace(const Operand& near, ElementType type, std::int64_t rows, std::int64_t cols) {
  if (keeps_workspace_on_host(near)) return workspace_at({}, near.name, {type, rows, cols});
  return workspace_at({PlacementKind::device, {device_near(near).index()}}, near.name, {type, rows, cols});
}

Workspace Sequence::large_workspace(const Operand& near, ElementType type, std::int64_t rows,
                                    std::int64_t cols) {
  const DeviceState& device = device_near(near);
  if (is_in_task() || keeps_workspace_on_host(near) ||
      2 * padded(rows) * cols * size_of(type) <= free_bytes(device))
    return workspace(near, type, rows, cols);
  const std::vector<std::size_t> devices = in_context_of(device, engine_, queue_->usable);
  if (devices.size() == 1) return workspace(near, type, rows, cols);
  const std::int64_t block = std::min<std::int64_t>(ceil_div(cols, std::ssize(devices)), 256);
  return workspace_at({PlacementKind::spread, devices, {Axis::columns, block}}, near.name,
                      {type, rows, cols});
}

Workspace Sequence::slab_workspace(const Operand& near, const StorageShape& shape, double flops) {
  if (is_in_task() || keeps_workspace_on_host(near) || !gains_from_other_devices(near, flops)) return {};
  // The slabs are equal, so a much slower device would hold up the others.
  constexpr double least_rate_part = 0.6;
  const auto rate_of = [&](std::size_t device) {
    return engine_.kernels[device].flops_per_second(shape.type);
  };
  std::vector<std::size_t> devices = in_context_of(device_near(near), engine_, queue_->usable);
  const double least_rate = least_rate_part * rate_of(std::ranges::max(devices, {}, rate_of));
  std::erase_if(devices, [&](std::size_t device) {
    return rate_of(device) < least_rate ||
           8 * shape.rows * shape.cols * size_of(shape.type) > free_bytes(engine_.device(device));
  });
  if (devices.size() < 2) return {};
  return workspace_at({PlacementKind::spread, devices}, near.name, shape);
}

Workspace Sequence::workspace_like(const Operand& model) {
  if (is_in_task() || model.empty()) return workspace(model, model.type, model.rows(), model.cols());
  const std::vector<std::size_t>& usable = queue_->usable;
  Home home = model.storage->future_shards()->home();
  std::erase_if(home.devices, [&](std::size_t device) { return std::ranges::count(usable, device) == 0; });
  // With several devices, a copy of host memory stays on the host, where it outlasts the loss of one.
  if (home.devices.empty() && usable.size() == 1) home.devices = usable;
  if (home.devices.size() <= 1)
    home = {home.devices.empty() ? PlacementKind::borrowed : PlacementKind::device, home.devices};
  // Panels in turn keep every device busy to the end. A tall matrix has too few of them.
  if (home.devices.size() > 1 && model.rows() <= 8 * model.cols()) home.spread = {Axis::columns, 256};
  return workspace_at(home, model.name, {model.type, model.rows(), model.cols()});
}

Workspace Sequence::workspace_at(Home home, std::string_view name, const StorageShape& shape) {
  Workspace result;
  result.name = name;
  result.type = shape.type;
  result.window = {.rows = shape.rows, .cols = shape.cols};
  result.is_workspace = true;
  if (result.empty()) return result;
  const StorageShape whole{
      shape.type, shape.cols > 1 && home.spread.axis == Axis::columns ? padded(shape.rows) : shape.rows,
      shape.cols};
  const std::int64_t bytes = whole.rows * whole.cols * size_of(shape.type);
  if (is_in_task()) {
    auto buffer = launcher_->is_precompiling() ? nullptr : launcher_->scratch(bytes);
    const Block block{.type = shape.type,
                      .device = &launcher_->state(),
                      .buffer = buffer.get(),
                      .rows = whole.rows,
                      .cols = whole.cols,
                      .col_stride = whole.rows};
    result.scratch_ = std::make_shared<HeldBlock>(HeldBlock{block, std::move(buffer)});
    result.memory = &result.scratch_->block;
    return result;
  }

  const auto is_crowded = [&](std::size_t device) {
    const MemoryPool& pool = engine_.device(device).pool;
    return 2 * bytes / std::ssize(home.devices) > free_bytes(engine_.device(device)) ||
           4 * pool.stored() > 3 * pool.limit();
  };
  const auto is_idle = [&](const std::shared_ptr<StorageHandle>& handle) {
    const StorageShape& held = handle->storage->shape();
    return handle.use_count() == 1 && held.type == whole.type && held.rows >= whole.rows &&
           held.cols >= whole.cols && handle->storage->shards()->home() == home;
  };
  const auto take_idle = [&](std::int64_t spare) {
    if (std::ranges::count_if(workspaces_, is_idle) <= spare) return;
    const auto oldest = std::ranges::find_if(workspaces_, is_idle);
    result.handle_ = *oldest;
    workspaces_.erase(oldest);
  };
  // A step that wrote the newest ones again would wait for a slower device that still reads them.
  const bool lacks_room = std::ranges::any_of(home.devices, is_crowded);
  take_idle(queue_->usable.size() > 1 && !lacks_room ? 2 : 0);
  if (!result.handle_ && lacks_room) return workspace_at({}, name, shape);
  if (!result.handle_) {
    std::shared_ptr<const Shards> shards;
    const auto failure = failure_of([&] { shards = engine_.allocate(home, whole); });
    if (failure && !home.devices.empty()) return workspace_at({}, name, shape);
    if (failure) failure->raise();
    result.handle_ =
        std::make_shared<StorageHandle>(nullptr, std::make_shared<Storage>(engine_.machine, whole, shards));
    shards->materialize(result.handle_->storage->everything(), true);
  }
  workspaces_.push_back(result.handle_);
  result.storage = result.handle_->storage.get();
  return result;
}

// A reproducible stream assumes that half is free.
std::int64_t Sequence::free_bytes(const DeviceState& device) const {
  const MemoryPool& pool = device.pool;
  return pool.limit() - (queue_->stream->reproducible ? pool.limit() / 2 : pool.stored());
}

std::int64_t Sequence::task_budget(const DeviceState& device) const {
  const MemoryPool& pool = device.pool;
  // The other half stays for the scratch of products.
  const std::int64_t room =
      queue_->stream->reproducible ? pool.workspace_beside(pool.limit() / 2) : pool.workspace();
  return std::min(room / 2, pool.max_allocation() / 16 * 15);
}

// As many bytes as wanted, so that a call repeats bit for bit, unless that is more than half of what the
// device has left.
std::int64_t Sequence::room_for(const DeviceState& device, std::int64_t wanted) const {
  const auto room = [&] { return (device.pool.limit() - device.pool.stored()) / 2; };
  engine_.scheduler.release_abandoned([&] { return wanted <= room(); });
  return std::min(wanted, room());
}

std::int64_t Sequence::square_limit(ElementType type, std::int64_t wanted) const {
  if (is_in_task()) return wanted;
  for (const std::size_t index : queue_->usable) {
    const DeviceState& device = engine_.device(index);
    const std::int64_t elements =
        room_for(device, std::min(wanted * wanted * size_of(type), device.pool.limit() / 16)) / size_of(type);
    wanted = std::min<std::int64_t>(wanted, std::llround(std::sqrt(static_cast<double>(elements))));
  }
  return std::max<std::int64_t>(wanted, 1);
}

std::int64_t Sequence::fitting_columns(const DeviceState& device, std::int64_t column_bytes,
                                       std::int64_t wanted, std::int64_t count) const {
  const MemoryPool& pool = device.pool;
  if (column_bytes > pool.max_allocation()) return 0;
  wanted = std::clamp<std::int64_t>(
      std::min(pool.limit() / 3 / count, pool.max_allocation() / 2) / column_bytes, 1, wanted);
  return room_for(device, wanted * column_bytes * count) / (column_bytes * count);
}

bool Sequence::has_room_for_panels(ElementType type, std::int64_t rows, std::int64_t cols,
                                   std::int64_t count) const {
  return std::ranges::all_of(queue_->usable, [&](std::size_t index) {
    return fitting_columns(engine_.device(index), padded(rows) * size_of(type), cols, count) == cols;
  });
}

std::int64_t Sequence::panel_limit(ElementType type, std::int64_t rows, std::int64_t wanted,
                                   std::int64_t count) const {
  if (rows == 0 || wanted == 0) return 1;
  const std::int64_t column = padded(rows) * size_of(type);
  std::int64_t width = queue_->stream->tile > 0 ? std::min(wanted, queue_->stream->tile) : wanted;
  for (const std::size_t index : queue_->usable) {
    const DeviceState& device = engine_.device(index);
    const MemoryPool& pool = device.pool;
    width = fitting_columns(device, column, width, count);
    if (width > 0) continue;
    const auto text = [](std::int64_t bytes) { return format_bytes(static_cast<double>(bytes)); };
    fail(ErrorKind::out_of_memory,
         "{}: a column of {} rows takes {}, and {} needs room for {} of them, with {} free of {} and "
         "allocations of up to {}",
         queue_->routine, rows, text(column), device.name.text, 2 * count, text(pool.limit() - pool.stored()),
         text(pool.limit()), text(pool.max_allocation()));
  }
  return width > 32 && width < wanted ? width - width % 32 : width;
}

}  // namespace clquilt::detail
