// The two moments after which a driver cannot be trusted: a fork, and the start of exit.
#pragma once

#include <functional>
#include <memory>
#include <shared_mutex>

#include "core/failure.hpp"

namespace clquilt::detail {

// Call once the drivers are loaded. From then on a fork or an exit is noticed.
void watch_process();

bool is_forked_child();
// Throws ErrorKind::forked in a child of a process that had loaded the drivers.
void refuse_forked_child();
bool is_exiting();
// Throws once exit has drained the contexts. A build would then crash in the driver.
void refuse_late_build();

// Hold this while a driver builds. An exit from a callback waits for it, and lets no other build start.
std::shared_lock<std::shared_mutex> hold_compiler();
// For a thread that must leave the drivers alone while another one exits.
[[noreturn]] void wait_for_process_end();

// Marks the time that this thread spends in the user's progress callback, which runs inside a call.
class CallbackScope {
 public:
  CallbackScope();
  CallbackScope(const CallbackScope&) = delete;
  CallbackScope& operator=(const CallbackScope&) = delete;
  ~CallbackScope();
};
bool is_in_callback();

// Runs `action` when exit starts, unless this object has gone by then.
class ExitHook {
 public:
  // A call whose callback exits never ends, so such an exit cannot wait for calls.
  enum class When { outside_callback, in_callback };

  explicit ExitHook(std::function<void()> action, When when = When::outside_callback);
  ExitHook(const ExitHook&) = delete;
  ExitHook& operator=(const ExitHook&) = delete;
  ~ExitHook();

  void run_if(When when) const {
    if (when == when_) action_();
  }

 private:
  std::function<void()> action_;
  When when_;
};

// Keeps `object` until the process ends.
void abandon(std::shared_ptr<const void> object);

// Makes an object that owns OpenCL objects. After a fork or the start of exit, it is never destroyed.
template <class T, class... Arguments>
std::shared_ptr<T> make_driver_owner(Arguments&&... arguments) {
  const auto release = [](T* object) {
    std::unique_ptr<T> owned(object);
    if (is_exiting() || is_forked_child()) abandon(std::move(owned));
  };
  return translate_bad_alloc(
      [&] { return std::shared_ptr<T>(new T(std::forward<Arguments>(arguments)...), release); });
}

}  // namespace clquilt::detail
