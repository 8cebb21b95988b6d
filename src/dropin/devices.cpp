#include "dropin/devices.hpp"

#include <pthread.h>

#include <atomic>
#include <clquilt/error.hpp>

namespace clquilt::dropin {
namespace {

struct Opening {
  std::optional<Context> context;
  std::string obstacle;
};

// Set in a child that was forked once the opening had begun. Another thread may have been in the midst of it.
std::atomic<bool> was_forked{false};

}  // namespace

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
