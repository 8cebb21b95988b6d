#include "blas/product.hpp"

#include <algorithm>

namespace clquilt::detail {
namespace {

std::optional<std::size_t> number_of(const DeviceState* device) {
  return device != nullptr ? std::optional(device->index()) : std::nullopt;
}

Arrangement arrangement_of(const Operand& operand) {
  if (operand.empty()) return {};
  const Window around = operand.around(operand.all());
  return {operand.first.down.row == 0,
          Box{{0, 1}, {0, around.rows}, {0, around.cols}}.volume() / operand.all().volume()};
}

std::vector<Placed> locate(const Operand& operand) {
  std::vector<Placed> placed;
  if (operand.empty()) return placed;
  const auto shards = operand.storage->future_shards();
  const Box all = operand.all();
  for (const Piece& piece : shards->pieces(operand.around(all))) {
    // A piece of the window around a batch holds a run of its matrices. One that is cut counts where it
    // starts.
    const auto matrices = [&](Range indices, std::int64_t step) {
      return Range{ceil_div(indices.begin, step), ceil_div(indices.end, step)}.intersect(all.batch);
    };
    Box box{all.batch, piece.part.rows, piece.part.cols};
    if (operand.count > 1 && operand.step.col > 0)
      box = {matrices(box.cols, operand.step.col), box.rows, all.cols};
    if (operand.count > 1 && operand.step.row > 0)
      box = {matrices(box.rows, operand.step.row), all.rows, box.cols};
    if (box.volume() > 0)
      placed.push_back({box, number_of(piece.block.device), operand.storage->is_borrowed()});
  }
  return placed;
}

}  // namespace

GemmModel model_product(const CheckedProduct& product) {
  GemmModel model{.batch = product.c.count,
                  .m = product.c.first.rows,
                  .n = product.c.first.cols,
                  .k = product.k,
                  .input_size = size_of(product.type),
                  .output_size = size_of(product.output),
                  .flops_per_term = flops_per_term(product.type),
                  .reads_c = product.reads_c(),
                  .c = locate(product.c),
                  .a_arrangement = arrangement_of(product.a),
                  .b_arrangement = arrangement_of(product.b),
                  .c_arrangement = arrangement_of(product.c)};
  if (product.k > 0) {
    model.a = locate(product.a);
    model.b = locate(product.b);
  }
  return model;
}

}  // namespace clquilt::detail
