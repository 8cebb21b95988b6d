#pragma once

#include <clquilt/detail/element.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

// The OpenCL handle types, declared here so that users choose their own OpenCL headers and version.
struct _cl_device_id;      // NOLINT(bugprone-reserved-identifier)
struct _cl_context;        // NOLINT(bugprone-reserved-identifier)
struct _cl_mem;            // NOLINT(bugprone-reserved-identifier)
struct _cl_command_queue;  // NOLINT(bugprone-reserved-identifier)

namespace clquilt {

namespace detail {
class Engine;
}

enum class DeviceKind { gpu, cpu, other };

/// What a driver reports about a device.
struct DeviceInfo {
  std::string name;
  std::string vendor;
  std::string platform;
  std::string version;  ///< Such as "OpenCL 3.0 CUDA".
  DeviceKind kind = DeviceKind::other;
  int compute_units = 0;
  std::int64_t memory = 0;          ///< In bytes.
  std::int64_t max_allocation = 0;  ///< In bytes. A larger matrix takes several buffers.
  bool supports_double = false;
};

/// Every device of every installed driver. A position in this list is the device's index in a selector.
/// Throws ErrorKind::no_device, with advice on drivers, when there is none.
CLQUILT_API std::vector<DeviceInfo> available_devices();

/// One device of a Context. It keeps the context alive.
class CLQUILT_API Device {
 public:
  // Copies only, so that no handle is ever left empty by a move.
  Device(const Device&) = default;
  Device& operator=(const Device&) = default;

  /// The position in Context::devices().
  std::size_t index() const noexcept { return index_; }
  const DeviceInfo& info() const noexcept;
  const std::string& name() const noexcept { return info().name; }
  const std::string& version() const noexcept { return info().version; }
  std::int64_t memory() const noexcept { return info().memory; }

  /// Whether the device computes in T. Any device stores any type.
  template <detail::Element T>
  bool supports() const noexcept {
    return !detail::needs_double(detail::element_type<T>) || info().supports_double;
  }

  /// The cl_device_id, the cl_context and the kernels' cl_command_queue. None is retained for the caller.
  _cl_device_id* native_device() const noexcept;
  _cl_context* native_context() const noexcept;
  _cl_command_queue* native_queue() const noexcept;

  bool operator==(const Device&) const = default;

 private:
  friend detail::Internals;
  Device(std::shared_ptr<detail::Engine> engine, std::size_t index)
      : engine_(std::move(engine)), index_(index) {}

  std::shared_ptr<detail::Engine> engine_;
  std::size_t index_;
};

}  // namespace clquilt
