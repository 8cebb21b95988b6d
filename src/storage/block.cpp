#include "storage/block.hpp"

#include <utility>

#include "runtime/device_state.hpp"

namespace clquilt::detail {

Block Block::part(const Rect& rect) const {
  Block result = *this;
  result.offset += rect.rows.begin * row_stride + rect.cols.begin * col_stride;
  result.rows = rect.rows.size();
  result.cols = rect.cols.size();
  result.is_whole_tile = is_whole_tile && result.rows == rows && result.cols == cols;
  return result;
}

Block Block::transposed() const {
  Block result = *this;
  std::swap(result.rows, result.cols);
  std::swap(result.row_stride, result.col_stride);
  return result;
}

Block block_of(const Block& whole, const Window& window) {
  const auto distance = [&](Cell step) { return step.row * whole.row_stride + step.col * whole.col_stride; };
  Block block = whole;
  block.offset += distance(window.origin);
  block.rows = window.rows;
  block.cols = window.cols;
  block.row_stride = distance(window.down);
  block.col_stride = distance(window.across);
  block.conjugated = whole.conjugated != window.conjugated;
  block.is_whole_tile = false;
  return block;
}

Block packed_like(const Block& model) {
  if (model.is_row_major()) return packed_like(model.transposed()).transposed();
  return {.type = model.type,
          .rows = model.rows,
          .cols = model.cols,
          .col_stride = model.rows,
          .conjugated = model.conjugated};
}

Block host_block(ElementType type, const std::byte* data, std::int64_t rows, std::int64_t cols) {
  // A block does not know whether it may be written. The public types see to that.
  return {.type = type, .host = const_cast<std::byte*>(data), .rows = rows, .cols = cols, .col_stride = rows};
}

HeldBlock allocate_tile(DeviceState& device, const Block& model) {
  Block block = packed_like(model);
  // GPU kernels are fastest when every column starts on a 16-byte boundary.
  std::int64_t& leading = block.is_row_major() ? block.row_stride : block.col_stride;
  if (leading >= 128) leading = round_up(leading, 16 / size_of(block.type));
  auto buffer = device.pool.allocate(block.extent() * size_of(block.type), Purpose::tile);
  block.device = &device;
  block.buffer = buffer.get();
  block.is_whole_tile = true;
  return {block, std::move(buffer)};
}

}  // namespace clquilt::detail
