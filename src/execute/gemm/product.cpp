#include "execute/gemm/product.hpp"

#include <algorithm>

namespace clquilt::detail {
namespace {

std::optional<std::size_t> number_of(const DeviceState* device) {
  return device != nullptr ? std::optional(device->index()) : std::nullopt;
}

Arrangement arrangement_of(const Operand& operand) {
  if (operand.empty()) return {};
  const Window around = operand.around(operand.box());
  const double stretch = Box{{0, 1}, {0, around.rows}, {0, around.cols}}.volume() / operand.box().volume();
  // A tile needs all of a matrix that the whole batch shares.
  return {operand.window.down.row == 0, std::max(stretch, 1.0)};
}

std::vector<Placed> locate(const Operand& operand) {
  std::vector<Placed> placed;
  if (operand.empty()) return placed;
  const auto shards = operand.storage->future_shards();
  const Box whole = operand.box();
  for (const Piece& piece : shards->pieces(operand.around(whole))) {
    // A piece of the window around a batch holds a run of its matrices. One that is cut counts where it
    // starts.
    const auto matrices = [&](Range indices, std::int64_t step) {
      return Range{ceil_div(indices.begin, step), ceil_div(indices.end, step)}.intersect(whole.batch);
    };
    Box box{whole.batch, piece.part.rows, piece.part.cols};
    if (operand.count > 1 && operand.step.col > 0)
      box = {matrices(box.cols, operand.step.col), box.rows, whole.cols};
    if (operand.count > 1 && operand.step.row > 0)
      box = {matrices(box.rows, operand.step.row), whole.rows, box.cols};
    if (box.volume() > 0)
      placed.push_back(
          {box, number_of(piece.block.device), piece.block.device == nullptr && !piece.block.pinned});
  }
  return placed;
}

}  // namespace

double Product::flops(const Box& part, std::int64_t terms) const {
  return band.within({part.rows, part.cols}).area(part.rows.size(), part.cols.size()) *
         static_cast<double>(part.batch.size()) * static_cast<double>(terms) * flops_per_term(type());
}

Product Product::part(const Rect& of_c) const {
  Product result = *this;
  result.a = a(of_c.rows);
  result.b = b(all, of_c.cols);
  result.c = c(of_c.rows, of_c.cols);
  result.band = band.within(of_c);
  return result;
}

BlockProduct Product::on_blocks(const Box& part, std::int64_t terms, const Block& a_block,
                                const Block& b_block, const Block& c_block) const {
  const auto first_matrix = [&](const Operand& operand, const Block& around, std::int64_t rows,
                                std::int64_t cols) {
    const std::int64_t stride = operand.step.row * around.row_stride + operand.step.col * around.col_stride;
    return BatchedBlock{around.part({{0, rows}, {0, cols}}), part.batch.size() > 1 ? stride : 0};
  };
  return {.alpha = alpha.value,
          .a = first_matrix(a, a_block, part.rows.size(), terms),
          .b = first_matrix(b, b_block, terms, part.cols.size()),
          .beta = beta.value,
          .c = first_matrix(c, c_block, part.rows.size(), part.cols.size()),
          .batch = part.batch.size(),
          .band = band.within({part.rows, part.cols}),
          .math = math,
          .is_gemv = is_gemv()};
}

GemmModel model_product(const Product& product) {
  GemmModel model{.batch = product.c.count,
                  .m = product.c.rows(),
                  .n = product.c.cols(),
                  .k = product.k(),
                  .input_size = size_of(product.type()),
                  .output_size = size_of(product.c.type),
                  .flops_per_term = flops_per_term(product.type()),
                  .reads_c = product.beta.value != 0.0,
                  .c = locate(product.c),
                  .a_arrangement = arrangement_of(product.a),
                  .b_arrangement = arrangement_of(product.b),
                  .c_arrangement = arrangement_of(product.c)};
  if (product.k() > 0) {
    model.a = locate(product.a);
    model.b = locate(product.b);
  }
  return model;
}

}  // namespace clquilt::detail
