#pragma once

#include <atomic>
#include <clquilt/placement.hpp>
#include <deque>
#include <mutex>
#include <vector>

#include "storage/transfers.hpp"
#include "storage/window.hpp"

namespace clquilt::detail {

// A Placement that does not keep its context alive. New shards of the kind `borrowed` are pageable memory.
struct Home {
  PlacementKind kind = PlacementKind::borrowed;
  std::vector<std::size_t> devices{};
  SpreadOptions spread{};

  bool operator==(const Home&) const = default;
};

struct StorageShape {
  ElementType type = ElementType::float32;
  std::int64_t rows = 0;
  std::int64_t cols = 0;
  bool is_vector = false;
};

// A column-major rectangle of a storage, in one buffer or one piece of host memory.
struct Shard {
  Rect cells;
  Block block;
  std::shared_ptr<Buffer> buffer;
  std::unique_ptr<HostBlock> host;
  // It stands for zeros that have not been written yet.
  std::atomic<bool> fresh{false};
  std::mutex fill_mutex;
};

// Throws ErrorKind::out_of_memory, with the size and the limit, if the home could never hold the shape.
void check_capacity(const DeviceSet& devices, const Home& home, const StorageShape& shape);

// A storage's memory: a grid of shards, cut by its placement and by the devices' allocation limits.
class Shards {
 public:
  Shards(const DeviceSet& devices, Home home, const StorageShape& shape);
  // One shard over the user's own memory: on the host, or in `buffer`.
  Shards(const Block& foreign, std::shared_ptr<Buffer> buffer);

  const Home& home() const { return home_; }

  std::vector<Piece> pieces(const Window& window) const;
  // The window's elements, if one shard on `device` holds them all, and `materialize` would write no zeros.
  std::optional<Block> in_place(const Window& window, const DeviceState& device,
                                bool overwrites = false) const;
  // Whether one shard holds all of the window.
  bool is_in_one_shard(const Window& window) const;
  // The device of the window's first element, or null for the host.
  DeviceState* device_of(const Window& window) const;

  // Writes the zeros that the window's shards still owe. Those that it covers are spared, if the caller is
  // about to overwrite it.
  void materialize(const Window& window, bool overwrites) const;

 private:
  Shard& shard_at(Cell cell) const;
  template <class Visit>
  void for_each_part(const Window& window, Visit visit) const;

  Home home_;
  std::vector<std::int64_t> row_cuts_;  // the first row of each shard of a column, then the row count
  std::vector<std::int64_t> col_cuts_;
  mutable std::deque<Shard> shards_;  // column-major
};

}  // namespace clquilt::detail
