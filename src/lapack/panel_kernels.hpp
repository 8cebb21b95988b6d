// Factors a panel that lies in one device's workspace. It halves the columns down to strips, and only
// enqueues kernels, so the host waits for no column.
#pragma once

#include <clquilt/triangle.hpp>

#include "kernels/gemm/gemm_kernels.hpp"

namespace clquilt::detail {

// The product of some reflectors is q = 1 - u inverse(m.h()) v.h(), and so q.h() = 1 - v inverse(m) u.h().
template <class Matrix>
struct Reflectors {
  Matrix v;  // their vectors, written out
  Matrix u;  // those times their tau
  Matrix m;  // a unit lower triangle, with that of u.h() v below its diagonal
};

// Each also takes blocks with no elements, and then launches every kernel once: see rehearse.
class PanelKernels {
 public:
  PanelKernels(DeviceLauncher& launcher, GemmKernels& products) : launcher_(launcher), products_(products) {}

  // It also writes above the diagonal.
  void cholesky(const Block& a) const;
  // Row 0 has the number `first` in the pivots.
  void lu(const Block& a, const Block& pivots, std::int64_t first) const;
  // Exchanges the rows of columns beside a factored panel, and turns their top rows into those of u.
  void form_u(const Block& l, const Block& pivots, std::int64_t first, const Block& columns) const;
  // `square` is scratch of the size of m.
  void qr(const Block& a, const Block& tau, const Reflectors<Block>& reflectors, const Block& square,
          std::int64_t top = 0) const;
  // From factors whose diagonal starts at row `top`. `a` may be v.
  void write_out(const Block& a, const Block& tau, const Reflectors<Block>& reflectors,
                 std::int64_t top = 0) const;

 private:
  void gemm(double alpha, const Block& a, const Block& b, double beta, const Block& c) const;
  void solve_lower(Diag diag, const Block& a, const Block& b) const;

  DeviceLauncher& launcher_;
  GemmKernels& products_;
};

}  // namespace clquilt::detail
