#include "latency.hpp"

#include "library_contestant.hpp"
#include "opencl.hpp"

#include <optional>

namespace bench {
namespace {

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

}  // namespace

Latency measure_latency(const clquilt::ContextOptions& options) {
  constexpr int rounds = 20;
  constexpr int calls_per_turn = 100;

  std::optional<clquilt::Context> context;
  const double context_seconds = seconds_of([&] { context.emplace(options); });
  const clquilt::Device device = context->device(0);
  Workload workload = random_workload({{32, 32, 32}});
  const Checker checker(workload);
  const auto library = enter_library(workload, *context, Home::device, {.devices = {device}});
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
      latency.product.seconds.push_back(library->Contestant::time(1));
    library->fetch();
    if (latency.verdict.fault.empty()) latency.verdict = checker.check();
  }
  return latency;
}

}  // namespace bench
