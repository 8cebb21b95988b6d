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
// device's pool needs room.
class Replicas {
 public:
  explicit Replicas(MemoryPool& pool);
  ~Replicas() { pool_.set_evictor({}); }

  // A copy of the window, or the part of a larger copy that holds it.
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
  using Index = std::map<Key, Entries::iterator>;

  Index::iterator first_of(const Storage& storage);
  void remove(Entries::iterator entry, Entries& removed);
  bool evict();

  MemoryPool& pool_;
  std::mutex mutex_;
  Entries entries_;  // the most recently used first
  Index index_;
};

}  // namespace clquilt::detail
