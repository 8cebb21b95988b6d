// LAPACK's routines for eigenvalues and singular values.
#pragma once

#include <clquilt/level1.hpp>
#include <clquilt/spectral.hpp>

#include "dropin/lapack_operands.hpp"

namespace clquilt::dropin {

// syevd leaves the vectors in a, and syevr in z.
template <class T>
void run_syev(const Stream& stream, const Operands<T>& call) {
  const Arguments& arguments = call.arguments;
  const bool has_z = arguments.has(Field::z);
  const auto w = call.template vector<detail::Real<T>>(Field::w, call.n);
  if (arguments.letter(Field::jobz) == 'N') {
    eigvalsh(stream, call.uplo(), call.a().borrowed()).read(w);
  } else {
    const auto [values, vectors] = eigh(stream, call.uplo(), call.a().borrowed());
    values.read(w);
    copy(stream, vectors,
         has_z ? call.matrix(Field::z, Field::ldz, call.n, call.n).borrowed() : call.keep(call.a()));
    // The first and the last row in which each vector may be nonzero.
    for (std::int64_t i = 0; has_z && i < 2 * call.n; ++i)
      arguments.set_integer(Field::isuppz, i % 2 == 0 ? 1 : call.n, i);
  }
  if (has_z) arguments.set_integer(Field::found, call.n);
}

// With the job O, a takes the place of u, or of vt if a is wide.
template <class T>
void run_gesdd(const Stream& stream, const Operands<T>& call) {
  const char job = call.arguments.letter(Field::jobz);
  const auto values = call.template vector<detail::Real<T>>(Field::s, call.least);
  if (job == 'N') return svdvals(stream, call.a().borrowed()).read(values);
  const auto [u, s, v] = svd(stream, call.a().borrowed(), job == 'A' ? Svd::full : Svd::thin);
  const auto deliver = [&](const Matrix<T>& result, bool replaces_a, Field field, Field leading) {
    copy(stream, result,
         replaces_a ? call.keep(call.a())
                    : call.matrix(field, leading, result.rows(), result.cols()).borrowed());
  };
  s.read(values);
  deliver(u, job == 'O' && call.m >= call.n, Field::u, Field::ldu);
  deliver(v.h(), job == 'O' && call.m < call.n, Field::vt, Field::ldvt);
}

}  // namespace clquilt::dropin
