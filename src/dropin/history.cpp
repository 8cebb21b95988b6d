#include "dropin/history.hpp"

#include <algorithm>
#include <cmath>

namespace clquilt::dropin {
namespace {

constexpr double launch_seconds = 5e-6;
// The next library is taken for this much faster than its model until it has been timed. So it gets the first
// call of any class in which the devices are not far ahead.
constexpr double benefit_of_doubt = 2;
// The gain that the devices must promise to be tried, and that they must show to keep a class of calls.
constexpr double gain_to_try = 1.25;
constexpr double gain_to_keep = 1.05;

// How often `value` is 4 times `first`, below `count`.
std::size_t power_of_four(double value, double first, std::size_t count) {
  return static_cast<std::size_t>(
      std::clamp(std::log2(value / first) / 2, 0.0, static_cast<double>(count - 1)));
}

}  // namespace

Model::Model(const Work& given, double next_rate, const DeviceRates& devices)
    : work(given),
      next_seconds(work.flops / next_rate),
      compute_seconds(work.flops / devices.flops),
      overhead_seconds(devices.least_seconds + work.bytes / devices.bytes + work.launches * launch_seconds) {}

double History::Ratios::smaller() const {
  return before == 0 ? last.load() : std::min(last.load(), before.load());
}

std::size_t History::class_of(const Work& work) {
  return power_of_four(work.flops, 1e7, work_classes) * shape_classes +
         power_of_four(work.flops / work.bytes, 0.5, shape_classes);
}

Runner History::choose(const Model& model) const {
  const auto& [next, devices] = classes_[class_of(model.work)];
  const double next_seconds = model.next_seconds * (next.last == 0 ? 1 / benefit_of_doubt : next.smaller());
  const double measured = (model.compute_seconds + model.overhead_seconds) * devices.smaller();
  if (measured > 0 && measured * gain_to_keep < next_seconds) return Runner::devices;
  if (devices.before != 0) return Runner::next_library;
  // A call that runs below gemm's rate in the next library is not expected to do better on the devices.
  const double promised = model.compute_seconds * std::max(1.0, next.smaller()) + model.overhead_seconds;
  return promised * gain_to_try < next_seconds ? Runner::devices : Runner::next_library;
}

void History::record(const Model& model, Runner runner, double seconds) {
  auto& [next, devices] = classes_[class_of(model.work)];
  const bool is_next = runner == Runner::next_library;
  Ratios& ratios = is_next ? next : devices;
  const double modelled = is_next ? model.next_seconds : model.compute_seconds + model.overhead_seconds;
  ratios.before = ratios.last.exchange(static_cast<float>(seconds / modelled));
}

}  // namespace clquilt::dropin
