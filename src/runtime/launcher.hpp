// All that kernel code sees of the runtime.
#pragma once

#include <array>
#include <complex>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>

#include "runtime/properties.hpp"

namespace clquilt::detail {

class Buffer;
class Kernel;

struct ProgramSpec {
  std::string_view name;    // with the options, the key of the program cache
  std::string_view source;  // from a generated header, such as cl/copy.hpp
  std::string options;
  // If set, the built binary goes through this function, and its result is loaded instead.
  std::string (*rewrite_binary)(const std::string& binary) = nullptr;
  // Set if the launch code picks another kernel where group_limit is below this size. If this program does
  // not build, its limit then falls below it, and the launch code is called again.
  std::optional<std::int64_t> least_group_size{};
};

// A program of one kernel, whose source is put together at run time. There is no end to such programs, so a
// device keeps only those that it has used last.
struct GeneratedProgram {
  std::string_view name;  // of the kernel too; a literal
  std::string key;        // any bytes, which determine all the rest
  std::function<std::string()> source;
  std::string_view options{};
};

// A buffer argument that the kernel only reads. The kernel must declare it const.
struct Reads {
  Buffer* buffer;
};
struct Writes {
  Buffer* buffer;
};
using Long4 = std::array<std::int64_t, 4>;
using Long16 = std::array<std::int64_t, 16>;
using KernelArgument = std::variant<Reads, Writes, std::int32_t, std::int64_t, float, double,
                                    std::complex<float>, std::complex<double>, Long4, Long16>;

// A launch is one-dimensional. PoCL 3.1 aborts when a kernel's global size grows from one launch to the
// next on several queues, so on Driver::pocl each kernel must always get the same grid.
struct Grid {
  std::int64_t groups;
  std::int64_t group_size;
};

// Enqueues kernels, in order, on one device. Each member throws a clquilt::Error on failure.
class Launcher {
 public:
  virtual ~Launcher() = default;

  virtual const DeviceProperties& device() const = 0;
  // The most work-items that a group of the program with this name should have. It falls when the driver
  // refuses a launch, and the launch code is then called again.
  virtual std::int64_t group_limit(std::string_view /*program*/) const { return device().max_work_group; }
  // Builds the program on its first use. The kernel lives as long as the device.
  virtual Kernel& kernel(const ProgramSpec& program, std::string_view name) = 0;
  // Device memory with undefined contents. It may be dropped while kernels that use it are still queued.
  virtual std::shared_ptr<Buffer> scratch(std::int64_t bytes) = 0;
  virtual void run(Kernel& kernel, Grid grid, std::initializer_list<KernelArgument> arguments) = 0;
  // Builds the program unless the device has it, and launches its kernel.
  virtual void run_generated(const GeneratedProgram& program, Grid grid,
                             std::span<const KernelArgument> arguments) = 0;
};

}  // namespace clquilt::detail
