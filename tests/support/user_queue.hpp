// The OpenCL objects of a program that uses clquilt beside its own code.
#pragma once

#include <array>
#include <memory>

#include "core/opencl.hpp"
#include "support/rig.hpp"

using UserMemory = std::shared_ptr<_cl_mem>;

class UserQueue {
 public:
  // A new context and queue on the same hardware.
  explicit UserQueue(const cq::Device& like, cl_command_queue_properties properties = 0);
  // Shares the queue, and makes buffers in its context.
  explicit UserQueue(cl_command_queue queue);
  // A second queue of this one's context.
  UserQueue sibling() const;

  cl_command_queue get() const { return queue_.get(); }
  cl_context context() const { return context_.get(); }

  UserMemory buffer(std::vector<float> values, cl_mem_flags flags = CL_MEM_READ_WRITE) const;
  std::vector<float> read(cl_mem memory, std::size_t count) const;
  // Enqueues x = 2 x + 1 on a shard's elements. It neither flushes nor waits.
  void double_and_add_one(const cq::ShardBuffer& shard);
  void double_and_add_one(cl_mem memory, Index count);

 private:
  void open(cl_command_queue_properties properties);
  void launch(cl_mem memory, const std::array<cl_long, 5>& shape);

  cl_device_id device_ = nullptr;
  std::shared_ptr<_cl_context> context_;
  std::shared_ptr<_cl_command_queue> queue_;
  std::shared_ptr<_cl_kernel> kernel_;
};
