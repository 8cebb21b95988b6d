#include "dropin/lapack_on_devices.hpp"

#include "dropin/devices.hpp"
#include "dropin/lapack_arguments.hpp"
#include "dropin/lapack_factors.hpp"
#include "dropin/lapack_least_squares.hpp"
#include "dropin/lapack_spectral.hpp"
#include "dropin/report.hpp"
#include "dropin/row_copies.hpp"

namespace clquilt::dropin {
namespace {

template <class T>
void run_typed(const Stream& stream, const Arguments& arguments, Backup& backup) {
  const Operands<T> call(arguments, backup);
  // clang-format off
  switch (arguments.routine()) {
    case Routine::getrf: case Routine::gesv: return run_getrf(stream, call);
    case Routine::getrs: return run_getrs(stream, call);
    case Routine::getri: return run_getri(stream, call);
    case Routine::potrf: case Routine::posv: return run_potrf(stream, call);
    case Routine::potrs: return run_potrs(stream, call);
    case Routine::potri: return run_potri(stream, call);
    case Routine::trtrs: return run_trtrs(stream, call);
    case Routine::geqrf: return run_geqrf(stream, call);
    case Routine::orgqr: return run_orgqr(stream, call);
    case Routine::ormqr: return run_ormqr(stream, call);
    case Routine::gels: return run_gels(stream, call);
    case Routine::gelsd: return run_gelsd(stream, call);
    case Routine::syevd: case Routine::syevr: return run_syev(stream, call);
    default: return run_gesdd(stream, call);
  }
  // clang-format on
}

// In the order of ElementType.
constexpr std::array runs_by_type{run_typed<float>, run_typed<double>, run_typed<std::complex<float>>,
                                  run_typed<std::complex<double>>};

}  // namespace

bool try_lapack(const Arguments& arguments, const Next& next) noexcept {
  Backup backup;
  try {
    const Stream stream(open_devices());
    runs_by_type[static_cast<std::size_t>(arguments.type())](stream, arguments, backup);
    stream.wait();
  } catch (const std::exception& error) {
    const auto* const ours = dynamic_cast<const Error*>(&error);
    if (ours == nullptr || ours->kind() != ErrorKind::numerical)
      report_failure(arguments.symbol(), &next, error.what());
    backup.restore();
    return false;
  }
  query_workspace(arguments, next);
  arguments.set_integer(Field::info, 0);
  allow_copy_threads();
  return true;
}

}  // namespace clquilt::dropin
