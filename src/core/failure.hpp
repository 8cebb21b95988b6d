// Errors as they travel inside the library.
#pragma once

#include <fmt/core.h>

#include <clquilt/error.hpp>
#include <cstddef>
#include <new>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace clquilt::detail {

struct DeviceName {
  std::size_t index = 0;  // in its Context
  std::string text;       // such as "device 1 (NVIDIA H100)"
};

// An Error that one device is to blame for.
class Fault : public Error {
 public:
  Fault(std::size_t device, ErrorKind kind, const std::string& message, int status = 0)
      : Error(kind, message, status), device_(device) {}

  std::size_t device() const { return device_; }

 private:
  std::size_t device_;
};

// An exception as a value, to store and to hand between threads.
struct Failure {
  ErrorKind kind = ErrorKind::device_failure;
  std::string message;
  int status = 0;
  std::optional<std::size_t> device{};

  // Drivers report a lack of memory with several statuses, one of which can also mean a lost device.
  bool may_be_memory() const;
  // Whether the driver refused to build a kernel, or to launch it with its work-group size.
  bool refuses_kernel() const;
  [[noreturn]] void raise() const;
};

// The exception being handled.
Failure current_failure();

// Runs `work`, and returns what it threw.
template <class Work>
std::optional<Failure> failure_of(Work&& work) {
  try {
    std::forward<Work>(work)();
    return std::nullopt;
  } catch (...) {
    return current_failure();
  }
}

// Returns what `work` returns, but throws an Error of kind out_of_memory in place of std::bad_alloc.
template <class Work>
decltype(auto) translate_bad_alloc(Work&& work) {
  try {
    return std::forward<Work>(work)();
  } catch (const std::bad_alloc&) {
    current_failure().raise();
  }
}

// Such as "CL_OUT_OF_RESOURCES (-5)".
std::string describe_status(int status);

// Throws a Fault unless `status` is CL_SUCCESS.
void check(int status, std::string_view action, const DeviceName& device);

template <class... Arguments>
[[noreturn]] void fail(ErrorKind kind, fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  throw Error(kind, fmt::format(format, std::forward<Arguments>(arguments)...));
}

template <class... Arguments>
[[noreturn]] void reject(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  fail(ErrorKind::invalid_argument, format, std::forward<Arguments>(arguments)...);
}

}  // namespace clquilt::detail
