// The cost of a partition: what each share moves, which links it shares, and how long it takes.
#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "plan/planner.hpp"
#include "plan/tiling.hpp"

namespace clquilt::detail {
namespace {

constexpr double progress_launch_seconds = 0.25;
// A CPU sends its operands only between its kernels.
constexpr double lender_launch_seconds = 0.025;
// A long share has this many tiles or more, so that another device can take some over.
constexpr double long_share_tiles = 8;
constexpr double long_share_seconds = 4;

// One pass of a share over one operand.
struct Flow {
  Traffic traffic;
  double pageable = 0;
  std::map<std::size_t, double> from_devices;
  bool is_copied = false;
  double pieces = 0;  // those from elsewhere, which each take a transfer
};

struct Flows {
  Flow a;
  Flow b;
  Flow c_in;
  Flow c_out;
};

// Adds the flow of one box of an operand. Along `axis`, only the indices in `ranges` count.
void add_flow(Flow& flow, const MachineModel& machine, std::size_t device, const std::vector<Placed>& operand,
              const Box& needed, Range Box::*axis, const std::vector<Range>& ranges,
              std::int64_t element_size) {
  std::size_t in_place = 0;
  for (const Placed& piece : operand) {
    const Box common = piece.box.intersect(needed);
    if (common.volume() == 0) continue;
    double bytes = 0;
    for (auto range = std::ranges::upper_bound(ranges, (common.*axis).begin, {}, &Range::end);
         range != ranges.end() && range->begin < (common.*axis).end; ++range) {
      Box wanted = needed;
      wanted.*axis = *range;
      bytes += wanted.intersect(common).volume() * static_cast<double>(element_size);
      if (piece.device == device && wanted.intersect(common) == wanted) ++in_place;
    }
    if (bytes == 0 || piece.device == device) continue;
    ++flow.pieces;
    if (!piece.device) {
      flow.traffic.uploaded += bytes;
      flow.pageable += piece.is_pageable ? bytes : 0;
      continue;
    }
    flow.from_devices[*piece.device] += bytes;
    const auto& group = machine.devices[device].migration_group;
    const bool migrates = group && group == machine.devices[*piece.device].migration_group;
    (migrates ? flow.traffic.migrated : flow.traffic.staged) += bytes;
  }
  flow.is_copied |= !operand.empty() && in_place < ranges.size();
}

Flows flows_of(const MachineModel& machine, const GemmModel& gemm, const Share& share, bool is_partial) {
  Flows flows;
  std::set<Box> a_parts;
  std::set<Box> b_parts;
  const std::vector<Placed> partial_sum{{gemm.output(), std::nullopt}};
  for (const Box& region : share.regions) {
    if (const Box a{region.batch, region.rows, {0, gemm.k}}; a_parts.insert(a).second)
      add_flow(flows.a, machine, share.device, gemm.a, a, &Box::cols, share.terms, gemm.input_size);
    if (const Box b{region.batch, {0, gemm.k}, region.cols}; b_parts.insert(b).second)
      add_flow(flows.b, machine, share.device, gemm.b, b, &Box::rows, share.terms, gemm.input_size);
    add_flow(flows.c_out, machine, share.device, is_partial ? partial_sum : gemm.c, region, &Box::cols,
             {region.cols}, gemm.output_size);
  }
  if (gemm.reads_c && !is_partial) flows.c_in = flows.c_out;
  std::swap(flows.c_out.traffic.uploaded, flows.c_out.traffic.downloaded);
  return flows;
}

// The seconds for which all shares together keep the host and the homes of the operands busy, in one
// direction.
class Load {
 public:
  explicit Load(const MachineModel& machine) : machine_(machine), homes_(machine.devices.size()) {}

  void add(const Flow& flow) {
    host_ += (flow.traffic.uploaded + flow.traffic.downloaded + 2 * flow.traffic.staged) /
             machine_.host_bytes_per_second;
    staging_ += flow.pageable / machine_.staging_bytes_per_second;
    for (const auto& [home, bytes] : flow.from_devices)
      homes_[home] += bytes / machine_.devices[home].link_bytes_per_second;
  }

