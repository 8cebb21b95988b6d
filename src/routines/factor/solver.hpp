// What the solvers and the inverses share.
#pragma once

#include <clquilt/lapack.hpp>

#include "routines/factor/info.hpp"

namespace clquilt::detail {

struct Solver {
  // Leaves the solution of a x = b in x, and the failing column in `info`. See Sequence for what it may
  // capture.
  using Steps = std::function<void(Sequence& run, const Operand& a, const Operand& b, const Operand& x,
                                   const Operand& info)>;
  struct Method {
    Cost cost;  // beside the copies of a and b
    Steps steps;
  };

  std::string_view routine;
  std::string_view failure;  // see Info::throw_if_failed
  bool needs_square = true;
  Band band{};          // of a, as_lower
  double factor_flops;  // as a multiple of lu_flops
  Method (*method_for)(const Sequence& run, const Operand& a, const Operand& b);
};

View solve_system(const Stream& stream, const System& system, const Solver& solver);
void check_right_sides(const Call& call, const Operand& a, const Operand& b);
inline StorageShape solution_shape(const System& system, const Operand& a, const Operand& b) {
  return {system.type, a.cols(), system.is_vector ? 1 : b.cols(), system.is_vector};
}

// Returns what `attempt` returns: a result from Call::new_matrix with this model. For a borrowed model the
// result's device was our choice, so if that is lost, another attempt takes another.
template <std::invocable<Call&> Attempt>
auto with_result_placed_like(const Stream& stream, std::string_view routine, const View& model,
                             Attempt attempt) {
  while (true) {
    Call call(stream, routine);
    const std::int64_t devices = call.count_working_devices();
    try {
      return attempt(call);
    } catch (const Error& error) {
      const std::int64_t left = call.count_working_devices();
      if (error.kind() != ErrorKind::device_failure || model.placement().kind() != PlacementKind::borrowed ||
          left == devices || left == 0)
        throw;
    }
  }
}

// The view of a Hermitian matrix, or of its Cholesky factor, that has the given triangle as its lower one.
inline Operand as_lower(Uplo uplo, const Operand& a) { return uplo == Uplo::lower ? a : a.h(); }

}  // namespace clquilt::detail
