// Describes each enqueue function as a `Command`.
#include <utility>

#include "enqueue.hpp"
#include "settings.hpp"

namespace strict::layer {
namespace {

Use reading(cl_mem buffer) { return {state().buffers[buffer], Access::read}; }
Use writing(cl_mem buffer) { return {state().buffers[buffer], Access::write}; }

/// Submits through a driver function whose parameters end with the events.
template <class Function, class... Arguments>
cl_int forward(const Command& command, Function function, Arguments... arguments) {
  return enqueue(command, [&](cl_uint count, const cl_event* list, cl_event* result) {
    return function(command.queue, arguments..., count, list, result);
  });
}

/// Splits the events off the end of `rest`, and forwards the parameters before them.
template <class Function, class... Rest>
cl_int forward_rest(Command command, Function function, Rest... rest) {
  const std::tuple all{rest...};
  constexpr size_t count = sizeof...(Rest) - 3;
  command.events = {std::get<count>(all), std::get<count + 1>(all), std::get<count + 2>(all)};
  return [&]<size_t... index>(std::index_sequence<index...>) {
    return forward(command, function, std::get<index>(all)...);
  }
  (std::make_index_sequence<count>());
}

template <class Function, class... Rest>
cl_int transfer(Call call, const char* name, Function function, cl_command_queue queue, cl_mem buffer,
                cl_bool blocking, Rest... rest) {
  const Use use = call == Call::read ? reading(buffer) : writing(buffer);
  return forward_rest({call, name, queue, {}, {use}, blocking != CL_FALSE}, function, buffer,
                      cl_bool{CL_FALSE}, rest...);
}

template <class Function, class... Rest>
cl_int copy_between(const char* name, Function function, cl_command_queue queue, cl_mem from, cl_mem to,
                    Rest... rest) {
  return forward_rest({Call::copy, name, queue, {}, {reading(from), writing(to)}}, function, from, to,
                      rest...);
}

cl_int migrate(cl_command_queue queue, cl_uint count, const cl_mem* buffers, cl_mem_migration_flags flags,
               cl_uint wait_count, const cl_event* wait_list, cl_event* result) {
  Command command{Call::migrate, "clEnqueueMigrateMemObjects", queue, {wait_count, wait_list, result}};
  command.since_1_2 = true;
  const Access access = flags & CL_MIGRATE_MEM_OBJECT_HOST ? Access::migrate_to_host : Access::migrate;
  const Device target = state().queues[queue]->site.device;
  for (cl_mem handle : std::span(buffers, buffers ? count : 0)) {
    const auto buffer = state().buffers[handle];
    const Lock lock;
    const bool is_left_behind = pose_of(lock, target).driver == Driver::old_rusticl &&
                                access == Access::migrate && buffer->holder &&
                                buffer->holder != target.handle;
    command.uses.push_back(
        {buffer, access, is_left_behind || (flags & CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED) != 0});
  }
  return forward(command, driver.clEnqueueMigrateMemObjects, count, buffers, flags);
}

Use mapping(const std::shared_ptr<Buffer>& buffer, bool writable) {
  if (buffer->pinned) return {buffer, Access::none};
  return {buffer, writable ? Access::write : Access::read};
}

void* map(cl_command_queue queue, cl_mem handle, cl_bool blocking, cl_map_flags flags, size_t offset,
          size_t size, cl_uint wait_count, const cl_event* wait_list, cl_event* result, cl_int* error) {
  const auto buffer = state().buffers[handle];
  const bool writable = flags != CL_MAP_READ;
  if (const Lock lock; buffer->may_be_pinned && !buffer->pinned) buffer->pinned = true;
  const Command command{Call::map,
                        "clEnqueueMapBuffer",
                        queue,
                        {wait_count, wait_list, result},
                        {mapping(buffer, writable)},
                        blocking != CL_FALSE};
  void* pointer = nullptr;
  const cl_int status = enqueue(command, [&](cl_uint count, const cl_event* list, cl_event* event) {
    cl_int outcome = CL_SUCCESS;
    pointer =
        driver.clEnqueueMapBuffer(queue, handle, CL_FALSE, flags, offset, size, count, list, event, &outcome);
    return outcome;
  });
  if (status) return refuse(status, error);
  if (error) *error = CL_SUCCESS;
  const Lock lock;
  if (writable) buffer->writable_mappings.push_back(pointer);
  return pointer;
}

cl_int unmap(cl_command_queue queue, cl_mem handle, void* pointer, cl_uint wait_count,
             const cl_event* wait_list, cl_event* result) {
  const auto buffer = state().buffers[handle];
  Command command{Call::unmap, "clEnqueueUnmapMemObject", queue, {wait_count, wait_list, result}};
  {
    const Lock lock;
    command.uses = {mapping(buffer, std::erase(buffer->writable_mappings, pointer) > 0)};
  }
  return forward(command, driver.clEnqueueUnmapMemObject, handle, pointer);
}

cl_int exceeded_limit(cl_kernel kernel, const Program& program, const Device& device,
                      std::span<const size_t> group) {
  const KernelLimit limit = limit_of(Lock(), program, device);
  if (limit.launch_status) return limit.launch_status;
  size_t items = 1;
  for (const size_t extent : group) items *= extent;
  if (items > limit.work_group_size.value_or(items)) return CL_INVALID_WORK_GROUP_SIZE;
  const Pose pose = pose_of(Lock(), device);
  if (!pose.local_memory) return CL_SUCCESS;
  const auto needed = ask<cl_ulong>(driver.clGetKernelWorkGroupInfo, kernel, device.handle,
                                    cl_uint{CL_KERNEL_LOCAL_MEM_SIZE});
  return needed > *pose.local_memory ? CL_OUT_OF_RESOURCES : CL_SUCCESS;
}

cl_int launch(cl_command_queue queue, cl_kernel handle, cl_uint dimensions, const size_t* offset,
              const size_t* global, const size_t* local, cl_uint wait_count, const cl_event* wait_list,
              cl_event* result) {
  Command command{Call::launch, "clEnqueueNDRangeKernel", queue, {wait_count, wait_list, result}};
  const auto kernel = state().kernels[handle];
  const Device device = state().queues[queue]->site.device;
  {
    const Lock lock;
    for (const Argument& argument : kernel->arguments) {
      if (auto buffer = argument.buffer.lock()) {
        command.uses.push_back({std::move(buffer), argument.written ? Access::write : Access::read});
      }
    }
    command.muted = is_named_in(lock, &Settings::mute_kernels, *kernel->program);
  }
  command.refusal =
      exceeded_limit(handle, *kernel->program, device, {local, local ? std::min(dimensions, 3U) : 0});
  return forward(command, driver.clEnqueueNDRangeKernel, handle, dimensions, offset, global, local);
}

/// On an in-order queue a barrier is a marker.
cl_int mark_as_in_1_1(const char* name, cl_command_queue queue, const Events& events) {
  const Site site = state().queues[queue]->site;
  return enqueue({Call::marker, name, queue, events},
                 [&](cl_uint count, const cl_event* list, cl_event* result) {
                   return submit_marker(site, {count, list, result});
                 });
}

Command since_1_2(Call call, const char* name, cl_command_queue queue, std::vector<Use> uses = {}) {
  return {.call = call,
          .function = name,
          .queue = queue,
          .events = {},
          .uses = std::move(uses),
          .since_1_2 = true};
}

}  // namespace

void intercept_commands(cl_icd_dispatch& table) {
  table.clEnqueueReadBuffer = [](auto... all) {
    return transfer(Call::read, "clEnqueueReadBuffer", driver.clEnqueueReadBuffer, all...);
  };
  table.clEnqueueReadBufferRect = [](auto... all) {
    return transfer(Call::read, "clEnqueueReadBufferRect", driver.clEnqueueReadBufferRect, all...);
  };
  table.clEnqueueWriteBuffer = [](auto... all) {
    return transfer(Call::write, "clEnqueueWriteBuffer", driver.clEnqueueWriteBuffer, all...);
  };
  table.clEnqueueWriteBufferRect = [](auto... all) {
    return transfer(Call::write, "clEnqueueWriteBufferRect", driver.clEnqueueWriteBufferRect, all...);
  };
  table.clEnqueueCopyBuffer = [](auto... all) {
    return copy_between("clEnqueueCopyBuffer", driver.clEnqueueCopyBuffer, all...);
  };
  table.clEnqueueCopyBufferRect = [](auto... all) {
    return copy_between("clEnqueueCopyBufferRect", driver.clEnqueueCopyBufferRect, all...);
  };
  table.clEnqueueFillBuffer = [](cl_command_queue queue, cl_mem buffer, auto... rest) {
    return forward_rest(since_1_2(Call::fill, "clEnqueueFillBuffer", queue, {writing(buffer)}),
                        driver.clEnqueueFillBuffer, buffer, rest...);
  };
  table.clEnqueueMigrateMemObjects = migrate;
  table.clEnqueueMapBuffer = map;
  table.clEnqueueUnmapMemObject = unmap;
  table.clEnqueueNDRangeKernel = launch;
  table.clEnqueueTask = [](cl_command_queue queue, cl_kernel kernel, auto... events) {
    const size_t one = 1;
    return launch(queue, kernel, 1, nullptr, &one, &one, events...);
  };
  table.clEnqueueMarkerWithWaitList = [](cl_command_queue queue, auto... events) {
    return forward_rest(since_1_2(Call::marker, "clEnqueueMarkerWithWaitList", queue),
                        driver.clEnqueueMarkerWithWaitList, events...);
  };
  table.clEnqueueBarrierWithWaitList = [](cl_command_queue queue, auto... events) {
    return forward_rest(since_1_2(Call::marker, "clEnqueueBarrierWithWaitList", queue),
                        driver.clEnqueueBarrierWithWaitList, events...);
  };
  table.clEnqueueMarker = [](cl_command_queue queue, cl_event* result) {
    return mark_as_in_1_1("clEnqueueMarker", queue, {0, nullptr, result});
  };
  table.clEnqueueWaitForEvents = [](cl_command_queue queue, cl_uint count, const cl_event* list) {
    return mark_as_in_1_1("clEnqueueWaitForEvents", queue, {count, list, nullptr});
  };
}

}  // namespace strict::layer
