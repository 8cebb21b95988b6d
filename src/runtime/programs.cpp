#include "runtime/programs.hpp"

#include <algorithm>
#include <bit>
#include <tuple>

#include "core/log.hpp"
#include "runtime/buffer.hpp"
#include "runtime/clhpp.hpp"
#include "runtime/discovery.hpp"
#include "runtime/host_room.hpp"
#include "runtime/process.hpp"
#include "runtime/signals.hpp"

namespace clquilt::detail {
namespace {

// For the build, and for the code generation that PoCL leaves to a kernel's first launch.
constexpr std::int64_t room_to_compile = std::int64_t{128} << 20;

}  // namespace

// A call into the driver costs more than a comparison, so only the arguments that have changed are set.
cl_int Kernel::set_arguments(std::span<const KernelArgument> arguments) {
  arguments_.resize(arguments.size());
  cl_uint position = 0;
  const auto set = [&]<class Key, class Value>(const Key& key, const Value& value) {
    SetArgument& last = arguments_[position];
    const auto bytes = std::bit_cast<std::array<std::byte, sizeof key>>(key);  // -0.0 is not 0.0 here
    if (last.is_known && std::equal(bytes.begin(), bytes.end(), last.key.begin())) return CL_SUCCESS;
    // NOLINTNEXTLINE(bugprone-sizeof-expression): a buffer is passed as its handle
    const cl_int status = clSetKernelArg(native(), position, sizeof value, &value);
    last.is_known = status == CL_SUCCESS;
    std::ranges::copy(bytes, last.key.begin());
    return status;
  };
  const auto set_any = [&]<class Value>(const Value& value) {
    if constexpr (requires { value.buffer; }) {
      const Buffer* buffer = value.buffer;
      return buffer != nullptr ? set(buffer->number(), buffer->native()) : set(std::uint64_t{0}, cl_mem{});
    } else {
      return set(value, value);
    }
  };
  for (const KernelArgument& argument : arguments) {
    if (const cl_int status = std::visit(set_any, argument); status != CL_SUCCESS) return status;
    ++position;
  }
  return CL_SUCCESS;
}

Refusal::Refusal(const DeviceName& device, const Kernel& refused, std::int64_t items, cl_int cause)
    : Fault(device.index, ErrorKind::device_failure,
            fmt::format("{} refuses to launch {} with work-groups of {}: {}", device.text, refused.program(),
                        items, describe_status(cause)),
            CL_INVALID_WORK_GROUP_SIZE),
      kernel(&refused),
      program(refused.program()),
      group_size(items),
      max_group_size(refused.max_group_size()) {}

Refusal::Refusal(const Fault& cause, std::string_view refused, std::int64_t items)
    : Fault(cause), program(refused), group_size(items), max_group_size(items) {}

// No kernel reads UNITS. It keeps the grids of a device and of its sub-devices in separate programs: see
// Grid.
std::string device_options(const DeviceProperties& device) {
  return device.driver == Driver::pocl ? fmt::format(" -DUNITS={}", device.info.compute_units) : "";
}

Kernel& Programs::kernel(const ProgramSpec& spec, std::string_view name) {
  Entry& entry = entry_for(spec);
  const std::lock_guard lock(entry.mutex);
  if (const auto found = entry.kernels.find(name); found != entry.kernels.end()) return found->second;
  try {
    return add_kernel(entry, spec, name);
  } catch (const Fault& fault) {
    if (!spec.least_group_size || !current_failure().refuses_kernel()) throw;
    throw Refusal(fault, spec.name, *spec.least_group_size);
  }
}

std::shared_ptr<Kernel> Programs::generated_kernel(const GeneratedProgram& program, std::size_t capacity) {
  std::shared_ptr<Entry> entry;
  std::shared_ptr<Entry> dropped;  // released without the lock
  {
    const std::lock_guard lock(mutex_);
    GeneratedEntry& found = generated_[program.key];
    if (!found.entry) found.entry = std::make_shared<Entry>();
    found.last_use = ++generated_uses_;
    entry = found.entry;
    if (generated_.size() > capacity) {
      const auto oldest =
          std::ranges::min_element(generated_, {}, [](const auto& item) { return item.second.last_use; });
      dropped = oldest->second.entry;
      generated_.erase(oldest);
    }
  }
  const std::lock_guard lock(entry->mutex);
  if (entry->kernels.empty()) {
    const std::string source = program.source();
    add_kernel(*entry, {program.name, source, std::string(program.options)}, program.name);
  }
  return {entry, &entry->kernels.begin()->second};
}

Kernel& Programs::add_kernel(Entry& entry, const ProgramSpec& spec, std::string_view name) {
  refuse_late_build();
  const auto compiler = hold_compiler();
  const SignalGuard signals;
  require_host_room(room_to_compile, fmt::format("compiling {} for {}", spec.name, name_.text));
  if (!entry.program) {
    const double start = elapsed_seconds();
    Program program = from_source(spec);
    if (spec.rewrite_binary != nullptr) program = from_binary(spec, spec.rewrite_binary(binary_of(program)));
    entry.program = std::move(program);
    log(LogLevel::info, "built {} for {} in {:.3f} s, with {}{}", spec.name, name_.text,
        elapsed_seconds() - start, spec.options, device_options_);
  }
  cl_int status = CL_SUCCESS;
  Kernel::Handle kernel(clCreateKernel(entry.program.get(), std::string(name).c_str(), &status));
  if (status == CL_INVALID_KERNEL_NAME && driver_ == Driver::pocl) {
    throw Fault(name_.index, ErrorKind::device_failure,
                fmt::format("{} has no kernel {} on {}. {}", spec.name, name, name_.text, pocl_cache_advice),
                status);
  }
  check(status, "creating a kernel", name_);
  std::size_t items = 0;
  check(clGetKernelWorkGroupInfo(kernel.get(), device_, CL_KERNEL_WORK_GROUP_SIZE, sizeof items, &items,
                                 nullptr),
        "a query of a kernel", name_);
  // NVIDIA's driver answers 256 for kernels that take far more.
  const std::int64_t most =
      driver_ == Driver::nvidia && items == 256 ? max_work_group_ : static_cast<std::int64_t>(items);
  return entry.kernels.try_emplace(std::string(name), std::move(kernel), spec.name, name, most).first->second;
}

std::int64_t Programs::group_limit(std::string_view program) {
  if (!has_group_limits_) return max_work_group_;
  const std::lock_guard lock(mutex_);
  const auto found = group_limits_.find(program);
  return found != group_limits_.end() ? found->second : max_work_group_;
}

void Programs::lower_group_limit(const Refusal& refusal) {
  const std::lock_guard lock(mutex_);
  std::int64_t& limit = group_limits_.try_emplace(refusal.program, max_work_group_).first->second;
  if (limit >= refusal.group_size) log(LogLevel::warning, "trying another kernel: {}", refusal.what());
  limit = std::min({limit, refusal.group_size - 1, refusal.max_group_size});
  has_group_limits_ = true;
}

Programs::Entry& Programs::entry_for(const ProgramSpec& spec) {
  const std::lock_guard lock(mutex_);
  const auto found = entries_.find(spec.name);
  return (found != entries_.end() ? found->second : entries_[std::string(spec.name)])[spec.options];
}

Programs::Program Programs::from_source(const ProgramSpec& spec) const {
  const char* text = spec.source.data();
  const std::size_t size = spec.source.size();
  cl_int status = CL_SUCCESS;
  Program program(clCreateProgramWithSource(context_, 1, &text, &size, &status));
  check(status, "creating a program", name_);
  build(program, spec);
  return program;
}

Programs::Program Programs::from_binary(const ProgramSpec& spec, const std::string& binary) const {
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  const std::size_t size = binary.size();
  cl_int status = CL_SUCCESS;
  Program program(clCreateProgramWithBinary(context_, 1, &device_, &size, &bytes, nullptr, &status));
  check(status, "loading a program", name_);
  build(program, spec);
  return program;
}

void Programs::build(Program& program, const ProgramSpec& spec) const {
  const std::string options = spec.options + device_options_;
  cl_int status = CL_SUCCESS;
  if (auto thrown = failure_of(
          [&] { status = clBuildProgram(program.get(), 1, &device_, options.c_str(), nullptr, nullptr); })) {
    // LLVM's std::bad_alloc passes through PoCL and leaves the program locked, so a release would hang.
    std::ignore = program.release();
    thrown->message = fmt::format("building {} for {} failed: {}", spec.name, name_.text, thrown->message);
    thrown->raise();
  }
  if (status == CL_SUCCESS && logs(LogLevel::debug))
    log(LogLevel::debug, "the build log of {}: {:.2000}", spec.name, build_log(program));
  if (status != CL_BUILD_PROGRAM_FAILURE) return check(status, fmt::format("building {}", spec.name), name_);
  const std::string log = build_log(program);
  std::string message = fmt::format("{} does not build on {}: {:.2000}", spec.name, name_.text, log);
  if (driver_ == Driver::pocl && log.find("error") == std::string::npos)
    message += fmt::format("{}{}", message.ends_with('\n') ? "" : "\n", pocl_cache_advice);
  throw Fault(name_.index, ErrorKind::device_failure, message, status);
}

std::string Programs::build_log(const Program& program) const {
  std::size_t size = 0;
  clGetProgramBuildInfo(program.get(), device_, CL_PROGRAM_BUILD_LOG, 0, nullptr, &size);
  std::string text(size, '\0');
  clGetProgramBuildInfo(program.get(), device_, CL_PROGRAM_BUILD_LOG, size, text.data(), nullptr);
  return text.substr(0, text.find('\0'));
}

std::string Programs::binary_of(const Program& program) const {
  // There is an entry for every device of the context, and only ours was built.
  cl_int status = CL_SUCCESS;
  const auto binaries = cl::Program(program.get(), true).getInfo<CL_PROGRAM_BINARIES>(&status);
  const auto built = std::ranges::find_if(binaries, [](const auto& binary) { return !binary.empty(); });
  check(status == CL_SUCCESS && built == binaries.end() ? CL_INVALID_BINARY : status,
        "reading a program back", name_);
  return {built->begin(), built->end()};
}

}  // namespace clquilt::detail
