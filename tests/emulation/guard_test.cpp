// The guard of emulated products. These run with CLQUILT_EMULATE=always.
#include <cmath>

#include "emulation/emulation.hpp"

namespace {

Value& a_of(ProductValues& product, Index row, Index term) {
  return product.a[static_cast<std::size_t>(row + term * product.m)];
}
Value& b_of(ProductValues& product, Index term, Index col) {
  return product.b[static_cast<std::size_t>(term + col * product.k)];
}

enum class Trap {
  opposite_grades,
  scattered_exponents,
  huge_element,
  equal_errors,
  cancellation,
  sparsity,
  count
};

// Gives uniform data a range of `bits` binary orders, in a way that fixed point finds hard.
void set_trap(ProductValues& product, Trap trap, int bits, Random& random) {
  const Index k = product.k, special = random.between(0, k - 1), kept = random.between(2, 200);
  const auto changed = [&](Value x, Index term, bool in_a) -> Value {
    const auto down = [&](Index orders) { return std::ldexp(1.0, -static_cast<int>(orders)); };
    switch (trap) {
      case Trap::opposite_grades:
        return x * down((in_a ? term : k - term) * bits / k);
      case Trap::huge_element:
        return (term == special) == in_a ? x : x * down(bits);
      case Trap::equal_errors:  // every small term is rounded the same way, so the errors add up
        return (term == special) == in_a ? 1 : (in_a ? 1.4999 : 0.3) * down(bits);
      case Trap::sparsity:
        return random.between(0, kept) == 0 ? x * down(random.between(0, bits)) : 0;
      default:
        return x * down(random.between(0, bits));
    }
  };
  for (Index term = 0; term < k; ++term) {
    const bool cancels = trap == Trap::cancellation && term % 2 == 1;
    for (Index row = 0; row < product.m; ++row)
      a_of(product, row, term) =
          cancels ? a_of(product, row, term - 1) : changed(a_of(product, row, term), term, true);
    for (Index col = 0; col < product.n; ++col)
      b_of(product, term, col) =
          cancels ? -b_of(product, term - 1, col) * 1.000001 : changed(b_of(product, term, col), term, false);
  }
}

template <class T>
inline constexpr bool has_doubles = unit_roundoff<T> < 1e-10;

}  // namespace

TEST_SUITE_BEGIN("emulation");

TEST_CASE_TEMPLATE("a random search finds no element beyond the error bound", T, EMULATED_TYPES) {
  Random random(71);
  int emulated = 0, refused = 0;
  for (int trial = 0; trial < full_or_light(180, 24); ++trial) {
    const auto trap = static_cast<Trap>(trial % static_cast<int>(Trap::count));
    // Most ranges lie near the one where the guard starts to refuse.
    const auto bits = static_cast<int>(random.between(0, random.coin() ? (has_doubles<T> ? 28 : 40) : 48));
    CAPTURE(trial);
    CAPTURE(bits);
    ProductValues product =
        random_product<T>(random, random.coin() ? Data::uniform : Data::positive, random.between(2, 5),
                          random.between(2, 5), random.between(512, 760));
    set_trap(product, trap, bits, random);
    if (trial % 5 == 0) {
      product.alpha = {random.real(), random.real()};
      product.beta = std::ldexp(random.real(), -bits);
      product.c = random_data(random, Data::uniform, product.m, product.n, is_complex<T>);
    }
    const Outcome outcome = multiply<T>(product);
    CHECK(largest_relative_error(product, outcome.c) <=
          static_cast<double>(product.k + 2) * unit_roundoff<T>);
    emulated += outcome.emulated_part == 1 ? 1 : 0;
    refused += outcome.counts.unproven > 0 ? 1 : 0;
  }
  CHECK(emulated > full_or_light(45, 4));
  CHECK(refused > full_or_light(15, 1));
}

TEST_CASE_TEMPLATE("ordinary data is emulated, with an error of a few roundoffs", T, EMULATED_TYPES) {
  Random random(72);
  for (const Data data : {Data::uniform, Data::positive, Data::log_normal, Data::scaled_rows}) {
    CAPTURE(data);
    ProductValues product = random_product<T>(random, data, 33, 35, 1100);
    const Outcome outcome = multiply<T>(product);
    CHECK(outcome.emulated_part == 1);
    // A plain sum of this length reaches 20 on positive and on log-normal data.
    CHECK(largest_relative_error(product, outcome.c) <= 16 * unit_roundoff<T>);
  }
}

TEST_CASE_TEMPLATE("triangular operands are emulated, though their products have sums of one term", T,
                   EMULATED_TYPES) {
  Random random(73);
  ProductValues product = random_product<T>(random, Data::triangular, 140, 150, 520);
  product.alpha = {0.5, 1};
  product.beta = 1e-3;
  product.c = random_data(random, Data::uniform, product.m, product.n, is_complex<T>);
  const Outcome outcome = multiply<T>(product);
  CHECK(outcome.emulated_part == 1);
  CHECK(largest_relative_error(product, outcome.c) <= 6 * unit_roundoff<T>);
}

