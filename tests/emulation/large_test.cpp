// Emulation where it gains, on tensor cores.
#include "emulation/emulation.hpp"

TEST_SUITE_BEGIN("gpu-emulation");

TEST_CASE_TEMPLATE("large products of ordinary data are emulated, with an error of a few roundoffs", T,
                   EMULATED_TYPES) {
  Random random(80);
  for (const Data data :
       {Data::uniform, Data::positive, Data::log_normal, Data::scaled_rows, Data::triangular}) {
    CAPTURE(data);
    // More tiles than compute units, so that work-groups take several.
    ProductValues product =
        random_product<T>(random, data, 2201, 1700, data == Data::triangular ? 2201 : 1100);
    product.beta = data == Data::uniform ? 0.5 : 0;
    if (product.beta != 0.0) product.c = random_data(random, data, product.m, product.n, is_complex<T>);
    const Outcome outcome = multiply<T>(product);
    CHECK(outcome.emulated_part == 1);
    CHECK(largest_relative_error(product, outcome.c, 53) <= 16 * unit_roundoff<T>);
    if (data == Data::uniform) CHECK(bool{multiply<T>(product).c == outcome.c});
  }
}

TEST_CASE("unforced, a large float product and Cholesky are emulated, also from host memory") {
  const ScopedVariable emulate("CLQUILT_EMULATE", "auto");
  const cq::Context context;
  const cq::Stream stream = stream_with(cq::Math::emulated, context);
  constexpr Index n = 8192;
  for (const cq::Placement& home : {cq::Placement(context.device(0)), cq::pinned(context)}) {
    const auto ones = filled(home, n, n, 1.0F), c = filled(home, n, n, 3.0F);
    const auto counts = counts_of([&] { cq::gemm(stream, 1, ones, ones, 1, c); }, context);
    CHECK(counts.emulated > 1.8 * n * n * n);
    CHECK(all_equal(c, n + 3));
  }
  // The product of a triangle of ones with its transpose.
  const cq::Matrix<float> l(context.device(0), n, n), a(context.device(0), n, n);
  cq::copy(stream, cq::Uplo::lower, filled(context.device(0), n, n, 1.0F), l);
  cq::syrk(stream, cq::Uplo::lower, 1, l, 0, a);
  CHECK(counts_of([&] { cq::potrf(stream, cq::Uplo::lower, a); }, context).emulated > 0);
  CHECK(bool{a.read() == l.read()});
}

TEST_SUITE_END();
