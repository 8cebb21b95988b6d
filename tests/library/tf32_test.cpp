// The tests in gemm_test.cpp have inputs that fit TF32, so they pass whether or not it is used.
#include <cstdlib>

#include "runtime/discovery.hpp"
#include "support/guarded.hpp"
#include "support/systems.hpp"

namespace {

bool multiplies_in_tf32(const cq::Device& device) {
  const char* const kernels = std::getenv("CLQUILT_KERNELS");
  if (kernels != nullptr && std::string_view(kernels) == "portable") return false;
  const cq::detail::DeviceProperties properties =
      cq::detail::describe_device(device.native_device()).properties;
  return properties.compute_capability >= 80;
}

}  // namespace

TEST_SUITE_BEGIN("library");

TEST_CASE("tf32 drops the low bits of a on compute capability 8.0 and later, and nothing else does") {
  // TF32 makes this 1, whether it rounds or truncates. Float holds any sum of up to 4,095 of them exactly.
  constexpr float element = 1 + 0x1p-12F;
  const cq::Device device = shared_context().device(0);
  const Index size = full_or_light(136, 40);
  const auto operand = [&](Index rows, Index cols, bool is_transposed, Index offset, float value) {
    if (is_transposed) std::swap(rows, cols);
    const auto block = filled(device, rows + offset, cols, value).block(offset, 0, rows, cols);
    return is_transposed ? block.t() : block;
  };
  for (const cq::Math math : {cq::Math::full, cq::Math::tf32}) {
    CAPTURE(math);
    const cq::Stream stream(shared_context(), {.devices = {device}, .math = math});
    const float term = math == cq::Math::tf32 && multiplies_in_tf32(device) ? 1 : element;
    // Each orientation, aligned or not, with a sum that is short or long enough to be split.
    for (unsigned variant = 0; variant < 16; ++variant) {
      CAPTURE(variant);
      const Index offset = (variant & 4U) != 0 ? 1 : 0;
      const Index k = (variant & 8U) != 0 ? full_or_light(4000, 64) : 48;
      const cq::Matrix<float> c(device, size, size);
      cq::gemm(stream, operand(size, k, (variant & 1U) != 0, offset, element),
               operand(k, size, (variant & 2U) != 0, offset, 1), c);
      CHECK(all_equal(c, static_cast<float>(k) * term));
    }

    // Operands on the host reach the device in tiles.
    const cq::Placement host = cq::pinned(shared_context());
    const cq::Matrix<float> on_host(host, size, size);
    cq::gemm(stream, filled(host, size, size, element), filled(host, size, size, 1.0F), on_host);
    CHECK(all_equal(on_host, static_cast<float>(size) * term));

    constexpr Index count = 3;
    const cq::Matrix<float> c(device, size, count * size);
    cq::gemm(stream, 1, cq::Batch<float>(filled(device, size, count * size, element), count),
             cq::Batch<float>(filled(device, size, count * size, 1.0F), count), 0,
             cq::Batch<float>(c, count));
    CHECK(all_equal(c, static_cast<float>(size) * term));
  }
}

TEST_CASE("tf32 does not reach triangular solves, factorizations or solvers") {
  constexpr Index n = 300;
  const cq::Context& context = shared_context();
  const cq::Device device = context.device(0);
  Random random(33);
  const auto a = placed<float>(
      device, positive_definite_matrix(random, Kind::random, Arithmetic::of<float>(), full_or_light(n, 9)));
  const auto results = [&](cq::Math math) {
    const cq::Stream stream(context, {.devices = {device}, .math = math, .reproducible = true});
    const cq::Matrix<float> b = a.clone(device);
    cq::trsm(stream, cq::Side::left, cq::Uplo::lower, cq::Diag::non_unit, 1, a, b);
    return std::vector{b.read(), cq::solve(stream, a, b).read(),
                       cq::solve_positive_definite(stream, a, b).read(),
                       cq::least_squares(stream, a, b).read()};
  };
  CHECK(results(cq::Math::tf32) == results(cq::Math::full));
}

TEST_SUITE_END();
