// Trains a network of two layers, with ReLU and softmax, to tell three rings apart. Each column is a sample.
// Nothing is read back before the answers.
#include <clquilt/clquilt.hpp>
#include <iostream>

namespace cq = clquilt;
using Matrix = cq::Matrix<float>;
using Vector = cq::Vector<float>;

int main() {
  constexpr std::int64_t n = 2000, inputs = 2, hidden = 32, classes = 3, steps = 200;
  constexpr float rate = 0.5;
  const cq::Context ctx;
  const cq::Device home = ctx.device(0);
  const auto as_row = [](const auto& vector) { return vector.as_matrix().t().array(); };

  const Matrix x(home, inputs, n);
  const cq::Vector<std::int64_t> labels(home, n), guesses(home, n);
  evaluate(ctx, cq::normal<float>(inputs, n, 1), x);
  const auto radius = sqrt(square(x.row(0).array()) + square(x.row(1).array()));
  evaluate(ctx, where(radius < 0.9, 0, where(radius < 1.5, 1, 2)), labels);
  const auto is_label = cq::row_index(classes) == as_row(labels);

  const Matrix w1(home, hidden, inputs), w2(home, classes, hidden);
  const Matrix h(home, hidden, n), dh(home, hidden, n), z(home, classes, n);
  const Vector b1(home, hidden), b2(home, classes), db1(home, hidden), db2(home, classes);
  const Vector largest(home, n), totals(home, n), losses(home, steps);
  evaluate(ctx, cq::normal<float>(hidden, inputs, 2), w1);

  for (std::int64_t step = 0; step < steps; ++step) {
    gemm(ctx, w1, x, h);
    evaluate(ctx, max(h.array() + b1.array(), 0), h);
    gemm(ctx, w2, h, z);
    const auto scores = z.array() + b2.array();
    argmax(ctx, cq::Per::column, scores, guesses);
    maximum(ctx, cq::Per::column, scores, largest);
    sum(ctx, cq::Per::column, exp(scores - as_row(largest)), totals);
    const auto softmax = exp(scores - as_row(largest)) / as_row(totals);
    sum(ctx, where(is_label, -log(softmax) / n, 0), losses.slice(step, 1));

    evaluate(ctx, (softmax - cq::cast<float>(is_label)) * (rate / n), z);  // the gradient, times the rate
    gemm(ctx, w2.t(), z, dh);
    evaluate(ctx, where(h.array() > 0, dh.array(), 0), dh);
    gemm(ctx, -1, z, h.t(), 1, w2);
    gemm(ctx, -1, dh, x.t(), 1, w1);
    sum(ctx, cq::Per::row, z.array(), db2);
    sum(ctx, cq::Per::row, dh.array(), db1);
    axpy(ctx, -1, db2, b2);
    axpy(ctx, -1, db1, b1);
  }

  const std::int64_t right = sum(ctx, guesses.array() == labels.array());
  std::cout << "loss by step:\n" << losses << '\n' << right << " of " << n << " are right\n";
  return right > n * 9 / 10 && losses.read().back() < 0.4 ? 0 : 1;
}
