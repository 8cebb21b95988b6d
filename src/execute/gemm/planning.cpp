#include "execute/gemm/planning.hpp"

#include <algorithm>

#include "core/log.hpp"

namespace clquilt::detail {
namespace {

// Below this modelled time, work is not worth a plan.
constexpr double short_work_seconds = 200e-6;
// Devices of one model whose rates differ by less than this are taken as equal: that much is noise.
constexpr double equal_rates = 1.15;
// With this part of all the speed on the operands' home, no split can promise the gain that it must.
constexpr double dominant_rate = 0.96;
// Beside kernels, a GPU's transfers get about this part of the best rate that its link has shown.
constexpr double usual_link_part = 0.9;

template <class Same>
std::size_t first_device_with(const DeviceSet& devices, Same same) {
  return (*std::ranges::find_if(devices, [&](const auto& device) { return same(*device); }))->index();
}

// A device that has not been measured is as fast as the others of its model, unless it has far outrun them.
std::vector<double> rates_of(const Engine& engine, ElementType type, Figures figures) {
  std::vector<double> modelled;
  std::vector<std::optional<double>> measured;
  for (const auto& device : engine.machine.devices) {
    modelled.push_back(std::max(engine.kernels[device->index()].flops_per_second(type), 1.0));
    measured.push_back(device->rates.flops_per_second(type, elapsed_seconds()));
  }
  std::vector<double> rates = modelled;
  for (std::size_t device = 0; figures == Figures::measured && device < rates.size(); ++device) {
    double slowest = std::numeric_limits<double>::infinity();
    double fastest = 0;
    for (std::size_t peer = 0; peer < rates.size(); ++peer) {
      if (modelled[peer] != modelled[device] || !measured[peer]) continue;
      slowest = std::min(slowest, *measured[peer]);
      fastest = std::max(fastest, *measured[peer]);
    }
    if (fastest == 0) continue;
    rates[device] =
        fastest < slowest * equal_rates ? (slowest + fastest) / 2 : measured[device].value_or(fastest);
    if (measured[device]) continue;
    const double proved =
        engine.machine.devices[device]->rates.least_flops_per_second(type, elapsed_seconds());
    if (proved > fastest * RateEstimator::far_off) rates[device] = std::max(proved, modelled[device]);
  }
  return rates;
}

// Emulation gains less on small tiles and shallow panels, and needs half of the workspace.
void model_emulation(DeviceModel& device, const GemmKernels& kernels, const Product& product) {
  if (product.c.empty()) return;
  const double gain = kernels.gain(product.problem_of(product.shape()));
  if (gain <= 1) return;
  device.flops_per_second *= gain;
  device.workspace /= 2;
  device.slowdown = [&kernels, product, gain](const TileShape& tile) {
    return std::max(gain / kernels.gain(product.problem_of(tile)), 1.0);
  };
}

// The device that holds all of the operands, if it may compute and one launch can do the product.
DeviceState* sole_home(const Engine& engine, const Product& product, const PlanOptions& options) {
  const Window c = product.c.around(product.c.box());
  DeviceState& device = engine.home_device(*product.c.storage, c);
  const std::int64_t longest = std::max({product.c.rows(), product.c.cols(), product.k()});
  const auto is_here = [&](const Operand& operand) {
    return operand.storage->stays_in_place(operand.around(operand.box()), device);
  };
  const bool is_c_here =
      product.c.storage->stays_in_place(c, device, product.output().mode == Mode::overwrite);
  const bool fits = std::max(longest, product.c.count) <= max_kernel_extent &&
                    (options.tile == 0 || longest <= options.tile) && !options.reports_progress;
  return fits && std::ranges::count(options.devices, device.index()) > 0 && is_c_here &&
                 (product.k() == 0 || (is_here(product.a) && is_here(product.b)))
             ? &device
             : nullptr;
}

PlanMemory::Key key_of(const Product& product, GemmModel model, const PlanOptions& options) {
  const auto input = [](const Operand& operand) {
    return PlanMemory::Input{operand.storage->version, operand.window};
  };
  return {std::move(model), options, input(product.a), input(product.b)};
}

// Rates drift, and a plan that followed them would find no replica where the last one left it.
GemmPlan plan_with_replicas_in_mind(const Engine& engine, const MachineModel& machine, const Product& product,
                                    const GemmModel& model, const PlanOptions& options) {
  GemmPlan plan = make_plan(machine, model, options);
  if (product.k() == 0) return plan;
  auto earlier = engine.plans.find(key_of(product, model, options));
  if (!earlier) return plan;
  const double margin = earlier->both_unchanged ? 1.25 : 1.05;
  earlier->plan.seconds = estimate(machine, model, earlier->plan.shares, options).seconds;
  return earlier->plan.seconds < plan.seconds * margin ? earlier->plan : plan;
}

}  // namespace

double link_rate(const DeviceState& device, Figures figures) {
  if (const auto rate = device.rates.link_bytes_per_second(); rate && figures == Figures::measured)
    return *rate * (device.properties.is_behind_bus() ? usual_link_part : 1);
  if (device.properties.is_remote) return 1e9;                      // 10-gigabit Ethernet
  if (device.properties.shares_host_memory) return 8e9;             // one core's memcpy
  return device.properties.compute_capability >= 90 ? 50e9 : 20e9;  // PCIe 5, or else PCIe 4
}

MachineModel model_machine(const Engine& engine, const Product& product, Figures figures) {
  const DeviceSet& devices = engine.machine.devices;
  const std::vector<double> rates = rates_of(engine, product.type(), figures);
  const bool is_frozen = figures == Figures::frozen;
  MachineModel machine;
  for (const auto& device : devices) {
    const DeviceProperties& properties = device->properties;
    DeviceModel& model = machine.devices.emplace_back(DeviceModel{
        .name = device->name.text,
        .flops_per_second = rates[device->index()],
        .link_bytes_per_second = link_rate(*device, figures),
        .workspace =
            is_frozen ? device->pool.workspace_beside(device->pool.limit() / 2) : device->pool.workspace(),
        .max_allocation = device->pool.max_allocation(),
        .is_cpu = properties.info.kind == DeviceKind::cpu,
        .hardware =
            first_device_with(devices, [&](const DeviceState& other) { return other.id == device->id; }),
    });
    model_emulation(model, engine.kernels[device->index()], product);
    if (engine.machine.transfers.migrates(*device)) {
      model.migration_group = first_device_with(
          devices, [&](const DeviceState& other) { return other.context == device->context; });
    }
  }
  return machine;
}

std::string describe_plan(const Engine& engine, const MachineModel& machine, const Product& product,
                          const GemmPlan& plan) {
  std::vector<std::string> remarks;
  for (const Share& share : plan.shares) {
    if (product.math == Math::emulated)
      remarks.push_back(engine.kernels[share.device].describe_emulation(product.problem_of(share.tile)));
  }
  return describe(machine, model_product(product), plan, remarks);
}

bool needs_no_help(const Engine& engine, const PlanOptions& options, Figures figures, std::size_t device,
                   ElementType type, double flops) {
  if (options.devices.size() == 1) return true;
  if (options.always_split) return false;
  if (flops < short_work_seconds * engine.kernels[device].flops_per_second(type)) return true;
  const std::vector<double> rates = rates_of(engine, type, figures);
  double total = 0;
  for (const std::size_t other : options.devices) total += rates[other];
  return rates[device] > dominant_rate * total;
}

Choice choose_plan(const Engine& engine, const Product& product, const PlanOptions& options,
                   Figures figures) {
  DeviceState* home = sole_home(engine, product, options);
  if (home != nullptr &&
      needs_no_help(engine, options, figures, home->index(), product.type(), product.flops()))
    return {home};

  MachineModel machine = model_machine(engine, product, figures);
  const GemmModel model = model_product(product);
  GemmPlan plan = figures == Figures::frozen
                      ? make_plan(machine, model, options)
                      : plan_with_replicas_in_mind(engine, machine, product, model, options);
  DeviceState* lead = &engine.device(plan.shares.front().device);
  if (plan.shares.size() == 1 && plan.shares.front().traffic.total() == 0) {
    // A resident product repeats bit for bit, so its cuts along k may follow no measurement.
    PlanOptions alone = options;
    alone.devices = {lead->index()};
    plan.shares = make_plan(model_machine(engine, product, Figures::frozen), model, alone).shares;
  }
  if (logs(LogLevel::info)) write_log(LogLevel::info, describe_plan(engine, machine, product, plan));
  if (plan.shares.size() == 1 && lead == home) return {home};
  return {lead, std::move(plan)};
}

void remember_plan(Engine& engine, const Product& product, const PlanOptions& options, const GemmPlan& plan) {
  if (plan.shares.empty() || product.k() == 0) return;
  if (product.a.storage->is_foreign() && product.b.storage->is_foreign()) return;
  engine.plans.insert(key_of(product, model_product(product), options), plan);
}

}  // namespace clquilt::detail
