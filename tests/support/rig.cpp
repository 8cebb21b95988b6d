#include "support/rig.hpp"

#include <malloc.h>

#include <algorithm>
#include <cstdlib>

std::vector<cq::Placement> placements_of(const cq::Context& context) {
  return {context.device(0),
          context.devices().back(),
          cq::spread(context),
          cq::spread(context, {.axis = cq::Axis::rows}),
          cq::spread(context, {.block = 13}),
          cq::spread(context, {.axis = cq::Axis::rows, .block = 17}),
          cq::pinned(context)};
}

bool has_equal_devices(const cq::Context& context) {
  return std::ranges::all_of(context.devices(), [&](const cq::Device& device) {
    return device.info().platform == context.device(0).info().platform;
  });
}

std::optional<cq::Error> error_of(const std::function<void()>& action) {
  try {
    action();
    return std::nullopt;
  } catch (const cq::Error& error) {
    return error;
  }
}

void check_error(cq::ErrorKind kind, std::initializer_list<std::string_view> words,
                 const std::function<void()>& action) {
  const auto error = error_of(action);
  const std::string message = error ? error->what() : "no error";
  CAPTURE(message);
  CHECK((error && error->kind() == kind));
  for (const std::string_view word : words)
    CHECK_MESSAGE(message.find(word) != std::string::npos, std::string(word));
}

ScopedVariable::ScopedVariable(const char* name, const char* value) : name_(name) {
  if (const char* previous = std::getenv(name)) previous_ = previous;
  setenv(name, value, 1);
}

ScopedVariable::~ScopedVariable() { previous_ ? setenv(name_, previous_->c_str(), 1) : unsetenv(name_); }

std::int64_t heap_in_use() {
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<std::int64_t>(heap.uordblks + heap.hblkhd);
}

bool is_light() { return std::getenv("CLQUILT_TEST_LIGHT") != nullptr; }
