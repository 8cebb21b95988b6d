// The matrix product and its plan. A vector is one column.
#include <algorithm>
#include <sstream>

#include "bindings.hpp"

namespace clquilt::python {
namespace {

// Below this, mirroring a triangle costs more than computing it.
constexpr std::int64_t min_mirrored_extent = 256;

bool gains_from_symmetry(const Strided& a, const Strided& b, const View& factor) {
  return (a.type() == ElementType::float32 || a.type() == ElementType::float64) &&
         std::min(factor.rows(), factor.cols()) >= min_mirrored_extent && a.is_transpose_of(b);
}

void multiply_arrays(const Stream& stream, const Strided& a, const Strided& b, const Strided& c) {
  const detail::ScalarArgument one{1};
  const detail::ScalarArgument zero{0};
  if (c.ndim() == 3)
    return detail::gemm(stream, detail::GemmArguments<BatchView>{one, a.batch(), b.batch(), zero, c.batch()});
  const View left = a.matrix();
  const View result = c.matrix();
  if (!gains_from_symmetry(a, b, left))
    return detail::gemm(stream, detail::GemmArguments<View>{one, left, b.matrix(), zero, result, "matmul"});
  detail::update_by_matrices(
      stream, {.routine = "matmul", .uplo = Uplo::lower, .alpha = one, .a = left, .beta = zero, .c = result});
  detail::symmetrize(stream, Uplo::lower, result, Symmetry::symmetric);
}

// Of two matrices that are not borrowed, and placed like the larger.
Strided new_product(const Stream& stream, const Strided& a, const Strided& b) {
  const Home home = (a.size() >= b.size() ? a : b).home().value();
  Strided c = Strided::allocate(home, a.type(), {a.shape().front(), b.shape().back()});
  multiply_arrays(stream, a, b, c);
  return c;
}

auto plan_product(const Stream& stream, const Strided& a, const Strided& b, const Strided& c) {
  const Plan plan = detail::plan_gemm(stream, {{1}, a.matrix(), b.matrix(), {0}, c.matrix()});
  std::ostringstream text;
  text << plan;
  return std::tuple(plan.devices(), plan.estimated_seconds(), text.str());
}

}  // namespace

void bind_products(nb::module_& module) {
  module.def("multiply", multiply_arrays, without_gil);
  module.def("product", new_product, without_gil);
  module.def("plan", plan_product, without_gil);
}

}  // namespace clquilt::python
