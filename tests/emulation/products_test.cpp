// Emulated products on every kind of operand, and what the library says of them. These run with
// CLQUILT_EMULATE=always.
#include <sstream>

#include "emulation/emulation.hpp"
#include "support/guarded.hpp"

namespace {

std::string plan_of(const cq::Stream& stream, const cq::Context& context, Index side, Index k) {
  const cq::Matrix<float> a(context.device(0), side, k), c(context.device(0), side, side);
  return (std::ostringstream() << cq::plan_gemm(stream, 1.0F, a, a.t(), 0.0F, c)).str();
}

}  // namespace

TEST_SUITE_BEGIN("emulation");

TEST_CASE_TEMPLATE("small integers stay exact, in every orientation and beside every edge", T,
                   EMULATED_TYPES) {
  Random random(75);
  const Home home = shared_context().device(0);
  const std::vector<std::array<Index, 3>> shapes{{2, 2, 512},   {15, 33, 513}, {17, 31, 767}, {65, 9, 640},
                                                 {127, 4, 575}, {129, 7, 577}, {7, 129, 769}, {5, 257, 512},
                                                 {9, 255, 515}, {64, 40, 1025}};
  const std::vector orientations{Orientation::plain, Orientation::transposed, Orientation::conjugated};
  for (std::size_t index = 0; index < shapes.size(); ++index) {
    const auto [m, n, k] = shapes[index];
    const ProductCase test{
        .m = m,
        .n = n,
        .k = k,
        .homes = {home, home, home},
        .orientations = {orientations[index % 3], orientations[index / 3 % 3], random.pick(orientations)},
        .alpha = {2, -1},
        .beta = index % 2 == 0 ? 0 : Value{-1, 3},
        .margin = random.between(0, 1)};
    const auto counts =
        counts_of([&] { CHECK(run_guarded<T>(stream_with(cq::Math::emulated), test, random) == ""); });
    CHECK(counts.emulated == m * n * k * (is_complex<T> ? 8 : 2));
  }
}

TEST_CASE("split and streamed products are emulated tile by tile") {
  Random random(76);
  const cq::Context& context = shared_context();
  const cq::Stream stream(context, {.split = cq::Split::always, .tile = 512, .math = cq::Math::emulated});
  const ProductCase test{.m = 40,
                         .n = 70,
                         .k = 1024,
                         .homes = {std::nullopt, cq::pinned(context), cq::spread(context)},
                         .beta = 1};
  const auto counts = counts_of([&] { CHECK(run_guarded<float>(stream, test, random) == ""); });
  CHECK(counts.emulated == 2 * 40 * 70 * 1024);
}

TEST_CASE_TEMPLATE("a triangular output and a batch are emulated", T, float, std::complex<double>) {
  constexpr Index n = 140, k = 512, count = 3, side = 6;
  const cq::Device device = shared_context().device(0);
  const cq::Stream stream = stream_with(cq::Math::emulated);
  for (const cq::Uplo uplo : {cq::Uplo::lower, cq::Uplo::upper}) {
    const auto c = filled<T>(device, n, n, 7);
    CHECK(counts_of([&] { cq::syrk(stream, uplo, 1, filled<T>(device, n, k, 1), 1, c); }).emulated > 0);
    std::vector<T> expected;
    for (Index i = 0; i < n * n; ++i)
      expected.push_back(i % n == i / n || (i % n > i / n) == (uplo == cq::Uplo::lower) ? T(k + 7) : T(7));
    CHECK(c.read() == expected);
  }

  Random random(77);
  const auto a = Twin<T>::make(device, side, count * k).randomize(random),
             b = Twin<T>::make(device, k, side).randomize(random);
  const auto c = Twin<T>::make(device, side, count * side);
  CHECK(counts_of([&] {
          cq::gemm(stream, cq::Batch<T>(a.matrix, count), cq::Batch<T>(b.matrix, 1),
                   cq::Batch<T>(c.matrix, count));
        }).emulated > 0);
  for (Index i = 0; i < count; ++i)
    model_gemm(1, a.model.block(0, i * k, side, k), b.model, 0, c.model.block(0, i * side, side, side));
  CHECK(c.mismatch() == "");
}

