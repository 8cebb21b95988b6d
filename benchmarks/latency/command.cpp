#include "latency/command.hpp"

#include "common/json.hpp"
#include "common/library_gemm.hpp"
#include "common/opencl.hpp"

#include <optional>

namespace bench {
namespace {

struct Latency {
  clquilt::DeviceInfo device;
  double context_seconds = 0;     ///< Making the Context, which loads the drivers.
  double first_call_seconds = 0;  ///< The first product and its wait, which builds or loads the kernels.
  Timings product{};              ///< A float product of 32 x 32 x 32 and its wait.
  Timings launch{};               ///< A launch of an empty kernel and clFinish.
  CheckResult checked{};

  /// The product's cost as a multiple of the launch's.
  double ratio() const { return product.median() / launch.median(); }
};

class EmptyKernel {
 public:
  explicit EmptyKernel(const clquilt::Device& device)
      : queue_(create_queue(device)),
        program_(build(device)),
        kernel_(create("clCreateKernel", clCreateKernel, clReleaseKernel, program_.get(), "nothing")) {}

  void launch_and_finish() const {
    const std::size_t one = 1;
    require_success(
        clEnqueueNDRangeKernel(queue_.get(), kernel_.get(), 1, nullptr, &one, &one, 0, nullptr, nullptr),
        "clEnqueueNDRangeKernel");
    require_success(clFinish(queue_.get()), "clFinish");
  }

 private:
  static Owned<cl_program> build(const clquilt::Device& device) {
    const char* source = "kernel void nothing(void) {}";
    Owned<cl_program> program = create("clCreateProgramWithSource", clCreateProgramWithSource,
                                       clReleaseProgram, device.native_context(), 1U, &source, nullptr);
    cl_device_id id = device.native_device();
    require_success(clBuildProgram(program.get(), 1, &id, "", nullptr, nullptr), "clBuildProgram");
    return program;
  }

  Owned<cl_command_queue> queue_;
  Owned<cl_program> program_;
  Owned<cl_kernel> kernel_;
};

Latency measure_latency(const clquilt::ContextOptions& options) {
  constexpr int rounds = 20;
  constexpr int calls_per_turn = 100;

  std::optional<clquilt::Context> context;
  const double context_seconds = seconds_of([&] { context.emplace(options); });
  const clquilt::Device device = context->device(0);
  Workload workload = random_workload({{32, 32, 32}});
  const Checker checker(workload);
  const auto library = make_library_gemm(workload, *context, Home::device, {.devices = {device}});
  Latency latency{device.info(), context_seconds, library->time(1)};

  const EmptyKernel kernel(device);
  kernel.launch_and_finish();
  for (int round = 0; round < rounds; ++round) {
    for (int call = 0; call < calls_per_turn; ++call) {
      latency.launch.seconds.push_back(seconds_of([&] { kernel.launch_and_finish(); }));
    }
    library->poison();
    // The plain timing, which reads no statistics between the calls.
    for (int call = 0; call < calls_per_turn; ++call)
      latency.product.seconds.push_back(library->GemmRunner::time(1));
    library->fetch();
    if (latency.checked.fault.empty()) latency.checked = checker.check();
  }
  return latency;
}

void print_latency(const Latency& latency) {
  const auto print_timings = [](std::string_view what, const Timings& timings) {
    fmt::print("  {:<30}{:>11}, spread {:.1f}%\n", what, duration_text(timings.median()),
               100 * timings.spread());
  };
  fmt::print("{}\n", device_text(latency.device));
  fmt::print("  {:<30}{:>11}\n", "making the context", duration_text(latency.context_seconds));
  fmt::print("  {:<30}{:>11}\n", "first product and wait", duration_text(latency.first_call_seconds));
  print_timings("32 x 32 x 32 product and wait", latency.product);
  print_timings("empty kernel and finish", latency.launch);
  fmt::print("  the product costs {:.2f} x the empty kernel; check {}\n", latency.ratio(),
             check_text(latency.checked));
}

void print_latency_as_json(const Latency& latency) {
  Json json{{"device", device_json(latency.device)},
            {"context_seconds", latency.context_seconds},
            {"first_call_seconds", latency.first_call_seconds},
            {"product", timings_json(latency.product)},
            {"launch", timings_json(latency.launch)},
            {"ratio", latency.ratio()}};
  json.update(check_json(latency.checked));
  print_json(json);
}

}  // namespace

ExitStatus run_latency(const Options& options) {
  const Latency latency = measure_latency(options.context);
  options.json ? print_latency_as_json(latency) : print_latency(latency);
  print_fault("clquilt", latency.checked);
  return latency.checked.fault.empty() ? exit_success : exit_wrong_result;
}

}  // namespace bench
