#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <utility>
#include <variant>
#include <vector>

#include "runtime/queue.hpp"

namespace clquilt::detail {

// Bytes that count as live on a device for as long as this object exists.
class Charge {
 public:
  Charge() = default;
  // Takes over bytes that were already added to `live`.
  Charge(std::atomic<std::int64_t>& live, std::int64_t bytes) : live_(&live), bytes_(bytes) {}
  Charge(Charge&& other) noexcept : live_(std::exchange(other.live_, nullptr)), bytes_(other.bytes_) {}
  ~Charge() {
    if (live_ != nullptr) *live_ -= bytes_;
  }

 private:
  std::atomic<std::int64_t>* live_ = nullptr;
  std::int64_t bytes_ = 0;
};

enum class Purpose {
  storage,  // holds a shard
  tile,     // holds an operand on a device that is not its home
  scratch,  // private to kernels, so only the compute queue ever uses it
};

// A cl_mem, with the latest commands that use it. OpenCL forbids writing a buffer on one queue while another
// uses it, even in a disjoint range.
class Buffer {
 public:
  using Turn = std::variant<std::shared_lock<std::shared_mutex>, std::unique_lock<std::shared_mutex>>;

  // `parent` is given for a sub-buffer.
  Buffer(cl_mem memory, std::int64_t bytes, Purpose purpose, Charge charge,
         std::shared_ptr<Buffer> parent = nullptr);
  ~Buffer();

  cl_mem native() const { return memory_.get(); }
  // No other buffer ever has this one, though a new one may get the handle of a released one. Never 0.
  std::uint64_t number() const { return number_; }
  std::int64_t bytes() const { return bytes_; }
  Purpose purpose() const { return purpose_; }

  // The buffer whose commands this one's are ordered with: its parent, or else itself.
  Buffer& root() { return parent_ ? *parent_ : *this; }

  // Not if a failure left it on another device, or if the user has seen the cl_mem and may have retained it.
  bool is_reusable() const { return !away_ && !exported_; }
  void set_away(bool away) { away_ = away; }
  cl_mem export_native() {
    exported_ = true;
    return native();
  }

  // Waits out the conflicting commands of other queues, and keeps new ones off while the turn lives.
  Turn take_turn(const Queue& queue, bool writes);
  void record(const std::shared_ptr<Command>& command, bool writes);

 private:
  static inline std::atomic<std::uint64_t> made_{0};

  std::uint64_t number_ = ++made_;
  Charge charge_;
  Owned<cl_mem, clReleaseMemObject> memory_;
  std::int64_t bytes_;
  Purpose purpose_;
  bool away_ = false;
  std::atomic<bool> exported_{false};
  std::shared_ptr<Buffer> parent_;

  std::shared_mutex turn_;
  std::shared_ptr<Command> last_write_;
  std::mutex readers_mutex_;                          // readers record themselves side by side
  std::vector<std::shared_ptr<Command>> last_reads_;  // since the write, one for each queue
};

}  // namespace clquilt::detail
