#include "dropin/report.hpp"

#include <pthread.h>

#include <cctype>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <string>

#include "core/log.hpp"

extern "C" {
// Being named here makes a linker export the program's own handlers.
__attribute__((weak)) void xerbla_(const char* routine, const int* position, std::size_t length);
__attribute__((weak)) void cblas_xerbla(int position, const char* routine, const char* format, ...);
// While this is set, a cblas_xerbla swaps positions, as the reference CBLAS needs.
__attribute__((visibility("default"))) int RowMajorStrg = 0;
}

namespace clquilt::dropin {
namespace {

using detail::LogLevel;

struct Counts {
  std::atomic<const char*> name{nullptr};
  std::atomic<std::int64_t> taken{0};
  std::atomic<std::int64_t> passed_on{0};
};

// By routine, and then by type.
constinit std::array<Counts, (static_cast<std::size_t>(Routine::gesdd) + 1) * 4> all_counts{};

__attribute__((constructor)) void report_loading() {
  detail::log(LogLevel::info, "the drop-in is loaded in {}", program_invocation_short_name);
  pthread_atfork(nullptr, nullptr, [] {
    for (Counts& counts : all_counts) counts.taken = counts.passed_on = 0;
  });
}

__attribute__((destructor)) void report_counts() {
  for (const auto& [name, taken, passed_on] : all_counts) {
    if (taken + passed_on > 0)
      detail::log(LogLevel::info, "{}: {} on the devices, {} passed on", name.load(), taken.load(),
                  passed_on.load());
  }
}

template <class Handler>
Handler* handler_or_else(Handler* linked, const char* name) {
  return linked != nullptr ? linked : reinterpret_cast<Handler*>(find_elsewhere(name));
}

}  // namespace

void count_call(const Symbol& symbol, Runner runner) {
  if (!logs(LogLevel::info)) return;
  Counts& counts =
      all_counts[static_cast<std::size_t>(symbol.routine) * 4 + static_cast<std::size_t>(symbol.type)];
  counts.name = symbol.plain_name;
  ++(runner == Runner::devices ? counts.taken : counts.passed_on);
}

void report_failure(const Symbol& symbol, const Next* next, const char* cause) noexcept {
  if (next == nullptr) {
    std::fprintf(stderr, "clquilt: %s cannot run, and no other library of the process has it: %s\n",
                 symbol.name, cause);
    std::abort();
  }
  static std::atomic_flag has_warned;
  if (!has_warned.test_and_set()) {
    detail::log(LogLevel::warning, "passing {} to the next library, and any later call that fails: {}",
                symbol.plain_name, cause);
  }
}

void report_bad_parameter(const Symbol& symbol, int number) {
  if (symbol.is_cblas()) {
    RowMajorStrg = 0;
    if (auto* const handler = handler_or_else(cblas_xerbla, "cblas_xerbla"))
      return handler(number, symbol.name, "");
  } else if (auto* const handler = handler_or_else(xerbla_, "xerbla_")) {
    std::string name = symbol.plain_name;
    name.resize(6, ' ');
    for (char& letter : name) letter = static_cast<char>(std::toupper(letter));
    return handler(name.c_str(), &number, name.size());
  }
  std::fprintf(stderr, "clquilt: parameter %d of %s has an illegal value\n", number, symbol.name);
}

}  // namespace clquilt::dropin
