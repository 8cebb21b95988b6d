#include "runtime/memory_pool.hpp"

#include "runtime/text.hpp"

namespace clquilt::detail {
namespace {

// Where device memory is host memory, caches compete with the user's own program.
constexpr std::int64_t shared_memory_cache = std::int64_t{256} << 20;

}  // namespace

MemoryPool::MemoryPool(cl_context context, const DeviceName& name, const DeviceProperties& device,
                       std::int64_t memory_limit)
    : context_(context),
      name_(name),
      limit_(memory_limit > 0 ? std::min(memory_limit, device.info.memory) : device.info.memory),
      max_allocation_(std::min(limit_, device.info.max_allocation)),
      cache_capacity_(device.shares_host_memory ? std::min(limit_, shared_memory_cache)
                                                : std::min(limit_, device.info.memory / 4)),
      idle_tiles_(cache_capacity_),
      idle_scratch_(cache_capacity_) {}

std::shared_ptr<Buffer> MemoryPool::allocate(std::int64_t bytes, Purpose purpose) {
  if (bytes > max_allocation_) {
    throw Fault(name_.index, ErrorKind::out_of_memory,
                fmt::format("a buffer of {} bytes exceeds the {} bytes that one allocation may have on {}",
                            bytes, max_allocation_, name_.text));
  }
  if (purpose == Purpose::storage) return create(bytes, purpose);

  Recycler<Buffer>& idle = purpose == Purpose::tile ? idle_tiles_ : idle_scratch_;
  bytes = std::min(size_class(bytes), max_allocation_);
  std::unique_ptr<Buffer> buffer = idle.take(bytes);
  if (!buffer) buffer = create(bytes, purpose);
  return {buffer.release(), [&idle](Buffer* released) {
            std::unique_ptr<Buffer> owned(released);
            if (!owned->is_away()) idle.put(std::move(owned));
          }};
}

Charge MemoryPool::charge(std::int64_t bytes) {
  std::int64_t before = live_;
  while (before + bytes > limit_ || !live_.compare_exchange_weak(before, before + bytes)) {
    if (before + bytes <= limit_) continue;
    if (!free_one() && live_ + bytes > limit_) {
      throw Fault(name_.index, ErrorKind::out_of_memory,
                  fmt::format("{} has no room for {} more bytes: {} are in use, and the limit is {} ({})",
                              name_.text, bytes, before, limit_, format_bytes(static_cast<double>(limit_))));
    }
    before = live_;
  }
  for (std::int64_t peak = peak_;
       peak < before + bytes && !peak_.compare_exchange_weak(peak, before + bytes);) {
  }
  return {live_, bytes};
}

void MemoryPool::free_caches() {
  while (free_one()) {
  }
}

std::unique_ptr<Buffer> MemoryPool::create(std::int64_t bytes, Purpose purpose) {
  Charge charged = charge(bytes);
  cl_int status = CL_SUCCESS;
  const auto attempt = [&] {
    return clCreateBuffer(context_, CL_MEM_READ_WRITE, static_cast<std::size_t>(bytes), nullptr, &status);
  };
  cl_mem memory = attempt();
  if (status != CL_SUCCESS) {
    free_caches();
    memory = attempt();
  }
  if (status != CL_SUCCESS) check(status, fmt::format("allocating {} bytes", bytes), name_);
  return std::make_unique<Buffer>(memory, bytes, purpose, std::move(charged));
}

bool MemoryPool::free_one() {
  return idle_tiles_.free_one() || idle_scratch_.free_one() || (evict_ && evict_());
}

}  // namespace clquilt::detail
