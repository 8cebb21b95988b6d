// LAPACK's routines for LU, Cholesky, triangular systems and QR.
#pragma once

#include <clquilt/level3.hpp>

#include "dropin/lapack_operands.hpp"

namespace clquilt::dropin {

// With right sides, it is gesv.
template <class T>
void run_getrf(const Stream& stream, const Operands<T>& call) {
  std::vector<std::int64_t> pivots(static_cast<std::size_t>(call.least));
  const Matrix<T> a = call.keep(call.a());
  getrf(stream, a, borrow(pivots));
  if (call.nrhs > 0) getrs(stream, a, borrow(pivots), call.keep(call.b()));
  call.write_pivots(pivots);
}

template <class T>
void run_getrs(const Stream& stream, const Operands<T>& call) {
  const std::vector<std::int64_t> pivots = call.read_pivots();
  getrs(stream, call.op(), call.a().borrowed(), borrow(pivots), call.keep(call.b()));
}

template <class T>
void run_getri(const Stream& stream, const Operands<T>& call) {
  const std::vector<std::int64_t> pivots = call.read_pivots();
  getri(stream, call.keep(call.a()), borrow(pivots));
}

template <class T>
void run_potrs(const Stream& stream, const Operands<T>& call) {
  potrs(stream, call.uplo(), call.a().borrowed(), call.keep(call.b()));
}

// With right sides, it is posv.
template <class T>
void run_potrf(const Stream& stream, const Operands<T>& call) {
  potrf(stream, call.uplo(), call.keep(call.a(), call.uplo()));
  if (call.nrhs > 0) run_potrs(stream, call);
}

template <class T>
void run_potri(const Stream& stream, const Operands<T>& call) {
  potri(stream, call.uplo(), call.keep(call.a(), call.uplo()));
}

template <class T>
void run_trtrs(const Stream& stream, const Operands<T>& call) {
  const Diag diag = call.arguments.letter(Field::diag) == 'U' ? Diag::unit : Diag::non_unit;
  const HostMatrix<T> given = call.a();
  for (std::int64_t i = 0; i < call.n && diag == Diag::non_unit; ++i) require_ordinary(given(i, i) != T(0));
  const Matrix<T> a = given.borrowed();
  const Op op = call.op();
  const Uplo uplo = (call.uplo() == Uplo::lower) == (op == Op::none) ? Uplo::lower : Uplo::upper;
  trsm(stream, Side::left, uplo, diag, 1,
       op == Op::none        ? a
       : op == Op::transpose ? a.t()
                             : a.h(),
       call.keep(call.b()));
}

// A norm that overflows shows on the diagonal or in tau.
template <class T>
void run_geqrf(const Stream& stream, const Operands<T>& call) {
  const std::span<T> tau = call.vector(Field::tau, call.least);
  const HostMatrix<T> a = call.a();
  geqrf(stream, call.keep(a), borrow(tau));
  for (std::int64_t i = 0; i < call.least; ++i)
    require_ordinary(std::isfinite(std::abs(a(i, i)) + std::abs(tau.data()[i])));
}

template <class T>
void run_orgqr(const Stream& stream, const Operands<T>& call) {
  orgqr(stream, call.keep(call.a()), borrow(call.vector(Field::tau, call.arguments.integer(Field::k))));
}

template <class T>
void run_ormqr(const Stream& stream, const Operands<T>& call) {
  const bool is_left = call.arguments.letter(Field::side) == 'L';
  const std::int64_t count = call.arguments.integer(Field::k);
  ormqr(stream, is_left ? Side::left : Side::right, call.op(),
        call.matrix(Field::a, Field::lda, is_left ? call.m : call.n, count).borrowed(),
        borrow(call.vector(Field::tau, count)), call.keep(call.matrix(Field::c, Field::ldc, call.m, call.n)));
}

}  // namespace clquilt::dropin
