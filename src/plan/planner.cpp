// The search: a few partitions are costed, and the cheapest wins.
#include "plan/planner.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <set>

#include "plan/partition.hpp"

namespace clquilt::detail {
namespace {

// The model is rough, so more devices have to promise a clear gain.
constexpr double required_gain = 1.05;
// Beyond this, an output's parts are too small to make good tiles.
constexpr std::size_t max_owned_parts = 1024;
// Of all partial sums together, which wait in host memory.
constexpr double max_partial_bytes = 0x1p27;

// All, then halvings, then every count from 8 down to 2.
std::vector<std::size_t> device_counts(std::size_t available) {
  std::vector<std::size_t> counts;
  for (std::size_t count = available; count > 1; count = count > 8 ? std::bit_floor(count - 1) : count - 1) {
    counts.push_back(count);
  }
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

// Cutting k leaves the inputs uncopied, at the price of a copy of the output for each device.
bool may_share_terms(const GemmModel& gemm, std::size_t devices) {
  return gemm.batch == 1 && gemm.input_size == gemm.output_size && gemm.may_cut_k() &&
         gemm.k > 2 * std::min(gemm.m, gemm.n) &&
         gemm.output_bytes() * static_cast<double>(devices) <= max_partial_bytes;
}

class Search {
 public:
  Search(const MachineModel& machine, const GemmModel& gemm, const PlanOptions& options)
      : machine_(machine), gemm_(gemm), options_(options) {}

  // False if these devices would lose to a plan already found, even with every transfer free.
  bool might_win(std::span<const std::size_t> devices) const {
    if (best_.empty()) return true;
    if (options_.always_split) return devices.size() >= most_devices();
    double rate = 0;
    for (const std::size_t device : devices) rate += machine_.devices[device].flops_per_second;
    return gemm_.flops() / rate < fastest_ * required_gain;
  }

  GemmPlan consider(std::vector<Share> shares) {
    GemmPlan plan = estimate(machine_, gemm_, std::move(shares), options_);
    GemmPlan& rival = best_[plan.shares.size()];
    // A tie goes to the earlier candidate, whatever the rounding.
    if (rival.shares.empty() || price(plan) < price(rival) * (1 - 1e-9)) rival = plan;
    fastest_ = std::ranges::min_element(best_, {}, [](const auto& entry) {
                 return entry.second.seconds;
               })->second.seconds;
    return plan;
  }

  // Starts from the devices' rates, then moves work away from those that transfers make late.
  template <class Partition>
  void consider_balanced(std::span<const std::size_t> devices, Partition partition) {
    std::vector<Weighted> weights;
    for (const std::size_t device : devices)
      weights.push_back({device, machine_.devices[device].flops_per_second});
    std::ranges::sort(weights, {}, &Weighted::device);
    for (int round = 0; round < 3; ++round) {
      const GemmPlan plan = consider(partition(weights));
      const auto [soonest, latest] = std::ranges::minmax_element(plan.shares, {}, &Share::seconds);
      if (latest->seconds < soonest->seconds * 1.02 || latest->seconds > 1.5 * fastest_) return;
      for (const Share& share : plan.shares) {
        std::ranges::find(weights, share.device, &Weighted::device)->weight *=
            latest->seconds / std::max(share.seconds, latest->seconds / 4);
      }
    }
  }

  std::size_t most_devices() const { return best_.empty() ? 0 : best_.rbegin()->first; }

  GemmPlan take_best() {
    if (options_.always_split) return std::move(best_.rbegin()->second);
    const auto is_fast = [&](const auto& entry) { return entry.second.seconds <= fastest_ * required_gain; };
    return std::move(std::ranges::find_if(best_, is_fast)->second);
  }

 private:
  // Transfers that a pipeline hides still take links and memory from other work.
  double price(const GemmPlan& plan) const {
    double link_seconds = 0;
    for (const Share& share : plan.shares)
      link_seconds += share.traffic.total() / machine_.devices[share.device].link_bytes_per_second;
    return plan.seconds + 0.25 * link_seconds / static_cast<double>(plan.shares.size());
  }

  const MachineModel& machine_;
  const GemmModel& gemm_;
  const PlanOptions& options_;
  std::map<std::size_t, GemmPlan> best_;  // by the number of devices
  double fastest_ = 0;                    // of those
};

}  // namespace

GemmPlan make_plan(const MachineModel& machine, const GemmModel& gemm, const PlanOptions& options) {
  if (gemm.output().volume() == 0) return {};

  // Fastest first. Among equals, a home of the output leads.
  std::vector<std::size_t> devices = options.devices;
  std::ranges::stable_sort(devices, std::greater(), [&](std::size_t device) {
    return std::pair(machine.devices[device].flops_per_second,
                     !gemm.c.empty() && gemm.c.front().device == device);
  });

  Search search(machine, gemm, options);
  if (gemm.c.size() > 1 && gemm.c.size() <= max_owned_parts)
    search.consider(partition_by_owner(gemm, devices));
  for (const auto& [operand, axis] : {std::pair(&gemm.a, &Box::rows), std::pair(&gemm.b, &Box::cols)}) {
    if (gemm.batch == 1 && operand->size() > 1 && operand->size() <= max_owned_parts)
      search.consider(partition_by_input(gemm, devices, *operand, axis));
  }
  if (devices.size() > 1 && may_share_terms(gemm, devices.size())) {
    if (gemm.a.size() > 1) search.consider(partition_terms(gemm, devices, gemm.a, &Box::cols));
    if (gemm.b.size() > 1) search.consider(partition_terms(gemm, devices, gemm.b, &Box::rows));
  }
  // A matrix times a vector uses each element once, so it runs where the matrix lives.
  const std::vector<Placed>& matrix = gemm.n == 1 ? gemm.a : gemm.b;
  const auto is_on_device = [](const Placed& piece) { return piece.device.has_value(); };
  if (std::min(gemm.m, gemm.n) == 1 && matrix.size() > 1 && std::ranges::all_of(matrix, is_on_device) &&
      search.most_devices() >= (options.always_split ? devices.size() : 2)) {
    return search.take_best();
  }
  for (const std::size_t count : device_counts(devices.size())) {
    const std::span<const std::size_t> chosen = std::span(devices).first(count);
    if (!search.might_win(chosen)) break;
    // Most strips first: whole columns of a column-major output are the cheapest to move.
    const std::set<std::size_t> strips = strip_counts(gemm, count);
    std::for_each(strips.rbegin(), strips.rend(), [&](std::size_t strip_count) {
      search.consider_balanced(
          chosen, [&](const auto& weights) { return partition_by_weight(gemm, weights, strip_count); });
    });
    if (may_share_terms(gemm, count))
      search.consider_balanced(chosen, [&](const auto& weights) { return partition_terms(gemm, weights); });
  }
  for (const std::size_t& device : devices) {
    if (search.might_win({&device, 1})) search.consider({{device, {gemm.output()}, {{0, gemm.k}}}});
  }
  return search.take_best();
}

}  // namespace clquilt::detail
