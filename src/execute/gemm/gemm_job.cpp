#include "execute/gemm/gemm_job.hpp"

#include <deque>

#include "core/log.hpp"
#include "execute/gemm/planning.hpp"

namespace clquilt::detail {
namespace {

// A launch with a smaller extent says little about the device's rate.
constexpr std::int64_t least_timed_extent = 128;

// One step along k: its inputs, which must stay until its kernels end.
struct Panel {
  StagedOperand a;
  StagedOperand b;
  CommandList kernels;
  std::optional<RateEstimator::Ticket> ticket;
  double flops = 0;
};

std::vector<Access> accesses_of(const Product& product) {
  std::vector<Access> accesses;
  accesses.reserve(3);
  for (const Operand* input : {&product.a, &product.b}) {
    if (product.k() > 0) accesses.push_back(reads(*input).access());
  }
  for (const Coefficient* scalar : {&product.alpha, &product.beta}) {
    if (!scalar->is_known()) accesses.push_back(reads(scalar->element).access());
  }
  accesses.push_back(product.output().access());
  return accesses;
}

// Builds the product's kernels on a device, and returns why they do not work there.
std::optional<Failure> prepare_device(Engine& engine, const Product& product, DeviceState& device) {
  GemmKernels& kernels = engine.kernels[device.index()];
  const auto attempt = [&] {
    if (product.k() > 0 && !product.is_gemv())
      kernels.prepare({product.type(), product.c.type, product.math});
    if (device.properties.driver != Driver::pocl) return;
    precompile(device, [&](DeviceLauncher& launcher) {
      const auto launch = [&](std::int64_t k) {
        kernels.launch(launcher, product.on_blocks(product.c.box(), k, {product.type()}, {product.type()},
                                                   {product.c.type}));
      };
      launch(product.k());
      if (!product.alpha.is_known()) launch(0);
    });
  };
  auto failure = failure_of(attempt);
  if (!failure || !failure->may_be_memory()) return failure;
  engine.scheduler.wait(nullptr);
  device.pool.free_caches();
  return failure_of(attempt);
}

}  // namespace

std::shared_ptr<Job> make_gemm_job(Engine& engine, std::string_view routine, const Product& product,
                                   PlanOptions options, Figures figures,
                                   std::shared_ptr<ProgressMeter> progress) {
  const auto is_ready = [&](std::size_t device) {
    const auto failure = prepare_device(engine, product, engine.device(device));
    if (!failure) return true;
    if (failure->kind == ErrorKind::device_failure) engine.device(device).drop(*failure);
    std::erase(options.devices, device);
    if (options.devices.empty())
      throw Error(failure->kind, fmt::format("{}: {}", routine, failure->message), failure->status);
    return false;
  };
  Choice choice = choose_plan(engine, product, options, figures);
  while (!is_ready(choice.lead->index()) ||
         !std::ranges::all_of(choice.plan.shares, is_ready, &Share::device))
    choice = choose_plan(engine, product, options, figures);
  if (figures == Figures::measured) remember_plan(engine, product, options, choice.plan);
  return std::make_shared<GemmJob>(engine, routine, product, *choice.lead, std::move(options),
                                   std::move(choice.plan), std::move(progress));
}

GemmJob::GemmJob(Engine& engine, std::string_view routine, const Product& product, DeviceState& lead,
                 PlanOptions options, GemmPlan plan, std::shared_ptr<ProgressMeter> progress)
    : TileJob(routine, accesses_of(product), lead, engine.machine),
      engine_(engine),
      product_(product),
      options_(std::move(options)),
      plan_(std::move(plan)),
      progress_(std::move(progress)) {
  if (!plan_.shares.empty() || !product.has_known_scalars()) return;
  const TileShape shape = product.shape();
  offer_short_path(product.flops(product.c.box(), shape.depth) *
                   launch_overhead(lead.properties.info.kind == DeviceKind::cpu, shape) /
                   engine.kernels[lead.index()].flops_per_second(product.type()));
}

void GemmJob::launch(DeviceLauncher& launcher) {
  const Operand& c = product_.c;
  const std::int64_t k = product_.k();
  const auto whole = [&](const Operand& operand) {
    return &operand == &c || k > 0
               ? *operand.storage->shards()->in_place(operand.around(operand.box()), lead())
               : Block();
  };
  engine_.kernels[lead().index()].launch(
      launcher, product_.on_blocks(c.box(), k, whole(product_.a), whole(product_.b), whole(c)));
  if (is_lengthy()) time_launch(ticket_for(launcher, {c.count, c.rows(), c.cols(), k}));
}

TileJob::Assignment GemmJob::assignment() {
  const std::int64_t planned_k = product_.k();
  for (Coefficient* scalar : {&product_.alpha, &product_.beta}) scalar->value = scalar->read(engine_.machine);
  const GemmModel model = model_product(product_);
  if (plan_.shares.empty() || product_.k() != planned_k) {
    plan_ = make_plan(model_machine(engine_, product_, Figures::frozen), model,
                      {.devices = {lead().index()}, .tile = options_.tile});
  }
  if (plan_.adds_partial_sums) partial_sums_ = std::make_unique<PartialSums>(product_, plan_.shares.size());
  return {.plan = &plan_,
          .usable = options_.devices,
          .may_cut_k = model.may_cut_k(),
          .adapts = !stream().reproducible};
}

void GemmJob::run(TileAttempt& attempt) {
  const Box& box = attempt.task.box;
  if (!product_.band.meets({box.rows, box.cols})) return attempt.on_first_inputs();
  if (partial_sums_) return sum_partially(attempt);
  const std::complex<double> beta = attempt.task.depth_done > 0 ? 1 : product_.beta.value;
  const StagedOperand c(attempt, product_.output(), box);
  stream_panels(attempt, c.block(), c.is_in_place(), beta);
  if (c.is_in_place()) return;
  // With beta == 0, a second try simply overwrites whatever the first one left.
  if (beta != 0.0 && (attempt.has_stand_in || product_.unfinished != nullptr))
    return write_back_in_slices(attempt, c);
  StagedOperand::write_back(attempt, {&c, 1}, StagedOperand::Route::direct);
  mark_finished(box);
}

void GemmJob::mark_finished(const Box& box) {
  if (product_.unfinished == nullptr) return;
  const std::lock_guard lock(unfinished_mutex_);
  std::vector<Window> rest;
  for (const Window& block : *product_.unfinished)
    std::ranges::copy(subtract(block, {box.rows, box.cols}), std::back_inserter(rest));
  *product_.unfinished = std::move(rest);
}

void GemmJob::finish() {
  if (partial_sums_) std::exchange(partial_sums_, nullptr)->add_into_output(engine_.machine.transfers);
}

double GemmJob::element_seconds(const DeviceState& device, std::size_t share) const {
  const double rate = device.rates.flops_per_second(product_.type(), elapsed_seconds())
                          .value_or(engine_.kernels[device.index()].flops_per_second(product_.type()));
  const double gain = engine_.kernels[device.index()].gain(product_.problem_of(plan_.shares[share].tile));
  return static_cast<double>(plan_.shares[share].term_count()) * flops_per_term(product_.type()) /
         (rate * gain);
}

double GemmJob::transfer_seconds(const DeviceState& device, const TileTask& task) const {
  const Box& box = task.box;
  const Range terms{0, plan_.shares[task.share].term_count()};
  const double elements =
      Box{box.batch, box.rows, terms}.volume() + Box{box.batch, terms, box.cols}.volume() + 2 * box.volume();
  return elements * static_cast<double>(size_of(product_.c.type)) / link_rate(device, Figures::measured);
}

void GemmJob::sum_partially(TileAttempt& attempt) {
  const Box& box = attempt.task.box;
  const Block sum = (*partial_sums_)[attempt.task.share].part({box.rows, box.cols});
  const HeldBlock tile = allocate_tile(attempt.device, sum);
  stream_panels(attempt, tile.block, false, 0);
  engine_.machine.transfers.copy(tile.block, sum);
}

// Each slice that has reached its home leaves the task, so that another device can redo the rest.
void GemmJob::write_back_in_slices(TileAttempt& attempt, const StagedOperand& c) {
  const Block& tile = c.block();
  Box& rest = attempt.task.box;
  const Box whole = rest;
  const bool by_rows = tile.is_row_major() || tile.cols == 1;
  Range Box::*const axis = by_rows ? &Box::rows : &Box::cols;
  // The planner keeps a tile of several matrices small.
  const std::int64_t slices =
      whole.batch.size() > 1 ? 1 : ceil_div(tile.bytes(), StagedOperand::max_bytes_through_host);
  while ((rest.*axis).size() > 0) {
    Box slice = rest;
    slice.*axis = (rest.*axis).part(0, ceil_div((whole.*axis).size(), slices));
    const StagedOperand part = c.slice({slice.rows, slice.cols});
    StagedOperand::write_back(attempt, {&part, 1}, StagedOperand::Route::through_host);
    mark_finished(slice);
    (rest.*axis).begin = (slice.*axis).end;
    attempt.repeatable = true;
  }
}

RateEstimator::Ticket GemmJob::ticket_for(const DeviceLauncher& launcher, const TileShape& shape) const {
  const bool is_emulated = engine_.kernels[launcher.state().index()].gain(product_.problem_of(shape)) != 1;
  const bool tells_rate = std::min({shape.rows, shape.cols, shape.depth}) >= least_timed_extent &&
                          product_.math != Math::tf32 && !is_emulated && product_.band == Band();
  const double flops = Box{{0, shape.batch}, {0, shape.rows}, {0, shape.cols}}.volume() *
                       static_cast<double>(shape.depth) * flops_per_term(product_.type());
  const bool is_cpu = launcher.device().info.kind == DeviceKind::cpu;
  return launcher.state().rates.queued(
      product_.type(), tells_rate ? flops * launch_overhead(is_cpu, shape) : 0, launcher.started_at());
}

void GemmJob::stream_panels(TileAttempt& attempt, const Block& c, bool in_place, std::complex<double> beta) {
  DeviceState& device = attempt.device;
  TileTask& task = attempt.task;
  const Box& box = task.box;
  const Share& share = plan_.shares[task.share];
  const auto fetch = [&](const Operand& operand, const Box& part, bool is_reused) {
    return StagedOperand(attempt, {.operand = operand, .mode = Mode::read, .is_reused = is_reused}, part);
  };
  const auto await = [&](Panel& panel) {
    const double since = elapsed_seconds();
    panel.kernels.wait();
    if (panel.ticket) device.rates.awaited(*panel.ticket, since, elapsed_seconds());
    panel.a = panel.b = {};
    if (progress_) progress_->advance(stream(), panel.flops);
  };

  std::deque<Panel> panels;
  const std::int64_t first_term = task.depth_done;
  const std::int64_t last_term = share.terms.back().end;
  std::int64_t term = first_term;  // those before it have been launched
  bool sums_are_sound = true;      // no failure has touched c
  std::optional<Failure> failure = failure_of([&] {
    do {
      const Range depth = share.panel_from(term, task.depth);
      Panel& panel = panels.emplace_back();
      if (depth.size() > 0) {
        panel.a = fetch(product_.a, {box.batch, box.rows, depth}, share.walk.keeps_a);
        panel.b = fetch(product_.b, {box.batch, depth, box.cols}, share.walk.keeps_b);
      }
      BlockProduct step = product_.on_blocks(box, depth.size(), panel.a.block(), panel.b.block(), c);
      step.beta = term == first_term ? beta : 1;
      attempt.on_first_inputs();
      DeviceLauncher launcher(device, panel.kernels);
      if (auto refused = failure_of([&] { engine_.kernels[device.index()].launch(launcher, step); })) {
        sums_are_sound = launcher.writes() == 0;
        refused->raise();
      }
      term = depth.end;
      panel.ticket = ticket_for(launcher, {box.batch.size(), box.rows.size(), box.cols.size(), depth.size()});
      panel.flops = product_.flops(box, depth.size());
      // The next panels are fetched while this one is multiplied.
      if (panels.size() == panels_in_flight && term < last_term) {
        await(panels.front());
        panels.pop_front();
      }
    } while (term < last_term);
    attempt.on_enqueued();
  });
  for (Panel& panel : panels) {
    auto broken = failure_of([&] { await(panel); });
    sums_are_sound = sums_are_sound && !broken;
    if (!failure) failure = std::move(broken);
  }
  if (!failure) return;
  attempt.on_enqueued();  // a second try has the device to itself, and must not keep others from ending
  // In place, the old values of c are gone. The tile can only go on from where it stopped.
  if (in_place && beta != 0.0) {
    attempt.repeatable = sums_are_sound;
    task.depth_done = term;
  }
  failure->raise();
}

}  // namespace clquilt::detail
