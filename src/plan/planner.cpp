// The search: a few partitions are costed, and the cheapest wins.
#include "plan/planner.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "plan/partition.hpp"

namespace clquilt::detail {
namespace {

// The model is rough, so more devices have to promise a clear gain.
constexpr double required_gain = 1.05;
// Beyond this, an output's parts are too small to make good tiles.
constexpr std::size_t max_owned_parts = 1024;

// Every count up to 8, then doublings, then all.
std::vector<std::size_t> device_counts(std::size_t available) {
  std::vector<std::size_t> counts;
  for (std::size_t count = 2; count < available; count = count < 8 ? count + 1 : 2 * count) {
    counts.push_back(count);
  }
  if (available > 1) counts.push_back(available);
  return counts;
}

// Rows only, columns only, and the counts that make blocks nearly square, which move the fewest bytes.
std::set<std::size_t> strip_counts(const GemmModel& gemm, std::size_t devices) {
  if (gemm.batch > 1) return {1};
  const auto count = static_cast<double>(devices);
  const double square =
      std::clamp(std::sqrt(count * static_cast<double>(gemm.n) / static_cast<double>(gemm.m)), 1.0, count);
  return {1, static_cast<std::size_t>(square), static_cast<std::size_t>(std::ceil(square)), devices};
}

class Search {
 public:
  Search(const MachineModel& machine, const GemmModel& gemm, const PlanOptions& options)
      : machine_(machine), gemm_(gemm), options_(options) {}

  GemmPlan consider(std::vector<Share> shares) {
    GemmPlan plan = estimate(machine_, gemm_, std::move(shares), options_.tile);
    if (best_.shares.empty() || beats_best(plan)) best_ = plan;
    return plan;
  }

  // Starts from the devices' rates, then moves work away from those that transfers make late.
  void consider_balanced(std::span<const std::size_t> devices, std::size_t strips) {
    std::vector<Weighted> weights;
    for (const std::size_t device : devices) weights.push_back({device, machine_[device].flops_per_second});
    std::ranges::sort(weights, {}, &Weighted::device);
    for (int round = 0; round < 3; ++round) {
      const GemmPlan plan = consider(partition_by_weight(gemm_, weights, strips));
      for (const Share& share : plan.shares) {
        std::ranges::find(weights, share.device, &Weighted::device)->weight *=
            plan.seconds / std::max(share.seconds, plan.seconds / 4);
      }
    }
  }

  GemmPlan take_best() { return std::move(best_); }

 private:
  bool beats_best(const GemmPlan& plan) const {
    // A tie goes to the earlier candidate, whatever the rounding.
    if (plan.shares.size() == best_.shares.size()) return plan.seconds < best_.seconds * (1 - 1e-9);
    const bool has_more = plan.shares.size() > best_.shares.size();
    if (options_.always_split) return has_more;
    return has_more ? plan.seconds * required_gain < best_.seconds
                    : plan.seconds < best_.seconds * required_gain;
  }

  const MachineModel& machine_;
  const GemmModel& gemm_;
  const PlanOptions& options_;
  GemmPlan best_;
};

}  // namespace

GemmPlan make_plan(const MachineModel& machine, const GemmModel& gemm, const PlanOptions& options) {
  const Box output{{0, gemm.batch}, {0, gemm.m}, {0, gemm.n}};
  if (output.volume() == 0) return {};

  // Fastest first. Among equals, a home of the output leads.
  std::vector<std::size_t> devices = options.devices;
  std::ranges::stable_sort(devices, std::greater(), [&](std::size_t device) {
    return std::pair(machine[device].flops_per_second, !gemm.c.empty() && gemm.c.front().device == device);
  });

  Search search(machine, gemm, options);
  for (const std::size_t device : devices) search.consider({{.device = device, .regions = {output}}});
  if (gemm.c.size() > 1 && gemm.c.size() <= max_owned_parts)
    search.consider(partition_by_owner(gemm, devices));
  for (const std::size_t count : device_counts(devices.size())) {
    // Most strips first: whole columns of a column-major output are the cheapest to move.
    const std::set<std::size_t> strips = strip_counts(gemm, count);
    std::for_each(strips.rbegin(), strips.rend(), [&](std::size_t strip_count) {
      search.consider_balanced(std::span(devices).first(count), strip_count);
    });
  }
  return search.take_best();
}

}  // namespace clquilt::detail
