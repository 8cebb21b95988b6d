// The element-wise routines, as other routines use them.
#pragma once

#include <clquilt/level1.hpp>

#include "kernels/blas/elementwise.hpp"

namespace clquilt::detail {

struct NamedView {
  std::string_view name{};  // empty if the operation has no such operand
  View view{};
};

struct ElementwiseCall {
  std::string_view routine;
  ElementwiseOperation operation;
  NamedView z;
  NamedView x{};
  NamedView y{};
  ScalarArgument alpha{};
  ScalarArgument beta{};
  Mask mask{};
  std::array<std::string_view, 2> scalar_names{"alpha", "beta"};
};

// For add_product, x is a column and y a row. All other operands have the shape of z, and may be identical to
// it.
void run_elementwise(const Stream& stream, const ElementwiseCall& arguments);

// to = from within the mask, in any two types that convert.
void copy_masked(const Stream& stream, std::string_view routine, const View& from, const View& to, Mask mask);

// The conjugate of its value.
ScalarArgument conjugated(ScalarArgument scalar);

}  // namespace clquilt::detail
