#pragma once

#include "common/stopwatch.hpp"
#include "common/workload.hpp"

#include <functional>
#include <memory>
#include <stdexcept>
#include <string>

namespace bench {

/// One library, set up to multiply one workload, which must outlive it.
class GemmRunner {
 public:
  GemmRunner() = default;
  GemmRunner(const GemmRunner&) = delete;
  GemmRunner& operator=(const GemmRunner&) = delete;
  virtual ~GemmRunner() = default;

  /// The seconds that `calls` products take, up to the moment when the devices have finished.
  virtual double time(int calls) {
    return seconds_of([&] {
      for (int call = 0; call < calls; ++call) multiply();
      wait();
    });
  }

  /// Fills its own output with poison, and copies that output to the workload's `c`. One that computes
  /// straight into the workload needs neither.
  virtual void poison() {}
  virtual void fetch() {}

  /// Returns once it no longer uses the processor.
  virtual void become_idle() {}

  /// A setting that it chose for this workload.
  virtual std::string note() const { return {}; }

 protected:
  virtual void multiply() = 0;
  virtual void wait() {}
};

/// A peer has no routine for this problem, and is skipped.
class Unsupported : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A library to compare with, loaded and ready.
struct Peer {
  std::string name{};
  std::string description;
  std::function<std::unique_ptr<GemmRunner>(Workload&)> make_runner;  ///< May throw Unsupported.
  std::string warning{};                                              ///< Why a ratio to it would mislead.
};

}  // namespace bench
