#include "runtime/memory_pool.hpp"

#include "core/memory_rules.hpp"
#include "core/text.hpp"

namespace clquilt::detail {
namespace {

// Where device memory is host memory, workspaces compete with the user's own program. This is for all of
// them.
constexpr std::int64_t host_workspace = std::int64_t{640} << 20;

// PoCL allocates an ordinary buffer at its first use, and aborts if that fails. It allocates this kind at
// once, and reports a failure. On its CPU devices the memory is the same.
cl_mem_flags flags_for(const DeviceProperties& device) {
  const bool is_pocl_cpu = device.driver == Driver::pocl && device.shares_host_memory;
  return is_pocl_cpu ? CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR : CL_MEM_READ_WRITE;
}

// Allocating a large matrix on a GPU can take as long as a product, so its buffer is kept for another one.
// Host memory goes back to the user's program at once.
constexpr std::int64_t least_idle_storage = std::int64_t{1} << 20;
std::int64_t idle_storage_capacity(const DeviceProperties& device, std::int64_t limit) {
  return device.is_behind_bus() ? limit / 32 : 0;
}

}  // namespace

MemoryPool::MemoryPool(cl_context context, const DeviceName& name, const DeviceProperties& device,
                       MemoryBudget budget)
    : context_(context),
      name_(name),
      flags_(flags_for(device)),
      limit_(budget.limit > 0 ? std::min(budget.limit, device.info.memory) : device.info.memory),
      max_allocation_(std::min(limit_, device.info.max_allocation)),
      has_user_limit_(limit_ == budget.limit),
      max_workspace_(device.shares_host_memory ? std::min(limit_, host_workspace / budget.host_sharers)
                                               : limit_),
      idle_storage_(idle_storage_capacity(device, limit_)),
      idle_tiles_(max_workspace_),
      idle_scratch_(max_workspace_) {}

std::int64_t MemoryPool::workspace_beside(std::int64_t stored) const {
  const double room = static_cast<double>(limit_ - stored) * (has_user_limit_ ? 1 : workspace_fraction);
  return std::clamp<std::int64_t>(static_cast<std::int64_t>(room), 1, max_workspace_);
}

std::shared_ptr<Buffer> MemoryPool::allocate(std::int64_t bytes, Purpose purpose) {
  if (bytes > max_allocation_ && max_allocation_ < limit_) {
    throw Fault(name_.index, ErrorKind::out_of_memory,
                fmt::format("a buffer of {} bytes exceeds the {} bytes that one allocation may have on {}",
                            bytes, max_allocation_, name_.text));
  }
  if (purpose == Purpose::storage) return allocate_storage(bytes);

  Recycler<Buffer>& idle = purpose == Purpose::tile ? idle_tiles_ : idle_scratch_;
  bytes = std::max(bytes, std::min(size_class(bytes), max_allocation_));
  std::unique_ptr<Buffer> buffer = idle.take(bytes);
  // An evicted replica turns idle, and is often just the buffer that is needed.
  while (!buffer && live_ - stored_ + bytes > workspace() && free_one()) buffer = idle.take(bytes);
  if (!buffer) buffer = create(bytes, purpose);
  return {buffer.release(), [&idle](Buffer* released) {
            std::unique_ptr<Buffer> owned(released);
            if (owned->is_reusable()) idle.put(std::move(owned));
          }};
}

std::shared_ptr<Buffer> MemoryPool::allocate_storage(std::int64_t bytes) {
  std::unique_ptr<Buffer> buffer = idle_storage_.take_exactly(bytes);
  if (!buffer) buffer = create(bytes, Purpose::storage);
  stored_ += bytes;
  return {buffer.release(), [this, bytes](Buffer* released) {
            if (std::unique_ptr<Buffer> owned(released); bytes >= least_idle_storage && owned->is_reusable())
              idle_storage_.put(std::move(owned));
            stored_ -= bytes;
          }};
}

Charge MemoryPool::charge(std::int64_t bytes, Purpose purpose) {
  // Idle storage never raises the peak.
  while (live_ + bytes > peak_ && idle_storage_.free_one()) {
  }
  std::int64_t before = live_;
  while (before + bytes > limit_ || !live_.compare_exchange_weak(before, before + bytes)) {
    if (before + bytes <= limit_) continue;
    if (!free_one() && live_ + bytes > limit_) {
      // A tile needs its two panels, and its kernel some scratch.
      refuse(fmt::format("{} has no room for {} more bytes: {} are in use", name_.text, bytes, before),
             purpose == Purpose::storage ? before + bytes : stored_ + std::max(least_workspace, 4 * bytes));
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
  Charge charged = charge(bytes, purpose);
  cl_int status = CL_SUCCESS;
  const auto attempt = [&] {
    return clCreateBuffer(context_, flags_, static_cast<std::size_t>(bytes), nullptr, &status);
  };
  cl_mem memory = attempt();
  if (status != CL_SUCCESS) {
    free_caches();
    memory = attempt();
  }
  if (status != CL_SUCCESS) check(status, fmt::format("allocating {} bytes", bytes), name_);
  return std::make_unique<Buffer>(memory, bytes, purpose, std::move(charged));
}

void MemoryPool::refuse(const std::string& cause, std::int64_t enough) const {
  const std::string limit = fmt::format("{} ({})", limit_, format_bytes(static_cast<double>(limit_)));
  throw Fault(name_.index, ErrorKind::out_of_memory,
              has_user_limit_ ? fmt::format("{}, and memory_limit is {}; {} would do", cause, limit, enough)
                              : fmt::format("{}, and its memory is {}", cause, limit));
}

bool MemoryPool::free_one() {
  return idle_storage_.free_one() || idle_tiles_.free_one() || idle_scratch_.free_one() ||
         (evict_ && evict_());
}

}  // namespace clquilt::detail
