#pragma once

#include <clquilt/detail/config.hpp>

#include <cstdint>
#include <stdexcept>
#include <string>

namespace clquilt {

enum class ErrorKind {
  invalid_argument,  ///< Shapes, ranges, overlap, a selector's syntax. Nothing was enqueued.
  no_device,         ///< No driver, no matching device, or none that supports the element type.
  out_of_memory,     ///< A size above a limit, or an allocation that kept failing.
  device_failure,    ///< The driver reported a failure.
  forked,            ///< The call came from a forked child, which has no driver threads.
  numerical,         ///< A matrix is singular, not positive definite, or rank-deficient: see index().
};

/// The one exception type that the library throws.
class CLQUILT_API Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, const std::string& message, int status = 0, std::int64_t index = -1)
      : std::runtime_error(message), kind_(kind), status_(status), index_(index) {}

  ErrorKind kind() const noexcept { return kind_; }
  /// The OpenCL status behind the error, or 0.
  int status() const noexcept { return status_; }
  /// The failing column of a numerical error, or -1.
  std::int64_t index() const noexcept { return index_; }

 private:
  ErrorKind kind_;
  int status_;
  std::int64_t index_;
};

}  // namespace clquilt
