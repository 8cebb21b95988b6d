// Products whose operands are views with NaN all around them.
#pragma once

#include <cmath>

#include "support/model.hpp"

enum class Orientation { plain, transposed, conjugated };

using Home = std::optional<cq::Placement>;  // nothing means borrowed

template <class T>
struct Guarded {
  // With a margin of 0 the view is its whole storage, aligned as kernels like it.
  Guarded(const Home& home, Index rows, Index cols, Orientation orientation, Index margin) {
    const bool flips = orientation != Orientation::plain;
    whole = Twin<T>::make(home, (flips ? cols : rows) + 3 * margin, (flips ? rows : cols) + 2 * margin, NAN);
    view = whole.block(margin, margin, flips ? cols : rows, flips ? rows : cols);
    if (flips) view = orientation == Orientation::transposed ? view.t() : view.h();
  }

  Twin<T> whole;
  Twin<T> view;
};

struct ProductCase {
  Index m;
  Index n;
  Index k;
  std::array<Home, 3> homes;
  std::array<Orientation, 3> orientations{};
  Value alpha = 1;
  Value beta = 0;  // with 0, c starts as NaN
  Index margin = 1;
};

// Returns nothing, or what differs from the exact product in c or in the NaN around it.
template <class In, class Out = In>
std::string run_guarded(const cq::Stream& stream, const ProductCase& test, Random& random) {
  const Guarded<In> a(test.homes[0], test.m, test.k, test.orientations[0], test.margin);
  const Guarded<In> b(test.homes[1], test.k, test.n, test.orientations[1], test.margin);
  const Guarded<Out> c(test.homes[2], test.m, test.n, test.orientations[2], test.margin);
  if (test.beta != 0.0) c.view.randomize(random);
  twin_gemm(stream, test.alpha, a.view.randomize(random), b.view.randomize(random), test.beta, c.view);
  const std::string problem = c.whole.mismatch();
  return problem.empty() ? ""
                         : std::to_string(test.m) + " x " + std::to_string(test.n) + " x " +
                               std::to_string(test.k) + ": " + problem;
}
