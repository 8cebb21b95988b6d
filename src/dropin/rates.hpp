// The rates of both sides, each measured once for each type, when a call first needs it.
#pragma once

#include <chrono>
#include <optional>

#include "dropin/arguments.hpp"
#include "dropin/next_library.hpp"

namespace clquilt::dropin {

class Stopwatch {
 public:
  double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

// Of a legal call. Nothing while the devices are not worth opening, cannot be used, or are being measured by
// another thread.
std::optional<Model> model_of(const Arguments& arguments, const Next& next) noexcept;

// Counts the time of a call that was passed on for want of a model.
void note_unmodelled_time(ElementType type, double seconds);

}  // namespace clquilt::dropin
