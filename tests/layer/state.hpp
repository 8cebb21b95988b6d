// What the layer knows about the application's objects.
#pragma once

#include <array>
#include <condition_variable>
#include <map>
#include <mutex>
#include <unordered_map>

#include "clock.hpp"
#include "driver.hpp"
#include "strict.hpp"

namespace strict::layer {

/// What a device really is.
struct Device {
  cl_device_id handle = nullptr;
  unsigned index = 0;
  bool opencl_1_1 = false;
};

struct Context {
  cl_context handle = nullptr;
  std::vector<Device> devices{};
  bool lost = false;
  std::map<cl_device_id, std::uint64_t> allocated{};
};

/// Stands for the context of calls that have none. It is never lost.
const std::shared_ptr<Context>& no_context();

/// Where a call takes place. It does not change once its object is registered.
struct Site {
  std::shared_ptr<Context> context = no_context();
  Device device{};
  cl_command_queue queue = nullptr;

  bool matches(const Target& target) const {
    return (!target.context || target.context == context->handle) &&
           (!target.device || target.device == device.handle) && (!target.queue || target.queue == queue) &&
           (!target.position || target.position == device.index);
  }
};

struct Object {
  Site site;
};

struct Pacer;

struct Queue : Object {
  /// Held across an enqueue, so that the layer and the driver see commands in the same order.
  std::mutex submission;
  bool in_order = true;
  Point last;
  Clock clock;
  /// The failure of a command that had no event, on its way to the next command that has one.
  cl_int unreported = CL_SUCCESS;
  std::shared_ptr<Pacer> pacer;
};

struct Buffer : Object {
  cl_mem handle = nullptr;
  std::uint64_t size = 0;
  /// PoCL's ordinary buffers may have CL_MEM_ALLOC_HOST_PTR too, so such a buffer is pinned only once it is
  /// mapped.
  bool may_be_pinned = false;
  bool pinned = false;
  bool forced_to_host = false;  ///< By NVIDIA's or Intel's extension.
  bool copy_deferred = false;   ///< It has migrated under ROCm, and was not used since.
  /// It is poisoned at its next use, as that is when a queue is at hand and when drivers allocate.
  bool undefined = false;
  cl_device_id holder = nullptr;
  std::vector<cl_device_id> charged_to;
  Clock writes;
  Clock reads;
  std::vector<void*> writable_mappings;
};

struct Profile {
  cl_ulong start = 0;
  cl_ulong end = 0;
};

struct Event : Object {
  Point point;
  Clock clock;
  cl_int failure = CL_SUCCESS;
  /// Set for a slowed command, whose event is really that of a marker behind it.
  std::shared_ptr<Profile> profile;
};

struct Program : Object {
  std::string source;  ///< Empty for a binary.
  std::string options;
  bool refused = false;  ///< The layer failed its last build.
  bool locked = false;   ///< Its build threw.
};

struct Argument {
  bool written = false;
  std::weak_ptr<Buffer> buffer;
};

struct Kernel : Object {
  std::shared_ptr<Program> program = std::make_shared<Program>();
  std::vector<Argument> arguments;
};

/// The objects of one kind that the application holds. It locks for itself.
template <class Handle, class T>
class Registry {
 public:
  void add(Handle handle, std::shared_ptr<T> object) {
    const std::lock_guard lock(mutex_);
    entries_[handle] = {std::move(object), 1};
  }

  std::shared_ptr<T> find(Handle handle) {
    const std::lock_guard lock(mutex_);
    const auto entry = entries_.find(handle);
    return entry == entries_.end() ? nullptr : entry->second.object;
  }

  /// An unknown handle gets a blank object, and so reaches the driver, which judges it.
  std::shared_ptr<T> operator[](Handle handle) {
    auto object = find(handle);
    return object ? object : std::make_shared<T>();
  }

  /// Changes the application's reference count, and returns the object if that ends it.
  std::shared_ptr<T> count(Handle handle, int change) {
    const std::lock_guard lock(mutex_);
    const auto entry = entries_.find(handle);
    if (entry == entries_.end() || (entry->second.references += change) > 0) return nullptr;
    return entries_.extract(entry).mapped().object;
  }

  std::int64_t size() {
    const std::lock_guard lock(mutex_);
    return std::ssize(entries_);
  }

 private:
  struct Entry {
    std::shared_ptr<T> object;
    std::int64_t references;
  };
  std::mutex mutex_;
  std::unordered_map<Handle, Entry> entries_;
};

struct State {
  Registry<cl_context, Object> contexts;
  Registry<cl_command_queue, Queue> queues;
  Registry<cl_mem, Buffer> buffers;
  Registry<cl_event, Event> events;
  Registry<cl_program, Program> programs;
  Registry<cl_kernel, Kernel> kernels;

  /// Guards the members below, whatever changes in the objects, and the provocations.
  std::mutex mutex;
  /// Signalled when a hold catches a command and when a context is lost.
  std::condition_variable changed;
  std::map<cl_device_id, Device> devices;
  std::vector<Violation> violations;
  std::array<std::int64_t, static_cast<size_t>(Call::marker) + 1> calls{};
  std::int64_t locked_programs = 0;  ///< They cannot be released, so they are no leak.
  std::int64_t buffer_bytes = 0;
  std::int64_t peak_buffer_bytes = 0;
};

/// The one `T` of the process. It is never destroyed: the application's globals call OpenCL after `main`.
template <class T>
T& immortal() {
  static T* const instance = new T();
  return *instance;
}

inline State& state() { return immortal<State>(); }

/// A parameter of this type proves that the caller holds the state's mutex.
class Lock : public std::unique_lock<std::mutex> {
 public:
  Lock() : unique_lock(state().mutex) {}
};

void report(const Lock&, Kind kind, std::string message);

Device describe(cl_device_id device);

/// clCreateBufferNV.
cl_mem create_buffer_nv(cl_context context, cl_mem_flags flags, cl_bitfield nvidia_flags, size_t size,
                        void* host, cl_int* error);

}  // namespace strict::layer
