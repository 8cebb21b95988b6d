// clquilt-bench. docs/benchmark.md is its reference.
#include "failure.hpp"
#include "gemm_command.hpp"
#include "plan_command.hpp"
#include "routine_command.hpp"
#include "tune_command.hpp"

#include <csignal>
#include <cstdio>
#include <new>

namespace bench {
namespace {

ExitStatus run(const Options& options) {
  if (options.command == Command::tune) return run_tune(options);
  if (options.command == Command::plan) return run_plan(options);
  if (options.command == Command::routine) return run_routines(options);
  const std::unique_ptr<Report> report = options.json ? json_report() : text_report();
  if (options.command == Command::demonstration) return run_demonstration(*report);
  if (options.command == Command::gemm) return run_gemm(options, *report);
  if (options.command == Command::devices) {
    report->devices(clquilt::available_devices());
    return exit_success;
  }
  const Latency latency = measure_latency(options.context);
  report->latency(latency);
  complain("clquilt", latency.verdict);
  return latency.verdict.fault.empty() ? exit_success : exit_wrong_result;
}

}  // namespace
}  // namespace bench

int main(int count, char** arguments) {
  // A limit on file sizes then fails the write, which removes its temporary file.
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    const auto parsed = bench::parse_options({arguments + 1, arguments + count});
    if (const auto* status = std::get_if<bench::ExitStatus>(&parsed)) return *status;
    const bench::ExitStatus status = bench::run(std::get<bench::Options>(parsed));
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) bench::fail("cannot write to standard output");
    return status;
  } catch (const std::bad_alloc&) {
    std::fputs("clquilt-bench: out of host memory\n", stderr);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "clquilt-bench: %s\n", error.what());
  }
  return bench::exit_failure;
}
