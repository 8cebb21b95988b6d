#pragma once

#include <clquilt/detail/config.hpp>

#include <stdexcept>
#include <string>

namespace clquilt {

enum class ErrorKind {
  invalid_argument,  ///< Shapes, ranges, overlap, a selector's syntax. Nothing was enqueued.
  no_device,         ///< No driver, no matching device, or none that supports the element type.
  out_of_memory,     ///< A size above a limit, or an allocation that kept failing.
  device_failure,    ///< The driver reported a failure.
  forked,            ///< The call came from a forked child, which has no driver threads.
};

/// The one exception type that the library throws.
class CLQUILT_API Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, const std::string& message, int status = 0)
      : std::runtime_error(message), kind_(kind), status_(status) {}

  ErrorKind kind() const noexcept { return kind_; }
  /// The OpenCL status behind the error, or 0.
  int status() const noexcept { return status_; }

 private:
  ErrorKind kind_;
  int status_;
};

}  // namespace clquilt
