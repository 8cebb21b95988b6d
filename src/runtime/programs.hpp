#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "core/failure.hpp"
#include "core/opencl.hpp"
#include "runtime/launcher.hpp"

namespace clquilt::detail {

// It runs on its device's compute queue alone, whose lock covers the setting of arguments.
class Kernel {
 public:
  using Handle = Owned<cl_kernel, clReleaseKernel>;

  Kernel(Handle kernel, std::string_view program, std::string_view name, std::int64_t max_group_size)
      : kernel_(std::move(kernel)), program_(program), name_(name), max_group_size_(max_group_size) {}

  cl_kernel native() const { return kernel_.get(); }
  const std::string& program() const { return program_; }
  const std::string& name() const { return name_; }
  // CL_KERNEL_WORK_GROUP_SIZE, which is below the device's limit for a kernel that needs many registers.
  std::int64_t max_group_size() const { return max_group_size_; }
  cl_int set_arguments(std::span<const KernelArgument> arguments);
  bool was_launched() const { return launched_; }
  // True once.
  bool claim_first_launch() { return !launched_.exchange(true); }

 private:
  // What the driver has for one parameter: the bytes of a value, or the number of a buffer.
  struct SetArgument {
    bool is_known = false;
    std::array<std::byte, sizeof(Long16)> key{};
  };

  Handle kernel_;
  std::string program_;
  std::string name_;
  std::int64_t max_group_size_;
  std::vector<SetArgument> arguments_;
  std::atomic<bool> launched_{false};
};

// The driver does not run a kernel, and the launch code may have another for smaller work-groups.
struct Refusal : Fault {
  // Of a launch. The status is CL_INVALID_WORK_GROUP_SIZE, and the message names the driver's own.
  Refusal(const DeviceName& device, const Kernel& refused, std::int64_t items, cl_int cause);
  // Of the build of a program with a least_group_size.
  Refusal(const Fault& cause, std::string_view refused, std::int64_t items);

  const Kernel* kernel = nullptr;  // only to compare, since a generated one may be gone
  std::string program;
  std::int64_t group_size;
  std::int64_t max_group_size;  // the kernel's
};

// What every program of a device is built with, after its own options.
std::string device_options(const DeviceProperties& device);

// One device's programs. Each is built once, however many threads ask.
class Programs {
 public:
  static constexpr std::size_t max_generated = 128;

  Programs(cl_context context, cl_device_id device, const DeviceName& name,
           const DeviceProperties& properties)
      : context_(context),
        device_(device),
        name_(name),
        driver_(properties.driver),
        max_work_group_(properties.max_work_group),
        device_options_(device_options(properties)) {}

  Kernel& kernel(const ProgramSpec& spec, std::string_view name);
  // Beyond `capacity` generated programs, the least recently used is dropped. The driver keeps a kernel for
  // as long as its launches are queued.
  std::shared_ptr<Kernel> generated_kernel(const GeneratedProgram& program,
                                           std::size_t capacity = max_generated);
  // One limit holds for all programs of a name, whatever their options.
  std::int64_t group_limit(std::string_view program);
  void lower_group_limit(const Refusal& refusal);

 private:
  using Program = Owned<cl_program, clReleaseProgram>;

  struct Entry {
    std::mutex mutex;
    Program program;
    std::map<std::string, Kernel, std::less<>> kernels;
  };

  struct GeneratedEntry {
    std::shared_ptr<Entry> entry;
    std::uint64_t last_use = 0;
  };

  Entry& entry_for(const ProgramSpec& spec);
  // The entry is locked, and lacks the kernel.
  Kernel& add_kernel(Entry& entry, const ProgramSpec& spec, std::string_view name);
  Program from_source(const ProgramSpec& spec) const;
  Program from_binary(const ProgramSpec& spec, const std::string& binary) const;
  void build(Program& program, const ProgramSpec& spec) const;
  std::string build_log(const Program& program) const;
  std::string binary_of(const Program& program) const;

  cl_context context_;
  cl_device_id device_;
  const DeviceName& name_;
  Driver driver_;
  std::int64_t max_work_group_;
  std::string device_options_;
  std::mutex mutex_;
  // By name, then by options.
  std::map<std::string, std::map<std::string, Entry>, std::less<>> entries_;
  std::map<std::string, GeneratedEntry> generated_;  // by key
  std::uint64_t generated_uses_ = 0;
  std::map<std::string, std::int64_t, std::less<>> group_limits_;
  std::atomic<bool> has_group_limits_{false};
};

}  // namespace clquilt::detail
