#include <fmt/core.h>

#include "core/text.hpp"
#include "plan/planner.hpp"

namespace clquilt::detail {
namespace {

std::string describe_regions(const GemmModel& gemm, const Share& share) {
  if (share.term_count() < gemm.k) return fmt::format("a partial sum of {} terms", share.term_count());
  if (share.regions.size() > 1) return fmt::format("{} blocks of c", share.regions.size());
  const Box& box = share.regions.front();
  if (gemm.batch > 1) return fmt::format("products [{}, {})", box.batch.begin, box.batch.end);
  return fmt::format("rows [{}, {}), columns [{}, {})", box.rows.begin, box.rows.end, box.cols.begin,
                     box.cols.end);
}

std::string describe_traffic(const Traffic& traffic) {
  std::string text;
  for (const auto& [bytes, route] :
       {std::pair(traffic.migrated, "migrated"), std::pair(traffic.staged, "staged through the host"),
        std::pair(traffic.uploaded, "uploaded"), std::pair(traffic.downloaded, "downloaded")}) {
    if (bytes > 0) text += fmt::format("{}{} {}", text.empty() ? "" : ", ", format_bytes(bytes), route);
  }
  return text.empty() ? "0 B moved" : text;
}

}  // namespace

std::string describe(const MachineModel& machine, const GemmModel& gemm, const GemmPlan& plan,
                     std::span<const std::string> remarks) {
  const auto plural = [](double count) { return count == 1 ? "" : "s"; };
  std::string text = fmt::format("gemm m = {}, n = {}, k = {} on {} device{}, estimated time {:.3f} ms\n",
                                 gemm.m, gemm.n, gemm.k, plan.shares.size(),
                                 plural(static_cast<double>(plan.shares.size())), plan.seconds * 1e3);
  const double output = gemm.output().volume();
  for (const Share& share : plan.shares) {
    double volume = 0;
    for (const Box& region : share.regions) volume += region.volume();
    if (gemm.k > 0) volume *= static_cast<double>(share.term_count()) / static_cast<double>(gemm.k);
    text += fmt::format(
        "  {}: {:.1f}% of the work\n    {}, as {:.0f} tile{} of up to {} x {}, in panels {} deep\n    {}\n",
        machine.devices[share.device].name, 100 * volume / output, describe_regions(gemm, share),
        share.tile_count(), plural(share.tile_count()), share.tile.rows, share.tile.cols, share.tile.depth,
        describe_traffic(share.traffic));
    if (remarks.empty()) continue;
    text += fmt::format("    {}\n", remarks.front());
    remarks = remarks.subspan(1);
  }
  return text;
}

}  // namespace clquilt::detail
