// Where exceptions become statuses.
#pragma once

#include <clquilt/clquilt.h>
#include <pthread.h>

#include <string_view>

namespace clquilt::detail::c {

// Keeps the exception being handled as this thread's last error.
clq_status record_failure(std::string_view function) noexcept;

// The body of every function of the C interface. A request to cancel the thread waits until it has returned,
// since cancelling unwinds the stack as an exception does.
template <class Work>
clq_status status_of(std::string_view function, const Work& work) noexcept {
  int cancel_state = 0;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
  clq_status status = CLQ_SUCCESS;
  try {
    work();
  } catch (...) {
    status = record_failure(function);
  }
  pthread_setcancelstate(cancel_state, nullptr);
  return status;
}

}  // namespace clquilt::detail::c
