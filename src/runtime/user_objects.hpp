// The user's own OpenCL queues and buffers, checked and retained.
#pragma once

#include <map>
#include <mutex>

#include "runtime/device_state.hpp"

namespace clquilt::detail {

struct UserQueue {
  cl_device_id device;
  cl_context context;
};

// Throws unless it is an in-order queue. `number` is its position in the user's list.
UserQueue examine_queue(cl_command_queue queue, std::size_t number);

struct UserBuffer {
  std::shared_ptr<Buffer> buffer;
  // Where its bytes lie: in itself, or for a sub-buffer in its parent.
  cl_mem root = nullptr;
  std::int64_t origin = 0;
};

// All wraps of a cl_mem share one Buffer, and those of its sub-buffers have that as their root. This keeps
// their commands from racing.
class UserBuffers {
 public:
  // Throws unless the library may use the buffer on the device.
  UserBuffer wrap(const DeviceState& device, cl_mem memory, bool writable);

 private:
  std::shared_ptr<Buffer> retain(const DeviceState& device, cl_mem memory, std::shared_ptr<Buffer> parent);

  std::mutex mutex_;
  std::map<cl_mem, std::weak_ptr<Buffer>> buffers_;
};

}  // namespace clquilt::detail
