#include "support/guarded.hpp"

TEST_SUITE_BEGIN("library");

static_assert(std::is_convertible_v<cq::Vector<const float>, cq::Scalar<std::complex<float>>>);
static_assert(!std::is_convertible_v<cq::Vector<std::complex<float>>, cq::Scalar<float>>);
static_assert(!std::is_convertible_v<cq::Vector<double>, cq::Scalar<float>>);

TEST_CASE("indices are stored and copied with every bit") {
  const cq::Context& context = shared_context();
  const std::vector<Index> values{-1, 0, (Index{1} << 62) + 1, 7};
  for (const cq::Placement& placement : placements_of(context)) {
    const cq::Vector<Index> indices(placement, 8);
    indices.slice(0, 4).write(values);
    cq::copy(context, indices.slice(0, 4), indices.slice(7, 4, -1));
    CHECK(indices.slice(7, 4, -1).clone(context.device(0)).read() == values);
  }
}

TEST_CASE("gemm takes alpha and beta from vectors, in program order") {
  using Complex = std::complex<float>;
  const cq::Context& context = shared_context();
  const cq::Stream stream(context, {.split = cq::Split::always});
  Random random(40);
  for (const cq::Placement& placement : placements_of(context)) {
    const auto a = Twin<Complex>::make(placement, 20, 20).randomize(random);
    const auto c = Twin<Complex>::make(context.device(0), 20, 20, NAN);
    const auto poison = filled<Complex>(placement, 20, 20, NAN);
    const auto alpha = filled<Complex>(placement, 1, 1, {2, 1});
    const auto betas = filled(context.devices().back(), 2, 1, 3.0F).col(0);
    betas.slice(0, 1).write(std::vector{0.0F});
    cq::gemm(stream, alpha.h().col(0), a.matrix, a.matrix, betas.slice(0, 1), c.matrix);
    cq::gemm(stream, betas.slice(0, 1), poison, poison, betas.slice(1, 1), c.matrix);
    alpha.write(std::vector<Complex>{9});
    model_gemm({6, -3}, a.model, a.model, 0, c.model);
    CHECK(c.mismatch() == "");
    check_rejected({"gemm", "beta has 2 elements"},
                   [&] { cq::gemm(stream, 1, poison, poison, betas, c.matrix); });
    check_rejected({"gemm", "overlaps the input alpha"},
                   [&] { cq::gemm(stream, c.matrix.col(0).slice(0, 1), poison, poison, 0, c.matrix); });
  }
}

TEST_SUITE_END();
