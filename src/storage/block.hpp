#pragma once

#include <clquilt/detail/view.hpp>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "core/element.hpp"
#include "core/geometry.hpp"

namespace clquilt::detail {

class Buffer;
struct DeviceState;

// Elements in one piece of memory: a device's buffer, or else the host's. Element (i, j) is at
// offset + i * row_stride + j * col_stride. One stride is 1, unless the block is a single line.
struct Block {
  ElementType type = ElementType::float32;
  DeviceState* device = nullptr;
  Buffer* buffer = nullptr;
  std::byte* host = nullptr;
  std::int64_t offset = 0;
  std::int64_t rows = 0;
  std::int64_t cols = 0;
  std::int64_t row_stride = 1;
  std::int64_t col_stride = 1;
  bool conjugated = false;
  bool pinned = false;
  // All that matters in a tile buffer, which may therefore migrate.
  bool is_whole_tile = false;

  std::int64_t bytes() const { return rows * cols * size_of(type); }
  bool is_row_major() const { return rows > 1 && cols > 1 && row_stride != 1; }
  bool runs_forward() const { return (rows == 1 || row_stride > 0) && (cols == 1 || col_stride > 0); }
  // Elements from the first to the last, for a block that runs forward.
  std::int64_t extent() const { return (rows - 1) * row_stride + (cols - 1) * col_stride + 1; }

  Block part(const Rect& rect) const;
  Block transposed() const;
};

// The elements of a window whose cells are the indices of `whole`.
Block block_of(const Block& whole, const Window& window);
// A block with the shape, order and conjugation of `model`, packed, and as yet with no memory.
Block packed_like(const Block& model);
// Packed column-major elements in the host's memory.
Block host_block(ElementType type, const std::byte* data, std::int64_t rows, std::int64_t cols);

// Copies between host blocks of one shape, in any two orders, and conjugates if one of them is conjugated.
void copy_on_host(const Block& from, const Block& to);
// The same on this thread alone, and past the caches where the orders agree: for bytes that the processor
// will not read soon.
void stream_on_host(const Block& from, const Block& to);

// A block, with a hold on its buffer unless that is a shard's.
struct HeldBlock {
  Block block;
  std::shared_ptr<Buffer> hold{};
};

// A tile buffer on `device`, for elements shaped and ordered like `model`.
HeldBlock allocate_tile(DeviceState& device, const Block& model);

}  // namespace clquilt::detail
