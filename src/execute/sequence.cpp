// Turns a routine's steps into jobs, or inside a device task into launches.
#include "execute/sequence.hpp"

#include <set>

#include "execute/device_task.hpp"
#include "execute/gemm/gemm_job.hpp"
#include "execute/gemm/planning.hpp"

namespace clquilt::detail {
namespace {

// Steps that depend on each other gain from other devices only if they are this many times as long as a
// product that does.
constexpr double dependent_steps_factor = 32;
// With a progress callback, a task is at most this part of its call, and this long.
constexpr double reported_part = 1.0 / 32;
constexpr double reported_seconds = 0.25;
// A triangular output of more columns is halved before devices share it, since the planner divides
// rectangles.
constexpr std::int64_t max_planned_triangle = 512;

}  // namespace

PlanOptions plan_options_of(const StreamState& stream, std::vector<std::size_t> usable) {
  return {.devices = std::move(usable),
          .always_split = stream.split == Split::always,
          .tile = stream.tile,
          .reports_progress = stream.progress != nullptr};
}

void Sequence::add(Kind kind, std::span<const Use> uses, Cost cost, Steps steps) {
  if (writes_nothing(uses)) return;
  if (is_in_task() || (kind == Kind::group && !suits_one_task(uses, cost))) return run_here(uses, steps);
  DeviceState& device = kind == Kind::kernel ? kernel_device(uses) : device_near(uses.front().operand);
  queue_->add_in_order(task_job(kind, uses, cost, std::move(steps), device));
}

void Sequence::kernel_on_members(std::span<const Use> uses, MembersLaunch launch) {
  if (writes_nothing(uses)) return;
  Steps steps = [launch = std::move(launch)](Sequence& run, std::span<const Operand> operands) {
    std::vector<Members> members(operands.size());
    run.launcher_->retry_refused([&] {
      std::ranges::transform(operands, members.begin(),
                             [&](const Operand& each) { return run.members_of(each); });
      launch(*run.launcher_, members);
    });
  };
  if (is_in_task()) return run_here(uses, steps);
  const auto largest =
      std::ranges::max_element(uses, {}, [](const Use& use) { return use.operand.box().volume(); });
  queue_->add_in_order(
      task_job(Kind::kernel, uses, {}, std::move(steps), kernel_device({largest, uses.end()})));
}

void Sequence::run_here(std::span<const Use> uses, const Steps& steps) {
  std::vector<Operand> operands(uses.size());
  std::ranges::transform(uses, operands.begin(), &Use::operand);
  steps(*this, operands);
}

std::shared_ptr<Job> Sequence::task_job(Kind kind, std::span<const Use> uses, Cost cost, Steps steps,
                                        DeviceState& device) const {
  DeviceTask task{
      .uses = {uses.begin(), uses.end()},
      .launch =
          [&engine = engine_, math = math_, steps = std::move(steps)](DeviceLauncher& launcher,
                                                                      std::span<const Operand> operands) {
            Sequence inner(engine, math, launcher);
            steps(inner, operands);
          },
      .flops = cost.flops,
      .workspace_bytes = kind == Kind::kernel ? 0 : cost.workspace_bytes + staged_bytes(uses, device),
      .has_many_launches = kind != Kind::kernel};
  return make_task_job(engine_, queue_->routine, std::move(task), device, queue_->usable, queue_->progress);
}

bool Sequence::suits_one_task(std::span<const Use> uses, Cost cost) const {
  const Operand& first = uses.front().operand;
  if (first.empty() || cost.reads_scalars_on_host) return false;
  const DeviceState& device = device_near(first);
  const bool is_in_place = lies_on(first, device);
  if (!is_in_place && usable_home(first) != nullptr) return false;
  // The owner of a slab computes it, while the other devices are busy with theirs.
  const Home home = first.storage->future_shards()->home();
  const bool is_slab = is_in_place && home.devices.size() > 1 && home.spread.axis == Axis::columns;

  const std::int64_t tile = queue_->stream->tile;
  for (const Use& use : uses) {
    const Operand& operand = use.operand;
    if (operand.empty()) continue;
    if (std::max(operand.rows(), operand.cols()) > (tile > 0 ? tile : max_kernel_extent)) return false;
    if (!is_slab && operand.bytes() > first.bytes() && usable_home(operand) != nullptr &&
        !lies_on(operand, device))
      return false;
  }
  if (cost.workspace_bytes + staged_bytes(uses, device) > task_budget(first)) return false;
  const double rate = engine_.kernels[device.index()].flops_per_second(first.type);
  if (queue_->progress && cost.flops > std::min(queue_->total_flops * reported_part, rate * reported_seconds))
    return false;
  return is_slab || !gains_from_other_devices(first, cost.flops);
}

bool Sequence::gains_from_other_devices(const Operand& output, double flops) const {
  const StreamState& stream = *queue_->stream;
  return !needs_no_help(engine_, plan_options_of(stream, queue_->usable), figures_of(stream),
                        device_near(output).index(), output.type, flops / dependent_steps_factor);
}

void Sequence::multiply(Product product) {
  if (product.changes_nothing()) return;
  product.allow(math_);
  const Operand& c = product.c;
  if (is_in_task()) {
    return engine_.kernels[launcher_->state().index()].launch(
        *launcher_, product.on_blocks(c.box(), product.k(), product.a.block(), product.b.block(), c.block()));
  }
  if (!product.band.covers(all_of(c.window)) && std::min(c.rows(), c.cols()) > max_planned_triangle &&
      gains_from_other_devices(c, product.flops())) {
    const Range first{0, round_up(std::min(c.rows(), c.cols()) / 2, max_planned_triangle / 2)};
    for (const Range cols : {first, Range{first.end, c.cols()}}) {
      for (const Range rows : {first, Range{first.end, c.rows()}}) {
        if (product.band.meets({rows, cols})) multiply(product.part({rows, cols}));
      }
    }
    return;
  }
  const StreamState& stream = *queue_->stream;
  queue_->add(make_gemm_job(engine_, queue_->routine, product, plan_options_of(stream, queue_->usable),
                            figures_of(stream), queue_->progress));
}

void Sequence::on_host(std::initializer_list<Use> uses, std::function<void(Machine&)> work) {
  const Operand& first = uses.begin()->operand;
  if (first.empty()) return;
  queue_->add(std::make_shared<SerialJob>(
      queue_->routine, accesses_of(uses), engine_.home_device(*first.storage, first.window),
      [&machine = engine_.machine, work = std::move(work)] { work(machine); }));
}

void Sequence::broadcast(std::initializer_list<Operand> operands, const Operand& columns) {
  std::set<DeviceState*> devices;
  for (const Range cols : slabs(columns)) devices.insert(&device_near(columns(all, cols)));
  if (devices.empty() || std::ranges::any_of(operands, &Operand::empty)) return;
  std::vector<Use> uses;
  for (const Operand& operand : operands) uses.push_back({operand, Mode::claim});
  const auto send = [uses, devices] {
    for (DeviceState* device : devices) {
      // A step that finds no replica fetches the operand itself, and meets any failure again.
      for (const Use& use : uses)
        failure_of([&] { use.operand.storage->fetch(use.operand.window, *device, true); });
    }
  };
  queue_->add_in_order(
      std::make_shared<SerialJob>(queue_->routine, accesses_of(uses), device_near(*operands.begin()), send));
}

}  // namespace clquilt::detail
