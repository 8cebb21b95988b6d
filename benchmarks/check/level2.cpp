// The products with vectors.
#include "check/routines.hpp"

namespace bench {

std::vector<CheckedRoutine> level2_routines() {
  using namespace extent;
  using enum clquilt::Uplo;
  using enum clquilt::Diag;
  return {
      table_row(
          "gemv",
          [](Inputs& in) {
            const HostMatrix a = in.random(m, n);
            const HostMatrix x = in.random(n);
            const HostMatrix y = in.random(m);
            return Example{{input(a), input(x), updated(y, in.alpha * a * x + in.beta * y)}};
          },
          [](auto& call) {
            gemv(call.stream, call.alpha, call.matrix(0), call.vector(1), call.beta, call.vector(2));
          }),
      table_row(
          "gemv-h",
          [](Inputs& in) {
            const HostMatrix a = in.random(n, m);
            const HostMatrix x = in.random(n);
            return Example{{input(a), input(x), output(a.h() * x)}};
          },
          [](auto& call) { gemv(call.stream, 1, call.matrix(0).h(), call.vector(1), 0, call.vector(2)); }),
      table_row(
          "symv",
          [](Inputs& in) {
            const HostMatrix a = in.random(m, m);
            const HostMatrix x = in.random(m);
            const HostMatrix y = in.random(m);
            return Example{{input(a), input(x), updated(y, in.alpha * symmetric(a) * x + in.beta * y)}};
          },
          [](auto& call) {
            symv(call.stream, lower, call.alpha, call.matrix(0), call.vector(1), call.beta, call.vector(2));
          }),
      table_row(
          "hemv",
          [](Inputs& in) {
            const HostMatrix a = in.random(m, m);
            const HostMatrix x = in.random(m);
            const HostMatrix y = in.random(m);
            return Example{{input(a), input(x), updated(y, in.alpha * hermitian(a) * x + in.beta * y)}};
          },
          [](auto& call) {
            hemv(call.stream, lower, call.alpha, call.matrix(0), call.vector(1), call.beta, call.vector(2));
          }),
      table_row(
          "ger",
          [](Inputs& in) {
            const HostMatrix x = in.random(m);
            const HostMatrix y = in.random(n);
            const HostMatrix a = in.random(m, n);
            return Example{{input(x), input(y), updated(a, a + in.alpha * x * y.t())}};
          },
          [](auto& call) { ger(call.stream, call.alpha, call.vector(0), call.vector(1), call.matrix(2)); }),
      table_row(
          "gerc",
          [](Inputs& in) {
            const HostMatrix x = in.random(m);
            const HostMatrix y = in.random(n);
            const HostMatrix a = in.random(m, n);
            return Example{{input(x), input(y), updated(a, a + in.alpha * x * y.h())}};
          },
          [](auto& call) { gerc(call.stream, call.alpha, call.vector(0), call.vector(1), call.matrix(2)); }),
      table_row(
          "syr",
          [](Inputs& in) {
            const HostMatrix x = in.random(m);
            const HostMatrix a = in.random(m, m);
            return Example{{input(x), updated(a, merge_triangles(a + in.alpha * x * x.t(), a))}};
          },
          [](auto& call) { syr(call.stream, lower, call.alpha, call.vector(0), call.matrix(1)); }),
      table_row(
          "her",
          [](Inputs& in) {
            const HostMatrix x = in.random(m);
            const HostMatrix a = in.random(m, m);
            return Example{
                {input(x), updated(a, merge_triangles(with_real_diagonal(a + 0.5 * x * x.h()), a))}};
          },
          [](auto& call) { her(call.stream, lower, 0.5, call.vector(0), call.matrix(1)); }),
      table_row(
          "syr2",
          [](Inputs& in) {
            const HostMatrix x = in.random(m);
            const HostMatrix y = in.random(m);
            const HostMatrix a = in.random(m, m);
            const HostMatrix term = in.alpha * x * y.t();
            return Example{{input(x), input(y), updated(a, merge_triangles(a + term + term.t(), a))}};
          },
          [](auto& call) {
            syr2(call.stream, lower, call.alpha, call.vector(0), call.vector(1), call.matrix(2));
          }),
      table_row(
          "her2",
          [](Inputs& in) {
            const HostMatrix x = in.random(m);
            const HostMatrix y = in.random(m);
            const HostMatrix a = in.random(m, m);
            const HostMatrix term = in.alpha * x * y.h();
            return Example{{input(x), input(y),
                            updated(a, merge_triangles(with_real_diagonal(a + term + term.h()), a))}};
          },
          [](auto& call) {
            her2(call.stream, lower, call.alpha, call.vector(0), call.vector(1), call.matrix(2));
          }),
      table_row(
          "trmv",
          [](Inputs& in) {
            const HostMatrix a = in.random(m, m);
            const HostMatrix x = in.random(m);
            return Example{{input(a), updated(x, lower_triangle(a) * x)}};
          },
          [](auto& call) { trmv(call.stream, lower, non_unit, call.matrix(0), call.vector(1)); }),
      table_row(
          "trsv",
          [](Inputs& in) {
            const HostMatrix a = in.well_conditioned(m, m);
            const HostMatrix x = in.random(m);
            return Example{{input(a), updated(lower_triangle(a) * x, x)}};
          },
          [](auto& call) { trsv(call.stream, lower, non_unit, call.matrix(0), call.vector(1)); }),
  };
}

}  // namespace bench
