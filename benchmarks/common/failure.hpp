#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace bench {

/// Throws a message for the user.
template <class Exception = std::runtime_error, class... Values>
[[noreturn]] void fail(fmt::format_string<Values...> format, Values&&... values) {
  throw Exception(fmt::format(format, std::forward<Values>(values)...));
}

}  // namespace bench
