// The part of Sequence that knows where operands are, once the queued migrations have run.
#include <set>

#include "execute/sequence.hpp"
#include "execute/staging.hpp"
#include "storage/shard_copy.hpp"

namespace clquilt::detail {
namespace {

constexpr std::int64_t least_mean_slab_width = 16;

// The ranges up to each end, in parts of at most `longest`.
std::vector<Range> ranges_between(const std::set<std::int64_t>& ends, std::int64_t longest) {
  std::vector<Range> ranges;
  for (std::int64_t begin = 0; const std::int64_t end : ends)
    std::ranges::copy(runs_of({std::exchange(begin, end), end}, longest), std::back_inserter(ranges));
  return ranges;
}

std::int64_t longest_between(const std::set<std::int64_t>& ends) {
  return std::ranges::max(ranges_between(ends, Band::far), {}, &Range::size).size();
}

}  // namespace

bool Sequence::is_on_host(const Operand& operand) const {
  return !is_in_task() && !operand.empty() &&
         operand.storage->future_shards()->device_of(operand.window) == nullptr;
}

bool Sequence::lies_on(const Operand& operand, const DeviceState& device) const {
  if (is_in_task() || operand.empty()) return true;
  const Window& window = operand.window;
  const auto shards = operand.storage->future_shards();
  const bool runs_forward =
      std::min({window.down.row, window.down.col, window.across.row, window.across.col}) >= 0;
  return runs_forward && shards->device_of(window) == &device && shards->is_in_one_shard(window);
}

DeviceState* Sequence::usable_home(const Operand& operand) const {
  DeviceState* home = operand.empty() ? nullptr : operand.storage->future_shards()->device_of(operand.window);
  return home != nullptr && std::ranges::count(queue_->usable, home->index()) > 0 ? home : nullptr;
}

DeviceState& Sequence::device_near(const Operand& operand) const {
  if (is_in_task()) return launcher_->state();
  DeviceState* home = usable_home(operand);
  return home != nullptr ? *home : engine_.device(queue_->usable.front());
}

bool Sequence::has_own_nvidia_gpu(ElementType type) const {
  const DeviceState& device = launcher_->state();
  return &engine_.kernels[device.index()].family_for(type) == &nvidia_gemm && !device.compute.is_adopted();
}

// A smaller operand, such as a scalar, does not attract the kernel. One pass over host memory is quickest on
// a device that shares it.
DeviceState& Sequence::kernel_device(std::span<const Use> uses) const {
  for (const Use& use : uses) {
    DeviceState* home = usable_home(use.operand);
    if (home != nullptr && use.operand.box().volume() >= uses.front().operand.box().volume()) return *home;
  }
  const auto shares_host = [&](std::size_t device) {
    return engine_.device(device).properties.shares_host_memory;
  };
  const auto nearest = std::ranges::find_if(queue_->usable, shares_host);
  return engine_.device(nearest != queue_->usable.end() ? *nearest : queue_->usable.front());
}

std::int64_t Sequence::staged_bytes(std::span<const Use> uses, const DeviceState& device) const {
  double bytes = 0;
  for (const Use& use : uses)
    bytes += !use.is_fetched || lies_on(use.operand, device) ? 0 : use.operand.bytes();
  return static_cast<std::int64_t>(bytes);
}

std::int64_t Sequence::patch_bytes() const {
  std::int64_t bytes = StagedOperand::max_bytes_through_host;
  for (std::size_t index = 0; !is_in_task() && index < queue_->usable.size(); ++index) {
    const MemoryPool& pool = engine_.device(queue_->usable[index]).pool;
    bytes = std::min({bytes, pool.limit() / 16, pool.workspace() / 4, pool.max_allocation() / 2});
  }
  return bytes;
}

std::vector<Rect> Sequence::patches(std::span<const Operand> operands, const Rect& whole,
                                    PatchLimits limits) const {
  const Operand& first = operands.front();
  const std::int64_t all_rows = whole.rows.size();
  const std::int64_t all_cols = whole.cols.size();
  if (whole.area() == 0) return {};
  const auto is_here = [&, &device = device_near(first)](const Operand& operand) {
    return lies_on(operand, device);
  };
  if (whole.area() <= limits.max_elements && all_rows <= limits.max_rows && all_cols <= limits.max_cols &&
      std::ranges::all_of(operands, is_here))
    return {whole};

  std::set<std::int64_t> row_ends{all_rows};
  std::set<std::int64_t> col_ends{all_cols};
  bool is_staged = false;
  std::int64_t widest = 1;
  std::int64_t together = 0;
  for (const Operand& operand : operands) {
    if (operand.empty() || is_in_task()) continue;
    widest = std::max(widest, size_of(operand.type));
    together += size_of(operand.type);
    const bool cuts_rows = operand.rows() == all_rows && !limits.keeps_columns_whole;
    const bool cuts_cols = operand.cols() == all_cols;
    for (const auto& [part, block] : operand.storage->future_shards()->pieces(operand.window)) {
      if (cuts_rows) row_ends.insert(part.rows.end);
      if (cuts_cols) col_ends.insert(part.cols.end);
      const Operand under = first.under({{0, 1}, cuts_rows ? part.rows : all, cuts_cols ? part.cols : all});
      is_staged = is_staged || usable_home(under) != block.device || block.device == nullptr ||
                  !block.runs_forward() || !lies_on(under, *block.device);
    }
  }
  // A device has room for three operands of patch_bytes().
  const std::int64_t elements =
      is_staged
          ? std::clamp<std::int64_t>(patch_bytes() / std::max(widest, together / 3), 1, limits.max_elements)
          : limits.max_elements;
  // Whole lines of the first operand are the cheapest to move.
  const std::int64_t cols = std::min({longest_between(col_ends), limits.max_cols, elements});
  const std::int64_t rows = limits.keeps_columns_whole
                                ? all_rows
                                : std::min({longest_between(row_ends), limits.max_rows,
                                            first.window.down.row == 0 ? elements / cols : elements});
  const std::vector<Range> row_ranges = ranges_between(row_ends, rows);
  std::vector<Rect> patches;
  for (const Range col_range : ranges_between(col_ends, std::clamp<std::int64_t>(elements / rows, 1, cols))) {
    for (const Range row_range : row_ranges) patches.push_back({row_range, col_range});
  }
  return patches;
}

bool Sequence::are_cut_across(const Operand& first, const Operand& second) const {
  return !is_in_task() && !first.empty() && first.cols() > 1 && first.box() == second.box() &&
         detail::are_cut_across({*first.storage->future_shards(), first.window},
                                {*second.storage->future_shards(), second.window});
}

std::int64_t Sequence::count_shards(const Operand& operand) const {
  if (is_in_task() || operand.empty()) return 1;
  const auto shards = operand.storage->future_shards();
  return shards->is_in_one_shard(operand.window) ? 1 : std::ssize(shards->pieces(operand.window));
}

std::vector<Range> Sequence::slabs(const Operand& a) const {
  if (is_in_task() || a.empty()) return {};
  std::vector<Range> slabs;
  std::set<const DeviceState*> devices;
  for (const auto& [part, block] : a.storage->future_shards()->pieces(a.window)) {
    if (part.rows.size() < a.rows() || usable_home(a(all, part.cols)) == nullptr) return {};
    slabs.push_back(part.cols);
    devices.insert(block.device);
  }
  std::ranges::sort(slabs);
  return devices.size() > 1 && a.cols() >= least_mean_slab_width * std::ssize(slabs) ? slabs
                                                                                     : std::vector<Range>();
}

}  // namespace clquilt::detail
