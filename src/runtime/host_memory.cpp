#include "runtime/host_memory.hpp"

#include <cstdlib>

#include "core/log.hpp"

namespace clquilt::detail {
namespace {

constexpr std::int64_t alignment = 64;

// From NVIDIA's and Intel's extensions. Khronos's headers lack the first, and older ones the second.
using CreateBufferNV = cl_mem(CL_API_CALL*)(cl_context, cl_mem_flags, cl_bitfield, std::size_t, void*,
                                            cl_int*);
constexpr cl_bitfield location_host_nv = 1;                // CL_MEM_LOCATION_HOST_NV
constexpr cl_mem_flags force_host_memory_intel = 1 << 20;  // CL_MEM_FORCE_HOST_MEMORY_INTEL

CreateBufferNV find_create_buffer_nv(const DeviceState& device) {
  if (device.properties.pinning != Pinning::nvidia) return nullptr;
  cl_platform_id platform = nullptr;
  check(clGetDeviceInfo(device.id, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, nullptr),
        "finding the platform", device.name);
  return reinterpret_cast<CreateBufferNV>(
      clGetExtensionFunctionAddressForPlatform(platform, "clCreateBufferNV"));
}

cl_mem create_host_buffer(const DeviceState& device, std::size_t size, cl_int* status) {
  if (const CreateBufferNV create = find_create_buffer_nv(device))
    return create(device.context.get(), CL_MEM_READ_WRITE, location_host_nv, size, nullptr, status);
  cl_mem_flags flags = CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR;
  if (device.properties.pinning == Pinning::intel) flags |= force_host_memory_intel;
  return clCreateBuffer(device.context.get(), flags, size, nullptr, status);
}

}  // namespace

HostBlock::HostBlock(std::int64_t bytes)
    : bytes_(bytes),
      data_(static_cast<std::byte*>(
          std::aligned_alloc(alignment, static_cast<std::size_t>(round_up(bytes, alignment))))) {
  if (data_ == nullptr) fail(ErrorKind::out_of_memory, "the host has no room for {} bytes", bytes);
}

HostBlock::HostBlock(std::int64_t bytes, DeviceState& device) : bytes_(bytes), device_(&device) {
  const auto size = static_cast<std::size_t>(bytes);
  cl_int status = CL_SUCCESS;
  cl_mem memory = create_host_buffer(device, size, &status);
  check(status, fmt::format("pinning {} bytes", bytes), device.name);
  buffer_ = std::make_unique<Buffer>(memory, bytes, Purpose::storage, Charge());

  const auto failure = failure_of([&] {
    CommandList commands;
    device.pinning.submit(commands, {"pin", bytes}, {}, [&](cl_command_queue queue, cl_event* event) {
      data_ = static_cast<std::byte*>(clEnqueueMapBuffer(queue, memory, CL_FALSE, CL_MAP_READ | CL_MAP_WRITE,
                                                         0, size, 0, nullptr, event, &status));
      return status;
    });
    commands.wait();
  });
  if (!failure) return;
  if (data_ != nullptr) unmap();
  failure->raise();
}

HostBlock::~HostBlock() {
  if (buffer_) {
    unmap();
  } else {
    std::free(data_);
  }
}

void HostBlock::unmap() const {
  const auto failure = failure_of([&] {
    CommandList commands;
    device_->pinning.submit(commands, {"unpin", bytes_}, {}, [&](cl_command_queue queue, cl_event* event) {
      return clEnqueueUnmapMemObject(queue, buffer_->native(), data_, 0, nullptr, event);
    });
  });
  if (failure) log(LogLevel::debug, "releasing pinned memory while it is mapped: {}", failure->message);
}

std::shared_ptr<HostBlock> StagingPool::take(std::int64_t bytes) {
  bytes = size_class(bytes);
  std::unique_ptr<HostBlock> block = idle_.take(bytes);
  if (!block && device_ != nullptr && !device_->dropped && bytes >= smallest_pinned_block) {
    const auto failure = failure_of([&] { block = std::make_unique<HostBlock>(bytes, *device_); });
    if (failure) log(LogLevel::debug, "staging in pageable memory: {}", failure->message);
  }
  if (!block) block = std::make_unique<HostBlock>(bytes);
  return {block.release(), [this](HostBlock* released) { idle_.put(std::unique_ptr<HostBlock>(released)); }};
}

}  // namespace clquilt::detail
