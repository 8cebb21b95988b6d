// The BLAS operations as steps of other routines. They check nothing.
#pragma once

#include "execute/call.hpp"
#include "kernels/blas/elementwise.hpp"
#include "kernels/blas/reduce.hpp"

namespace clquilt::detail {

// target = source within the mask, in any two types that convert.
void copy(Sequence& run, const Operand& source, const Operand& target, Mask mask = {});

// A copy in one piece of host memory.
Workspace copy_to_host(Sequence& run, const Operand& source);

// See ElementwiseOperation. An input that is a row or a column is repeated to the shape of z.
struct Elementwise {
  ElementwiseOperation operation;
  Operand z;
  Operand x{};
  Operand y{};
  Coefficient alpha{};
  Coefficient beta{};
  Mask mask{};
};
void apply(Sequence& run, const Elementwise& step);
inline void fill(Sequence& run, const Operand& z, double value) {
  apply(run, {.operation = ElementwiseOperation::fill, .z = z, .alpha = value});
}

// These two leave one element in `result`. The matrix is not empty, and only Reduction::products takes y.
void reduce(Sequence& run, Reduction kind, const Operand& x, const Operand& y, const Operand& result);
void one_norm(Sequence& outer, const Operand& a, const Operand& result);

// matrix = factor matrix, element by element.
inline void multiply_by(Sequence& run, const Coefficient& factor, const Operand& matrix) {
  apply(run, {.operation = ElementwiseOperation::scale, .z = matrix, .alpha = factor});
}

// c = beta c. With beta == 0, c is not read.
inline void scale(Sequence& run, const Coefficient& beta, const Operand& c) {
  run.multiply({.alpha = 0, .a = c(all, {}), .b = c({}, all), .beta = beta, .c = c});
}

// c -= a b, within the band.
inline void subtract_product(Sequence& run, const Operand& a, const Operand& b, const Operand& c,
                             Band band = {}) {
  run.multiply({.alpha = -1, .a = a, .b = b, .beta = 1, .c = c, .band = band});
}

// b = inverse(a) b.
void solve_triangular(Sequence& run, Uplo uplo, Diag diag, const Operand& a, const Operand& b);

// Cuts a range of more than `unit` indices in two, at a multiple of `unit`.
inline std::pair<Range, Range> halves(std::int64_t size, std::int64_t unit) {
  const std::int64_t middle = round_up(size / 2, unit);
  return {{0, middle}, {middle, size}};
}

}  // namespace clquilt::detail
