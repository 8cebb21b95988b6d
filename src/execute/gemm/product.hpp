#pragma once

#include "execute/operand.hpp"
#include "kernels/gemm/gemm_kernels.hpp"
#include "plan/planner.hpp"

namespace clquilt::detail {

// c = alpha a b + beta c.
struct Product {
  Coefficient alpha = 1;
  Operand a;
  Operand b;
  Coefficient beta = 0;
  Operand c;
  Band band{};                                // of c, whose other elements are neither read nor written
  std::vector<Window>* unfinished = nullptr;  // see GemmArguments
  Math math = Math::full;                     // the Sequence sets it

  // Takes the stream's mode, if that means anything for the type.
  void allow(Math mode) {
    const bool applies = mode == Math::tf32 ? type() == ElementType::float32 : size_of(type()) > 2;
    math = applies ? mode : Math::full;
  }
  // Without buffers, for a model of a launch.
  GemmProblem problem_of(const TileShape& shape) const {
    return {.type = type(),
            .output = c.type,
            .m = shape.rows,
            .n = shape.cols,
            .k = shape.depth,
            .alpha = alpha.value,
            .batch = shape.batch,
            .math = math};
  }
  TileShape shape() const { return {c.count, c.rows(), c.cols(), std::max<std::int64_t>(k(), 1)}; }

  ElementType type() const { return a.empty() ? c.type : a.type; }
  // With 0, a and b go unused.
  std::int64_t k() const { return alpha.value == 0.0 ? 0 : a.cols(); }
  bool changes_nothing() const { return c.empty() || (k() == 0 && beta.value == 1.0); }
  bool has_known_scalars() const { return alpha.is_known() && beta.is_known(); }
  bool is_gemv() const {
    return c.count == 1 && size_of(type()) > 2 && std::min(c.rows(), c.cols()) == 1 &&
           band.covers(all_of(c.window));
  }
  Use output() const { return {c, beta.value != 0.0 ? Mode::update : Mode::overwrite, band}; }
  double flops(const Box& part, std::int64_t terms) const;
  double flops() const { return flops(c.box(), k()); }

  Product part(const Rect& of_c) const;
  // The launch for a part of c, given the blocks of the windows around that part and its inputs.
  BlockProduct on_blocks(const Box& part, std::int64_t terms, const Block& a_block, const Block& b_block,
                         const Block& c_block) const;
};

// The planner's picture of a product, with its operands where the queued migrations will leave them.
GemmModel model_product(const Product& product);

}  // namespace clquilt::detail
