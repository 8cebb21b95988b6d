#pragma once

#include <array>
#include <cstddef>

#include "runtime/device_state.hpp"
#include "storage/host_values.hpp"
#include "storage/transfers.hpp"
#include "tuner/search.hpp"

namespace clquilt::detail {

// Large square products on a device. Their inputs are random small integers, so that every configuration
// must give the very bits that the defaults give.
class DeviceArena final : public Arena {
 public:
  // `deadline` is on the clock of elapsed_seconds.
  DeviceArena(DeviceState& device, Transfers& transfers, const GemmFamily& family, ElementType type,
              double deadline);

  std::int64_t size() const { return size_; }

  std::optional<std::string> find_defect(const Parameters& candidate) override;
  double time(const std::optional<Parameters>& candidate) override;
  double seconds_left() const override;

 private:
  GemmProblem whole_product() const;
  GemmProblem ragged_product() const;
  // Returns the seconds for each.
  double run(const GemmLaunch& launch, const GemmProblem& problem, int repeats);
  // A hash of c after each of the two products.
  std::array<std::size_t, 2> results_of(const GemmLaunch& launch);

  DeviceState& device_;
  Transfers& transfers_;
  const GemmFamily& family_;
  ElementType type_;
  double deadline_;
  std::int64_t size_;
  HostValues values_;
  HeldBlock a_;
  HeldBlock b_;
  HeldBlock c_;
  std::array<std::size_t, 2> expected_{};
  int repeats_ = 1;
};

}  // namespace clquilt::detail
