#include "dropin/devices.hpp"

#include <pthread.h>

#include <atomic>
#include <clquilt/error.hpp>

#include "dropin/next_library.hpp"

namespace clquilt::dropin {
namespace {

struct Opening {
  std::optional<Context> context;
  std::string obstacle;
};

// Set in a child that was forked once the opening had begun. Another thread may have been in the midst of it.
std::atomic<bool> was_forked{false};

// The parent may have started a driver for work of its own, and a child has none of that driver's threads.
enum class Inheritance { no_driver, unknown, driver };
std::atomic<Inheritance> inheritance{Inheritance::no_driver};

__attribute__((constructor)) void watch_forks() {
  pthread_atfork(nullptr, nullptr, [] { inheritance = Inheritance::unknown; });
}

// The first answer stays, since later the child may load a driver itself.
bool has_inherited_driver() {
  if (Inheritance known = inheritance; known == Inheritance::unknown) {
    // OpenCL's loader has this function, and so has each driver.
    const bool has_driver = count_definitions("clGetExtensionFunctionAddress") > 1;
    inheritance.compare_exchange_strong(known, has_driver ? Inheritance::driver : Inheritance::no_driver);
  }
  return inheritance == Inheritance::driver;
}

}  // namespace

// dlopen holds a lock while it runs a library's constructors, and a driver's threads need that lock too.
bool devices_might_hang() { return was_forked || has_inherited_driver() || is_called_by_dynamic_linker(); }

const Context& open_devices() {
  if (was_forked) throw Error(ErrorKind::forked, "this is a forked child, which has no driver threads");
  // Never destroyed, since a program may multiply in its own destructors.
  static const auto* const opening = [] {
    pthread_atfork(nullptr, nullptr, [] { was_forked = true; });
    auto* const result = new Opening;
    try {
      result->context.emplace();
    } catch (const std::exception& error) {
      result->obstacle = error.what();
    }
    return result;
  }();
  if (!opening->context) throw Error(ErrorKind::no_device, opening->obstacle);
  return *opening->context;
}

}  // namespace clquilt::dropin
