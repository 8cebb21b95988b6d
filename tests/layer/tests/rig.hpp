// Two devices in one context, through the C API, for the layer's own tests.
#pragma once

#undef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <doctest/doctest.h>

#include <array>
#include <memory>
#include <string>
#include <vector>

#include "strict.hpp"

template <class Handle>
using Owned = std::shared_ptr<std::remove_pointer_t<Handle>>;

using Kinds = std::vector<strict::Kind>;
Kinds take_kinds();

cl_platform_id test_platform();

template <class T>
T device_info(cl_device_id device, cl_device_info name) {
  T value{};
  REQUIRE(clGetDeviceInfo(device, name, sizeof value, &value, nullptr) == CL_SUCCESS);
  return value;
}
std::string device_text(cl_device_id device, cl_device_info name);

/// Fails the test if anything made during its life is left over, or if a violation was not taken.
struct Audit {
  strict::LiveObjects baseline = strict::live_objects();
  /// Of nested audits the outermost decides, since objects of two rigs are made in any order.
  static inline int depth = 0;
  Audit() { ++depth; }
  ~Audit();
};

struct Rig {
  static constexpr size_t count = 64;
  static constexpr size_t bytes = count * sizeof(cl_int);

  Rig();
  Rig(const Rig&) = delete;
  Rig& operator=(const Rig&) = delete;
  ~Rig();

  // Whatever these make is released with the rig.
  cl_command_queue queue(size_t device);
  cl_mem buffer(size_t size = bytes, cl_mem_flags flags = CL_MEM_READ_WRITE, void* host = nullptr);
  /// `count` copies of `value`, on no device yet.
  cl_mem filled(cl_int value);
  cl_program program(const char* source);
  cl_kernel kernel(const char* source, const char* name);
  /// Where an enqueue can put its event.
  cl_event* event();

  // Each enqueues without blocking or flushing, and returns the event.
  cl_event write(cl_command_queue on, cl_mem to, cl_event after = nullptr);
  cl_event read(cl_command_queue on, cl_mem from, cl_event after = nullptr);
  cl_event migrate(cl_command_queue on, cl_mem moved, cl_mem_migration_flags flags = 0);
  /// to = from + 1
  cl_event increment(cl_command_queue on, cl_mem from, cl_mem to);

  /// A blocking read of the first element.
  static cl_int first(cl_command_queue on, cl_mem from);

  Audit audit;
  std::array<cl_device_id, 2> devices{};
  cl_context context = nullptr;
  cl_command_queue a = nullptr;    ///< On device 0.
  cl_command_queue b = nullptr;    ///< On device 0 too.
  cl_command_queue far = nullptr;  ///< On device 1.
  /// What `write` writes.
  const std::vector<cl_int> sevens = std::vector<cl_int>(count, 7);

 private:
  template <class T>
  T* keep(std::shared_ptr<T> object) {
    owned_.push_back(object);
    return object.get();
  }

  std::vector<std::shared_ptr<void>> owned_;
  std::vector<cl_command_queue> queues_;
  cl_kernel increment_ = nullptr;
};

cl_int wait_for(cl_event event);
cl_int status_of(cl_event event);
cl_int launch(cl_command_queue on, cl_kernel kernel, size_t group, cl_event* event = nullptr);
void set_buffer(cl_kernel kernel, cl_uint index, cl_mem buffer);
