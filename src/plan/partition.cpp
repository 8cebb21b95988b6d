#include "plan/partition.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace clquilt::detail {
namespace {

// Ranges in proportion to the weights. None is empty while there are indices enough.
std::vector<Range> cut(std::int64_t extent, const std::vector<double>& weights) {
  const auto parts = std::ssize(weights);
  // Cuts on multiples of a kernel's tile leave fewer edges and keep the parts aligned.
  const std::int64_t granule = extent / parts >= 4096 ? 128 : extent / parts >= 256 ? 16 : 1;
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  std::vector<Range> ranges;
  double sum = 0;
  std::int64_t begin = 0;
  for (const double weight : weights) {
    sum += weight;
    const std::int64_t later_parts = parts - 1 - std::ssize(ranges);
    const std::int64_t ideal =
        std::llround(sum / total * static_cast<double>(extent) / static_cast<double>(granule)) * granule;
    const std::int64_t end =
        later_parts == 0 ? extent
                         : std::min(extent, std::max(begin + 1, std::min(ideal, extent - later_parts)));
    ranges.push_back({begin, end});
    begin = end;
  }
  return ranges;
}

std::vector<double> weights_of(std::span<const Weighted> devices) {
  std::vector<double> weights(devices.size());
  std::ranges::transform(devices, weights.begin(), &Weighted::weight);
  return weights;
}

// Gives each piece to its home, or if that may not compute, to the devices in turn.
template <class Give>
std::vector<Share> deal_to_homes(const std::vector<Placed>& pieces, std::span<const std::size_t> devices,
                                 Give give) {
  std::vector<Share> shares(devices.size());
  std::ranges::transform(devices, shares.begin(), [](std::size_t device) { return Share{.device = device}; });
  std::size_t turn = 0;
  for (const Placed& piece : pieces) {
    const auto home =
        std::ranges::find_if(shares, [&](const Share& share) { return piece.device == share.device; });
    give(home != shares.end() ? *home : shares[turn++ % shares.size()], piece.box);
  }
  std::erase_if(shares, [](const Share& share) { return share.regions.empty(); });
  return shares;
}

// The pieces form a grid, so those along one edge hold each index of the axis once.
std::vector<Placed> edge_of(const std::vector<Placed>& operand, Range Box::*axis) {
  Range Box::*const other = axis == &Box::rows ? &Box::cols : &Box::rows;
  std::vector<Placed> edge = operand;
  std::erase_if(edge, [&](const Placed& piece) { return (piece.box.*other).begin > 0; });
  std::ranges::sort(edge, {}, [&](const Placed& piece) { return piece.box.*axis; });
  return edge;
}

}  // namespace

std::vector<Share> partition_by_weight(const GemmModel& gemm, std::span<const Weighted> devices,
                                       std::size_t strips) {
  std::vector<Share> shares;
  const auto give = [&](const Weighted& device, const Box& box) {
    if (box.volume() > 0) shares.push_back({device.device, {box}, {{0, gemm.k}}});
  };
  if (gemm.batch > 1) {
    const std::vector<Range> runs = cut(gemm.batch, weights_of(devices));
    for (std::size_t i = 0; i < devices.size(); ++i) give(devices[i], {runs[i], {0, gemm.m}, {0, gemm.n}});
    return shares;
  }

  const auto members = [&](std::size_t strip) {
    const std::size_t first = strip * devices.size() / strips;
    return devices.subspan(first, (strip + 1) * devices.size() / strips - first);
  };
  std::vector<double> strip_weights(strips);
  for (std::size_t strip = 0; strip < strips; ++strip) {
    for (const Weighted& device : members(strip)) strip_weights[strip] += device.weight;
  }
  const std::vector<Range> cols = cut(gemm.n, strip_weights);
  for (std::size_t strip = 0; strip < strips; ++strip) {
    const std::vector<Range> rows = cut(gemm.m, weights_of(members(strip)));
    for (std::size_t i = 0; i < rows.size(); ++i) give(members(strip)[i], {{0, 1}, rows[i], cols[strip]});
  }
  return shares;
}

std::vector<Share> partition_by_owner(const GemmModel& gemm, std::span<const std::size_t> devices) {
  return deal_to_homes(gemm.c, devices, [&](Share& share, const Box& box) {
    share.regions.push_back(box);
    share.terms = {{0, gemm.k}};
  });
}

std::vector<Share> partition_by_input(const GemmModel& gemm, std::span<const std::size_t> devices,
                                      const std::vector<Placed>& operand, Range Box::*axis) {
  return deal_to_homes(edge_of(operand, axis), devices, [&](Share& share, const Box& box) {
    share.regions.emplace_back(gemm.output()).*axis = box.*axis;
    share.terms = {{0, gemm.k}};
  });
}

std::vector<Share> partition_terms(const GemmModel& gemm, std::span<const Weighted> devices) {
  const std::vector<Range> runs = cut(gemm.k, weights_of(devices));
  std::vector<Share> shares;
  for (std::size_t i = 0; i < devices.size(); ++i) {
    if (runs[i].size() > 0) shares.push_back({devices[i].device, {gemm.output()}, {runs[i]}});
  }
  return shares;
}

std::vector<Share> partition_terms(const GemmModel& gemm, std::span<const std::size_t> devices,
                                   const std::vector<Placed>& operand, Range Box::*axis) {
  return deal_to_homes(edge_of(operand, axis), devices, [&](Share& share, const Box& box) {
    share.regions = {gemm.output()};
    share.terms.push_back(box.*axis);
  });
}

}  // namespace clquilt::detail
