#pragma once

#include <pthread.h>

namespace clquilt::detail {

// While it lives, a request to cancel the thread waits. Cancelling unwinds the stack as an exception does,
// and a function with C linkage must let none out.
class CancellationGuard {
 public:
  CancellationGuard() { pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state_); }
  CancellationGuard(const CancellationGuard&) = delete;
  CancellationGuard& operator=(const CancellationGuard&) = delete;
  ~CancellationGuard() { pthread_setcancelstate(state_, nullptr); }

 private:
  int state_ = 0;
};

}  // namespace clquilt::detail
