// QR of matrices whose whole columns do not fit on a device.
#include "support/systems.hpp"

TEST_SUITE_BEGIN("library");

TEST_CASE_TEMPLATE("a tall matrix is factored by blocks of rows", T, float, std::complex<double>) {
  const Arithmetic arithmetic = Arithmetic::of<T>();
  // The blocks have up to 16 columns and 128 rows. So the first case has several panels, and in the second
  // even the stack of the blocks' triangles is cut into blocks.
  const Index limit = 65536 * sizeof(T);
  const cq::Context context({.memory_limit = limit});
  Random random(15);
  for (const auto& [rows, cols, kind] :
       {std::tuple(Index{531}, Index{19}, Kind::graded),
        std::tuple(full_or_light(1153, 650), Index{16}, Kind::ill_conditioned)}) {
    const Packed a = rounded_to<T>(general_matrix(random, kind, arithmetic, rows, cols));
    CAPTURE(a.rows);
    const auto is_small = [&](const Packed& error, double scale) {
      return scaled_residual(error, a.cols, scale, arithmetic) < lapack_threshold;
    };
    const auto factors = placed<T>(cq::pinned(context), a);
    const cq::Vector<T> tau(context.device(0), cols);
    cq::geqrf(context, factors, tau);
    const Packed r = triangle_of(packed(factors), cq::Uplo::upper);
    if (rows < 1000) CHECK(is_small(q_by_lapack(packed(factors), widen(tau.read())) * r - a, one_norm(a)));

    const auto product = placed<T>(cq::pinned(context), r);
    cq::ormqr(context, cq::Side::left, factors, tau, product);
    CHECK(is_small(packed(product) - a, one_norm(a)));
    cq::ormqr(context, cq::Side::right, factors, tau, product.h());
    CHECK(is_small(packed(product) - r, one_norm(a)));

    cq::orgqr(context, factors, tau);
    const Packed q = packed(factors);
    CHECK(is_small(q * corner_of(r, cols, cols) - a, one_norm(a)));
    CHECK(is_small(adjoint(q) * q - identity(cols), 1));
  }
  for (const cq::DeviceStatistics& device : context.statistics().devices) CHECK(device.peak_bytes <= limit);
}

TEST_CASE("least squares takes columns that are each larger than a device") {
  const Arithmetic arithmetic = Arithmetic::of<float>();
  const Index limit = full_or_light(256, 64) * 1024;
  const cq::Context context({.memory_limit = limit});
  Random random(16);
  const Packed a = rounded_to<float>(general_matrix(random, Kind::random, arithmetic, limit / 4 + 1, 2));
  const Packed b = rounded_to<float>(general_matrix(random, Kind::random, arithmetic, a.rows, 1));
  const auto x = cq::least_squares(context, placed<float>(cq::pinned(context), a),
                                   placed<float>(cq::pinned(context), b));
  CHECK(one_norm(packed(x) - least_squares_by_lapack(a, b)) < lapack_threshold * arithmetic.roundoff);
  for (const cq::DeviceStatistics& device : context.statistics().devices) CHECK(device.peak_bytes <= limit);
}

TEST_SUITE_END();
