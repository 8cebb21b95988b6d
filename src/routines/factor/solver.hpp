// What solve, solve_positive_definite and least_squares share.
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
  Band band{};          // of a
  double factor_flops;  // as a multiple of lu_flops
  Method (*method_for)(const Sequence& run, const Operand& a, const Operand& b);
};

View solve_system(const Stream& stream, const System& system, const Solver& solver);

}  // namespace clquilt::detail
