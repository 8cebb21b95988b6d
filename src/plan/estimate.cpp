// The cost model.
#include <algorithm>
#include <map>
#include <set>

#include "plan/planner.hpp"
#include "runtime/element.hpp"

namespace clquilt::detail {
namespace {

// Waking a worker thread and waiting for its transfer.
constexpr double transfer_latency = 40e-6;

enum class Direction { fetch, commit };

// Seconds that each device's link is busy, and what each share moves.
class Ledger {
 public:
  explicit Ledger(const MachineModel& machine)
      : machine_(machine), link_seconds_(machine.size()), lends_(machine.size()) {}

  void move(Share& share, const std::vector<Placed>& operand, const Box& needed, std::int64_t element_size,
            Direction direction) {
    for (const Placed& piece : operand) {
      const double bytes = piece.box.intersect(needed).volume() * static_cast<double>(element_size);
      if (bytes == 0 || piece.device == share.device) continue;
      occupy(share.device, bytes);
      if (!piece.device) {
        (direction == Direction::fetch ? share.traffic.uploaded : share.traffic.downloaded) += bytes;
        continue;
      }
      occupy(*piece.device, bytes);
      lends_[*piece.device] = true;
      const auto& group = machine_[share.device].migration_group;
      const bool migrates = group && group == machine_[*piece.device].migration_group;
      (migrates ? share.traffic.migrated : share.traffic.staged) += bytes;
    }
  }

  double link_seconds(std::size_t device) const { return link_seconds_[device]; }
  double busiest_link() const { return *std::ranges::max_element(link_seconds_); }
  bool lends(std::size_t device) const { return lends_[device]; }

 private:
  void occupy(std::size_t device, double bytes) {
    link_seconds_[device] += bytes / machine_[device].link_bytes_per_second + transfer_latency;
  }

  const MachineModel& machine_;
  std::vector<double> link_seconds_;
  std::vector<bool> lends_;
};

void count_traffic(Ledger& ledger, const GemmModel& gemm, Share& share) {
  // A replica serves every tile that needs it, so each part of an input counts once.
  std::set<Box> a_parts;
  std::set<Box> b_parts;
  for (const Box& region : share.regions) {
    const Box a = gemm.a_part(region);
    const Box b = gemm.b_part(region);
    if (a_parts.insert(a).second) ledger.move(share, gemm.a, a, gemm.input_size, Direction::fetch);
    if (b_parts.insert(b).second) ledger.move(share, gemm.b, b, gemm.input_size, Direction::fetch);
    if (gemm.reads_c) ledger.move(share, gemm.c, region, gemm.output_size, Direction::fetch);
    ledger.move(share, gemm.c, region, gemm.output_size, Direction::commit);
  }
}

// A kernel reaches its full rate only when each element that it loads is used many times.
double kernel_efficiency(const TileShape& tile) {
  constexpr double half_rate_extent = 16;
  return 1 / (1 + half_rate_extent / static_cast<double>(tile.rows) +
              half_rate_extent / static_cast<double>(tile.cols));
}

}  // namespace

GemmPlan estimate(const MachineModel& machine, const GemmModel& gemm, std::vector<Share> shares,
                  std::int64_t max_tile_extent) {
  std::ranges::sort(shares, {}, &Share::device);
  Ledger ledger(machine);
  for (Share& share : shares) count_traffic(ledger, gemm, share);

  std::map<std::size_t, double> compute_seconds;  // by hardware
  const auto steps = [&](const Share& share) {
    return share.tile_count() *
           static_cast<double>(std::max<std::int64_t>(ceil_div(gemm.k, share.tile.depth), 1));
  };
  for (Share& share : shares) {
    const DeviceModel& device = machine[share.device];
    share.lends = ledger.lends(share.device);
    share.tile = choose_tile(gemm, device, share, max_tile_extent);
    for (const Box& region : share.regions) {
      share.flops += region.volume() * static_cast<double>(gemm.k) * gemm.flops_per_term;
    }
    compute_seconds[device.hardware] +=
        share.flops / device.flops_per_second / kernel_efficiency(share.tile) +
        steps(share) * device.launch_seconds;
  }

  double total = ledger.busiest_link();
  for (Share& share : shares) {
    const DeviceModel& device = machine[share.device];
    const double compute = compute_seconds[device.hardware];
    const double transfer = ledger.link_seconds(share.device);
    // A pipeline hides the shorter of the two, but for its first and last steps.
    const double exposed = device.overlaps_transfers ? std::min(1.0, 2 / steps(share)) : 1;
    share.seconds = std::max(compute, transfer) + exposed * std::min(compute, transfer);
    total = std::max(total, share.seconds);
  }
  return {std::move(shares), total};
}

}  // namespace clquilt::detail