TEST_CASE("a solver's products are emulated through its stream") {
  // The halves of this matrix have a product of enough terms.
  constexpr Index n = 2200;
  const cq::Device device = shared_context().device(0);
  const auto l = filled(device, n, n, 1.0F), x = filled(device, n, 3, 1.0F);
  const cq::Stream stream = stream_with(cq::Math::emulated);
  const auto counts = counts_of([&] {
    cq::trmm(stream_with(cq::Math::full), cq::Side::left, cq::Uplo::lower, cq::Diag::unit, 1, l, x);
    cq::trsm(stream, cq::Side::left, cq::Uplo::lower, cq::Diag::unit, 1, l, x);
  });
  CHECK(counts.emulated + counts.no_gain > 0);
  CHECK(all_equal(x, 1.0F));
}

TEST_CASE_TEMPLATE("blocks keep to memory_limit and change no bit, and with less room the native kernel runs",
                   T, float, double) {
  Random random(78);
  ProductValues product = random_product<T>(random, Data::uniform, 300, 520, 512);
  product.a[299] = HUGE_VAL;
  const Outcome whole = multiply<T>(product);
  CHECK(whole.emulated_part == doctest::Approx(256.0 / 300));
  CHECK(difference(multiply<T>(product).c, whole.c) == "");

  // The scratch of a block of 256 x 256, which may take half of the room.
  const Index block = sizeof(T) == 4 ? 1'400'000 : 5'600'000,
              operands = (300 * 512 + 512 * 520 + 300 * 520) * Index{sizeof(T)};
  for (const Index room : {2 * block, block}) {
    const cq::Context context({.memory_limit = operands + room});
    const Outcome outcome = multiply<T>(product, cq::Math::emulated, context);
    CHECK(context.statistics().devices[0].peak_bytes <= operands + room);
    CHECK((outcome.counts.no_memory > 0) == (room == block));
    CHECK(difference(outcome.c, room == block ? multiply<T>(product, cq::Math::full, context).c : whole.c) ==
          "");
  }
}

TEST_CASE("CLQUILT_MATH serves the streams whose options name no mode, and the plan says what it does") {
  const auto emulates = [](const cq::Stream& stream, const cq::Context& context) {
    return plan_of(stream, context, 8, 512).find("    emulated where the guard allows\n") !=
           std::string::npos;
  };
  CHECK(plan_of(shared_context(), shared_context(), 8, 512).find("emulated") == std::string::npos);
  {
    const ScopedVariable math("CLQUILT_MATH", " Emulated");
    const cq::Context context;
    CHECK(emulates(context, context));
    CHECK(emulates(context.device(0), context));
    CHECK(emulates(cq::Stream(context, {.tile = 512}), context));
    CHECK(!emulates(stream_with(cq::Math::full, context), context));
    CHECK(plan_of(context, context, 1, 512).find("not emulated") != std::string::npos);
    CHECK(plan_of(context, context, 8, 511).find("not emulated: it would gain nothing") != std::string::npos);
  }
  const ScopedVariable math("CLQUILT_MATH", "fast");
  check_rejected({"CLQUILT_MATH", "fast", "full, tf32, emulated"}, [] { cq::Context(); });
}

TEST_CASE("unless it is forced, a product that would not gain runs natively") {
  const ScopedVariable emulate("CLQUILT_EMULATE", "auto");
  const cq::Context context;
  Random random(79);
  ProductValues product = random_product<float>(random, Data::uniform, 20, 30, 600);
  const Outcome outcome = multiply<float>(product, cq::Math::emulated, context);
  CHECK(outcome.counts.no_gain == 2 * 20 * 30 * 600);
  CHECK(outcome.c == multiply<float>(product, cq::Math::full, context).c);
}

TEST_CASE("with no room even for the trial of its kernels, a product runs natively") {
  const cq::Context context({.memory_limit = 100'000});
  Random random(82);
  ProductValues product = random_product<float>(random, Data::uniform, 2, 2, 512);
  CHECK(multiply<float>(product, cq::Math::emulated, context).counts.no_memory == 2 * 2 * 2 * 512);
}

TEST_SUITE_END();
