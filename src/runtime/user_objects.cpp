#include "runtime/user_objects.hpp"

namespace clquilt::detail {
namespace {

template <class Value, class Get, class Object>
Value ask_about(std::string_view subject, Get get, Object object, cl_uint name) {
  Value value{};
  // NOLINTNEXTLINE(bugprone-sizeof-expression): a handle is a pointer
  if (const cl_int status = get(object, name, sizeof value, &value, nullptr); status != CL_SUCCESS) {
    throw Error(ErrorKind::invalid_argument,
                fmt::format("{} cannot be queried: {}", subject, describe_status(status)), status);
  }
  return value;
}

template <class Value>
Value ask_about(cl_mem memory, cl_mem_info name) {
  return ask_about<Value>("wrap: the cl_mem", clGetMemObjectInfo, memory, name);
}

// Tiles reach other devices through the host too.
void check_flags(cl_mem_flags flags, bool writable) {
  struct Obstacle {
    cl_mem_flags flag;
    std::string_view name;
    bool allows_reading;
  };
  for (const Obstacle& obstacle : {Obstacle{CL_MEM_WRITE_ONLY, "CL_MEM_WRITE_ONLY", false},
                                   {CL_MEM_HOST_WRITE_ONLY, "CL_MEM_HOST_WRITE_ONLY", false},
                                   {CL_MEM_HOST_NO_ACCESS, "CL_MEM_HOST_NO_ACCESS", false},
                                   {CL_MEM_READ_ONLY, "CL_MEM_READ_ONLY", true},
                                   {CL_MEM_HOST_READ_ONLY, "CL_MEM_HOST_READ_ONLY", true}}) {
    if ((flags & obstacle.flag) == 0 || (obstacle.allows_reading && !writable)) continue;
    reject("wrap: the buffer has {}, {}", obstacle.name,
           obstacle.allows_reading ? "so it can only be wrapped with a const element type"
                                   : "but both kernels and the host must be able to read it");
  }
}

}  // namespace

UserQueue examine_queue(cl_command_queue queue, std::size_t number) {
  const std::string subject = fmt::format("Context::adopt: queue {}", number);
  if (queue == nullptr) reject("{} is null", subject);
  const auto properties =
      ask_about<cl_command_queue_properties>(subject, clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES);
  if ((properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0)
    reject("{} is out-of-order, but must be in-order", subject);
  return {ask_about<cl_device_id>(subject, clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE),
          ask_about<cl_context>(subject, clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT)};
}

UserBuffer UserBuffers::wrap(const DeviceState& device, cl_mem memory, bool writable) {
  if (ask_about<cl_mem_object_type>(memory, CL_MEM_TYPE) != CL_MEM_OBJECT_BUFFER)
    reject("wrap: the cl_mem is not a buffer");
  if (ask_about<cl_context>(memory, CL_MEM_CONTEXT) != device.context.get()) {
    reject("wrap: the buffer belongs to another OpenCL context than {}; Context::adopt takes your own queues",
           device.name.text);
  }
  check_flags(ask_about<cl_mem_flags>(memory, CL_MEM_FLAGS), writable);
  UserBuffer result{nullptr, ask_about<cl_mem>(memory, CL_MEM_ASSOCIATED_MEMOBJECT),
                    static_cast<std::int64_t>(ask_about<std::size_t>(memory, CL_MEM_OFFSET))};
  if (result.root == nullptr) result.root = memory;

  const std::lock_guard lock(mutex_);
  result.buffer = retain(device, result.root, nullptr);
  if (result.root != memory) result.buffer = retain(device, memory, result.buffer);
  return result;
}

std::shared_ptr<Buffer> UserBuffers::retain(const DeviceState& device, cl_mem memory,
                                            std::shared_ptr<Buffer> parent) {
  if (const auto known = buffers_.find(memory); known != buffers_.end()) {
    if (auto buffer = known->second.lock()) return buffer;
  }
  std::erase_if(buffers_, [](const auto& entry) { return entry.second.expired(); });
  const auto bytes = static_cast<std::int64_t>(ask_about<std::size_t>(memory, CL_MEM_SIZE));
  check(clRetainMemObject(memory), "wrap: retaining the buffer", device.name);
  auto buffer = std::make_shared<Buffer>(memory, bytes, Purpose::storage, Charge(), std::move(parent));
  buffers_[memory] = buffer;
  return buffer;
}

}  // namespace clquilt::detail
