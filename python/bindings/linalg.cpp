// Factorizations, solvers and norms. Only those that say so take batches.
#include "bindings.hpp"

namespace clquilt::python {
namespace {

ElementType real_type_of(const Strided& array) {
  return detail::needs_double(array.type()) ? ElementType::float64 : ElementType::float32;
}

Uplo triangle(bool lower) { return lower ? Uplo::lower : Uplo::upper; }

Strided solution_for(const Strided& b, const View& x) {
  return b.ndim() == 1 ? Strided::of_vector(b.type(), x) : Strided::of_matrix(b.type(), x);
}

auto singular_system(const Strided& a, const detail::Spectrum& spectrum) {
  return std::tuple(Strided::of_matrix(a.type(), spectrum.left),
                    Strided::of_vector(real_type_of(a), spectrum.values),
                    Strided::of_matrix(a.type(), spectrum.right));
}

// Also on batches.
Strided solve_system(const Stream& stream, const Strided& a, const Strided& b) {
  if (a.ndim() == 3 || b.ndim() == 3) {
    const BatchView right_sides = b.batch();
    return Strided::of_batch(a.type(),
                             detail::solve_batch(stream, a.type(), a.batch(), &right_sides, nullptr));
  }
  return solution_for(b, detail::solve(stream, {a.type(), a.matrix(), b.matrix(), b.ndim() == 1, nullptr}));
}

// Also on a batch.
Strided invert(const Stream& stream, const Strided& a) {
  if (a.ndim() == 3)
    return Strided::of_batch(a.type(), detail::solve_batch(stream, a.type(), a.batch(), nullptr, nullptr));
  return Strided::of_matrix(a.type(), detail::inverse(stream, a.type(), a.matrix(), nullptr));
}

// In place, also on a batch.
void factor_cholesky(const Stream& stream, const Strided& a) {
  a.ndim() == 3 ? detail::potrf(stream, a.batch(), nullptr)
                : detail::potrf(stream, Uplo::lower, a.matrix(), nullptr);
}

// In place of b, also on batches.
void solve_triangular(const Stream& stream, const Strided& a, const Strided& b, bool lower, bool unit) {
  const Diag diag = unit ? Diag::unit : Diag::non_unit;
  if (b.ndim() == 3)
    return detail::trsm(stream, Side::left, triangle(lower), diag, {1}, a.batch(), b.batch());
  detail::apply_triangular(stream, {.routine = "solve_triangular",
                                    .solves = true,
                                    .uplo = triangle(lower),
                                    .diag = diag,
                                    .alpha = {1},
                                    .a = a.matrix(),
                                    .b = b.matrix()});
}

void factor_qr(const Stream& stream, const Strided& a, const Strided& tau) {
  detail::geqrf(stream, a.matrix(), tau.matrix());
}

void form_q(const Stream& stream, const Strided& a, const Strided& tau) {
  detail::orgqr(stream, a.matrix(), tau.matrix());
}

std::complex<double> determinant(const Stream& stream, const Strided& a) {
  return detail::det(stream, a.matrix());
}

auto log_determinant(const Stream& stream, const Strided& a) {
  const auto [sign, log_abs] = detail::slogdet(stream, a.matrix());
  return std::pair(sign, log_abs);
}

// Of a vector or a matrix, with no overflow on the way.
void euclidean_norm(const Stream& stream, const Strided& x, const Strided& out) {
  const View result = out.matrix();
  detail::reduce(stream, detail::Measure::norm_frobenius, x.matrix(), nullptr, &result);
}

auto eigensystem(const Stream& stream, const Strided& a, bool lower) {
  const detail::Spectrum spectrum =
      detail::eigh(stream, triangle(lower), {a.type(), a.matrix(), nullptr}, nullptr);
  return std::pair(Strided::of_vector(real_type_of(a), spectrum.values),
                   Strided::of_matrix(a.type(), spectrum.left));
}

Strided eigenvalues(const Stream& stream, const Strided& a, bool lower) {
  return Strided::of_vector(real_type_of(a),
                            detail::eigvalsh(stream, triangle(lower), {a.type(), a.matrix(), nullptr}));
}

auto decompose(const Stream& stream, const Strided& a, bool full) {
  return singular_system(a,
                         detail::svd(stream, {a.type(), a.matrix(), nullptr}, full ? Svd::full : Svd::thin));
}

Strided singular_values(const Stream& stream, const Strided& a) {
  return Strided::of_vector(real_type_of(a), detail::svdvals(stream, {a.type(), a.matrix(), nullptr}));
}

auto decompose_leading(const Stream& stream, const Strided& a, std::int64_t rank, std::int64_t oversampling,
                       std::int64_t iterations, std::uint64_t seed) {
  return singular_system(a, detail::truncated_svd(stream, {a.type(), a.matrix(), nullptr}, rank,
                                                  {oversampling, iterations, seed}));
}

auto solve_minimum_norm(const Stream& stream, const Strided& a, const Strided& b,
                        std::optional<double> cutoff) {
  const auto [x, rank] =
      detail::minimum_norm(stream, {a.type(), a.matrix(), b.matrix(), b.ndim() == 1, nullptr}, cutoff);
  return std::pair(solution_for(b, x), rank);
}

Strided pseudoinverse(const Stream& stream, const Strided& a, std::optional<double> cutoff) {
  return Strided::of_matrix(a.type(), detail::pinv(stream, {a.type(), a.matrix(), nullptr}, cutoff));
}

}  // namespace

void bind_linalg(nb::module_& module) {
  module.def("solve", solve_system, without_gil);
  module.def("inverse", invert, without_gil);
  module.def("potrf", factor_cholesky, without_gil);
  module.def("trsm", solve_triangular, without_gil);
  module.def("geqrf", factor_qr, without_gil);
  module.def("orgqr", form_q, without_gil);
  module.def("det", determinant, without_gil);
  module.def("slogdet", log_determinant, without_gil);
  module.def("euclidean_norm", euclidean_norm, without_gil);
  module.def("eigh", eigensystem, without_gil);
  module.def("eigvalsh", eigenvalues, without_gil);
  module.def("svd", decompose, without_gil);
  module.def("svdvals", singular_values, without_gil);
  module.def("truncated_svd", decompose_leading, without_gil);
  module.def("minimum_norm", solve_minimum_norm, nb::arg("stream"), nb::arg("a"), nb::arg("b"),
             nb::arg("cutoff").none(), without_gil);
  module.def("pinv", pseudoinverse, nb::arg("stream"), nb::arg("a"), nb::arg("cutoff").none(), without_gil);
}

}  // namespace clquilt::python
