// Controls the strict layer, which sits between a program and its OpenCL drivers, reports the mistakes that
// forgiving drivers hide, and provokes the faults that real ones have. A test program links the layer and
// also names it in OPENCL_LAYERS, so that both see one state. Everything here may be used from any thread.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

// NOLINTBEGIN(bugprone-reserved-identifier): OpenCL's own names, so that no OpenCL header is needed.
using cl_context = struct _cl_context*;
using cl_device_id = struct _cl_device_id*;
using cl_command_queue = struct _cl_command_queue*;
// NOLINTEND(bugprone-reserved-identifier)

#pragma GCC visibility push(default)
namespace strict {

/// Whether OpenCL calls pass through the layer. A loader skips a layer that it cannot load, in silence.
bool active();

// Checks

enum class Kind {
  unordered_write,    ///< A write to a buffer is not ordered against a use on another queue.
  unflushed_wait,     ///< A wait list names an event of another queue that was not flushed.
  unflushed_poll,     ///< The status of a command that was not flushed is polled.
  missing_migration,  ///< A buffer is used on a device other than the one that holds it.
  too_new_call,       ///< An OpenCL 1.2 call reaches a device that poses as 1.1.
  locked_release,     ///< A program is released after its build threw. PoCL would hang.
  leaked_object,      ///< Recorded by `report_leaks`.
};

struct Violation {
  Kind kind;
  std::string message;
};

/// Returns and forgets the violations so far. Any left at exit are printed and fail the process.
std::vector<Violation> take_violations();

/// What the application has created and not yet released. Buffers include pinned host memory.
struct LiveObjects {
  std::int64_t contexts = 0;
  std::int64_t queues = 0;
  std::int64_t buffers = 0;
  std::int64_t events = 0;
  std::int64_t programs = 0;
  std::int64_t kernels = 0;
  std::int64_t buffer_bytes = 0;
  bool operator==(const LiveObjects&) const = default;
};

LiveObjects live_objects();

/// Records a `leaked_object` violation for each count that is above its `baseline`.
void report_leaks(const LiveObjects& baseline = {});

/// The highest `buffer_bytes` since the start or the last reset.
std::int64_t peak_buffer_bytes();
void reset_peak_buffer_bytes();

// Counting

enum class Call {
  query,  ///< Every clGet...Info, clGetPlatformIDs and clGetDeviceIDs.
  create_sub_devices,
  create_context,
  create_queue,
  create_buffer,
  create_program,
  build,
  create_kernel,
  set_argument,
  retain,
  user_event,  ///< Creating or setting one.
  callback,
  flush,
  finish,
  wait,
  // The enqueues. Read, write and copy include their Rect forms; marker includes barriers.
  read,
  write,
  copy,
  fill,
  migrate,
  map,
  unmap,
  launch,
  marker,
};

/// How many such calls the application has made so far, failed ones included.
std::int64_t calls(Call call);

// Provocations

/// Selects the queues that match every member that is set; `{}` selects all.
struct Target {
  cl_context context = nullptr;
  cl_device_id device = nullptr;
  cl_command_queue queue = nullptr;
  std::optional<unsigned> position{};  ///< As Pose::device.
};

/// A GPU driver to imitate. Its devices are GPUs.
enum class Driver {
  real,
  /// Mesa 22's Rusticl. A buffer that migrates to another device arrives without its contents. Each buffer
  /// takes memory on every device of its context, and must be within the allocation limit of each.
  old_rusticl,
  /// A migration takes no time: its slowdown falls on the buffer's next use. The PCI bus comes from
  /// CL_DEVICE_TOPOLOGY_AMD alone.
  rocm,
  /// A discrete Intel card. Each buffer takes memory on every device of its context, and must be within the
  /// allocation limit of each. Pinned memory takes GPU memory without CL_MEM_FORCE_HOST_MEMORY_INTEL.
  intel,
  /// Pinned memory takes GPU memory unless clCreateBufferNV places it on the host. The platform keeps its
  /// name, since no PTX would run.
  nvidia,
};

/// What devices claim to be. The layer enforces each claim as a real driver would.
struct Pose {
  /// The Nth device that a platform lists, or the Nth sub-device of a partition. Empty means every device.
  std::optional<unsigned> device{};
  bool opencl_1_1 = false;  ///< The platform poses too if `device` is empty.
  bool gpu = false;         ///< Type GPU, without host-unified memory.
  bool no_double = false;   ///< Builds whose kernels need double fail.
  std::optional<std::uint64_t> max_allocation{};
  /// Beyond it, the first command to use a buffer on the device gives CL_MEM_OBJECT_ALLOCATION_FAILURE.
  /// It is counted per context, and pinned host memory is free, except as `driver` says.
  std::optional<std::uint64_t> global_memory{};
  std::optional<std::uint64_t> local_memory{};
  std::optional<std::uint64_t> work_group_size{};
  std::optional<std::uint64_t> clock_mhz{};
  bool watchdog = false;  ///< It has cl_nv_device_attribute_query, and reports a time limit on kernels.
  Driver driver = Driver::real;  ///< The platform takes its name too if `device` is empty.
  /// It is an AMD Radeon RX 6800 on this PCI bus, which it reports through cl_khr_pci_bus_info except under
  /// ROCm.
  std::optional<unsigned> radeon_bus{};
  /// For a real NVIDIA GPU: the compute capability that it reports, such as 86. It is then an A100 at 80, and
  /// otherwise a GeForce.
  std::optional<unsigned> compute_capability{};
};

/// Kernels that build but need more of a device than it has.
struct KernelLimit {
  /// It applies to kernels whose source or options contain this text.
  std::string text;
  /// Unless zero, every launch gives this status: CL_OUT_OF_RESOURCES is -5, CL_INVALID_WORK_GROUP_SIZE -54.
  int launch_status = 0;
  /// They report it as CL_KERNEL_WORK_GROUP_SIZE, and a larger group gives CL_INVALID_WORK_GROUP_SIZE.
  std::optional<std::uint64_t> work_group_size{};
};

enum class Work { kernels, transfers, migrations, all };

/// A command takes `factor` times as long plus `delay`, in its profile too. Its enqueue does not block.
struct Slowdown {
  Target target{};
  Work work = Work::kernels;
  double factor = 1;
  std::chrono::microseconds delay{0};
};

struct Settings {
  std::vector<Pose> poses{};
  std::vector<Slowdown> slowdowns{};
  /// An enqueue returns only when its command has completed.
  bool blocking = false;
  /// Builds fail if their source or options contain one of these texts.
  std::vector<std::string> fail_builds{};
  /// Builds throw std::bad_alloc, as LLVM does through PoCL, if their source or options contain one of these
  /// texts.
  std::vector<std::string> throw_in_builds{};
  /// Kernels do nothing, and report success, if their source or options contain one of these texts.
  /// A program made from a binary has only its options, here and above.
  std::vector<std::string> mute_kernels{};
  std::vector<KernelLimit> kernel_limits{};
};

/// Adds `settings` to those in force while it lives. Guards nest, on top of the base settings that
/// CLQUILT_STRICT lists: `opencl-1.1`, `gpu`, `no-double`, `blocking` and `slow-second`, which makes the
/// kernels of the second device or sub-device take three times as long. Commas separate them.
class Provoke {
 public:
  explicit Provoke(Settings settings);
  Provoke(const Provoke&) = delete;
  Provoke& operator=(const Provoke&) = delete;
  ~Provoke();

