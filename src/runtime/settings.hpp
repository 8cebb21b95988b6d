#pragma once

#include <clquilt/stream.hpp>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace clquilt::detail {

// A context's options, with the environment filled in.
struct Settings {
  std::string selector;
  Route route = Route::automatic;
  std::int64_t memory_limit = 0;
  std::optional<bool> isolate{};  // unset leaves it to the kind of driver
  bool portable_kernels = false;
  Math math = Math::full;  // of the context's and the devices' own streams
  bool always_emulates = false;
  std::vector<_cl_command_queue*> queues{};  // the user's own, in place of the selector
};

// Throws ErrorKind::invalid_argument, naming the option or variable, on a value that makes no sense.
Settings resolve_settings(const ContextOptions& options);

}  // namespace clquilt::detail
