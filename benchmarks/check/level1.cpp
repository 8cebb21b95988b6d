// The element-wise routines and the reductions.
#include "check/routines.hpp"

#include <cmath>

namespace bench {
namespace {

double sum_of_parts(Complex value) { return std::abs(value.real()) + std::abs(value.imag()); }

template <class Operation>
HostMatrix combine(const HostMatrix& x, const HostMatrix& y, Operation operation) {
  return HostMatrix::from(x.rows, x.cols,
                          [&](std::int64_t i, std::int64_t j) { return operation(x(i, j), y(i, j)); });
}

template <class Term>
HostMatrix sum_over(const HostMatrix& x, Term term) {
  long double sum = 0;
  for (const Complex& element : x.elements) sum += term(element);
  return number(static_cast<double>(sum));
}

HostMatrix euclidean_length(const HostMatrix& x) {
  return number(std::sqrt(sum_over(x, [](Complex value) { return std::norm(value); })(0, 0)));
}

HostMatrix largest_row_sum(const HostMatrix& a) {
  const HostMatrix moduli =
      HostMatrix::from(a.rows, a.cols, [&](std::int64_t i, std::int64_t j) { return std::abs(a(i, j)); });
  return number(largest_element(moduli * constant(a.cols, 1, 1)));
}

}  // namespace

std::vector<CheckedRoutine> level1_routines() {
  using namespace extent;
  using enum clquilt::Uplo;
  return {
      table_row<Types::all>(
          "copy",
          [](Inputs& in) {
            // More than 4 MiB, so that transfers go in chunks.
            const HostMatrix a = in.random(1103, 1001);
            return Example{{input(a), output(a.t())}};
          },
          [](auto& call) { copy(call.stream, call.matrix(0).t(), call.matrix(1)); }),
      table_row(
          "copy-triangle",
          [](Inputs& in) {
            const HostMatrix a = in.random(m, n);
            const HostMatrix b = in.random(m, n);
            return Example{{input(a), updated(b, merge_triangles(a, b))}};
          },
          [](auto& call) { copy(call.stream, lower, call.matrix(0), call.matrix(1)); }),
      table_row(
          "symmetrize",
          [](Inputs& in) {
            const HostMatrix a = in.random(m, m);
            return Example{{updated(a, merge_triangles(a, a.t()))}};
          },
          [](auto& call) { symmetrize(call.stream, lower, call.matrix(0)); }),
      table_row<Types::sixteen_bits>(
          "copy-to-float",
          [](Inputs& in) {
            const HostMatrix a = in.random(m, n);
            return Example{{input(a), output(a)}};
          },
          [](auto& call) { copy(call.stream, call.matrix(0), call.template matrix<float>(1)); }),
      table_row(
          "fill", [](Inputs& in) { return Example{{output(constant(m, n, in.alpha))}}; },
          [](auto& call) { fill(call.stream, call.alpha, call.matrix(0)); }),
      table_row(
          "scal",
          [](Inputs& in) {
            const HostMatrix x = in.random(length);
            return Example{{updated(x, in.alpha * x)}};
          },
          [](auto& call) { scal(call.stream, call.alpha, call.vector(0)); }),
      table_row(
          "axpy",
          [](Inputs& in) {
            const HostMatrix x = in.random(length);
            const HostMatrix y = in.random(length);
            return Example{{input(x), updated(y, in.alpha * x + y)}};
          },
          [](auto& call) { axpy(call.stream, call.alpha, call.vector(0), call.vector(1)); }),
      table_row(
          "multiply",
          [](Inputs& in) {
            const HostMatrix x = in.random(length);
            const HostMatrix y = in.random(length);
            return Example{{input(x), input(y), output(combine(x, y, std::multiplies<>()))}};
          },
          [](auto& call) { multiply(call.stream, call.vector(0), call.vector(1), call.vector(2)); }),
      table_row(
          "divide",
          [](Inputs& in) {
            const HostMatrix x = in.random(length);
            const HostMatrix y = in.positive(length);
            return Example{{input(x), input(y), output(combine(x, y, std::divides<>()))}};
          },
          [](auto& call) { divide(call.stream, call.vector(0), call.vector(1), call.vector(2)); }),
      table_row(
          "swap",
          [](Inputs& in) {
            const HostMatrix x = in.random(length);
            const HostMatrix y = in.random(length);
            return Example{{updated(x, y), updated(y, x)}};
          },
          [](auto& call) { swap(call.stream, call.vector(0), call.vector(1)); }),
      table_row(
          "rot",
          [](Inputs& in) {
            const HostMatrix x = in.random(length);
            const HostMatrix y = in.random(length);
            return Example{
                {updated(x, 0.5 * x + in.alpha * y), updated(y, 0.5 * y + -std::conj(in.alpha) * x)}};
          },
          [](auto& call) { rot(call.stream, call.vector(0), call.vector(1), 0.5, call.alpha); }),
      table_row<Types::all>(
          "dot",
          [](Inputs& in) {
            const HostMatrix x = in.positive(length);
            const HostMatrix y = in.positive(length);
            return Example{{input(x), input(y), output(x.t() * y)}};
          },
          [](auto& call) { call.returned(2, dot(call.stream, call.vector(0), call.vector(1))); }),
      table_row(
          "dotc",
          [](Inputs& in) {
            const HostMatrix x = in.positive(length);
            const HostMatrix y = in.positive(length);
            return Example{{input(x), input(y), output(x.h() * y)}};
          },
          [](auto& call) { dotc(call.stream, call.vector(0), call.vector(1), call.vector(2)); }),
      table_row(
          "nrm2",
          [](Inputs& in) {
            const HostMatrix x = in.random(length);
            return Example{{input(x), output(euclidean_length(x))}};
          },
          [](auto& call) { call.returned(1, nrm2(call.stream, call.vector(0))); }),
      table_row(
          "asum",
          [](Inputs& in) {
            const HostMatrix x = in.random(length);
            return Example{{input(x), output(sum_over(x, sum_of_parts))}};
          },
          [](auto& call) { call.returned(1, asum(call.stream, call.vector(0))); }),
      table_row(
          "iamax",
          [](Inputs& in) {
            HostMatrix x = in.random(length);
            x(4321, 0) = -3;
            return Example{{input(x), output(number(4321))}};
          },
          [](auto& call) { call.returned(1, iamax(call.stream, call.vector(0))); }),
      table_row(
          "norm",
          [](Inputs& in) {
            const HostMatrix a = in.random(m, n);
            return Example{{input(a), output(largest_row_sum(a.t())), output(largest_row_sum(a)),
                            output(number(largest_element(a))), output(euclidean_length(a))}};
          },
          [](auto& call) {
            const auto a = call.matrix(0);
            call.returned(1, norm(call.stream, clquilt::Norm::one, a));
            call.returned(2, norm(call.stream, clquilt::Norm::infinity, a));
            call.returned(3, norm(call.stream, clquilt::Norm::max, a));
            call.returned(4, norm(call.stream, clquilt::Norm::frobenius, a));
          }),
      table_row<Types::all>(
          "evaluate",
          [](Inputs& in) {
            const HostMatrix a = in.random(m, n);
            const HostMatrix b = in.random(n, m);
            const HostMatrix x = in.random(m);
            return Example{
                {input(a), input(b), input(x),
                 output(a + in.alpha * combine(b.t(), x * constant(1, n, 1), std::multiplies<>()))}};
          },
          [](auto& call) {
            evaluate(
                call.stream,
                call.matrix(0).array() + call.alpha * call.matrix(1).t().array() * call.vector(2).array(),
                call.matrix(3));
          }),
      table_row(
          "sum",
          [](Inputs& in) {
            const HostMatrix a = in.random(m, n);
            return Example{{input(a), output(a * constant(n, 1, 1)), output(a.t() * constant(m, 1, 1))}};
          },
          [](auto& call) {
            const auto a = call.matrix(0).array();
            sum(call.stream, clquilt::Per::row, a, call.vector(1));
            sum(call.stream, clquilt::Per::column, a, call.vector(2));
          }),
  };
}

}  // namespace bench
