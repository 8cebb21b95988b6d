// clquilt-bench. docs/benchmark.md is its reference.
#include "batch/command.hpp"
#include "check/command.hpp"
#include "common/failure.hpp"
#include "devices/command.hpp"
#include "expression/command.hpp"
#include "gemm/command.hpp"
#include "latency/command.hpp"
#include "plan/command.hpp"
#include "routine/command.hpp"
#include "tune/command.hpp"

#include <csignal>
#include <cstdio>
#include <new>

namespace bench {
namespace {

ExitStatus run(const Options& options) {
  switch (options.command) {
    case Command::demonstration:
      return run_demonstration();
    case Command::batch:
      return run_batches(options);
    case Command::check:
      return run_check(options);
    case Command::devices:
      return run_devices(options);
    case Command::expression:
      return run_expressions(options);
    case Command::gemm:
      return run_gemm(options);
    case Command::latency:
      return run_latency(options);
    case Command::plan:
      return run_plan(options);
    case Command::routine:
      return run_routines(options);
    case Command::tune:
      return run_tune(options);
  }
  return exit_usage;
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
