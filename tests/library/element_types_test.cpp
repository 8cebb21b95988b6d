// The topology runs take the float instance of each templated case. This case is no template, so they include
// it, and elements of the other sizes cross their routes too.
#include "support/guarded.hpp"

namespace {

// The operands pass through every placement, conjugated and transposed on the way.
template <class T>
void check_between_placements() {
  Random random(14);
  const cq::Stream stream(shared_context(), {.split = cq::Split::always, .tile = 24});
  const std::vector<cq::Placement> placements = placements_of(shared_context());
  std::vector<Home> homes(placements.begin(), placements.end());
  homes.emplace_back();
  for (std::size_t i = 0; i < homes.size(); i += static_cast<std::size_t>(full_or_light(1, 4))) {
    CAPTURE(i);
    const ProductCase test{.m = 41,
                           .n = 35,
                           .k = 29,
                           .homes = {homes[i], homes[(i + 1) % homes.size()], homes[(i + 3) % homes.size()]},
                           .orientations = {Orientation::conjugated, Orientation::plain,
                                            i % 2 == 0 ? Orientation::plain : Orientation::conjugated},
                           .alpha = {-2, 1},
                           .beta = {3, -1}};
    CHECK(run_guarded<T>(stream, test, random) == "");
  }
}

}  // namespace

TEST_CASE("elements of 2, 8 and 16 bytes move between all placements" * doctest::test_suite("library")) {
  check_between_placements<cq::half>();
  check_between_placements<std::complex<float>>();
  check_between_placements<std::complex<double>>();
}
