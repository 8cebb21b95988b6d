#include "storage/replicas.hpp"

#include "storage/storage.hpp"

namespace clquilt::detail {
namespace {

// Small copies cost more in bookkeeping and driver objects than their bytes show.
constexpr std::size_t max_entries = 2048;

}  // namespace

// In each member, `removed` is declared before the lock, so that buffers are released outside it.

Replicas::Replicas(MemoryPool& pool) : pool_(pool) {
  pool_.set_evictor([this] { return evict(); });
}

std::optional<HeldBlock> Replicas::find(const Storage& storage, const Window& window) {
  const std::lock_guard lock(mutex_);
  auto found = index_.find({&storage, window});
  std::optional<Rect> part = all_of(window);
  if (found == index_.end()) {
    for (found = first_of(storage); found != index_.end() && found->first.storage == &storage; ++found) {
      if ((part = position_in(found->first.window, window))) break;
    }
    if (found == index_.end() || found->first.storage != &storage) return std::nullopt;
  }
  entries_.splice(entries_.begin(), entries_, found->second);
  return HeldBlock{found->second->copy.block.part(*part), found->second->copy.hold};
}

Replicas::Index::iterator Replicas::first_of(const Storage& storage) {
  return index_.lower_bound({&storage, {.origin = {-1, -1}}});
}

void Replicas::insert(const Storage& storage, const Window& window, const HeldBlock& copy) {
  Entries removed;
  const std::lock_guard lock(mutex_);
  const Key key{&storage, window};
  if (index_.contains(key)) return;
  entries_.push_front({key, copy});
  index_.emplace(key, entries_.begin());
  if (entries_.size() > max_entries) remove(std::prev(entries_.end()), removed);
}

void Replicas::drop(const Storage& storage, const Footprint& changed) {
  Entries removed;
  const std::lock_guard lock(mutex_);
  for (auto next = first_of(storage); next != index_.end() && next->first.storage == &storage;) {
    const auto entry = (next++)->second;
    if (overlaps(storage.footprint_of(entry->key.window), changed)) remove(entry, removed);
  }
}

void Replicas::remove(Entries::iterator entry, Entries& removed) {
  index_.erase(entry->key);
  removed.splice(removed.end(), entries_, entry);
}

bool Replicas::evict() {
  Entries removed;
  const std::lock_guard lock(mutex_);
  if (!entries_.empty()) remove(std::prev(entries_.end()), removed);
  return !removed.empty();
}

}  // namespace clquilt::detail
