#pragma once

#include <clquilt/detail/term.hpp>

#include <cstdint>

namespace clquilt {

/// A formula for each element of a matrix, such as exp(-a.array()). T is an element type, or bool for a
/// comparison. It computes nothing until evaluate() or a reduction takes it, and then sees the values that
/// earlier calls have left in its matrices. It keeps those matrices alive, as their handles do.
template <class T>
class Expression {
 public:
  using value_type = T;

  explicit Expression(const detail::Term& term) : term_(term) {}

  std::int64_t rows() const noexcept { return term_.rows(); }
  std::int64_t cols() const noexcept { return term_.cols(); }
  /// The number of matrices, which is 1 unless a Batch takes part.
  std::int64_t count() const noexcept { return term_.count(); }

  friend const detail::Term& term_of(const Expression& expression) noexcept { return expression.term_; }

 private:
  detail::Term term_;
};

}  // namespace clquilt
