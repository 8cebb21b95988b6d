// Copies, the element-wise routines and the reductions.
#include "c/arguments.hpp"
#include "c/constants.hpp"
#include "c/status.hpp"

using namespace clquilt;
using namespace clquilt::detail::c;
using detail::ElementType;
using detail::Measure;

namespace {

// The concept Converts, at run time.
bool converts(ElementType from, ElementType to) {
  if (from == to) return true;
  if (from == ElementType::int64 || to == ElementType::int64) return false;
  if (size_of(from) == 2 || size_of(to) == 2)
    return from == ElementType::float32 || to == ElementType::float32;
  return is_complex(to) || !is_complex(from);
}

void copy_or_convert(const Stream& stream, const clq_matrix& source, const clq_matrix& target,
                     std::optional<Uplo> uplo) {
  if (!converts(source.type, target.type))
    detail::reject("source holds {}, which does not convert to the {} of target", name_of(source.type),
                   name_of(target.type));
  if (source.type == target.type && !uplo) return detail::copy(stream, source.view, target.view);
  detail::convert(stream, source.view, target.view, uplo);
}

clq_scalar dot_product(const clq_stream* stream, Measure measure, const clq_matrix* x, const clq_matrix* y) {
  const Operands operands("x", x, measure == Measure::dot ? Types::floating : Types::standard);
  return operands.result(detail::reduce(stream_of(stream), measure, operands.input_vector("x", x),
                                        &operands.input_vector("y", y), nullptr));
}

double measure_vector(const clq_stream* stream, Measure measure, const clq_matrix* x) {
  return detail::reduce(stream_of(stream), measure, Operands("x", x).input_vector("x", x), nullptr, nullptr)
      .real();
}

}  // namespace

clq_status clq_copy(clq_stream* stream, const clq_matrix* source, clq_matrix* target) {
  return status_of(__func__, [&] {
    copy_or_convert(stream_of(stream), required("source", source), writable("target", target), std::nullopt);
  });
}

clq_status clq_copy_triangle(clq_stream* stream, clq_uplo uplo, const clq_matrix* source,
                             clq_matrix* target) {
  return status_of(__func__, [&] {
    check_type("source", source, Types::floating);
    copy_or_convert(stream_of(stream), *source, writable("target", target), to_uplo(uplo));
  });
}

clq_status clq_fill(clq_stream* stream, const clq_scalar* value, clq_matrix* x) {
  return status_of(__func__, [&] {
    const Operands operands("x", x);
    detail::fill(stream_of(stream), operands.scalar("value", value), operands.output("x", x));
  });
}

clq_status clq_scal(clq_stream* stream, const clq_scalar* alpha, clq_matrix* x) {
  return status_of(__func__, [&] {
    const Operands operands("x", x);
    detail::scal(stream_of(stream), operands.scalar("alpha", alpha), operands.output("x", x));
  });
}

clq_status clq_axpy(clq_stream* stream, const clq_scalar* alpha, const clq_matrix* x, clq_matrix* y) {
  return status_of(__func__, [&] {
    const Operands operands("x", x);
    detail::axpy(stream_of(stream), operands.scalar("alpha", alpha), operands.input("x", x),
                 operands.output("y", y));
  });
}

clq_status clq_swap(clq_stream* stream, clq_matrix* x, clq_matrix* y) {
  return status_of(__func__, [&] {
    const Operands operands("x", x);
    detail::swap(stream_of(stream), operands.output("x", x), operands.output("y", y));
  });
}

clq_status clq_rot(clq_stream* stream, clq_matrix* x, clq_matrix* y, double c, const clq_scalar* s) {
  return status_of(__func__, [&] {
    const Operands operands("x", x);
    detail::rot(stream_of(stream), operands.output_vector("x", x), operands.output_vector("y", y), {c},
                operands.scalar("s", s));
  });
}

clq_status clq_dot(clq_stream* stream, const clq_matrix* x, const clq_matrix* y, clq_scalar* result) {
  return status_of(__func__, [&] {
    required("result", result);
    *result = dot_product(stream, Measure::dot, x, y);
  });
}

clq_status clq_dotc(clq_stream* stream, const clq_matrix* x, const clq_matrix* y, clq_scalar* result) {
  return status_of(__func__, [&] {
    required("result", result);
    *result = dot_product(stream, Measure::dotc, x, y);
  });
}

clq_status clq_nrm2(clq_stream* stream, const clq_matrix* x, double* result) {
  return status_of(__func__, [&] {
    required("result", result);
    *result = measure_vector(stream, Measure::nrm2, x);
  });
}

clq_status clq_asum(clq_stream* stream, const clq_matrix* x, double* result) {
  return status_of(__func__, [&] {
    required("result", result);
    *result = measure_vector(stream, Measure::asum, x);
  });
}

clq_status clq_iamax(clq_stream* stream, const clq_matrix* x, int64_t* result) {
  return status_of(__func__, [&] {
    required("result", result);
    *result = static_cast<std::int64_t>(measure_vector(stream, Measure::iamax, x));
  });
}

clq_status clq_norm(clq_stream* stream, clq_norm_kind kind, const clq_matrix* a, double* result) {
  return status_of(__func__, [&] {
    required("result", result);
    check_type("a", a);
    *result = detail::reduce(stream_of(stream), detail::measure_of(to_norm(kind)), a->view, nullptr, nullptr)
                  .real();
  });
}
