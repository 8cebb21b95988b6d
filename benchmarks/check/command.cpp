#include "check/command.hpp"

#include "check/report.hpp"
#include "check/routines.hpp"
#include "check/setups.hpp"
#include "common/opencl.hpp"
#include "common/progress_bar.hpp"

#include <clquilt/detail/kernel_family.hpp>

namespace bench {
namespace {

std::vector<CheckedRoutine> all_checked_routines() {
  std::vector<CheckedRoutine> routines;
  for (const auto level : {level1_routines, level2_routines, level3_routines, lapack_routines,
                           spectral_routines, batch_routines})
    std::ranges::move(level(), std::back_inserter(routines));
  return routines;
}

std::string driver_version(const clquilt::Device& device) {
  std::array<char, 256> text{};
  const cl_int status =
      clGetDeviceInfo(device.native_device(), CL_DRIVER_VERSION, text.size() - 1, text.data(), nullptr);
  return status == CL_SUCCESS ? text.data() : "unknown";
}

bool computes_in(const Setup& setup, Type type) {
  return std::ranges::any_of(setup.options.devices, [&](const clquilt::Device& device) {
    return with_type(type, [&]<class T>(T) { return device.supports<T>(); });
  });
}

// Times a square product on the setup's one device, and checks it. Devices differ ten thousandfold in speed,
// so the size doubles until a product takes a noticeable time.
std::string measure_kernels(const Setup& setup, Type type, CheckedDevice& result) {
  constexpr std::int64_t largest = 4096;
  constexpr double noticeable_seconds = 0.02;
  const clquilt::Device& device = setup.options.devices.front();
  for (std::int64_t n = 128;; n *= 2) {
    Workload workload = random_workload({{n, n, n}, type});
    const auto library = make_library_gemm(workload, setup.context, Home::device, setup.options);
    library->time(1);
    library->poison();
    const double seconds = std::min(library->time(1), library->time(1));
    if (seconds < noticeable_seconds && n < largest) continue;
    const auto element_type = with_type(type, []<class T>(T) { return clquilt::detail::element_type<T>; });
    result.kernels[type] = {.family = clquilt::detail::kernel_family(device, element_type),
                            .n = n,
                            .gigaflops = workload.problem.flops() / seconds / 1e9};
    library->fetch();
    return Checker(workload).check().fault;
  }
}

// Makes calls in the setups, and records how each went. No failure stops it.
class CheckRun {
 public:
  explicit CheckRun(const Options& options)
      : setups_(make_setups(options.context)), report_{.types = options.types, .notes = setups_.notes} {
    for (const clquilt::Device& device : setups_.list.front().context.devices())
      report_.devices.push_back({.info = device.info(), .driver_version = driver_version(device)});
    for (const Setup& setup : setups_.list) {
      SetupSummary& summary = report_.setups.emplace_back(SetupSummary{.name = setup.name});
      for (const Type type : options.types) summary.tallies[type] = {};
    }
  }

  CheckReport& report() { return report_; }

  void check_large_products(Type type) {
    for (std::size_t device = 0; device < report_.devices.size(); ++device)
      attempt(device, "gemm-large", type,
              [&](const Setup& setup) { return measure_kernels(setup, type, report_.devices[device]); });
  }

  void check_routine(const CheckedRoutine& routine, Type type) {
    Inputs inputs(type);
    const Example example = routine.make_example(inputs);
    for (std::size_t index = 0; index < setups_.list.size(); ++index)
      attempt(index, routine.name, type,
              [&](const Setup& setup) { return routine.run(type, setup, example); });
  }

 private:
  // `call` describes a wrong result, or gives an empty text.
  void attempt(std::size_t index, std::string_view routine, Type type,
               const std::function<std::string(const Setup&)>& call) {
    const Setup& setup = setups_.list[index];
    SetupSummary& summary = report_.setups[index];
    Tally& tally = summary.tallies[type];
    if (!computes_in(setup, type)) {
      ++tally.skipped;
      return;
    }
    const clquilt::Statistics before = setup.context.statistics();
    Finding finding{.routine = std::string(routine), .type = type, .setup = setup.name, .message = {}};
    try {
      finding.message = call(setup);
      finding.is_wrong_result = !finding.message.empty();
    } catch (const std::exception& error) {
      finding.message = error.what();
    }
    const clquilt::Statistics after = setup.context.statistics();
    summary.migrated_bytes += after.migrated_bytes - before.migrated_bytes;
    summary.staged_bytes += after.staged_bytes - before.staged_bytes;
    // Other devices can finish the work of one that fails, and then nothing is thrown.
    for (std::size_t device = 0; device < after.devices.size() && finding.message.empty(); ++device) {
      if (after.devices[device].dropped && !before.devices[device].dropped)
        finding.message = fmt::format("device {} failed and was dropped", device);
    }
    ++(finding.message.empty() ? tally.right : finding.is_wrong_result ? tally.wrong : tally.failed);
    if (!finding.message.empty()) report_.findings.push_back(std::move(finding));
  }

  Setups setups_;
  CheckReport report_;
};

// The last line that a terminal shows is then the call that hung or crashed.
void show_check_status(const std::string& text) {
  if (can_show_progress()) fmt::print(stderr, "\r{:<50}\r", text);
}

}  // namespace

std::vector<std::string> checked_routine_names() {
  const std::vector<CheckedRoutine> routines = all_checked_routines();
  std::vector<std::string> names(routines.size());
  std::ranges::transform(routines, names.begin(), &CheckedRoutine::name);
  return names;
}

ExitStatus run_check(const Options& options) {
  std::vector<CheckedRoutine> routines = all_checked_routines();
  const std::vector<std::string>& wanted = options.checked_routines;
  std::erase_if(routines, [&](const CheckedRoutine& routine) {
    return !wanted.empty() && std::ranges::count(wanted, routine.name) == 0;
  });
  CheckRun run(options);
  CheckReport& report = run.report();
  if (!options.json) print_check_heading(report);
  report.seconds = seconds_of([&] {
    for (const Type type : options.types) {
      show_check_status(fmt::format("{} gemm-large", facts(type).name));
      run.check_large_products(type);
      for (const CheckedRoutine& routine : routines) {
        if (!includes(routine.types, type)) continue;
        show_check_status(fmt::format("{} {}", facts(type).name, routine.name));
        run.check_routine(routine, type);
      }
    }
  });
  show_check_status("");
  options.json ? print_check_as_json(report) : print_check_results(report);
  if (std::ranges::any_of(report.findings, &Finding::is_wrong_result)) return exit_wrong_result;
  return report.findings.empty() ? exit_success : exit_failure;
}

}  // namespace bench
