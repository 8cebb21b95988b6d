// Who runs a call.
#include "dropin/dispatch.hpp"

#include <cfenv>

#include "core/cancellation.hpp"
#include "core/log.hpp"
#include "core/text.hpp"
#include "dropin/blas_recovery.hpp"
#include "dropin/devices.hpp"
#include "dropin/lapack_arguments.hpp"
#include "dropin/lapack_on_devices.hpp"
#include "dropin/rates.hpp"
#include "dropin/report.hpp"

namespace clquilt::dropin {
namespace {

// A smaller call ends in the next library before a GPU has its operands.
constexpr double least_volume = 256.0 * 256 * 256;

std::optional<std::int64_t> min_size() {
  static const auto size = [] {
    const auto text = detail::environment("CLQUILT_BLAS_MIN_SIZE");
    const auto count = text ? detail::parse_count(detail::normalized(*text)) : std::nullopt;
    if (text && !count) {
      detail::log(detail::LogLevel::warning,
                  "CLQUILT_BLAS_MIN_SIZE is \"{}\", but must be a whole number; it is ignored", *text);
    }
    return count;
  }();
  return size;
}

bool is_large(const Extents& extents) {
  if (extents.rows <= 0 || extents.cols <= 0 || extents.depth <= 0) return false;
  const std::optional<std::int64_t> size = min_size();
  return size ? extents.has_harmonic_mean_of(*size) : extents.volume() >= least_volume;
}

// The program sees none of the floating-point flags that we raise, and none of its traps fires in our code or
// in the threads that a driver starts.
class ThreadStateGuard {
 public:
  ThreadStateGuard() { std::feholdexcept(&floating_point_); }
  ThreadStateGuard(const ThreadStateGuard&) = delete;
  ThreadStateGuard& operator=(const ThreadStateGuard&) = delete;
  ~ThreadStateGuard() { std::fesetenv(&floating_point_); }

 private:
  std::fenv_t floating_point_{};
  detail::CancellationGuard cancellation_;
};

void pass_on(const Arguments& arguments, const Next& next) {
  count_call(arguments.symbol(), Runner::next_library);
  if (&next.symbol == &arguments.symbol()) return next.symbol.invoke(next.function, arguments.places());
  call_next(read_blas_call(arguments), next);
}

// Returns when the call is complete, by whichever means.
void take(const Arguments& arguments, const Next* next) {
  const Symbol& symbol = arguments.symbol();
  {
    const ThreadStateGuard guard;
    if (!is_lapack(symbol.routine))
      return count_call(symbol, run_blas(symbol, read_blas_call(arguments), next));
    if (try_lapack(arguments, *next)) return count_call(symbol, Runner::devices);
  }
  pass_on(arguments, *next);
}

void run_where_faster(const Arguments& arguments, Next& next) {
  std::optional<Model> model;
  Runner runner = Runner::next_library;
  {
    const ThreadStateGuard guard;
    model = model_of(arguments, next);
    if (model && next.history.choose(*model) == Runner::devices && !devices_might_hang())
      runner = Runner::devices;
  }
  const Stopwatch watch;
  runner == Runner::devices ? take(arguments, &next) : pass_on(arguments, next);
  const ThreadStateGuard guard;
  model ? next.history.record(*model, runner, watch.seconds())
        : note_unmodelled_time(arguments.type(), watch.seconds());
}

bool is_for_devices(const Arguments& arguments, const Next& next) {
  // The devices always round to nearest, and interval arithmetic asks BLAS for bounds.
  if (!is_large(arguments.extents()) || std::fegetround() != FE_TONEAREST) return false;
  return is_lapack(arguments.routine()) ? is_supported_lapack_call(arguments, next)
                                        : !find_bad_blas_parameter(arguments);
}

}  // namespace

void enter(Symbol& symbol, const void* caller, const Place* places) {
  Next* const next = find_next(symbol, caller);
  const Arguments arguments(symbol, places, next != nullptr ? next->width : symbol.width);
  if (next == nullptr || &next->symbol != &symbol) {
    if (is_lapack(symbol.routine))
      report_failure(symbol, next, "the drop-in needs a LAPACK, such as liblapack.so.3");
    if (const auto number = find_bad_blas_parameter(arguments)) return report_bad_parameter(symbol, *number);
    if (next == nullptr) return take(arguments, next);
  }
  if (next->width == Width::unknown || !is_for_devices(arguments, *next)) return pass_on(arguments, *next);
  if (!min_size()) return run_where_faster(arguments, *next);
  devices_might_hang() ? pass_on(arguments, *next) : take(arguments, next);
}

}  // namespace clquilt::dropin
