// Cholesky, LU and QR in place, and the routines that take their factors.
#include <clquilt/lapack.hpp>

#include "c/arguments.hpp"
#include "c/constants.hpp"
#include "c/status.hpp"

using namespace clquilt;
using namespace clquilt::detail::c;

clq_status clq_potrf(clq_stream* stream, clq_uplo uplo, clq_matrix* a, clq_matrix* info) {
  return status_of(__func__, [&] {
    detail::potrf(stream_of(stream), to_uplo(uplo), Operands("a", a).output("a", a), optional_info(info));
  });
}

clq_status clq_potrs(clq_stream* stream, clq_uplo uplo, const clq_matrix* a, clq_matrix* b) {
  return status_of(__func__, [&] {
    const Operands operands("a", a);
    detail::potrs(stream_of(stream), to_uplo(uplo), operands.input("a", a), operands.output("b", b));
  });
}

clq_status clq_potri(clq_stream* stream, clq_uplo uplo, clq_matrix* a, clq_matrix* info) {
  return status_of(__func__, [&] {
    detail::potri(stream_of(stream), to_uplo(uplo), Operands("a", a).output("a", a), optional_info(info));
  });
}

clq_status clq_getrf(clq_stream* stream, clq_matrix* a, clq_matrix* pivots, clq_matrix* info) {
  return status_of(__func__, [&] {
    detail::getrf(stream_of(stream), Operands("a", a).output("a", a), output_indices("pivots", pivots),
                  optional_info(info));
  });
}

clq_status clq_getrs(clq_stream* stream, clq_op op, const clq_matrix* a, const clq_matrix* pivots,
                     clq_matrix* b) {
  return status_of(__func__, [&] {
    const Operands operands("a", a);
    detail::getrs(stream_of(stream), to_op(op), operands.input("a", a), input_indices("pivots", pivots),
                  operands.output("b", b));
  });
}

clq_status clq_getri(clq_stream* stream, clq_matrix* a, const clq_matrix* pivots, clq_matrix* info) {
  return status_of(__func__, [&] {
    detail::getri(stream_of(stream), Operands("a", a).output("a", a), input_indices("pivots", pivots),
                  optional_info(info));
  });
}

clq_status clq_geqrf(clq_stream* stream, clq_matrix* a, clq_matrix* tau) {
  return status_of(__func__, [&] {
    const Operands operands("a", a);
    detail::geqrf(stream_of(stream), operands.output("a", a), operands.output_vector("tau", tau));
  });
}

clq_status clq_ormqr(clq_stream* stream, clq_side side, clq_op op, const clq_matrix* a, const clq_matrix* tau,
                     clq_matrix* c) {
  return status_of(__func__, [&] {
    const Operands operands("a", a);
    detail::ormqr(stream_of(stream), to_side(side), to_op(op), operands.input("a", a),
                  operands.input_vector("tau", tau), operands.output("c", c));
  });
}

clq_status clq_orgqr(clq_stream* stream, clq_matrix* a, const clq_matrix* tau) {
  return status_of(__func__, [&] {
    const Operands operands("a", a);
    detail::orgqr(stream_of(stream), operands.output("a", a), operands.input_vector("tau", tau));
  });
}
