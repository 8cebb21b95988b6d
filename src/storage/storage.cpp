#include "storage/storage.hpp"

namespace clquilt::detail {

Storage::Storage(Machine& machine, const StorageShape& shape, std::shared_ptr<const Shards> shards)
    : machine_(&machine),
      shape_(shape),
      ld_(shape.rows),
      shards_(std::move(shards)),
      future_shards_(shards_) {}

Storage::Storage(const Block& foreign, const UserBuffer& wrapped)
    : shape_{foreign.type, foreign.rows, foreign.cols},
      is_foreign_(true),
      root_(wrapped.root),
      base_(reinterpret_cast<std::intptr_t>(foreign.host) + wrapped.origin +
            foreign.offset * size_of(foreign.type)),
      ld_(foreign.col_stride),
      shards_(std::make_shared<Shards>(foreign, wrapped.buffer)),
      future_shards_(shards_) {}

Storage::~Storage() {
  drop_replicas(everything());
  shards_.reset();
  future_shards_.reset();
  if (abandoned_) machine_->abandoned -= bytes();
}

// After a wrap or an overflow two versions may be equal, which costs at most a worse plan.
std::uint64_t Storage::first_version() {
  static std::atomic<std::uint64_t> storages{0};
  return ++storages << 32;
}

void Storage::abandon() {
  machine_->abandoned += bytes();
  abandoned_ = true;
}

std::shared_ptr<Storage> Storage::lend_to(Machine& machine) const {
  auto twin = std::make_shared<Storage>(machine, shape_, shards());
  twin->is_foreign_ = true;
  twin->root_ = root_;
  twin->base_ = base_;
  twin->ld_ = ld_;
  const std::lock_guard lock(mutex_);
  twin->mappings_ = mappings_;
  twin->loans_ = loans_;
  return twin;
}

Footprint Storage::footprint_of(const Window& window) const {
  return footprint(window, base_, ld_, size_of(shape_.type));
}

std::shared_ptr<const Shards> Storage::shards() const {
  const std::lock_guard lock(mutex_);
  return shards_;
}

std::shared_ptr<const Shards> Storage::future_shards() const {
  const std::lock_guard lock(mutex_);
  return future_shards_;
}

bool Storage::stays_in_place(const Window& window, const DeviceState& device, bool overwrites) const {
  const std::lock_guard lock(mutex_);
  return pending_moves_ == 0 && shards_->in_place(window, device, overwrites).has_value();
}

void Storage::announce_move(std::shared_ptr<const Shards> destination) {
  const std::lock_guard lock(mutex_);
  ++pending_moves_;
  machine_->abandoned += bytes();
  future_shards_.swap(destination);
}

void Storage::finish_move(std::shared_ptr<const Shards> destination) {
  std::shared_ptr<const Shards> unused;  // like the old shards, freed outside the lock
  const std::lock_guard lock(mutex_);
  machine_->abandoned -= bytes();
  if (destination) shards_.swap(destination);
  if (--pending_moves_ == 0) unused = std::exchange(future_shards_, shards_);
}

HeldBlock Storage::fetch(const Window& window, DeviceState& device, bool cached) const {
  const auto source = shards();
  if (const auto block = source->in_place(window, device)) return {*block};
  Replicas& replicas = machine_->replicas[device.index()];
  if (auto replica = replicas.find(*this, window)) return *replica;

  HeldBlock copy = allocate_tile(device, shape_.type, window);
  machine_->transfers.gather(source->pieces(window), copy.block);
  copy.block.is_whole_tile = false;  // others may read it from now on, so it must not migrate
  if (cached) {
    has_replicas_ = true;
    replicas.insert(*this, window, copy);
  }
  return copy;
}

void Storage::drop_replicas(const Window& changed) const {
  if (!has_replicas_) return;
  for (Replicas& replicas : machine_->replicas) replicas.drop(*this, footprint_of(changed));
}

void Storage::check_unmapped(const Window& window, std::string_view routine, std::string_view operand) const {
  const std::lock_guard lock(mutex_);
  refuse_if_mapped(window, routine, operand);
}

void Storage::refuse_if_mapped(const Window& window, std::string_view routine,
                               std::string_view operand) const {
  if (loans_ > 0) {
    reject("{}: {} ({} x {}) is in a storage whose buffers are lent out; let that ShardGuard go first",
           routine, operand, window.rows, window.cols);
  }
  for (const Window& mapped : mappings_) {
    if (!overlaps(footprint_of(mapped), footprint_of(window))) continue;
    reject("{}: {} ({} x {}) overlaps a {} x {} view that is mapped; let that Mapping go first", routine,
           operand, window.rows, window.cols, mapped.rows, mapped.cols);
  }
}

void Storage::add_mapping(const Window& window) {
  const std::lock_guard lock(mutex_);
  refuse_if_mapped(window, "map", "the view");
  mappings_.push_back(window);
}

void Storage::remove_mapping(const Window& window) {
  const std::lock_guard lock(mutex_);
  mappings_.erase(std::ranges::find(mappings_, window));
}

void Storage::add_loan() {
  const std::lock_guard lock(mutex_);
  if (loans_ == 0) refuse_if_mapped(everything(), "shards", "the storage");
  ++loans_;
}

void Storage::remove_loan() {
  const std::lock_guard lock(mutex_);
  --loans_;
}

std::shared_ptr<const Failure> Storage::damage_in(const Window& window) const {
  for (const Damage& damage : damage_) {
    if (overlaps(footprint_of(damage.window), footprint_of(window))) return damage.cause;
  }
  return nullptr;
}

void Storage::set_damage(const Window& window, std::shared_ptr<const Failure> cause) {
  std::vector<Damage> remaining;
  for (const Damage& damage : damage_) {
    if (is_solid(window)) {
      for (const Window& rest : subtract(damage.window, bounds(window)))
        remaining.push_back({rest, damage.cause});
    } else if (footprint_of(damage.window) != footprint_of(window)) {
      remaining.push_back(damage);  // a strided line repairs only damage of its own shape
    }
  }
  if (cause) remaining.push_back({window, std::move(cause)});
  damage_ = std::move(remaining);
}

HeldBlock allocate_tile(DeviceState& device, ElementType type, const Window& window) {
  Block model = host_block(type, nullptr, window.rows, window.cols);
  if (window.down.row == 0) model = host_block(type, nullptr, window.cols, window.rows).transposed();
  model.conjugated = window.conjugated;
  return allocate_tile(device, model);
}

}  // namespace clquilt::detail
