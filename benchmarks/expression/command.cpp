#include "expression/command.hpp"

#include "common/json.hpp"
#include "common/opencl.hpp"
#include "expression/cases.hpp"

#include <unistd.h>

namespace bench {
namespace {

class BufferCopy {
 public:
  BufferCopy(const clquilt::Device& device, std::size_t bytes)
      : bytes_(bytes), queue_(create_queue(device)), from_(make_buffer(device)), to_(make_buffer(device)) {
    std::vector<std::uint32_t> words(bytes / 4 + 1);
    for (std::uint32_t state = 1; std::uint32_t & word : words) word = state = state * 1664525 + 1013904223;
    require_success(
        clEnqueueWriteBuffer(queue_.get(), from_.get(), CL_TRUE, 0, bytes, words.data(), 0, nullptr, nullptr),
        "clEnqueueWriteBuffer");
  }

  void run(int calls) const {
    for (int call = 0; call < calls; ++call)
      require_success(
          clEnqueueCopyBuffer(queue_.get(), from_.get(), to_.get(), 0, 0, bytes_, 0, nullptr, nullptr),
          "clEnqueueCopyBuffer");
    require_success(clFinish(queue_.get()), "clFinish");
  }

 private:
  Owned<cl_mem> make_buffer(const clquilt::Device& device) const {
    return create("clCreateBuffer", clCreateBuffer, clReleaseMemObject, device.native_context(),
                  cl_mem_flags{CL_MEM_READ_WRITE}, bytes_, nullptr);
  }

  std::size_t bytes_;
  Owned<cl_command_queue> queue_;
  Owned<cl_mem> from_;
  Owned<cl_mem> to_;
};

// The seconds of one call, of an expression and of what it is compared with.
struct PairedTimings {
  Timings own;
  Timings other;
};

// The two take turns. Each function makes so many calls and waits. The first round builds the kernels.
PairedTimings time_in_turns(int rounds, int calls, const std::function<void(int)>& own,
                            const std::function<void(int)>& other) {
  PairedTimings timings;
  for (int round = -1; round < rounds; ++round) {
    const double other_seconds = seconds_of([&] { other(calls); });
    const double own_seconds = seconds_of([&] { own(calls); });
    if (round < 0) continue;
    timings.own.seconds.push_back(own_seconds / calls);
    timings.other.seconds.push_back(other_seconds / calls);
  }
  return timings;
}

std::function<void(int)> calls_and_wait(const clquilt::Device& device, const std::function<void()>& enqueue) {
  return [=](int calls) {
    for (int call = 0; call < calls; ++call) enqueue();
    clquilt::Stream(device).wait();
  };
}

class ExpressionReport {
 public:
  explicit ExpressionReport(bool json) : json_(json) {}

  // `figures` are the line's last columns.
  void add(const std::string& title, const ExpressionCase& timed, const PairedTimings& timings, Json result,
           const std::string& figures) {
    const CheckResult checked = timed.check();
    result.update(Json{{"expression", timed.name},
                       {"clquilt", timings_json(timings.own)},
                       {"other", timings_json(timings.other)}});
    result.update(check_json(checked));
    results_.push_back(result);
    if (!json_) {
      fmt::print("{:<52}{:>10} {:>5.1f}%  {:<6}{}\n", title, duration_text(timings.own.median()),
                 100 * timings.own.spread(), check_text(checked), figures);
      std::fflush(stdout);
    }
    print_fault(title, checked);
    if (!checked.fault.empty()) status_ = exit_wrong_result;
  }

  ExitStatus finish() const {
    if (json_) print_json({{"results", results_}});
    return status_;
  }

 private:
  bool json_;
  Json results_ = Json::array();
  ExitStatus status_ = exit_success;
};

void compare_with_copy(const clquilt::Device& device, Type type, std::int64_t n, int rounds,
                       ExpressionReport& report) {
  const double bytes = std::pow(static_cast<double>(n), 2) * static_cast<double>(facts(type).bytes);
  const double memory =
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  if (11 * bytes > memory)
    fail("n = {} may need {:.0f} bytes of host memory, and there are {:.0f}", n, 11 * bytes, memory);
  const BufferCopy copy(device, static_cast<std::size_t>(bytes));
  const int calls = device.info().kind == clquilt::DeviceKind::cpu ? 4 : 20;
  for (const ExpressionCase& timed : expression_cases(device, type, n)) {
    const PairedTimings timings = time_in_turns(rounds, calls, calls_and_wait(device, timed.enqueue),
                                                [&](int count) { copy.run(count); });
    const double rate = timed.matrices * bytes / timings.own.median();
    const double copy_rate = 2 * bytes / timings.other.median();
    report.add(fmt::format("{} n = {}: {}", facts(type).name, n, timed.name), timed, timings,
               {{"type", facts(type).name},
                {"n", n},
                {"against", "copy"},
                {"bytes_per_second", rate},
                {"ratio", rate / copy_rate}},
               fmt::format("{:.1f} GB/s, {:.2f} x the copy's {:.1f}", rate / 1e9, rate / copy_rate,
                           copy_rate / 1e9));
  }
}

void compare_with_axpy(const clquilt::Device& device, Type type, ExpressionReport& report) {
  constexpr std::int64_t n = 32;
  const ExpressionCase timed = expression_cases(device, type, n).front();
  for (const int calls : {1, 100}) {
    const PairedTimings timings =
        time_in_turns(calls == 1 ? 2000 : 100, calls, calls_and_wait(device, timed.enqueue),
                      calls_and_wait(device, axpy_call(device, type, n)));
    const double ratio = timings.own.median() / timings.other.median();
    report.add(fmt::format("{} n = {}: {}, {}", facts(type).name, n, timed.name,
                           calls == 1 ? "and a wait" : "100 in a row"),
               timed, timings,
               {{"type", facts(type).name},
                {"n", n},
                {"against", "axpy"},
                {"calls_per_wait", calls},
                {"ratio", ratio}},
               fmt::format("costs {:.2f} x axpy's {}", ratio, duration_text(timings.other.median())));
  }
}

}  // namespace

ExitStatus run_expressions(const Options& options) {
  const clquilt::Context context(options.context);
  const clquilt::Device device = context.device(0);
  if (!options.json) fmt::print("{}\n", device_text(device.info()));
  const std::vector<std::int64_t> usual_size{device.info().kind == clquilt::DeviceKind::cpu ? 4096 : 8192};
  ExpressionReport report(options.json);
  for (const Type type : options.types) {
    for (const std::int64_t n : options.routine_sizes.empty() ? usual_size : options.routine_sizes)
      compare_with_copy(device, type, n, options.repeats, report);
    compare_with_axpy(device, type, report);
  }
  return report.finish();
}

}  // namespace bench
