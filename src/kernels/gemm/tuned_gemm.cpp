#include "kernels/gemm/tuned_gemm.hpp"

#include <algorithm>

#include "core/element.hpp"
#include "core/log.hpp"
#include "tuning/format.hpp"

namespace clquilt::detail {
namespace {

// TF32 is another kernel than the one that was measured.
bool is_tuned_for(const GemmProblem& problem, const DeviceProperties& device) {
  const bool may_be_tf32 = problem.math == Math::tf32 && device.driver == Driver::nvidia;
  return !may_be_tf32 && std::min({problem.m, problem.n, problem.k}) >= least_tuned_extent(device.info.kind);
}

void warn(const std::string& setting, const std::string& cause) {
  log(LogLevel::warning, "using the defaults instead of {}: {}", setting, cause);
}

}  // namespace

void TunedGemm::adopt(const std::vector<TuningEntry>& entries, const DeviceState& device,
                      const GemmFamily& family, ElementType type, const Check& find_defect) {
  current_ = nullptr;
  if (entries.empty()) return;
  const auto parameters = find_parameters(entries, tuning_key(device.properties, family.name, type));
  if (!parameters) return;
  const std::string description = fmt::format("the tuned setting for {} on {} ({})", name_of(type),
                                              device.name.text, describe(*parameters));
  const GemmLaunch launch = tuned_launch(*parameters, device.properties, type);
  if (!launch) return warn(description, "it is not legal there");

  const std::optional<Failure> defect = find_defect(launch);
  if (defect) return warn(description, defect->message);
  Setting& setting = settings_.emplace_front();
  setting.launch = launch;
  setting.description = description;
  current_ = &setting;
}

bool TunedGemm::try_launch(DeviceLauncher& launcher, const GemmProblem& problem) {
  Setting* setting = current_;
  if (setting == nullptr || !is_tuned_for(problem, launcher.device())) return false;
  const std::int64_t writes = launcher.writes();
  const auto failure = failure_of([&] { setting->launch(launcher, problem); });
  if (!failure) {
    if (!setting->announced.exchange(true)) log(LogLevel::info, "using {}", setting->description);
    return true;
  }
  // Some variants are built only when an orientation first needs them.
  if (!failure->refuses_kernel() || launcher.writes() > writes) failure->raise();
  if (current_.compare_exchange_strong(setting, nullptr)) warn(setting->description, failure->message);
  return false;
}

}  // namespace clquilt::detail
