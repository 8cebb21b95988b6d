// The part of Sequence that shares the members of batches among the devices.
#include <set>

#include "execute/gemm/planning.hpp"
#include "execute/sequence.hpp"
#include "execute/staging.hpp"

namespace clquilt::detail {
namespace {

// Small members are factored at about this part of a product's rate.
constexpr double member_rate_part = 0.1;
// With a progress callback, a call has at least this many tasks.
constexpr std::int64_t reported_tasks = 32;
// A task's workspace should stay in a CPU's cache, of about this size for each core.
constexpr double cached_bytes_per_core = 2 << 20;
// Below this mean size, it is cheaper to move a spread batch's runs than to give each a task.
constexpr double least_mean_run_bytes = 1 << 16;
// A pass over members takes larger ones patch by patch, so that each patch can stay at its home.
constexpr double most_staged_member_bytes = 1 << 22;

// Of a tile buffer for these members, with the gaps between them.
double tile_bytes(const Operand& operand, std::int64_t members) {
  if (operand.empty()) return 0;
  const Window window = operand.around({{0, members}, {0, operand.rows()}, {0, operand.cols()}});
  return Box{{0, size_of(operand.type)}, {0, window.rows}, {0, window.cols}}.volume();
}

// The runs of members that lie in one shard each. A member that is cut is a run of its own.
std::vector<Range> runs_by_shard(const Operand& batch) {
  std::set<std::int64_t> ends{batch.count};
  const bool goes_down = batch.step.row > 0;
  const std::int64_t step = goes_down ? batch.step.row : batch.step.col;
  for (const Piece& piece : batch.storage->future_shards()->pieces(batch.around(batch.box()))) {
    const std::int64_t cut = goes_down ? piece.part.rows.begin : piece.part.cols.begin;
    if (step > 0) ends.insert({cut / step, ceil_div(cut, step)});
  }
  ends.erase(0);
  std::vector<Range> runs;
  runs.reserve(ends.size());
  for (std::int64_t begin = 0; const std::int64_t end : ends)
    runs.push_back({std::exchange(begin, end), end});
  return runs;
}

bool are_short(std::span<const Range> runs, const Operand& batch, std::size_t devices) {
  return runs.size() > 2 * devices && batch.bytes() < least_mean_run_bytes * static_cast<double>(runs.size());
}

std::vector<Use> uses_of_members(std::span<const Use> uses, Range members) {
  std::vector<Use> parts(uses.begin(), uses.end());
  for (Use& part : parts) {
    part.operand = part.operand.members(members);
    part.is_reused = part.is_reused && part.operand.step == Cell();  // only a shared member is read again
  }
  return parts;
}

}  // namespace

// Members stay at their homes, since moving one takes about as long as factoring it. Those on the host go to
// the devices in proportion to their rates.
std::vector<Sequence::MemberShare> Sequence::share_members(const Operand& lead, ElementType type,
                                                           double flops) const {
  const StreamState& stream = *queue_->stream;
  const PlanOptions options = plan_options_of(stream, queue_->usable);
  std::vector<MemberShare> shares;
  const auto deal = [&](Range members) {
    std::vector<std::size_t> devices = options.devices;
    const auto rate_of = [&](std::size_t device) { return engine_.kernels[device].flops_per_second(type); };
    std::ranges::stable_sort(devices, std::greater(), rate_of);
    if (needs_no_help(engine_, options, Figures::frozen, devices.front(), type,
                      flops * static_cast<double>(members.size()) / member_rate_part))
      devices.resize(1);
    double rate_left = 0;
    for (const std::size_t device : devices) rate_left += rate_of(device);
    // The slowest goes first, and the fastest takes what rounding leaves.
    for (std::size_t left = devices.size(); left-- > 0;) {
      const double rate = rate_of(devices[left]);
      const auto due = static_cast<std::int64_t>(static_cast<double>(members.size()) * rate / rate_left);
      const std::int64_t size =
          left == 0 ? members.size() : std::max<std::int64_t>(due, options.always_split);
      const Range part = members.part(0, size);
      if (part.size() > 0) shares.push_back({part, &engine_.device(devices[left])});
      members.begin = part.end;
      rate_left -= rate;
    }
  };

  const std::vector<Range> runs = runs_by_shard(lead);
  std::set<const DeviceState*> homes;
  for (const Range run : runs) homes.insert(usable_home(lead.members(run)));
  if (are_short(runs, lead, options.devices.size()) || homes.contains(nullptr) ||
      (options.always_split && homes.size() < options.devices.size())) {
    deal({0, lead.count});
  } else {
    for (const Range run : runs) shares.push_back({run, usable_home(lead.members(run))});
  }
  return shares;
}

// With 0, not even one fits.
std::int64_t Sequence::members_per_task(std::span<const Use> uses, Cost each,
                                        const DeviceState& device) const {
  const Operand& first = uses.front().operand;
  const auto workspace = static_cast<double>(each.workspace_bytes);
  double of_first = workspace;
  double of_each_further = workspace;
  for (const Use& use : uses) {
    Operand whole = use.operand;
    whole.window = whole.around(whole.box());
    if (lies_on(whole, device)) continue;
    of_first += tile_bytes(use.operand, 1);
    of_each_further += tile_bytes(use.operand, 2) - tile_bytes(use.operand, 1);
  }
  const auto budget = static_cast<double>(task_budget(device));
  if (of_first > budget) return 0;

  auto most = static_cast<double>(max_kernel_extent);
  const auto allow = [&](double total, double for_each) {
    if (for_each > 0) most = std::min(most, total / for_each);
  };
  allow(budget - of_first + of_each_further, of_each_further);
  // Several such tasks are under way at once, so that transfers overlap kernels.
  allow(std::min<double>(StagedOperand::max_bytes_through_host, budget / 2), of_each_further - workspace);
  const DeviceProperties& properties = device.properties;
  if (properties.info.kind == DeviceKind::cpu)
    allow(cached_bytes_per_core * properties.info.compute_units, workspace);
  const double rate = member_rate_part * engine_.kernels[device.index()].flops_per_second(first.type);
  allow(rate * properties.longest_launch(), each.flops);
  if (queue_->progress) allow(std::min(queue_->total_flops / reported_tasks, rate / 4), each.flops);
  return std::max<std::int64_t>(static_cast<std::int64_t>(most), 1);
}

void Sequence::add_by_members(std::span<const Use> uses, Cost each, bool suits_kernels, const Steps& steps) {
  if (writes_nothing(uses)) return;
  const ElementType type = uses.front().operand.type;
  const auto is_whole = [&](const Use& use) {
    return !use.operand.empty() && use.operand.count == uses.front().operand.count;
  };
  struct Task {
    Range members;
    DeviceState* device;  // null for a member that goes step by step
    std::int64_t turn;
  };
  std::vector<Task> tasks;
  for (const auto& [members, device] :
       share_members(std::ranges::find_if(uses, is_whole)->operand, type, each.flops)) {
    const std::int64_t most =
        suits_kernels ? members_per_task(uses_of_members(uses, members), each, *device) : 0;
    const std::int64_t length = most > 0 ? ceil_div(members.size(), ceil_div(members.size(), most)) : 1;
    for (std::int64_t turn = 0; const Range part : runs_of(members, length))
      tasks.push_back({part, most > 0 ? device : nullptr, turn++});
  }
  // The scheduler holds only so many jobs, so the devices take turns.
  std::ranges::stable_sort(tasks, {}, &Task::turn);
  for (const auto& [members, device, turn] : tasks) {
    const std::vector<Use> parts = uses_of_members(uses, members);
    if (device == nullptr) {
      run_here(parts, steps);
      continue;
    }
    const Cost cost{each.flops * static_cast<double>(members.size()), each.workspace_bytes * members.size()};
    queue_->add(task_job(Kind::one_device, parts, cost, steps, *device));
  }
}

std::vector<Box> Sequence::boxes(std::span<const Operand> operands, const Box& whole,
                                 PatchLimits limits) const {
  std::vector<Box> boxes;
  const auto add_patches = [&](Range member, std::span<const Operand> matrices) {
    for (const Rect& patch : patches(matrices, {whole.rows, whole.cols}, limits))
      boxes.push_back({member, patch.rows, patch.cols});
  };
  if (whole.volume() == 0) return boxes;
  if (whole.batch.size() == 1) {
    add_patches(whole.batch, operands);
    return boxes;
  }

  std::set<std::int64_t> ends{whole.batch.end};
  for (const Operand& operand : operands) {
    if (is_in_task() || operand.empty() || operand.count == 1) continue;
    const std::vector<Range> runs = runs_by_shard(operand);
    if (are_short(runs, operand, queue_->usable.size())) continue;
    for (const Range run : runs) ends.insert(run.end);
  }
  for (std::int64_t begin = 0; const std::int64_t end : ends) {
    const Range run{std::exchange(begin, end), end};
    double staged_each = 0;
    for (const Operand& operand : operands) {
      Operand part = operand.members(run);
      if (!part.empty()) part.window = part.around(part.box());
      if (!lies_on(part, device_near(operands.front().members(run))))
        staged_each += std::max(tile_bytes(operand, 1), tile_bytes(operand, 2) - tile_bytes(operand, 1));
    }
    std::int64_t most = std::min({limits.max_elements / whole.rows.size() / whole.cols.size(),
                                  limits.max_rows / whole.rows.size(), limits.max_cols / whole.cols.size()});
    if (staged_each > 0)
      most = staged_each > most_staged_member_bytes
                 ? 1
                 : std::min(most, patch_bytes() / static_cast<std::int64_t>(staged_each));
    for (const Range members : runs_of(run, std::max<std::int64_t>(most, 1))) {
      if (members.size() > 1) {
        boxes.push_back({members, whole.rows, whole.cols});
        continue;
      }
      std::vector<Operand> matrices(operands.size());
      std::ranges::transform(operands, matrices.begin(),
                             [&](const Operand& each) { return each.members(members); });
      add_patches(members, matrices);
    }
  }
  return boxes;
}

void Sequence::enqueue(const std::function<void(Launcher&)>& launch) {
  launcher_->retry_refused([&] { launch(*launcher_); });
}

Members Sequence::members_of(const Operand& batch) const {
  const Block first = batch.block();
  return {first, batch.step.row * first.row_stride + batch.step.col * first.col_stride,
          launcher_->is_precompiling() ? 0 : batch.count};
}

}  // namespace clquilt::detail
