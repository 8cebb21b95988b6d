// From the C interface's constants to the library's enums. Each throws if the value is none of its kind.
#pragma once

#include <clquilt/clquilt.h>

#include <clquilt/level1.hpp>
#include <clquilt/spectral.hpp>

namespace clquilt::detail::c {

Layout to_layout(clq_layout layout);
Op to_op(clq_op op);
Uplo to_uplo(clq_uplo uplo);
Diag to_diag(clq_diag diag);
Side to_side(clq_side side);
ElementType to_type(clq_type type);
Math to_math(clq_math math);
Axis to_axis(clq_axis axis);
Norm to_norm(clq_norm_kind kind);
Svd to_svd_shape(clq_svd_shape shape);

clq_type constant_for(ElementType type);

}  // namespace clquilt::detail::c
