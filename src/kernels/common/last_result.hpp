// Small calls come in runs of one shape, and choosing their kernel anew would cost more than their
// arithmetic.
#pragma once

#include <array>
#include <string>
#include <type_traits>

namespace clquilt::detail {

// Returns `compute()`, or what it gave this thread last time if `key` is the same. Each call site has a
// memory of its own, since each lambda has a type of its own.
template <class Key, class Compute>
const auto& last_result(const Key& key, Compute compute) {
  struct Remembered {
    bool is_set;
    Key key;
    std::invoke_result_t<Compute> result;
  };
  static_assert(std::is_trivially_destructible_v<Remembered>, "a global's destructor may still multiply");
  thread_local Remembered last{};
  if (!last.is_set || last.key != key) last = {true, key, compute()};
  return last.result;
}

// The same for build options.
template <class Key, class Format>
std::string last_options(const Key& key, Format format) {
  return last_result(key,
                     [&] {
                       std::array<char, 320> text{};
                       format().copy(text.data(), text.size() - 1);
                       return text;
                     })
      .data();
}

}  // namespace clquilt::detail
