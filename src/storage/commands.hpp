// The OpenCL commands that move and clear blocks. Each is enqueued, and added to a list to wait on.
#pragma once

#include "runtime/device_state.hpp"
#include "storage/block.hpp"

namespace clquilt::detail {

// Whether a plain or rectangular copy takes one block to the other: the same order, direction and
// conjugation.
bool are_congruent(const Block& first, const Block& second);

// Whether the block is one run of bytes.
bool is_contiguous(const Block& block);

// A read, a write, or a copy between two buffers. The blocks are congruent, and the buffers on `queue`'s
// device.
void enqueue_copy(CommandList& list, Queue& queue, const Block& from, const Block& to,
                  Tracking tracking = Tracking::event);

enum class Contents { keep, discard };

// Moves a whole buffer to `queue`'s device. Needs OpenCL 1.2.
void enqueue_migration(CommandList& list, Queue& queue, Buffer& buffer, Contents contents);

void enqueue_zero_fill(CommandList& list, DeviceState& device, Buffer& buffer);

}  // namespace clquilt::detail
