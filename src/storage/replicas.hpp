#pragma once

#include <list>
#include <map>
#include <mutex>
#include <optional>

#include "runtime/memory_pool.hpp"
#include "storage/block.hpp"
#include "storage/window.hpp"

namespace clquilt::detail {

class Storage;

// One device's read-only copies of data whose home is elsewhere. The least recently used go first, when the
// cache is full or the device's pool needs room.
class Replicas {
 public:
  explicit Replicas(MemoryPool& pool);
  ~Replicas() { pool_.set_evictor({}); }

  std::optional<HeldBlock> find(const Storage& storage, const Window& window);
  void insert(const Storage& storage, const Window& window, const HeldBlock& copy);
  // Drops the copies of any element in `changed`.
  void drop(const Storage& storage, const Footprint& changed);

 private:
  struct Key {
    const Storage* storage;
    Window window;

    auto operator<=>(const Key&) const = default;
  };
  struct Entry {
    Key key;
    HeldBlock copy;
  };
  using Entries = std::list<Entry>;

  void remove(Entries::iterator entry, Entries& removed);
  bool evict();

  MemoryPool& pool_;
  std::mutex mutex_;
  Entries entries_;  // the most recently used first
  std::map<Key, Entries::iterator> index_;
  std::int64_t bytes_ = 0;
};

}  // namespace clquilt::detail
