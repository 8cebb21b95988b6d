#pragma once

#include <complex>

#include "blas/operand.hpp"
#include "plan/planner.hpp"

namespace clquilt::detail {

// A checked GEMM call: c = alpha a b + beta c.
struct CheckedProduct {
  std::string_view routine;
  ElementType type;
  ElementType output;
  std::int64_t k;  // 0 also when alpha is, and then a and b go unused
  std::complex<double> alpha;
  Operand a;
  Operand b;
  std::complex<double> beta;
  Operand c;
  bool allow_tf32;
  // Where alpha and beta come from. The job reads those that are in a vector when it starts.
  Factor alpha_factor{};
  Factor beta_factor{};
  std::vector<Window>* unfinished = nullptr;  // see GemmArguments

  bool is_gemv() const {
    return c.count == 1 && size_of(type) > 2 && std::min(c.first.rows, c.first.cols) == 1;
  }
  bool reads_c() const { return beta != 0.0; }
  double flops() const { return c.all().volume() * static_cast<double>(k) * flops_per_term(type); }
};

// The planner's picture of a product, with its operands where the queued migrations will leave them.
GemmModel model_product(const CheckedProduct& product);

}  // namespace clquilt::detail
