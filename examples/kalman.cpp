// One step of a Kalman filter for 2,000 targets at once. Each has a position and a velocity in three
// dimensions, and its position is measured.
#include <algorithm>
#include <clquilt/clquilt.hpp>
#include <cmath>
#include <iostream>
#include <random>
#include <vector>

namespace cq = clquilt;
using Batch = cq::Batch<float>;

constexpr std::int64_t targets = 2000;
constexpr std::int64_t states = 6;
constexpr std::int64_t readings = 3;

// Element (row, col) of member i is element(i, row, col).
template <class Element>
Batch make_batch(const cq::Placement& home, std::int64_t rows, std::int64_t cols, std::int64_t count,
                 Element element) {
  std::vector<float> values;
  for (std::int64_t index = 0; index < rows * cols * count; ++index)
    values.push_back(element(index / (rows * cols), index % rows, index / rows % cols));
  Batch batch(home, rows, cols, count);
  batch.write(values);
  return batch;
}

int main() {
  const cq::Context ctx;
  const cq::Placement home = cq::spread(ctx);
  std::mt19937 engine(1);
  std::uniform_real_distribution<float> uniform(1, 2);
  const auto random = [&](auto, auto, auto) { return uniform(engine); };
  const auto variances = [&](auto, auto row, auto col) { return row == col ? uniform(engine) : 0; };

  // All targets share the motion f and the measurement h, which are batches of one.
  const Batch f = make_batch(ctx.device(0), states, states, 1, [](auto, auto row, auto col) {
    return col == row || col == row + 3 ? 1.0F : 0;
  });
  const Batch h = make_batch(ctx.device(0), readings, states, 1,
                             [](auto, auto row, auto col) { return col == row ? 1.0F : 0; });
  const Batch x = make_batch(home, states, 1, targets, random);              // the estimates
  const Batch p = make_batch(home, states, states, targets, variances);      // their covariances
  const Batch q = make_batch(home, states, states, targets, variances);      // the noise of the motion
  const Batch z = make_batch(home, readings, 1, targets, random);            // the measurements
  const Batch r = make_batch(home, readings, readings, targets, variances);  // their noise
  const std::vector<float> old_x = x.read(), old_p = p.read(), old_q = q.read(), old_z = z.read(),
                           old_r = r.read();

  // Predict.
  const Batch next_x(home, states, 1, targets), fp(home, states, states, targets);
  cq::gemm(ctx, f, x, next_x);
  cq::gemm(ctx, f, p, fp);
  const Batch& next_p = q;
  cq::gemm(ctx, 1, fp, f.t(), 1, next_p);  // f p fᵀ + q

  // Update. With s = h p hᵀ + r = l lᵀ and w = l⁻¹ h p, the gain is wᵀ l⁻¹.
  const Batch w(home, readings, states, targets);
  const Batch &l = r, &surprise = z;
  cq::gemm(ctx, h, next_p, w);
  cq::gemm(ctx, 1, w, h.t(), 1, l);
  cq::potrf(ctx, cq::Uplo::lower, l);
  cq::gemm(ctx, -1, h, next_x, 1, surprise);
  for (const Batch& b : {w, surprise})
    cq::trsm(ctx, cq::Side::left, cq::Uplo::lower, cq::Diag::non_unit, 1, l, b);
  cq::gemm(ctx, 1, w.t(), surprise, 1, next_x);
  cq::gemm(ctx, -1, w.t(), w, 1, next_p);

  // With these diagonal covariances, each dimension is a filter of its own, which has a closed form.
  const std::vector<float> new_x = next_x.read(), new_p = next_p.read();
  float error = 0;
  for (std::size_t target = 0; target < targets; ++target) {
    for (std::size_t axis = 0; axis < readings; ++axis) {
      const std::size_t position = target * states + axis, velocity = position + 3,
                        reading = target * readings + axis;
      const std::size_t of_position = position * states + axis, of_velocity = velocity * states + axis + 3;
      const float variance = old_p[of_position] + old_p[of_velocity] + old_q[of_position];
      const float total = variance + old_r[reading * readings + axis];
      const float predicted = old_x[position] + old_x[velocity], step = (old_z[reading] - predicted) / total;
      for (const float deviation : {new_x[position] - (predicted + variance * step),
                                    new_x[velocity] - (old_x[velocity] + old_p[of_velocity] * step),
                                    new_p[of_position] - variance * (1 - variance / total)})
        error = std::isnan(deviation) ? INFINITY : std::max(error, std::abs(deviation));
    }
  }
  std::cout << "the largest error over " << targets << " targets is " << error << '\n';
  return error < 1e-5F ? 0 : 1;
}
