#pragma once

#include <array>
#include <atomic>
#include <clquilt/context.hpp>
#include <mutex>
#include <variant>

#include "kernels/gemm/emulated/config.hpp"
#include "runtime/settings.hpp"
#include "storage/transfers.hpp"

namespace clquilt::detail {

// Why the host leaves a product to the native kernel.
enum class Obstacle { no_gain, no_memory, alpha_not_finite };

// One device's products under Math::emulated: it decides, launches and counts.
class Emulator {
 public:
  Emulator(DeviceState& device, Transfers& transfers, const Settings& settings);

  // With CLQUILT_EMULATE=always.
  bool is_forced() const { return is_forced_; }
  // As the planner sees it. `native` computes the squares that the guard refuses, or all.
  double gain(const GemmProblem& problem, const GemmFamily& native) const;
  std::string describe(const GemmProblem& problem, const GemmFamily& native) const;

  // Builds and checks the kernels on first use. False if they do not work.
  bool prepare(ElementType type, const GemmFamily& native);
  // False if it has launched nothing, and the caller must run the native product.
  bool try_launch(DeviceLauncher& launcher, const GemmProblem& problem, const GemmFamily& native);

  // Waits for the guards that are queued.
  EmulationStatistics statistics() const;

 private:
  enum class State { unchecked, usable, unusable };
  using Decision = std::variant<EmulationConfig, Obstacle>;

  std::int64_t workspace() const;
  Decision decide(const GemmProblem& problem, const GemmFamily& native, std::int64_t bytes) const;
  std::optional<Obstacle> launch(DeviceLauncher& launcher, const GemmProblem& problem,
                                 const GemmFamily& native);
  void make_tally();

  DeviceState& device_;
  Transfers& transfers_;
  bool is_forced_;
  std::optional<PlaneKernel> kernel_;
  std::mutex preparing_;
  std::array<std::atomic<State>, element_type_count> states_{};

  // The guard counts the real terms that are emulated, unproven and out of range, in the device's memory.
  using Tally = std::array<std::int64_t, 3>;
  HeldBlock tally_;
  mutable std::mutex counting_;
  mutable Tally last_read_{};
  EmulationStatistics obstacles_;
};

}  // namespace clquilt::detail
