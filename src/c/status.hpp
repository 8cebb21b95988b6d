// Where exceptions become statuses.
#pragma once

#include <clquilt/clquilt.h>

#include <string_view>

#include "core/cancellation.hpp"

namespace clquilt::detail::c {

// Keeps the exception being handled as this thread's last error.
clq_status record_failure(std::string_view function) noexcept;

// The body of every function of the C interface.
template <class Work>
clq_status status_of(std::string_view function, const Work& work) noexcept {
  const CancellationGuard guard;
  try {
    work();
  } catch (...) {
    return record_failure(function);
  }
  return CLQ_SUCCESS;
}

}  // namespace clquilt::detail::c
