#include "plan/command.hpp"

#include "common/failure.hpp"
#include "common/json.hpp"
#include "common/output_file.hpp"
#include "core/text.hpp"
#include "plan/simulator/machine_file.hpp"
#include "plan/simulator/timeline.hpp"

#include <numeric>

namespace bench {
namespace {

std::vector<model::Placed> place_operand(Home home, std::size_t devices, std::int64_t rows,
                                         std::int64_t cols) {
  if (rows == 0 || cols == 0) return {};
  if (home == Home::pinned || home == Home::pageable)
    return {{{{0, 1}, {0, rows}, {0, cols}}, std::nullopt, home == Home::pageable}};
  const std::int64_t count = home == Home::spread ? static_cast<std::int64_t>(devices) : 1;
  const std::int64_t width = (cols + count - 1) / count;
  std::vector<model::Placed> panels;
  for (std::int64_t col = 0; col < cols; col += width)
    panels.push_back({{{0, 1}, {0, rows}, {col, std::min(col + width, cols)}}, panels.size()});
  return panels;
}

model::GemmModel model_of(const Options& options, std::size_t devices) {
  const Extents& size = options.sizes.front();
  const TypeFacts& type = facts(options.types.front());
  return {.m = size.m,
          .n = size.n,
          .k = size.k,
          .input_size = static_cast<std::int64_t>(type.bytes),
          .output_size = static_cast<std::int64_t>(type.bytes),
          .flops_per_term = type.parts == 2 ? 8.0 : 2.0,
          .a = place_operand(options.home, devices, size.m, size.k),
          .b = place_operand(options.home, devices, size.k, size.n),
          .c = place_operand(options.home, devices, size.m, size.n)};
}

// Takes the operands that live on each device out of its workspace.
model::MachineModel beside_operands(const DescribedMachine& described, const model::GemmModel& gemm) {
  model::MachineModel machine = described.machine;
  std::vector<double> stored(machine.devices.size());
  for (const auto* operand : {&gemm.a, &gemm.b, &gemm.c}) {
    for (const model::Placed& piece : *operand) {
      if (piece.device) stored[*piece.device] += piece.box.volume() * static_cast<double>(gemm.input_size);
    }
  }
  for (std::size_t index = 0; index < stored.size(); ++index) {
    model::DeviceModel& device = machine.devices[index];
    const bool is_limited = described.has_memory_limit[index];
    const double room = static_cast<double>(device.workspace) - stored[index];
    if (room < model::least_workspace) {
      fail(
          "the {} of {} is {} bytes, but its operands and one tile need {:.0f}; raise it, or use --home "
          "pinned",
          is_limited ? "memory_limit" : "memory", device.name, device.workspace,
          stored[index] + model::least_workspace);
    }
    device.workspace = static_cast<std::int64_t>(room * (is_limited ? 1 : model::workspace_fraction));
  }
  return machine;
}

struct Forecast {
  model::MachineModel machine;
  model::GemmModel gemm;
  double planning_seconds;
  Simulation simulation;

  double gigaflops() const { return simulation.seconds > 0 ? gemm.flops() / simulation.seconds / 1e9 : 0; }
  double efficiency() const {
    double sum = 0;
    for (const model::DeviceModel& device : machine.devices) sum += device.flops_per_second;
    return gigaflops() * 1e9 / sum;
  }
};

void print_forecast(const Forecast& forecast) {
  const Simulation& simulation = forecast.simulation;
  fmt::print("{}planned in {:.2f} ms\n\n", describe(forecast.machine, forecast.gemm, simulation.plan),
             forecast.planning_seconds * 1e3);
  fmt::print(
      "Modelled, step by step:\n  {:.3f} ms, {:.1f} GFLOP/s, {:.3f} of the sum of the devices' rates\n",
      simulation.seconds * 1e3, forecast.gigaflops(), forecast.efficiency());
  fmt::print(
      "  {} moved; from the host, the best grid of these devices moves {}\n  at most {} of workspace on a "
      "device\n",
      model::format_bytes(simulation.bytes),
      model::format_bytes(grid_bytes(forecast.gemm, forecast.machine.devices.size())),
      model::format_bytes(*std::ranges::max_element(simulation.peak_workspace)));
}

void print_forecast_as_json(const Forecast& forecast) {
  const Simulation& simulation = forecast.simulation;
  Json shares = Json::array();
  for (const model::Share& share : simulation.plan.shares) {
    shares.push_back({{"device", share.device},
                      {"name", forecast.machine.devices[share.device].name},
                      {"flops", share.flops},
                      {"peak_workspace_bytes", simulation.peak_workspace[share.device]}});
  }
  const Json document{{"planning_seconds", forecast.planning_seconds},
                      {"modelled_seconds", simulation.seconds},
                      {"modelled_gflops", forecast.gigaflops()},
                      {"efficiency", forecast.efficiency()},
                      {"bytes_moved", simulation.bytes},
                      {"grid_bytes", grid_bytes(forecast.gemm, forecast.machine.devices.size())},
                      {"shares", shares},
                      {"plan", describe(forecast.machine, forecast.gemm, simulation.plan)}};
  print_json(document);
}

}  // namespace

ExitStatus run_plan(const Options& options) {
  const DescribedMachine described = read_machine(options.machine_path, options.types.front());
  if (options.svg_path) require_writable(*options.svg_path);
  const model::GemmModel gemm = model_of(options, described.machine.devices.size());
  const model::MachineModel machine = beside_operands(described, gemm);
  model::PlanOptions plan_options{std::vector<std::size_t>(machine.devices.size()),
                                  options.stream.split == clquilt::Split::always, options.stream.tile};
  std::iota(plan_options.devices.begin(), plan_options.devices.end(), 0);

  model::GemmPlan plan;
  const double planning_seconds = seconds_of([&] { plan = make_plan(machine, gemm, plan_options); });
  const Forecast forecast{machine, gemm, planning_seconds, simulate(machine, gemm, std::move(plan))};
  if (options.svg_path) {
    const std::string title =
        fmt::format("Modelled: {} {} x {} x {}, home {}, {:.1f} GFLOP/s", facts(options.types.front()).name,
                    gemm.m, gemm.n, gemm.k, name_of(options.home, home_names), forecast.gigaflops());
    const std::string picture = draw_timeline(machine, forecast.simulation, title);
    replace_file(*options.svg_path, {std::as_bytes(std::span(picture))});
  }
  options.json ? print_forecast_as_json(forecast) : print_forecast(forecast);
  return exit_success;
}

}  // namespace bench