  double of_home(std::size_t device) const { return homes_[device]; }

  // A device's flows last as long as its own link takes, or as the busiest thing that they share.
  double seconds_per_byte(const DeviceModel& device, std::initializer_list<const Flow*> flows) const {
    double bytes = 0;
    double busiest = 0;
    for (const Flow* flow : flows) {
      bytes += flow->traffic.total();
      if (flow->traffic.total() > flow->traffic.migrated) busiest = std::max(busiest, host_);
      if (flow->pageable > 0 && !device.is_cpu) busiest = std::max(busiest, staging_);
      for (const auto& from : flow->from_devices) busiest = std::max(busiest, homes_[from.first]);
    }
    return bytes == 0 ? 0 : std::max(1 / device.link_bytes_per_second, busiest / bytes);
  }

 private:
  const MachineModel& machine_;
  double host_ = 0;
  double staging_ = 0;
  std::vector<double> homes_;
};

bool is_like(const DeviceModel& first, const DeviceModel& second) {
  const auto traits = [](const DeviceModel& device) {
    return std::tie(device.flops_per_second, device.workspace, device.max_allocation, device.is_cpu);
  };
  return traits(first) == traits(second);
}

// Sets the extents of a demand.
void measure_share(Demand& demand, const GemmModel& gemm, const Share& share, std::int64_t max_extent) {
  const std::int64_t cap = max_extent > 0 ? std::min(max_extent, max_kernel_extent) : max_kernel_extent;
  const auto measure = [&](std::int64_t TileShape::*extent, const auto& ranges, std::int64_t limit) {
    std::int64_t sum = 0;
    for (const Range& range : ranges) {
      sum += range.size();
      demand.largest.*extent = std::max(demand.largest.*extent, std::min(range.size(), limit));
    }
    demand.whole.*extent = std::max<std::int64_t>(sum, 1);
  };
  const auto distinct = [&](Range Box::*axis) {
    std::set<Range> ranges;
    for (const Box& region : share.regions) ranges.insert(region.*axis);
    return ranges;
  };
  measure(&TileShape::batch, distinct(&Box::batch), max_kernel_extent);
  measure(&TileShape::rows, distinct(&Box::rows), cap);
  measure(&TileShape::cols, distinct(&Box::cols), cap);
  if (distinct(&Box::rows).size() > 1) demand.along_rows = true;
  if (distinct(&Box::cols).size() > 1) demand.along_rows = false;
  measure(&TileShape::depth, share.terms, gemm.may_cut_k() ? cap : max_kernel_extent);
}

Demand demand_of(const GemmModel& gemm, const DeviceModel& device, const Share& share, const Flows& flows,
                 double fetching, double committing, const PlanOptions& options) {
  Demand demand;
  measure_share(demand, gemm, share, options.tile);
  const TileShape& whole = demand.whole;
  const auto operand = [&](const Flow& flow, std::int64_t rows, std::int64_t cols, double seconds_per_byte) {
    // The tiling counts the wait for the first piece.
    const double seconds =
        flow.traffic.total() * seconds_per_byte + std::max(flow.pieces - 1, 0.0) * transfer_latency;
    const double direct_seconds =
        (flow.traffic.total() - flow.pageable - flow.traffic.staged) / device.link_bytes_per_second;
    const double elements = Box{{0, whole.batch}, {0, rows}, {0, cols}}.volume();
    return Demand::Operand{flow.is_copied, seconds / elements, direct_seconds / elements,
                           flow.pageable > 0 && !device.is_cpu};
  };
  demand.a = operand(flows.a, whole.rows, whole.depth, fetching);
  demand.b = operand(flows.b, whole.depth, whole.cols, fetching);
  demand.c_in = operand(flows.c_in, whole.rows, whole.cols, fetching);
  demand.c_out = operand(flows.c_out, whole.rows, whole.cols, committing);
  demand.flops = share.flops;
  if (options.reports_progress) demand.max_launch_seconds = progress_launch_seconds;
  return demand;
}

}  // namespace

double adding_seconds(const GemmModel& gemm, std::size_t count) {
  constexpr double host_bytes_per_second = 4e9;  // on one core
  return 2 * transfer_latency + static_cast<double>(count + 2) * gemm.output_bytes() / host_bytes_per_second;
}

GemmPlan estimate(const MachineModel& machine, const GemmModel& gemm, std::vector<Share> partition,
                  const PlanOptions& options) {
  GemmPlan plan{std::move(partition)};
  std::vector<Share>& shares = plan.shares;
  std::ranges::sort(shares, {}, &Share::device);
  plan.adds_partial_sums = shares.front().term_count() < gemm.k;

  std::vector<Flows> flows;
  Load fetches(machine);
  Load commits(machine);
  for (const Share& share : shares) {
    const Flows& own = flows.emplace_back(flows_of(machine, gemm, share, plan.adds_partial_sums));
    for (const Flow* flow : {&own.a, &own.b, &own.c_in}) fetches.add(*flow);
    commits.add(own.c_out);
  }

  std::vector<Demand> demands;
  std::vector<Tiling> tilings;
  double fetching_launches = 0;
  for (std::size_t i = 0; i < shares.size(); ++i) {
    Share& share = shares[i];
    const DeviceModel& device = machine.devices[share.device];
    const Flows& own = flows[i];
    share.holds_inputs = fetches.of_home(share.device) + commits.of_home(share.device) > 0;
    share.flops = 0;
    for (const Box& region : share.regions)
      share.flops += region.volume() * static_cast<double>(share.term_count()) * gemm.flops_per_term;
    Demand& demand = demands.emplace_back(
        demand_of(gemm, device, share, own, fetches.seconds_per_byte(device, {&own.a, &own.b, &own.c_in}),
                  commits.seconds_per_byte(device, {&own.c_out}), options));
    const double seconds = share.flops / device.flops_per_second;
    if (shares.size() > 1 && seconds > long_share_seconds)
      demand.max_tile_seconds = seconds / long_share_tiles;
    // Equal devices mostly have equal shares, and the search is the costly part of planning.
    std::size_t twin = 0;
    while (twin < i && !(demands[twin] == demand && is_like(machine.devices[shares[twin].device], device)))
      ++twin;
    tilings.push_back(twin < i ? tilings[twin] : choose_tiling(gemm, device, demand));
    if (own.a.from_devices.size() + own.b.from_devices.size() + own.c_out.from_devices.size() > 0)
      fetching_launches = std::max(fetching_launches, tilings.back().launches);
  }

  std::map<std::size_t, double> compute_seconds;  // by hardware
  for (std::size_t i = 0; i < shares.size(); ++i) {
    const DeviceModel& device = machine.devices[shares[i].device];
    if (shares[i].holds_inputs && device.is_cpu && fetching_launches > 1) {
      demands[i].max_launch_seconds = lender_launch_seconds;
      tilings[i] = choose_tiling(gemm, device, demands[i]);
    }
    compute_seconds[device.hardware] += tilings[i].compute_seconds;
  }

  for (std::size_t i = 0; i < shares.size(); ++i) {
    Share& share = shares[i];
    const DeviceModel& device = machine.devices[share.device];
    const Tiling& tiling = tilings[i];
    share.tile = tiling.tile;
    share.walk = tiling.walk;
    share.traffic = flows[i].c_out.traffic;
    share.traffic.add(flows[i].c_in.traffic, 1);
    share.traffic.add(flows[i].a.traffic, tiling.a_passes);
    share.traffic.add(flows[i].b.traffic, tiling.b_passes);
    share.seconds = tiling.seconds + compute_seconds[device.hardware] - tiling.compute_seconds;
    if (device.is_cpu) share.seconds += fetches.of_home(share.device) + commits.of_home(share.device);
    plan.seconds = std::max(plan.seconds, share.seconds);
  }
  if (plan.adds_partial_sums) plan.seconds += adding_seconds(gemm, shares.size());
  return plan;
}

}  // namespace clquilt::detail
