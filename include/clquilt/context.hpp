#pragma once

#include <clquilt/device.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace clquilt {

class Stream;

namespace detail {
struct Settings;
}

/// How bytes go from one device to another.
enum class Route {
  automatic,  ///< The library chooses.
  migrate,    ///< clEnqueueMigrateMemObjects. Falls back to staging between OpenCL contexts and on 1.1.
  staged,     ///< A read into host memory, then a write.
};

/// An option that is left unset takes its value from the environment variable named beside it.
struct ContextOptions {
  std::string devices{};                       ///< A selector, such as "gpu" or "cpu/2". CLQUILT_DEVICES
  std::optional<Route> route{};                ///< CLQUILT_ROUTE
  std::optional<std::int64_t> memory_limit{};  ///< Bytes per device; 0 is no limit. CLQUILT_MEMORY_LIMIT
  /// An OpenCL context per device, not per platform. If unset, only the GPUs of Rusticl and of Intel's driver
  /// get their own. CLQUILT_ISOLATE
  std::optional<bool> isolate{};
};

/// The floating-point operations of the products under Math::emulated. All but the first ran natively.
struct EmulationStatistics {
  double emulated = 0;
  double no_gain = 0;       ///< It would gain nothing, for that shape on that device.
  double no_memory = 0;     ///< There was too little workspace.
  double unproven = 0;      ///< The guard could not show that the error bound holds.
  double out_of_range = 0;  ///< Inputs were not finite, or were near overflow or underflow.
};

struct DeviceStatistics {
  std::int64_t launches = 0;    ///< Kernels enqueued.
  double flops = 0;             ///< Floating-point operations of the products it was given.
  std::int64_t live_bytes = 0;  ///< Device memory held now: matrices, tiles, caches and scratch.
  std::int64_t peak_bytes = 0;  ///< The most that live_bytes has been.
  bool dropped = false;         ///< It failed, and gets work only when no other device can take it.
  EmulationStatistics emulation{};
};

/// Totals since the context was made.
struct Statistics {
  std::int64_t launches = 0;              ///< On all devices.
  std::int64_t migrated_bytes = 0;        ///< From device to device, by migration.
  std::int64_t staged_bytes = 0;          ///< From device to device, through the host.
  std::int64_t uploaded_bytes = 0;        ///< From host operands and write() to a device.
  std::int64_t downloaded_bytes = 0;      ///< From a device to host operands and read().
  std::vector<DeviceStatistics> devices;  ///< In the order of Context::devices().
};

/// A shared handle on a set of devices, with their OpenCL contexts, queues, programs, pools and threads.
/// They are released, after pending calls end, when the last handle of any kind that uses them goes.
class CLQUILT_API Context {
 public:
  Context() : Context(ContextOptions{}) {}
  /// Throws ErrorKind::no_device when there is no driver or the selector matches nothing.
  explicit Context(const ContextOptions& options);
  Context(const Context&) = default;
  Context& operator=(const Context&) = default;

  /// A context with a device for each of the user's in-order cl_command_queues, which it retains and runs its
  /// kernels on. The options `devices` and `isolate` must be unset.
  static Context adopt(const std::vector<_cl_command_queue*>& queues, const ContextOptions& options = {});

  /// In the order of the selector, or of the adopted queues.
  std::vector<Device> devices() const;
  Device device(std::size_t index) const;

  /// Waits for every call made so far, on any stream. Then throws the first failure not yet reported among
  /// the calls that were given this context or one of its devices as their stream.
  void wait() const;

  Statistics statistics() const;

  /// The default stream, on all of the devices.
  operator Stream() const;

  bool operator==(const Context&) const = default;

 private:
  friend detail::Internals;
  // Without the tag, GCC 13 crashes when it tries `Context({.devices = "gpu"})` on the incomplete type.
  Context(std::in_place_t, const detail::Settings& settings);

  std::shared_ptr<detail::Engine> engine_;
};

namespace detail {
// The context's devices that a selector names, or that are parts of those. Throws if there is none.
CLQUILT_API std::vector<Device> devices_matching(const Context& context, const std::string& selector);
}  // namespace detail

}  // namespace clquilt
