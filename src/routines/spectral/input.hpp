// What the spectral routines do with a matrix before they reduce it: they check it and scale it.
#pragma once

#include "routines/blas.hpp"
#include "routines/factor/info.hpp"

namespace clquilt::detail {

// Finds the first column of a call's inputs that fails. Each requirement covers some columns, and `info`
// counts on from one requirement to the next. In a `cause`, {} stands for the column's number within its
// requirement.
class InputCheck {
 public:
  // `columns` is the number that all requirements cover together.
  InputCheck(Call& call, const View* info, std::int64_t columns);

  void require_finite(Sequence& run, const Operand& matrix, std::string_view cause);
  void require_positive(Sequence& run, const Operand& pivots, std::string_view cause);
  // For the requirements so far. It waits for the answer, unless the user has passed `info`: then it is
  // false.
  bool has_failed(Sequence& run) const;
  // The call's last step. If one of `results` holds no valid result, neither will `info`.
  void finish(Sequence& run, std::initializer_list<Operand> results) const;
  // After Call::run.
  void throw_if_failed() const;

 private:
  Operand add_requirement(Sequence& run, const Operand& near, std::int64_t columns, std::string_view cause);

  std::string_view routine_;
  Info info_;
  bool waits_;
  std::int64_t columns_;
  Workspace marks_;  // one for each column, which is positive if that passes
  std::int64_t marked_ = 0;
  std::vector<std::pair<Range, std::string_view>> causes_;
};

inline constexpr std::string_view a_is_not_finite = "a holds NaN or infinity, in column {}";

// Divides a matrix by the power of two that brings its largest element near 1.
class UnitScale {
 public:
  UnitScale(Sequence& run, const Operand& matrix);

  // Single real elements: what the matrix was divided by, and the inverse of that.
  Operand power() const { return values_(Range{1, 2}); }
  Operand inverse() const { return values_(Range{0, 1}); }

 private:
  Workspace values_;
};

void multiply_by_element(Sequence& run, const Operand& factor, const Operand& matrix);

// As an operand of the call, a new vector or matrix that is placed like `model`. `view` keeps it.
Operand new_output(Call& call, std::string_view name, const View& model, const StorageShape& shape,
                   View& view);

}  // namespace clquilt::detail
