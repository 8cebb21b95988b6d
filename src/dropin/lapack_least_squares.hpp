// gels and gelsd. Unlike least_squares and minimum_norm, they return factors, singular values and residuals.
#pragma once

#include <clquilt/gemm.hpp>
#include <clquilt/level3.hpp>
#include <clquilt/spectral.hpp>
#include <limits>

#include "dropin/lapack_operands.hpp"

namespace clquilt::dropin {

// Beyond this range LAPACK scales a matrix.
template <class Real>
bool is_in_safe_range(Real size) {
  constexpr Real least = std::numeric_limits<Real>::min() / std::numeric_limits<Real>::epsilon();
  return size >= least && size <= 1 / least;
}

// Of the first `rows` rows of b.
template <class T>
void require_safe_right_sides(const HostMatrix<T>& b, std::int64_t rows) {
  detail::Real<T> largest = 0;
  for (std::int64_t col = 0; col < b.cols; ++col) {
    for (const T& element : std::span(&b(0, col), static_cast<std::size_t>(rows)))
      largest = std::max({largest, std::abs(std::real(element)), std::abs(std::imag(element))});
  }
  require_ordinary(largest == 0 || is_in_safe_range(largest));
}

// LAPACK stores the LQ factorization of a wide a as the adjoint of the QR factorization of aᴴ.
template <class T>
void run_gels(const Stream& stream, const Operands<T>& call) {
  const bool is_overdetermined = (call.m >= call.n) == (call.op() == Op::none);
  const HostMatrix<T> given_a = call.a();
  const HostMatrix<T> given_b = call.b();
  require_safe_right_sides(given_b, is_overdetermined ? given_b.rows : call.least);
  const Matrix<T> a = call.keep(given_a);
  const Matrix<T> tall = call.m >= call.n ? a : a.h();
  std::vector<T> tau(static_cast<std::size_t>(call.least));
  geqrf(stream, tall, borrow(tau));
  for (std::int64_t i = 0; i < call.least; ++i) require_ordinary(is_in_safe_range(std::abs(given_a(i, i))));

  const Matrix<T> r = tall.block(0, 0, call.least, call.least);
  const Matrix<T> b = call.keep(given_b);
  const Matrix<T> top = b.block(0, 0, call.least, call.nrhs);
  if (is_overdetermined) {  // x = R⁻¹ Qᴴ b, with the residual's coordinates below it
    ormqr(stream, Side::left, Op::conjugate_transpose, tall, borrow(tau), b);
    return trsm(stream, Side::left, Uplo::upper, Diag::non_unit, 1, r, top);
  }
  trsm(stream, Side::left, Uplo::lower, Diag::non_unit, 1, r.h(), top);  // x = Q R⁻ᴴ b
  for (std::int64_t col = 0; col < call.nrhs; ++col)
    std::fill_n(&given_b(0, col) + call.least, given_b.rows - call.least, T(0));
  ormqr(stream, Side::left, Op::none, tall, borrow(tau), b);
}

// x = v diag(1 / s) uᴴ b, less the smallest s. A tall a = Q R first gives way to R, and b to Qᴴ b.
template <class T>
void run_gelsd(const Stream& stream, const Operands<T>& call) {
  using Real = detail::Real<T>;
  const HostMatrix<T> a = call.a();
  require_safe_right_sides(call.b(), call.m);
  const Matrix<T> b = call.keep(call.b());
  if (call.m > call.n) {
    std::vector<T> tau(static_cast<std::size_t>(call.n));
    geqrf(stream, call.keep(a), borrow(tau));
    ormqr(stream, Side::left, Op::conjugate_transpose, a.borrowed(), borrow(tau), b);
    for (std::int64_t col = 0; col < call.n; ++col) std::fill_n(&a(col, col) + 1, call.n - col - 1, T(0));
  }
  const auto [u, s, v] = svd(stream, a.borrowed().block(0, 0, call.least, call.n));
  const std::span<Real> values = call.template vector<Real>(Field::s, call.least);
  s.read(values);
  require_ordinary(is_in_safe_range(values[0]));
  const Real given = *call.arguments.template pointer<Real>(Field::rcond);
  const bool is_usable = given > Real{0} && given < Real{1};
  const Real cutoff = values[0] * (is_usable ? given : std::numeric_limits<Real>::epsilon() / 2);
  const std::int64_t rank = std::ranges::count_if(values, [&](Real value) { return value > cutoff; });

  std::vector<T> elements(static_cast<std::size_t>(rank * call.nrhs));
  const Matrix<T> projected = borrow(elements.data(), rank, call.nrhs);
  gemm(stream, u.block(0, 0, call.least, rank).h(), b.block(0, 0, call.least, call.nrhs), projected);
  for (std::size_t i = 0; i < elements.size(); ++i) elements[i] /= values[i % static_cast<std::size_t>(rank)];
  gemm(stream, v.block(0, 0, call.n, rank), projected, b.block(0, 0, call.n, call.nrhs));
  call.arguments.set_integer(Field::rank, rank);
}

}  // namespace clquilt::dropin
