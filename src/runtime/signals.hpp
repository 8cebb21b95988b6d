#pragma once

#include <array>
#include <csignal>

namespace clquilt::detail {

// PoCL and LLVM install signal handlers of their own when they start or first compile. Put one of these
// around such a call: its destructor gives the program its handlers back.
class SignalGuard {
 public:
  SignalGuard();
  SignalGuard(const SignalGuard&) = delete;
  SignalGuard& operator=(const SignalGuard&) = delete;
  ~SignalGuard();

 private:
  static constexpr int last_standard_signal = 31;

  std::array<struct sigaction, last_standard_signal + 1> before_{};
};

}  // namespace clquilt::detail
