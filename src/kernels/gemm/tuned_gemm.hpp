#pragma once

#include <atomic>
#include <forward_list>

#include "kernels/gemm/search_space.hpp"
#include "runtime/device_state.hpp"

namespace clquilt::detail {

// The tuned configuration, if there is one, for one device and one pair of types.
class TunedGemm {
 public:
  using Check = std::function<std::optional<Failure>(const GemmLaunch& launch)>;

  // Takes the entry for this family, if it is legal and `find_defect` finds none. One thread at a time.
  void adopt(const std::vector<TuningEntry>& entries, const DeviceState& device, const GemmFamily& family,
             ElementType type, const Check& find_defect);
  // False if the product is left to the rule.
  bool try_launch(DeviceLauncher& launcher, const GemmProblem& problem);

 private:
  struct Setting {
    GemmLaunch launch;
    std::string description;
    std::atomic<bool> announced{false};
  };

  std::atomic<Setting*> current_{nullptr};
  std::forward_list<Setting> settings_;  // another thread may still be launching one that has given way
};

}  // namespace clquilt::detail
