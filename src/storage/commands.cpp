#include "storage/commands.hpp"

#include <array>
#include <cstdlib>

namespace clquilt::detail {
namespace {

using Triple = std::array<std::size_t, 3>;

// A block as runs of consecutive bytes, by rising address.
struct Runs {
  std::size_t start;
  std::size_t length;
  std::size_t pitch;
  std::size_t count;

  bool is_contiguous() const { return count == 1 || pitch == length; }
  Triple origin() const { return {start % pitch, start / pitch, 0}; }
};

Runs byte_runs_of(const Block& block) {
  const auto bytes = [&](std::int64_t elements) {
    return static_cast<std::size_t>(elements * size_of(block.type));
  };
  if (block.is_row_major() || (block.rows == 1 && block.cols > 1)) return byte_runs_of(block.transposed());
  if (block.cols > 1) {
    return {bytes(block.offset), bytes(block.rows), bytes(block.col_stride),
            static_cast<std::size_t>(block.cols)};
  }
  const std::int64_t step = block.rows > 1 ? block.row_stride : 1;
  return {bytes(block.offset + std::min<std::int64_t>(0, (block.rows - 1) * step)), bytes(1),
          bytes(std::abs(step)), static_cast<std::size_t>(block.rows)};
}

// NVIDIA's driver refuses a rectangle unless the buffer holds the whole pitch of its last run, and its copy
// engine takes no pitch of 2 GiB.
bool is_safe_rectangle(const Block& block) {
  const Runs runs = byte_runs_of(block);
  return runs.pitch < (std::size_t{1} << 31) &&
         (block.buffer == nullptr ||
          (runs.origin()[1] + runs.count) * runs.pitch <= static_cast<std::size_t>(block.buffer->bytes()));
}

// Two parts, one of which is the run at the highest address.
std::array<Rect, 2> split_off_last_run(const Block& block) {
  const bool runs_are_rows = block.is_row_major() || block.cols == 1;
  Range Rect::*const axis = runs_are_rows ? &Rect::rows : &Rect::cols;
  std::array<Rect, 2> parts;
  parts.fill({{0, block.rows}, {0, block.cols}});
  (parts[0].*axis).end = (parts[1].*axis).begin = block.runs_forward() ? (parts[0].*axis).end - 1 : 1;
  return parts;
}

cl_int enqueue_linear(cl_command_queue queue, const Block& from, const Block& to, cl_event* event) {
  const std::size_t source = byte_runs_of(from).start;
  const std::size_t target = byte_runs_of(to).start;
  const auto bytes = static_cast<std::size_t>(from.bytes());
  if (from.buffer == nullptr) {
    return clEnqueueWriteBuffer(queue, to.buffer->native(), CL_FALSE, target, bytes, from.host + source, 0,
                                nullptr, event);
  }
  if (to.buffer == nullptr) {
    return clEnqueueReadBuffer(queue, from.buffer->native(), CL_FALSE, source, bytes, to.host + target, 0,
                               nullptr, event);
  }
  return clEnqueueCopyBuffer(queue, from.buffer->native(), to.buffer->native(), source, target, bytes, 0,
                             nullptr, event);
}

cl_int enqueue_rectangle(cl_command_queue queue, const Block& from, const Block& to, cl_event* event) {
  const Runs source = byte_runs_of(from);
  const Runs target = byte_runs_of(to);
  const Triple region{source.length, source.count, 1};
  const Triple zero{};
  if (from.buffer == nullptr) {
    return clEnqueueWriteBufferRect(queue, to.buffer->native(), CL_FALSE, target.origin().data(), zero.data(),
                                    region.data(), target.pitch, 0, source.pitch, 0, from.host + source.start,
                                    0, nullptr, event);
  }
  if (to.buffer == nullptr) {
    return clEnqueueReadBufferRect(queue, from.buffer->native(), CL_FALSE, source.origin().data(),
                                   zero.data(), region.data(), source.pitch, 0, target.pitch, 0,
                                   to.host + target.start, 0, nullptr, event);
  }
  return clEnqueueCopyBufferRect(queue, from.buffer->native(), to.buffer->native(), source.origin().data(),
                                 target.origin().data(), region.data(), source.pitch, 0, target.pitch, 0, 0,
                                 nullptr, event);
}

}  // namespace

bool are_congruent(const Block& first, const Block& second) {
  return first.conjugated == second.conjugated && first.is_row_major() == second.is_row_major() &&
         first.runs_forward() == second.runs_forward();
}

bool is_contiguous(const Block& block) { return byte_runs_of(block).is_contiguous(); }

void enqueue_copy(CommandList& list, Queue& queue, const Block& from, const Block& to, Tracking tracking) {
  const bool linear = is_contiguous(from) && is_contiguous(to);
  if (!linear && !(is_safe_rectangle(from) && is_safe_rectangle(to))) {
    for (const Rect& part : split_off_last_run(from))
      enqueue_copy(list, queue, from.part(part), to.part(part), tracking);
    return;
  }
  std::vector<BufferUse> uses;
  if (from.buffer != nullptr) uses.push_back({from.buffer, false});
  if (to.buffer != nullptr) uses.push_back({to.buffer, true});
  const std::string_view name = from.buffer == nullptr ? "write" : to.buffer == nullptr ? "read" : "copy";

  const auto enqueue = [&](cl_command_queue native, cl_event* event) {
    return linear ? enqueue_linear(native, from, to, event) : enqueue_rectangle(native, from, to, event);
  };
  queue.submit(list, {name, from.bytes()}, std::move(uses), enqueue, tracking);
}

void enqueue_migration(CommandList& list, Queue& queue, Buffer& buffer, Contents contents) {
  const bool keeps = contents == Contents::keep;
  queue.submit(list, {keeps ? "migrate" : "migrate empty", keeps ? buffer.bytes() : 0}, {{&buffer, true}},
               [&](cl_command_queue native, cl_event* event) {
                 cl_mem memory = buffer.native();
                 return clEnqueueMigrateMemObjects(native, 1, &memory,
                                                   keeps ? 0 : CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED, 0,
                                                   nullptr, event);
               });
}

// Zeroes the start of the buffer, and copies that over the rest.
void enqueue_zero_fill(CommandList& list, DeviceState& device, Buffer& buffer) {
  // Never written, so its pages cost no memory.
  static std::array<std::byte, std::size_t{4} << 20> zeros;
  constexpr std::size_t max_fill = std::size_t{1} << 30;  // NVIDIA's driver hangs on 2 GiB
  const auto total = static_cast<std::size_t>(buffer.bytes());
  const bool can_fill = device.properties.opencl_version >= 120;
  const std::size_t piece = can_fill ? max_fill : zeros.size();
  for (std::size_t start = 0; start < total; start += piece) {
    const std::size_t bytes = std::min(piece, total - start);
    const auto enqueue = [&](cl_command_queue queue, cl_event* event) {
      cl_mem memory = buffer.native();
      if (start > 0) return clEnqueueCopyBuffer(queue, memory, memory, 0, start, bytes, 0, nullptr, event);
      if (!can_fill)
        return clEnqueueWriteBuffer(queue, memory, CL_FALSE, 0, bytes, zeros.data(), 0, nullptr, event);
      const std::size_t pattern = std::min<std::size_t>(16, std::size_t{1} << std::countr_zero(bytes));
      return clEnqueueFillBuffer(queue, memory, zeros.data(), pattern, 0, bytes, 0, nullptr, event);
    };
    device.inbound.submit(list, {"zero", static_cast<std::int64_t>(bytes)}, {{&buffer, true}}, enqueue);
  }
}

}  // namespace clquilt::detail
