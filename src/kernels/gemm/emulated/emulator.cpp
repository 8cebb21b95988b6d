#include "kernels/gemm/emulated/emulator.hpp"

#include <cmath>

#include "core/log.hpp"
#include "kernels/gemm/trial.hpp"

namespace clquilt::detail {
namespace {

// A smaller gain would not make up for the time that is lost when the guard refuses.
constexpr double least_gain = 1.14;
// Larger blocks than these bytes hold are hardly faster.
constexpr std::int64_t max_emulation_scratch = std::int64_t{9} << 30;

std::string_view explain(Obstacle obstacle) {
  if (obstacle == Obstacle::alpha_not_finite) return "alpha is not finite";
  return obstacle == Obstacle::no_gain ? "it would gain nothing on this device"
                                       : "there is too little memory";
}

// The CPU family cannot leave squares out. The NVIDIA family may fail to build the variant for this shape.
void launch_rest(DeviceLauncher& launcher, const GemmProblem& problem, const GemmFamily& native) {
  const auto launch = [&](const GemmFamily& family) {
    launcher.retry_refused([&] { family.launch(launcher, problem); });
  };
  if (&native == &nvidia_gemm) {
    const auto failure = failure_of([&] { launch(native); });
    if (!failure) return;
    if (!failure->refuses_kernel()) failure->raise();
  }
  launch(portable_gemm);
}

void launch_both(DeviceLauncher& launcher, const GemmProblem& problem, const EmulationConfig& config,
                 const EmulationScratch& scratch, const GemmFamily& native, Buffer* tally) {
  for (std::int64_t matrix = 0; matrix < problem.batch; ++matrix) {
    for (const Range terms : emulated_runs(problem.k)) {
      GemmProblem part = problem.part({{matrix, matrix + 1}, {0, problem.m}, {0, problem.n}}, terms);
      launch_emulated_squares(launcher, part, config, scratch, tally);
      part.verdicts = scratch.verdicts.get();
      launch_rest(launcher, part, native);
    }
  }
}

}  // namespace

// llvmpipe would end the kernels' loops early.
Emulator::Emulator(DeviceState& device, Transfers& transfers, const Settings& settings)
    : device_(device),
      transfers_(transfers),
      is_forced_(settings.always_emulates && !device.properties.is_llvmpipe()),
      kernel_(settings.portable_kernels ? std::nullopt : tensor_core_kernel(device.properties)) {
  if (is_forced_ && !kernel_) kernel_ = PlaneKernel::portable;
}

// The planner leaves it half of the workspace.
std::int64_t Emulator::workspace() const {
  return std::min(device_.pool.workspace() / 2, max_emulation_scratch);
}

Emulator::Decision Emulator::decide(const GemmProblem& problem, const GemmFamily& native,
                                    std::int64_t bytes) const {
  if (!kernel_ || std::min(problem.m, problem.n) == 1 || problem.k < least_emulated_depth ||
      states_[static_cast<std::size_t>(problem.type)] == State::unusable)
    return Obstacle::no_gain;
  if (!std::isfinite(std::abs(problem.alpha))) return Obstacle::alpha_not_finite;
  const DeviceProperties& device = device_.properties;
  const auto gains = [&](const std::optional<EmulationConfig>& config) {
    return config &&
           (is_forced_ || emulation_gain(device, problem, *config,
                                         native.flops_per_second(device, problem.type)) >= least_gain);
  };
  if (const auto config = fit_blocks(*kernel_, problem, bytes, device_.pool.max_allocation()); gains(config))
    return *config;
  return gains(fit_blocks(*kernel_, problem, max_emulation_scratch, max_emulation_scratch))
             ? Obstacle::no_memory
             : Obstacle::no_gain;
}

double Emulator::gain(const GemmProblem& problem, const GemmFamily& native) const {
  const Decision decision = decide(problem, native, workspace());
  const auto* config = std::get_if<EmulationConfig>(&decision);
  if (config == nullptr || config->kernel == PlaneKernel::portable) return 1;
  const DeviceProperties& device = device_.properties;
  return emulation_gain(device, problem, *config, native.flops_per_second(device, problem.type));
}

std::string Emulator::describe(const GemmProblem& problem, const GemmFamily& native) const {
  const Decision decision = decide(problem, native, workspace());
  const auto* obstacle = std::get_if<Obstacle>(&decision);
  return obstacle != nullptr ? fmt::format("not emulated: {}", explain(*obstacle))
                             : "emulated where the guard allows";
}

bool Emulator::prepare(ElementType type, const GemmFamily& native) {
  std::atomic<State>& state = states_[static_cast<std::size_t>(type)];
  if (state != State::unchecked) return state == State::usable;
  const std::lock_guard lock(preparing_);
  if (state != State::unchecked) return state == State::usable;
  make_tally();
  const auto trial = [&](DeviceLauncher& launcher, const GemmProblem& problem) {
    const EmulationConfig config{kernel_.value_or(PlaneKernel::portable), problem.m, problem.n};
    launch_both(launcher, problem, config, {launcher, problem, config}, native, nullptr);
  };
  // The sums take several stages. The second square needs the low halves, or the last modulus.
  const auto defect =
      find_defect(device_, transfers_, "emulation", trial, {type, type}, {.m = 131, .n = 19, .k = 300});
  if (defect) log(LogLevel::warning, "products of {} are not emulated: {}", name_of(type), defect->message);
  state = defect ? State::unusable : State::usable;
  return !defect;
}

void Emulator::make_tally() {
  if (tally_.hold) return;
  const Tally zeros{};
  const Block on_host =
      host_block(ElementType::int64, reinterpret_cast<const std::byte*>(zeros.data()), std::ssize(zeros), 1);
  HeldBlock tally{packed_like(on_host), device_.pool.allocate(sizeof zeros, Purpose::scratch)};
  tally.block.device = &device_;
  tally.block.buffer = tally.hold.get();
  transfers_.copy_by_host(on_host, tally.block);
  const std::lock_guard lock(counting_);
  tally_ = std::move(tally);
}

// Other work may hold the workspace, so the blocks shrink until their scratch is granted.
std::optional<Obstacle> Emulator::launch(DeviceLauncher& launcher, const GemmProblem& problem,
                                         const GemmFamily& native) {
  for (std::int64_t bytes = workspace();; bytes /= 2) {
    const Decision decision = decide(problem, native, bytes);
    if (const auto* obstacle = std::get_if<Obstacle>(&decision)) return *obstacle;
    const auto& config = std::get<EmulationConfig>(decision);
    std::optional<EmulationScratch> scratch;
    const auto failure = failure_of([&] {
      if (prepare(problem.type, native)) scratch.emplace(launcher, problem, config);
    });
    if (failure && !failure->may_be_memory()) failure->raise();
    if (!scratch) continue;
    launch_both(launcher, problem, config, *scratch, native, tally_.hold.get());
    return std::nullopt;
  }
}

bool Emulator::try_launch(DeviceLauncher& launcher, const GemmProblem& problem, const GemmFamily& native) {
  const bool is_logged = logs(LogLevel::info);
  const EmulationStatistics before = is_logged ? statistics() : EmulationStatistics();
  const std::optional<Obstacle> obstacle = launch(launcher, problem, native);
  if (obstacle) {
    const std::lock_guard lock(counting_);
    const std::array counts{&obstacles_.no_gain, &obstacles_.no_memory, &obstacles_.out_of_range};
    *counts.at(static_cast<std::size_t>(*obstacle)) += problem.flops();
  }
  if (!is_logged) return !obstacle;

  const std::string subject =
      fmt::format("on {}, the {} product of m = {}, n = {}, k = {}", device_.name.text, name_of(problem.type),
                  problem.m, problem.n, problem.k);
  if (obstacle) {
    log(LogLevel::info, "{} is not emulated: {}", subject, explain(*obstacle));
    return false;
  }
  const EmulationStatistics after = statistics();
  const double emulated = after.emulated - before.emulated, unproven = after.unproven - before.unproven,
               out_of_range = after.out_of_range - before.out_of_range;
  const double percent = 100 / std::max(emulated + unproven + out_of_range, 1.0);
  log(LogLevel::info,
      "{} is {:.1f}% emulated; {:.1f}% has no proof of its error bound, and {:.1f}% has inputs out of range",
      subject, emulated * percent, unproven * percent, out_of_range * percent);
  return true;
}

EmulationStatistics Emulator::statistics() const {
  std::unique_lock lock(counting_);
  const Block tally = tally_.block;
  if (tally.buffer == nullptr) return obstacles_;
  lock.unlock();
  Tally terms{};
  const Block on_host =
      host_block(ElementType::int64, reinterpret_cast<const std::byte*>(terms.data()), std::ssize(terms), 1);
  // A lost device keeps the counts that were read last.
  if (failure_of([&] { transfers_.copy_by_host(tally, on_host); })) terms = {};
  lock.lock();
  last_read_ = std::max(last_read_, terms);
  EmulationStatistics counts = obstacles_;
  counts.emulated = 2 * static_cast<double>(last_read_[0]);
  counts.unproven = 2 * static_cast<double>(last_read_[1]);
  counts.out_of_range += 2 * static_cast<double>(last_read_[2]);
  return counts;
}

}  // namespace clquilt::detail
