#include "gemm/command.hpp"

#include "common/failure.hpp"
#include "common/output_file.hpp"
#include "gemm/chart.hpp"
#include "gemm/files/user_files.hpp"
#include "gemm/report.hpp"
#include "peers/peers.hpp"

#include <fmt/core.h>
#include <clquilt/error.hpp>

#include <algorithm>
#include <cstdlib>

namespace bench {
namespace {

bool starts_with_cpu(const clquilt::Context& context) {
  return context.device(0).info().kind == clquilt::DeviceKind::cpu;
}

// Beside the workload's arrays, host memory holds the library's own if they are pinned or on a CPU.
void require_room(const Problem& problem, const clquilt::Context& context, Home home) {
  const bool copied_on_host = home == Home::pinned || (home != Home::pageable && starts_with_cpu(context));
  require_memory(problem, copied_on_host ? 2 : 1);
}

std::vector<Problem> list_problems(const Options& options, const clquilt::Context& context) {
  const std::vector<Extents> sizes =
      options.suite ? shape_suite(context.device(0).info().kind) : options.sizes;
  std::vector<Problem> problems;
  for (const Type type : options.types) {
    for (const Extents& extents : sizes) {
      for (const Orientation orientation : options.orientations) {
        for (const Data data : options.data)
          problems.push_back({extents, type, orientation, options.batch, options.math, data});
        require_room(problems.back(), context, options.home);
      }
    }
  }
  return problems;
}

// Measures workloads one after another, and keeps the report up to date.
class GemmSeries {
 public:
  GemmSeries(const Options& options, const clquilt::Context& context)
      : context_(context), report_(options.json ? json_report() : text_report()), run_{options, {}, {}} {
    for (const clquilt::Device& device : context.devices()) run_.devices.push_back(device.info());
    for (const std::string& name : options.peers) add_peer(name);
  }

  void add_peer(const std::string& name) {
    run_.peers.push_back(load_peer(name, context_, run_.options.home));
  }

  ExitStatus run_random(const std::vector<Problem>& problems) {
    return reported([&] {
      for (const Problem& problem : problems) {
        Workload workload = random_workload(problem);
        run(workload);
      }
    });
  }

  ExitStatus run_files(const UserProduct& product) {
    return reported([&] {
      Workload workload = load_product(product);
      const std::optional<std::string>& path = run_.options.out_path;
      if (run(workload) && path) save_product(*path, product, std::move(workload));
    });
  }

 private:
  bool run(Workload& workload) {
    const Measurement& measurement =
        run_.measurements.emplace_back(measure(workload, context_, run_.peers, run_.options));
    report_->gemm_measured(measurement);
    const auto judge = [&](const Score& score) {
      print_fault(score.name + " on " + describe(workload.problem), score.checked);
    };
    judge(measurement.library);
    std::ranges::for_each(measurement.peers, judge);
    return measurement.right();
  }

  // A late failure must not cost the results before it.
  template <class Work>
  ExitStatus reported(const Work& work) {
    report_->gemm_started(run_);
    try {
      work();
    } catch (const std::exception& error) {
      run_.error = error.what();
      report_->gemm_ended(run_);
      throw;
    }
    report_->gemm_ended(run_);
    if (!std::ranges::all_of(run_.measurements, &Measurement::right)) return exit_wrong_result;
    if (const auto& path = run_.options.svg_path) {
      const std::string chart = draw_chart(run_);
      replace_file(*path, {std::as_bytes(std::span(chart))});
    }
    return exit_success;
  }

  clquilt::Context context_;
  std::unique_ptr<Report> report_;
  GemmRun run_;
};

clquilt::Context several_devices() {
  const clquilt::Context usual;
  const char* const selector = std::getenv("CLQUILT_DEVICES");
  if ((selector != nullptr && *selector != '\0') || usual.devices().size() > 1) return usual;
  if (starts_with_cpu(usual) && usual.device(0).info().compute_units > 1) {
    try {
      return clquilt::Context({.devices = "cpu/2"});
    } catch (const clquilt::Error& error) {
      fmt::print("Opening the CPU twice, since it cannot be cut in two: {}\n", error.what());
    }
  }
  return clquilt::Context({.devices = "0,0"});
}

// Devices differ ten thousandfold in speed, so the size doubles until a product takes a noticeable time.
std::int64_t demonstration_size(const clquilt::Context& context, const Options& options) {
  constexpr std::int64_t largest = 8192;
  constexpr double noticeable_seconds = 0.06;
  std::int64_t size = 128;
  for (; size < largest; size *= 2) {
    Workload workload = random_workload({{size, size, size}});
    const auto library = make_library_gemm(workload, context, options.home, options.stream);
    library->time(1);
    if (library->time(1) > noticeable_seconds) break;
  }
  return size;
}

}  // namespace

ExitStatus run_gemm(const Options& options) {
  if (options.svg_path) require_writable(*options.svg_path);
  if (!options.a_path) {
    const clquilt::Context context(options.context);
    const std::vector<Problem> problems = list_problems(options, context);
    return GemmSeries(options, context).run_random(problems);
  }
  // A bad file is reported before any driver is loaded.
  UserProduct product = inspect_product(*options.a_path, options.b_path, options.orientations.front());
  if (options.plan && product.problem.batch > 1)
    fail("--plan cannot show a batch, and these stacks make one");
  product.problem.math = options.math;
  if (options.out_path) require_writable(*options.out_path);
  const clquilt::Context context(options.context);
  require_room(product.problem, context, options.home);
  return GemmSeries(options, context).run_files(product);
}

ExitStatus run_demonstration() {
  Options options;
  options.stream.split = clquilt::Split::always;
  options.peers = {"one-device"};
  const clquilt::Context context = several_devices();
  fmt::print("One product across {} device(s). The first run builds the kernels. See --help for more.\n\n",
             context.devices().size());
  std::fflush(stdout);
  const std::int64_t size = demonstration_size(context, options);

  GemmSeries series(options, context);
  try {
    series.add_peer("openblas");
  } catch (const std::runtime_error& error) {
    fmt::print("Note: {}\n", error.what());
  }
  return series.run_random({{{size, size, size}}});
}

}  // namespace bench
