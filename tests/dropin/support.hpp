// What the drop-in's tests share. The drop-in is linked first, and each suite needs a process of its own.
#pragma once

#include <dlfcn.h>
#include <doctest/doctest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <vector>

#include "strict.hpp"

constexpr int row_major = 101, column_major = 102, plain = 111, upper = 121, lower = 122, unit = 132,
              right = 142;

using Values = std::vector<double>;

template <class Element>
Values filled(int rows, int cols, Element element) {
  Values values(static_cast<std::size_t>(rows) * static_cast<std::size_t>(cols));
  double* next = values.data();
  for (int col = 0; col < cols; ++col) {
    for (int row = 0; row < rows; ++row) *next++ = element(row, col);
  }
  return values;
}

inline Values ramp(int rows, int cols) {
  return filled(rows, cols, [](double i, double j) { return i + 2 * j; });
}

inline Values ones(int rows, int cols) {
  return Values(static_cast<std::size_t>(rows) * static_cast<std::size_t>(cols), 1);
}

template <class Element>
bool holds(const Values& values, int rows, Element expected) {
  return values == filled(rows, static_cast<int>(values.size()) / rows, expected);
}

inline std::int64_t launches_of(const std::function<bool()>& call) {
  const std::int64_t before = strict::calls(strict::Call::launch);
  CHECK(call());
  return strict::calls(strict::Call::launch) - before;
}

inline int status_of_child(const std::function<bool()>& call) {
  const pid_t child = fork();
  if (child == 0) {
    std::signal(SIGABRT, SIG_DFL);
    alarm(120);
    _exit(call() ? 0 : 1);
  }
  int status = 0;
  waitpid(child, &status, 0);
  return status;
}

// Loads a library privately and late, as Python does. Without it the process ends, and ctest reports a skip.
class Library {
 public:
  explicit Library(const char* name) : handle_(dlopen(name, RTLD_NOW | RTLD_LOCAL)) {
    if (handle_ != nullptr) return;
    std::printf("SKIPPED: %s\n", dlerror());
    std::exit(77);
  }

  template <class Function>
  Function* function(const char* name) const {
    return reinterpret_cast<Function*>(dlsym(handle_, name));
  }

 private:
  void* handle_;
};

inline void load_openblas() { const Library library("libopenblas.so.0"); }

// Checks the call while every transfer and launch fails, from the first on, from the second on, and so on.
inline void check_with_failures(const std::function<bool()>& call) {
  REQUIRE(call());
  bool reached = true;
  for (std::int64_t nth = 1; reached; nth += 1 + nth / 4) {
    CAPTURE(nth);
    using enum strict::Call;
    const strict::Fault fault({.nth = nth,
                               .effect = strict::Effect::through_event,
                               .status = -36,
                               .calls = {read, write, launch},
                               .times = 1'000'000});
    CHECK(call());
    reached = fault.reached();
  }
}

// Calls a function of Fortran's kind in the drop-in. Numbers and letters go by their addresses.
template <class... Arguments>
void fortran(const char* name, Arguments&&... arguments) {
  const auto place = [](auto& argument) -> const void* {
    if constexpr (requires { argument.data(); }) {
      return argument.data();
    } else {
      return &argument;
    }
  };
  reinterpret_cast<void (*)(decltype(place(arguments))...)>(dlsym(RTLD_DEFAULT, name))(place(arguments)...);
}
