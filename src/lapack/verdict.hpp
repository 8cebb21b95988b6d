// The checks of the factorizations' arguments, and of what they found.
#pragma once

#include <clquilt/lapack.hpp>

#include "blas/composite.hpp"

namespace clquilt::detail {

// Throws unless there is a pivot or tau for each step of a's factorization.
void check_marks(std::string_view routine, std::string_view name, const View& marks, const View& a);
// Enqueues a step that fails, and so leaves `output` without a result, if a pivot is no row.
void check_pivots(const Composite& composite, const View& pivots, const View& output);

// Finds a factorization's failing column on the diagonal of its factors, so no kernel has to report one.
class Verdict {
 public:
  // Throws unless `info` is null or has one element. `line` is what messages call a column.
  Verdict(std::string_view routine, Factorization kind, const View* info, std::string_view line = "column");

  // As a further output of the Composite.
  NamedView info() const { return {"info", info_ != nullptr ? *info_ : View()}; }
  // Runs the steps, and then examines their factors. It enqueues that if there is an info. Otherwise it
  // waits, and throws if a column fails.
  void run(Composite& composite, double flops, const View& factors, const std::function<void()>& steps) const;

 private:
  std::string_view routine_;
  Factorization kind_;
  const View* info_;
  std::string_view line_;
};

}  // namespace clquilt::detail
