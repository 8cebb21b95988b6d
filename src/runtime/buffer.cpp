#include "runtime/buffer.hpp"

namespace clquilt::detail {

Buffer::Buffer(cl_mem memory, std::int64_t bytes, Purpose purpose, Charge charge,
               std::shared_ptr<Buffer> parent)
    : charge_(std::move(charge)),
      memory_(memory),
      bytes_(bytes),
      purpose_(purpose),
      parent_(std::move(parent)) {}

Buffer::~Buffer() {
  // The memory is free, and the charge may go, only when its commands have ended.
  if (last_write_) last_write_->await_status();
  for (const auto& read : last_reads_) read->await_status();
}

Buffer::Turn Buffer::take_turn(const Queue& queue, bool writes) {
  Turn turn = writes ? Turn(std::unique_lock(turn_)) : Turn(std::shared_lock(turn_));
  // A failure here belongs to whoever enqueued that command, and they will see it.
  if (last_write_ && &last_write_->queue() != &queue) last_write_->await_status();
  if (!writes) return turn;
  for (const auto& read : last_reads_) {
    if (&read->queue() != &queue) read->await_status();
  }
  return turn;
}

void Buffer::record(const std::shared_ptr<Command>& command, bool writes) {
  if (writes) {
    last_write_ = command;
    last_reads_.clear();
    return;
  }
  const std::lock_guard lock(readers_mutex_);
  std::erase_if(last_reads_, [&](const auto& read) { return &read->queue() == &command->queue(); });
  last_reads_.push_back(command);
}

}  // namespace clquilt::detail