 private:
  Settings settings_;
};

/// Keeps matching commands that are enqueued from now on from starting, until it is released or destroyed.
/// Later commands of the same queue wait behind them. Where enqueues block, a held one blocks its thread.
/// Holds and slowdowns rest on user events, on which PoCL 3.1's `basic` device deadlocks.
class Hold {
 public:
  explicit Hold(Target target = {}, Work work = Work::kernels);
  Hold(const Hold&) = delete;
  Hold& operator=(const Hold&) = delete;
  ~Hold();

  /// Waits until it has caught `commands` commands; false if the time ran out first.
  bool wait_until_holding(std::int64_t commands = 1,
                          std::chrono::milliseconds timeout = std::chrono::seconds(30)) const;
  /// How many commands it has caught.
  std::int64_t held() const;
  void release();
};

enum class Effect {
  /// The call returns the status and does nothing.
  at_once,
  /// The enqueue succeeds, but the command does not run and its event ends with the status. Waiting for it
  /// gives CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST; clFinish succeeds. Only enqueues are counted.
  /// A command without an event fails those behind it on its queue, up to the first that has one.
  through_event,
  /// As `lose_context`, starting with this call. Only calls that belong to a context are counted.
  lose_context,
};

struct FaultPlan {
  /// Which matching call fails, counted from 1. Releases never fail.
  std::int64_t nth = 1;
  Effect effect = Effect::at_once;
  int status = -5;  ///< CL_OUT_OF_RESOURCES
  /// The kinds of call that count. Empty means all.
  std::vector<Call> calls{};
  /// A device or a queue narrows it to calls on queues and on their events.
  Target target{};
  /// How many matching calls in a row fail.
  std::int64_t times = 1;
};

/// Carries out `plan` while it lives. To sweep, raise `nth` until a run ends without `reached()`.
class Fault {
 public:
  explicit Fault(FaultPlan plan);
  Fault(const Fault&) = delete;
  Fault& operator=(const Fault&) = delete;
  ~Fault();

  bool reached() const;
  /// The name of the first OpenCL function that it failed, or nothing.
  std::string failed_function() const;
};

/// Every later call on `context` or its objects gives CL_OUT_OF_RESOURCES, and its unfinished commands fail.
/// A command is unfinished until the application has seen it complete.
/// Releases still work, and so does asking an event for its status. A failing wait or clFinish returns only
/// once the driver is done with the host memory of those commands.
void lose_context(cl_context context);

}  // namespace strict
#pragma GCC visibility pop
