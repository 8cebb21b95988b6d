// OpenCL-CLHPP's objects in clquilt's calls. Define its version and exception macros first, as you like them.
#pragma once

#include <CL/opencl.hpp>
#include <clquilt/clquilt.hpp>
#include <cstdint>
#include <vector>

namespace clquilt::clhpp {

/// As Context::adopt.
inline Context adopt(const std::vector<cl::CommandQueue>& queues, const ContextOptions& options = {}) {
  std::vector<cl_command_queue> natives;
  natives.reserve(queues.size());
  for (const cl::CommandQueue& queue : queues) natives.push_back(queue());
  return Context::adopt(natives, options);
}

/// As clquilt::wrap.
template <detail::Element T>
Matrix<T> wrap(const Device& device, const cl::Buffer& buffer, std::int64_t rows, std::int64_t cols,
               Strides strides = {}) {
  return clquilt::wrap<T>(device, buffer(), rows, cols, strides);
}
template <detail::Element T>
Vector<T> wrap(const Device& device, const cl::Buffer& buffer, std::int64_t size) {
  return clquilt::wrap<T>(device, buffer(), size);
}

/// Use it only while the shard's guard lives.
inline cl::Buffer buffer(const ShardBuffer& shard) { return cl::Buffer(shard.memory, true); }

inline cl::CommandQueue queue(const Device& device) { return cl::CommandQueue(device.native_queue(), true); }

}  // namespace clquilt::clhpp
