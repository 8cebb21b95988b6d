// Random operands for expressions: any shape, placement and view, with small integers in them and NaN around
// them.
#pragma once

#include "support/guarded.hpp"

// A batch, which may be of one matrix, as a view of a larger one.
template <class T>
struct GuardedBatch {
  GuardedBatch(const Home& home, Index rows, Index cols, Index count, Orientation orientation, Index margin) {
    const bool flips = orientation != Orientation::plain;
    if (flips) std::swap(rows, cols);
    const Index width = cols + margin;
    whole = Twin<T>::make(home, rows + 2 * margin, width * count, NAN);
    batch = cq::Batch<T>(whole.matrix, count).block(margin, margin, rows, cols);
    if (flips) batch = orientation == Orientation::transposed ? batch.t() : batch.h();
    for (Index member = 0; member < count; ++member) {
      const Model block = whole.model.block(margin, margin + member * width, rows, cols);
      members.push_back(!flips ? block : orientation == Orientation::transposed ? block.t() : block.h());
    }
  }

  // An extent of 1 stretches.
  Value at(Index member, Index row, Index col) const {
    const Model& model = members[members.size() > 1 ? static_cast<std::size_t>(member) : 0];
    return model.get(model.rows() > 1 ? row : 0, model.cols() > 1 ? col : 0);
  }
  void upload() const { whole.write(whole.model.values()); }

  Twin<T> whole;
  cq::Batch<T> batch;
  std::vector<Model> members;
};

template <class T>
class ExpressionDraw {
 public:
  // The seeds go through long, wide, small and square shapes, and batches of them.
  explicit ExpressionDraw(Index seed)
      : random(static_cast<std::uint64_t>(seed)), is_resident_(seed % 3 == 0) {
    const std::array<Index, 5> most{full_or_light(9000, 300), 5, 12, full_or_light(300, 70), 40};
    const auto kind = static_cast<std::size_t>(seed % 5);
    rows = random.between(1, most.at(kind));
    cols = random.between(1, most.at(kind < 2 ? 1 - kind : kind));
    count = kind == 2 ? random.between(2, full_or_light(200, 9)) : kind == 4 ? random.between(1, 4) : 1;
  }

  // With `stretches`, some of its extents are 1.
  GuardedBatch<T> operand(bool stretches = false) {
    const auto extent = [&](Index full) { return stretches && random.coin() ? 1 : full; };
    const std::array shape{extent(rows), extent(cols), extent(count)};
    const Home place = home();
    const auto orientation = static_cast<Orientation>(random.coin() ? 0 : random.between(1, 2));
    GuardedBatch<T> result(place, shape[0], shape[1], shape[2], orientation, random.between(0, 1));
    for (const Model& member : result.members)
      member.assign(small_integers(random, shape[0] * shape[1], is_complex<T>));
    result.upload();
    return result;
  }

  Home home() {
    if (is_resident_) return shared_context().device(0);
    // Thousands of panels would only make the test slow.
    if (std::max(rows, cols * count) > 600)
      return random.pick<Home>({{},
                                cq::spread(shared_context()),
                                cq::spread(shared_context(), {.axis = cq::Axis::rows, .block = 700}),
                                shared_context().devices().back()});
    return random.between(0, 5) == 0 ? Home() : random.pick(placements_of(shared_context()));
  }

  // Calls visit(member, row, col) in the order of read().
  template <class Visit>
  void for_each(Visit visit) const {
    for (Index at = 0; at < rows * cols * count; ++at) visit(at / (rows * cols), at % rows, at / rows % cols);
  }

  Random random;
  Index rows;
  Index cols;
  Index count;

 private:
  bool is_resident_;
};