TEST_CASE_TEMPLATE("a product with the identity is exact, whatever the range of the other operand", T,
                   EMULATED_TYPES) {
  Random random(81);
  ProductValues product = random_product<T>(random, Data::uniform, 3, 140, 512);
  set_trap(product, Trap::scattered_exponents, 60, random);
  for (Index i = 0; i < product.k * product.n; ++i)
    b_of(product, i % product.k, i / product.k) = i % (product.k + 1) == 0 ? 1 : 0;
  const Outcome outcome = multiply<T>(product);
  CHECK(outcome.emulated_part == 1);
  product.a.resize(outcome.c.size());
  CHECK(difference(outcome.c, product.a) == "");
}

TEST_CASE_TEMPLATE("graded data goes to the native kernel, in the squares that it reaches", T,
                   EMULATED_TYPES) {
  Random random(74);
  ProductValues product = random_product<T>(random, Data::uniform, 130, 132, 512);
  for (Index term = 0; term < product.k; ++term) {
    const double grade = std::ldexp(1.0, static_cast<int>(term * 60 / product.k));
    a_of(product, 129, term) /= grade;
    b_of(product, term, 5) *= grade;
  }
  product.beta = 2;
  product.c = random_data(random, Data::uniform, product.m, product.n, is_complex<T>);
  const Outcome outcome = multiply<T>(product);
  CHECK(outcome.counts.unproven == 2 * 128 * 512 * (is_complex<T> ? 8 : 2));
  CHECK(outcome.emulated_part == doctest::Approx(1 - 2.0 * 128 / (130 * 132)));
  CHECK(largest_relative_error(product, outcome.c) <= 16 * unit_roundoff<T>);
}

TEST_CASE_TEMPLATE("Inf, NaN, subnormals and values near overflow give the native product", T,
                   EMULATED_TYPES) {
  using Limits = std::numeric_limits<decltype(std::abs(T()))>;
  const double huge = Limits::max(), root = std::sqrt(huge), tiny = Limits::denorm_min();
  // Whether a complex sum that overflows ends as Inf or as NaN depends on the order of its terms.
  const auto settled = [](std::vector<Value> values) {
    for (Value& x : values) x = is_complex<T> && !std::isfinite(std::abs(x)) ? NAN : x;
    return values;
  };
  const auto check = [&](double one_of_a, double rest_of_a, double all_of_b) {
    CAPTURE(one_of_a);
    CAPTURE(all_of_b);
    constexpr Index side = 3, k = 512;
    ProductValues product{side, side, k, std::vector<Value>(side * k, rest_of_a),
                          std::vector<Value>(k * side, all_of_b)};
    a_of(product, 1, 300) = one_of_a;
    Outcome outcome = multiply<T>(product);
    CHECK(difference(settled(outcome.c), settled(multiply<T>(product, cq::Math::full).c)) == "");
    return outcome;
  };
  for (const double special : {HUGE_VAL, -HUGE_VAL, double{NAN}, huge / 2}) {
    CHECK(check(special, 1, 1).counts.out_of_range > 0);
    check(special, 0, 0);
    check(1, 1, special);
  }
  const double half_root = std::ldexp(1.0, std::ilogb(root));
  CHECK(check(half_root, half_root, half_root).counts.out_of_range > 0);  // the sums overflow
  CHECK(check(1 / half_root, 1 / half_root, 0x1p-8 / half_root).counts.out_of_range >
        0);  // the terms are subnormal
  CHECK(check(3 * tiny, tiny, 1).counts.out_of_range > 0);
  CHECK(check(3 * tiny, 0, 1024).counts.out_of_range > 0);
  CHECK(check(tiny, 1, 1).emulated_part == 1);
  CHECK(check(1, 0, 1).emulated_part == 1);  // with rows of zeros
  CHECK(check(1, 1, 0).emulated_part == 1);
}

TEST_CASE("an infinite alpha gives the native product") {
  ProductValues product{2, 2, 512, std::vector<Value>(1024), std::vector<Value>(1024, 1), HUGE_VAL};
  product.a[0] = product.a[1] = 1;
  const Outcome outcome = multiply<float>(product);
  CHECK(outcome.counts.out_of_range == 2 * 2 * 2 * 512);
  CHECK(difference(outcome.c, multiply<float>(product, cq::Math::full).c) == "");
}

TEST_CASE_TEMPLATE("a long sum is cut, so that no integer overflows", T, float, double) {
  // Equal terms have equal residues, whose squares only add up.
  const double element = has_doubles<T> ? 1 + 0x1p-43 : 1;
  for (const Index k : {Index{16385}, full_or_light(140000, 16386)}) {
    const std::vector<Value> values(static_cast<std::size_t>(2 * k), element);
    ProductValues product{2, 2, k, values, values};
    const Outcome outcome = multiply<T>(product);
    CHECK(outcome.emulated_part == 1);
    const double exact = static_cast<double>(k) * (2 * element - 1);
    for (const Value result : outcome.c) CHECK(std::abs(result - exact) <= 8 * unit_roundoff<T> * exact);
  }
}

TEST_SUITE_END();
