// The matrix product and its plan, with the shapes of numpy.matmul. No operand is empty.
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

// Puts an axis of 1 before the last `later` axes.
Strided with_unit_axis(const Strided& array, std::ptrdiff_t later) {
  Axes shape = array.shape();
  Axes strides = array.strides();
  shape.insert(shape.end() - later, 1);
  strides.insert(strides.end() - later, 0);
  return array.view(array.offset(), shape, strides);
}

// A vector is a row on the left, and a column on the right.
std::array<BatchView, 3> as_batches(const Strided& a, const Strided& b, Strided c) {
  if (b.ndim() == 1) c = with_unit_axis(c, 0);
  if (a.ndim() == 1) c = with_unit_axis(c, 1);
  return {a.ndim() == 1 ? a.batch().transposed() : a.batch(), b.batch(), c.batch()};
}

void multiply_arrays(const Stream& stream, const Strided& a, const Strided& b, const Strided& c) {
  const detail::ScalarArgument one{1};
  const detail::ScalarArgument zero{0};
  const auto [left, right, result] = as_batches(a, b, c);
  if (result.count() > 1) return detail::gemm(stream, {one, left, right, zero, result, "matmul"});
  if (!gains_from_symmetry(a, b, left.first()))
    return detail::gemm(stream, {one, left.first(), right.first(), zero, result.first(), "matmul"});
  detail::update_by_matrices(stream, {.routine = "matmul",
                                      .uplo = Uplo::lower,
                                      .alpha = one,
                                      .a = left.first(),
                                      .beta = zero,
                                      .c = result.first()});
  detail::symmetrize(stream, Uplo::lower, result.first(), Symmetry::symmetric);
}

// Neither operand is borrowed, and the result is placed like the larger.
Strided new_product(const Stream& stream, const Strided& a, const Strided& b, const Axes& shape) {
  Strided c = Strided::allocate((a.size() >= b.size() ? a : b).home().value(), a.type(), shape);
  multiply_arrays(stream, a, b, c);
  return c;
}

auto plan_product(const Stream& stream, const Strided& a, const Strided& b, const Strided& c) {
  const auto [left, right, result] = as_batches(a, b, c);
  const Plan plan = detail::plan_gemm(stream, {{1}, left.first(), right.first(), {0}, result.first()});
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
