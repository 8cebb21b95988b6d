#include "routine/problems.hpp"

#include "common/failure.hpp"

#include <unistd.h>

#include <algorithm>

namespace bench {
namespace {

using Sizes = std::vector<std::int64_t>;

// Far above any cache.
std::int64_t usual_size(Routine routine, bool is_cpu) {
  if (routine >= Routine::eigh) return is_cpu ? 2000 : 8192;
  if (routine >= Routine::potrf) return is_cpu ? 4096 : 16384;
  if (routine >= Routine::symm) return is_cpu ? 2048 : 8192;
  if (routine >= Routine::gemv) return is_cpu ? 8192 : 20480;
  return std::int64_t{1} << (is_cpu ? 25 : 28);
}

std::vector<RoutineProblem> suite_of(Routine routine, Type type, bool is_cpu) {
  std::vector<RoutineProblem> problems;
  for (const std::int64_t n : is_cpu ? Sizes{500, 777, 1000, 1537, 2000, 4000}
                                     : Sizes{500, 777, 1000, 1537, 2000, 3001, 4000, 5555, 8000, 16384})
    problems.push_back({.routine = routine, .type = type, .n = n, .is_in_mean = n % 2 == 0});
  if (routine == Routine::geqrf)
    problems.push_back({.routine = routine, .type = type, .n = 100, .m = is_cpu ? 100'000 : 500'000});
  return problems;
}

std::vector<RoutineProblem> problems_of(Routine routine, Type type, const Options& options, bool is_cpu) {
  if (options.suite && options.routine_sizes.empty()) return suite_of(routine, type, is_cpu);
  std::vector<RoutineProblem> problems;
  const Sizes usual{usual_size(routine, is_cpu)};
  for (const std::int64_t n : options.routine_sizes.empty() ? usual : options.routine_sizes)
    problems.push_back({.routine = routine, .type = type, .n = n, .m = options.routine_rows.value_or(n)});
  return problems;
}

void require_room_for(const RoutineProblem& problem) {
  const double copies = problem.routine == Routine::truncated_svd ? 3 : problem.is_spectral() ? 12 : 6;
  const double bytes = copies * static_cast<double>(problem.m) *
                       static_cast<double>(std::max(problem.a_cols(), problem.b_cols())) *
                       static_cast<double>(facts(problem.type).bytes);
  const double memory =
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  if (bytes > memory) {
    fail("{} may need {:.0f} bytes of host memory, and there are {:.0f}", problem.size_text(), bytes, memory);
  }
}

}  // namespace

std::vector<RoutineProblem> list_routine_problems(const Options& options, clquilt::DeviceKind kind) {
  std::vector<RoutineProblem> problems;
  for (const Type type : options.types) {
    for (const Routine routine : options.routines) {
      std::ranges::copy(problems_of(routine, type, options, kind == clquilt::DeviceKind::cpu),
                        std::back_inserter(problems));
    }
  }
  std::ranges::for_each(problems, require_room_for);
  return problems;
}

}  // namespace bench
