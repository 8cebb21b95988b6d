// Eigen's matrices, arrays, blocks and maps as borrowed views.
#pragma once

#include <Eigen/Core>
#include <clquilt/clquilt.hpp>
#include <cstdint>
#include <string>
#include <type_traits>

namespace clquilt::detail {

template <class Expression>
concept EigenInMemory = (static_cast<unsigned>(Expression::Flags) & Eigen::DirectAccessBit) != 0 &&
                        requires(Expression expression) {
  expression.data();
};

template <class Expression>
concept EigenOwner = std::is_base_of_v<Eigen::PlainObjectBase<Expression>, Expression>;

// The stride between `count` lines, which must be at least `least`. That of a single line does not matter.
inline std::int64_t eigen_stride(std::int64_t count, std::int64_t stride, std::int64_t least) {
  if (count <= 1) return least;
  if (stride >= least) return stride;
  throw Error(ErrorKind::invalid_argument, "eigen::borrow: a stride is " + std::to_string(stride) +
                                               ", but must be at least " + std::to_string(least));
}

}  // namespace clquilt::detail

namespace clquilt::eigen {

/// A Vector if Eigen knows at compile time that the expression is one, otherwise a Matrix. It is read-only if
/// the expression is. Expressions that are not in memory do not compile. The view keeps nothing alive, so it
/// must not outlast a temporary in the expression. Throws for several lines with an inner stride other
/// than 1.
template <class Reference, class Expression = std::remove_cvref_t<Reference>>
requires detail::EigenInMemory<Expression> &&
    (std::is_lvalue_reference_v<Reference> ||
     !detail::EigenOwner<Expression>)auto borrow(Reference&& expression) {
  if constexpr (Expression::IsVectorAtCompileTime) {
    const std::int64_t step = detail::eigen_stride(expression.size(), expression.innerStride(), 1);
    if (step == 1) return clquilt::borrow(expression.data(), expression.size(), 1).col(0);
    return clquilt::borrow(expression.data(), 1, expression.size(), {.ld = step}).row(0);
  } else {
    if (expression.innerSize() > 1 && expression.innerStride() != 1) {
      if (expression.outerSize() <= 1) {  // a single line, which is whole in the other layout
        return clquilt::borrow(
            expression.data(), expression.rows(), expression.cols(),
            {.layout = Expression::IsRowMajor ? Layout::column_major : Layout::row_major,
             .ld = detail::eigen_stride(expression.innerSize(), expression.innerStride(), 1)});
      }
      throw Error(ErrorKind::invalid_argument, "eigen::borrow: the matrix's inner stride is " +
                                                   std::to_string(expression.innerStride()) +
                                                   ", but must be 1");
    }
    return clquilt::borrow(expression.data(), expression.rows(), expression.cols(),
                           {.layout = Expression::IsRowMajor ? Layout::row_major : Layout::column_major,
                            .ld = detail::eigen_stride(expression.outerSize(), expression.outerStride(),
                                                       expression.innerSize())});
  }
}

}  // namespace clquilt::eigen
