// The two moments after which a driver cannot be trusted: a fork, and the start of exit.
#pragma once

#include <functional>
#include <memory>

namespace clquilt::detail {

// Call once the drivers are loaded. From then on a fork or an exit is noticed.
void watch_process();

bool is_forked_child();
// Throws ErrorKind::forked in a child of a process that had loaded the drivers.
void refuse_forked_child();
bool is_exiting();
// Throws once exit has drained the contexts. A build would then crash in the driver.
void refuse_late_build();

// Runs `drain` when exit starts, unless this object has gone by then.
class ExitHook {
 public:
  explicit ExitHook(std::function<void()> drain);
  ExitHook(const ExitHook&) = delete;
  ExitHook& operator=(const ExitHook&) = delete;
  ~ExitHook();

 private:
  std::function<void()> drain_;
};

// Keeps `object` until the process ends.
void abandon(std::shared_ptr<const void> object);

// Makes an object that owns OpenCL objects. After a fork or the start of exit, it is never destroyed.
template <class T, class... Arguments>
std::shared_ptr<T> make_driver_owner(Arguments&&... arguments) {
  return {new T(std::forward<Arguments>(arguments)...), [](T* object) {
            std::unique_ptr<T> owned(object);
            if (is_exiting() || is_forked_child()) abandon(std::move(owned));
          }};
}

}  // namespace clquilt::detail
