// Level 3 routines as steps of a larger Composite. They check nothing.
#pragma once

#include <clquilt/level3.hpp>

#include "blas/composite.hpp"
#include "kernels/blas/triangular.hpp"

namespace clquilt::detail {

// b = a b, or b = inverse(a) b.
void apply_triangle(Composite& composite, TriangularAction action, const View& a, const View& b);
// c -= a a.h(), in the lower triangle.
void subtract_gram(Composite& composite, const View& a, const View& c);

}  // namespace clquilt::detail
