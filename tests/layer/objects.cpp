// Creates contexts, queues and buffers, and counts the references to every kind of object.
#include "checks.hpp"
#include "faults.hpp"
#include "settings.hpp"

namespace strict::layer {
namespace {

cl_context register_context(cl_context handle, std::span<const cl_device_id> devices) {
  if (!handle) return nullptr;
  const auto context = std::make_shared<Context>(Context{handle});
  for (cl_device_id device : devices) context->devices.push_back(describe(device));
  state().contexts.add(handle, std::make_shared<Object>(Object{{context}}));
  return handle;
}

using ContextNotify = void(CL_CALLBACK*)(const char*, const void*, size_t, void*);

cl_context create_context(const cl_context_properties* properties, cl_uint count, const cl_device_id* devices,
                          ContextNotify notify, void* data, cl_int* error) {
  if (const cl_int fault = injected(Call::create_context, "clCreateContext")) return refuse(fault, error);
  // Asked for its devices, a PoCL context of sub-devices names only their root.
  return register_context(driver.clCreateContext(properties, count, devices, notify, data, error),
                          {devices, devices ? count : 0});
}

cl_context create_context_from_type(const cl_context_properties* properties, cl_device_type type,
                                    ContextNotify notify, void* data, cl_int* error) {
  if (const cl_int fault = injected(Call::create_context, "clCreateContextFromType"))
    return refuse(fault, error);
  cl_context handle = driver.clCreateContextFromType(properties, type, notify, data, error);
  return register_context(
      handle, ask_list<cl_device_id>(driver.clGetContextInfo, handle, cl_uint{CL_CONTEXT_DEVICES}));
}

template <class Create, class Properties>
cl_command_queue create_queue(const char* name, Create create, cl_context context, cl_device_id device,
                              Properties properties, cl_int* error) {
  const auto queue = std::make_shared<Queue>();
  queue->site = {state().contexts[context]->site.context, describe(device)};
  if (const cl_int fault = injected(Call::create_queue, name, queue->site)) return refuse(fault, error);
  cl_command_queue handle = create(context, device, properties, error);
  if (!handle) return nullptr;
  queue->site.queue = handle;
  queue->in_order =
      !(ask<cl_command_queue_properties>(driver.clGetCommandQueueInfo, handle, cl_uint{CL_QUEUE_PROPERTIES}) &
        CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  state().queues.add(handle, queue);
  return handle;
}

bool is_too_large(const Context& context, size_t size) {
  if (context.devices.empty()) return false;
  const Lock lock;
  const auto exceeds = [&](const Device& device) {
    return size > pose_of(lock, device).max_allocation.value_or(size);
  };
  return allocates_everywhere(pose_of(lock, context.devices.front()))
             ? std::ranges::any_of(context.devices, exceeds)
             : std::ranges::all_of(context.devices, exceeds);
}

cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void* host, cl_int* error) {
  const auto buffer = std::make_shared<Buffer>();
  buffer->site = state().contexts[context]->site;
  if (const cl_int fault = injected(Call::create_buffer, "clCreateBuffer", buffer->site))
    return refuse(fault, error);
  if (is_too_large(*buffer->site.context, size)) return refuse(CL_INVALID_BUFFER_SIZE, error);
  // A real driver that lacks the extension refuses its flag.
  if (platforms_driver(Lock()) == Driver::intel && (flags & CL_MEM_FORCE_HOST_MEMORY_INTEL)) {
    flags &= ~cl_mem_flags{CL_MEM_FORCE_HOST_MEMORY_INTEL};
    buffer->forced_to_host = true;
  }
  buffer->handle = driver.clCreateBuffer(context, flags, size, host, error);
  if (!buffer->handle) return nullptr;
  buffer->size = size;
  buffer->may_be_pinned = (flags & CL_MEM_ALLOC_HOST_PTR) != 0;
  buffer->undefined = !host;
  state().buffers.add(buffer->handle, buffer);
  const Lock lock;
  state().buffer_bytes += static_cast<std::int64_t>(size);
  state().peak_buffer_bytes = std::max(state().peak_buffer_bytes, state().buffer_bytes);
  return buffer->handle;
}

/// A sub-buffer is checked as a buffer of its own that takes no memory.
cl_mem create_sub_buffer(cl_mem handle, cl_mem_flags flags, cl_buffer_create_type type, const void* region,
                         cl_int* error) {
  const auto parent = state().buffers[handle];
  if (const cl_int fault = injected(Call::create_buffer, "clCreateSubBuffer", parent->site))
    return refuse(fault, error);
  const auto buffer = std::make_shared<Buffer>();
  buffer->handle = driver.clCreateSubBuffer(handle, flags, type, region, error);
  if (!buffer->handle) return nullptr;
  buffer->site = parent->site;
  buffer->may_be_pinned = parent->may_be_pinned;
  state().buffers.add(buffer->handle, buffer);
  const Lock lock;
  // Poison on the parent's first use would wipe out what was written through the part.
  parent->undefined = false;
  return buffer->handle;
}

void forget(const Object&) {}

/// Releasing a queue flushes it.
void forget(const Queue& queue) {
  const Lock lock;
  queue.last.advance(&Timeline::flushed);
}

void forget(const Program& program) {
  const Lock lock;
  if (!program.locked) return;
  --state().locked_programs;
  report(lock, Kind::locked_release, "a program is released after its build threw");
}

void forget(Buffer& buffer) {
  const Lock lock;
  deallocate(lock, buffer);
  state().buffer_bytes -= static_cast<std::int64_t>(buffer.size);
}

template <class Handle, class T, class Retain>
cl_int retain(const char* name, Registry<Handle, T>& registry, Retain retain_in_driver, Handle handle) {
  if (const cl_int fault = injected(Call::retain, name, registry[handle]->site)) return fault;
  const cl_int status = retain_in_driver(handle);
  if (!status) registry.count(handle, +1);
  return status;
}

/// The layer lets go first, since the driver may give the handle to another thread's object at once.
template <class Handle, class T, class Release>
cl_int release(Registry<Handle, T>& registry, Release release_in_driver, Handle handle) {
  if (const auto object = registry.count(handle, -1)) forget(*object);
  return release_in_driver(handle);
}

}  // namespace

cl_mem create_buffer_nv(cl_context context, cl_mem_flags flags, cl_bitfield nvidia_flags, size_t size,
                        void* host, cl_int* error) {
  constexpr cl_bitfield location_host = 1;
  const bool on_host = (nvidia_flags & location_host) != 0;
  cl_mem handle = create_buffer(context, on_host ? flags | CL_MEM_ALLOC_HOST_PTR : flags, size, host, error);
  state().buffers[handle]->forced_to_host = on_host;
  return handle;
}

// A macro, since it makes names of functions and their text.
#define COUNT_REFERENCES(Name, registry)                                              \
  table.clRetain##Name = [](auto handle) {                                            \
    return retain("clRetain" #Name, state().registry, driver.clRetain##Name, handle); \
  };                                                                                  \
  table.clRelease##Name = [](auto handle) {                                           \
    return release(state().registry, driver.clRelease##Name, handle);                 \
  }

#define LET_FAIL(function, registry)                                                       \
  table.function = [](auto handle, auto... rest) {                                         \
    const cl_int fault = injected(Call::query, #function, state().registry[handle]->site); \
    return fault ? fault : driver.function(handle, rest...);                               \
  }

void intercept_objects(cl_icd_dispatch& table) {
  table.clCreateContext = create_context;
  table.clCreateContextFromType = create_context_from_type;
  table.clCreateCommandQueue = [](auto... all) {
    return create_queue("clCreateCommandQueue", driver.clCreateCommandQueue, all...);
  };
  table.clCreateCommandQueueWithProperties = [](auto... all) {
    require_platform_1_2("clCreateCommandQueueWithProperties");
    return create_queue("clCreateCommandQueueWithProperties", driver.clCreateCommandQueueWithProperties,
                        all...);
  };
  table.clCreateBuffer = create_buffer;
  table.clCreateSubBuffer = create_sub_buffer;

  COUNT_REFERENCES(Context, contexts);
  COUNT_REFERENCES(CommandQueue, queues);
  COUNT_REFERENCES(MemObject, buffers);
  COUNT_REFERENCES(Event, events);
  COUNT_REFERENCES(Program, programs);
  COUNT_REFERENCES(Kernel, kernels);

  LET_FAIL(clGetContextInfo, contexts);
  LET_FAIL(clGetCommandQueueInfo, queues);
  LET_FAIL(clGetMemObjectInfo, buffers);
  LET_FAIL(clGetProgramInfo, programs);
  LET_FAIL(clGetKernelInfo, kernels);
}

}  // namespace strict::layer
