// Work that must grow with the bytes and the panels, and no faster.
#include "strict.hpp"
#include "support/systems.hpp"

namespace {

Index commands_of(const cq::Context& context, const std::function<void()>& calls) {
  const auto count = [&] {
    context.wait();
    using enum strict::Call;
    return strict::calls(read) + strict::calls(write) + strict::calls(copy) + strict::calls(migrate) +
           strict::calls(launch);
  };
  const Index before = count();
  calls();
  return count() - before;
}

}  // namespace

TEST_SUITE_BEGIN("provoked");

TEST_CASE("between panels of rows and panels of columns, commands do not grow with the pairs") {
  constexpr Index n = 120;
  constexpr Index panels = n / 2;
  const cq::Context context({.devices = "pocl/2"});
  const cq::Placement columns = cq::spread(context, {.block = 2});
  Random random(95);
  const auto a = Twin<float>::make(columns, n, n).randomize(random);
  const auto b = Twin<float>::make(columns, n, n).randomize(random);
  CHECK(commands_of(context, [&] { cq::copy(context, a.matrix.t(), b.matrix); }) < 6 * panels);
  CHECK(b.matrix.read() == a.matrix.t().read());
  CHECK(commands_of(context, [&] { cq::axpy(context, -1, a.matrix.t(), b.matrix); }) < 6 * panels);
  CHECK(all_equal(b.matrix, 0));
  CHECK(commands_of(context, [&] { cq::copy(context, cq::Uplo::lower, a.matrix.t(), b.matrix); }) <
        6 * panels);
  CHECK(b.matrix.col(0).read() == a.matrix.row(0).read());

  const cq::Matrix<float> z(context.device(0), n, n);
  const std::vector<float> a_values = a.matrix.t().read();
  const std::vector<float> b_values = b.matrix.read();
  std::vector<float> products(a_values.size());
  std::ranges::transform(a_values, b_values, products.begin(), std::multiplies());
  CHECK(commands_of(context, [&] { cq::multiply(context, a.matrix.t(), b.matrix, z); }) < 12 * panels);
  CHECK(z.read() == products);
  CHECK(commands_of(context, [&] { cq::swap(context, a.matrix.t(), b.matrix); }) < 12 * panels);
  CHECK(a.matrix.t().read() == b_values);
  CHECK(b.matrix.read() == a_values);
  cq::swap(context, a.matrix.t(), b.matrix);

  CHECK(commands_of(context, [&] {
          a.matrix.migrate(cq::spread(context, {cq::Axis::rows, 2}));
        }) < 6 * panels);
  CHECK(a.mismatch() == "");
}

TEST_CASE("a device that the matrix nearly fills does not narrow the panels of the others") {
  constexpr Index n = 500;  // 1953 KiB
  Random random(96);
  const Arithmetic arithmetic = Arithmetic::of<double>();
  const Packed a = general_matrix(random, Kind::random, arithmetic, n, n);
  const Packed b = general_matrix(random, Kind::random, arithmetic, n, 1);
  const auto launches_with = [&](Index kibibytes) {
    const cq::Context context({.devices = "pocl/2", .memory_limit = kibibytes << 10});
    const auto left = placed<double>(context.device(0), a);
    const auto right = placed<double>(context.device(0), b);
    const Index before = strict::calls(strict::Call::launch);
    CHECK(solve_residual(a, packed(cq::least_squares(context, left, right)), b, arithmetic) <
          lapack_threshold);
    return strict::calls(strict::Call::launch) - before;
  };
  const Index with_room = launches_with(3072);
  for (const Index kibibytes : {2560, 2304, 2048}) CHECK(launches_with(kibibytes) < 2 * with_room);
}

TEST_SUITE_END();
