#include "storage/window.hpp"

#include <algorithm>
#include <set>

#include "support/rig.hpp"

using namespace clquilt::detail;

namespace {

constexpr Index side = 12;

Window random_window(Random& random) {
  while (true) {
    Window window{.origin = {random.between(0, side - 1), random.between(0, side - 1)},
                  .rows = random.between(1, 7),
                  .cols = random.between(1, 7)};
    if (random.coin()) {
      const auto step = random.pick<Index>({-3, -1, 1, 2, 5});
      window.down = random.pick<Cell>({{step, 0}, {0, step}, {step, step}});
      window.cols = 1;
    }
    if (random.coin()) window = {window.origin, window.across, window.down, window.cols, window.rows};
    if (Rect{{0, side}, {0, side}}.contains(bounds(window))) return window;
  }
}

std::set<Index> addresses(const Window& window, Index base, Index ld) {
  std::set<Index> result;
  for (Index row = 0; row < window.rows; ++row) {
    for (Index col = 0; col < window.cols; ++col) {
      result.insert(base + window.origin.row + row * window.down.row + col * window.across.row +
                    (window.origin.col + row * window.down.col + col * window.across.col) * ld);
    }
  }
  return result;
}

}  // namespace

TEST_SUITE_BEGIN("pure");

TEST_CASE("overlap is exact, also between different leading dimensions") {
  Random random(110);
  int disagreements = 0;
  for (int round = 0; round < 20000; ++round) {
    const Window first = random_window(random);
    const Window second = random_window(random);
    const Index base = random.between(0, 20);
    const Index ld = random.between(side, side + 3);
    const std::set<Index> taken = addresses(first, 0, side);
    const bool expected =
        std::ranges::any_of(addresses(second, base, ld), [&](Index at) { return taken.contains(at); });
    if (overlaps(footprint(first, 0, side, 4), footprint(second, 4 * base, ld, 4)) != expected)
      ++disagreements;
  }
  CHECK(disagreements == 0);
}

TEST_CASE("clip and subtract divide a window between them") {
  Random random(111);
  for (int round = 0; round < 3000; ++round) {
    const Window window = random_window(random);
    const Rect cells = bounds(random_window(random));
    std::set<Index> inside;
    std::set<Index> outside;
    for (const Index at : addresses(window, 0, side)) {
      (cells.contains({{at % side, at % side + 1}, {at / side, at / side + 1}}) ? inside : outside)
          .insert(at);
    }
    std::set<Index> rest;
    for (const Window& part : subtract(window, cells)) rest.merge(addresses(part, 0, side));
    REQUIRE(addresses(subwindow(window, clip(window, cells)), 0, side) == inside);
    REQUIRE(rest == outside);
  }
}

TEST_SUITE_END();
