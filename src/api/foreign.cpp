// Views of the user's own memory: host arrays and OpenCL buffers.
#include "execute/handles.hpp"

namespace clquilt::detail {
namespace {

// The matrix in column-major form, as yet with no memory.
Block checked_block(std::string_view caller, const ForeignLayout& layout, bool is_null) {
  const auto [type, rows, cols, row_major, given_ld, offset] = layout;
  if (rows < 0 || cols < 0)
    reject("{}: the size {} x {} is negative; the lower limit is 0", caller, rows, cols);
  const std::int64_t inner = row_major ? cols : rows;
  const std::int64_t outer = row_major ? rows : cols;
  const std::int64_t ld = given_ld == 0 ? inner : given_ld;
  if (ld < inner) {
    reject("{}: ld is {}, but a {}-major {} x {} matrix needs at least {}", caller, ld,
           row_major ? "row" : "column", rows, cols, inner);
  }
  if (offset < 0) reject("{}: the offset {} is negative", caller, offset);
  Block block = host_block(type, nullptr, inner, outer);
  if (rows == 0 || cols == 0) return block;
  if (is_null) reject("{}: the pointer to a {} x {} matrix is null", caller, rows, cols);
  constexpr double address_space = 0x1p57;
  if ((static_cast<double>(offset) + static_cast<double>(ld) * static_cast<double>(outer)) *
          static_cast<double>(size_of(type)) >
      address_space) {
    reject("{}: a {} x {} matrix with ld {} and offset {} exceeds the limit of {:.0f} addressable bytes",
           caller, rows, cols, ld, offset, address_space);
  }
  block.offset = offset;
  block.col_stride = ld;
  return block;
}

View view_of_all(std::shared_ptr<StorageHandle> handle, const Block& block, bool row_major) {
  const View view = Internals::make_view(std::move(handle), {.rows = block.rows, .cols = block.cols});
  return row_major ? view.transposed() : view;
}

}  // namespace

View View::borrowed(const ForeignLayout& layout, const std::byte* data) {
  Block block = checked_block("borrow", layout, data == nullptr);
  if (block.bytes() == 0) return view_of_all(nullptr, block, layout.row_major);
  block.host = host_block(block.type, data, 0, 0).host;
  return view_of_all(std::make_shared<StorageHandle>(nullptr, std::make_shared<Storage>(block)), block,
                     layout.row_major);
}

View View::wrapped(const ForeignLayout& layout, const Device& device, _cl_mem* memory, bool writable) {
  const auto& engine = Internals::engine(device);
  Block block = checked_block("wrap", layout, memory == nullptr);
  if (block.bytes() == 0) return view_of_all(nullptr, block, layout.row_major);
  block.device = &engine->device(device.index());
  const UserBuffer wrapped = engine->machine.user_buffers.wrap(*block.device, memory, writable);
  block.buffer = wrapped.buffer.get();
  if (const std::int64_t bytes = (block.offset + block.extent()) * size_of(block.type);
      bytes > block.buffer->bytes()) {
    reject("wrap: a {} x {} {} matrix with ld {} and offset {} needs {} bytes, but the buffer has {}",
           layout.rows, layout.cols, name_of(block.type), block.col_stride, block.offset, bytes,
           block.buffer->bytes());
  }
  return view_of_all(make_driver_owner<StorageHandle>(engine, std::make_shared<Storage>(block, wrapped)),
                     block, layout.row_major);
}

}  // namespace clquilt::detail
