// The memory that eigh and svd take, and what they do when it is short.
#include "support/spectra.hpp"

namespace {

constexpr Index double_bytes = sizeof(double);

}  // namespace

TEST_SUITE_BEGIN("provoked");

// Panels take a fixed number of columns, so smaller matrices exceed these bounds.
TEST_CASE("the workspace is at most 5 n² for eigh, and 8 m n for svd") {
  constexpr Index size = 512;
  constexpr Index square = size * size * double_bytes;
  const auto peak_of = [](Index rows, Index cols, const auto& decompose) {
    const cq::Context context;
    const cq::Matrix<double> a(context.device(0), rows, cols);
    cq::fill(context, 1, a.diagonal());
    decompose(context, a);
    return context.statistics().devices.front().peak_bytes;
  };
  const auto eigh = [](const cq::Context& on, const auto& a) { return cq::eigh(on, cq::Uplo::lower, a); };
  const auto generalized = [](const cq::Context& on, const auto& a) {
    return cq::eigh(on, cq::Uplo::lower, a, a);
  };
  const auto svd = [](const cq::Context& on, const auto& a) { return cq::svd(on, a); };
  // The input and the results come first in each sum.
  CHECK(peak_of(size, size, eigh) <= (2 + 5) * square);
  CHECK(peak_of(size, size, generalized) <= (2 + 5) * square);
  CHECK(peak_of(size, size, svd) <= (3 + 8) * square);
  CHECK(peak_of(16 * size, size / 16, svd) <= (2 + 8) * square);
}

TEST_CASE("a decomposition that does not fit the devices together is refused at once") {
  const cq::Context context({.devices = "0,0", .memory_limit = 1 << 20});
  std::vector<double> values(Index{400} * 400, 1);
  const cq::Matrix<double> a = cq::borrow(values.data(), 400, 400);
  const auto check_refused = [](std::string_view words, const std::function<void()>& action) {
    check_error(cq::ErrorKind::out_of_memory, {words, "bytes", "free together"}, action);
  };
  check_refused("eigh: its results and workspace need 4160000",
                [&] { return cq::eigh(context, cq::Uplo::lower, a); });
  check_refused("svd", [&] { return cq::svd(context, a); });
  check_refused("pinv", [&] { return cq::pinv(context, a); });
  check_refused("minimum_norm", [&] { return cq::minimum_norm(context, a, a.col(0)); });
  CHECK(context.statistics().launches == 0);
  CHECK(all_equal(a, 1));
  // The bytes of this one need more than 32 bits. It is never read.
  check_refused("need 27917287424",
                [&] { return cq::eigh(context, cq::Uplo::lower, cq::borrow(values.data(), 32768, 32768)); });
}

TEST_CASE("eigh and svd use several devices for a matrix that fits none") {
  if (is_light()) return;
  constexpr Index size = 400;
  const Index limit = size * size * double_bytes * 3 / 2;
  const cq::Context context({.devices = "0,0,0,0", .memory_limit = limit});
  Random random(16);
  const Packed a = hermitian_matrix<double>(random, SpectrumKind::random, size);
  for (const cq::Placement& placement : {cq::spread(context), cq::pinned(context)}) {
    const cq::Matrix<double> matrix = placed<double>(placement, a);
    check_decomposition(a, cq::eigh(context, cq::Uplo::upper, matrix));
    check_decomposition(a, cq::svd(context, matrix));
  }
  for (const cq::DeviceStatistics& device : context.statistics().devices) CHECK(device.peak_bytes <= limit);
}

TEST_CASE("minimum_norm takes more right sides than the device holds") {
  constexpr Index count = 100000;
  const cq::Context context({.devices = "0", .memory_limit = 1 << 20});
  std::vector<float> a(4, 1);
  std::vector<float> b(4 * count, 3);
  const auto [x, rank] =
      cq::minimum_norm(context, cq::borrow(a.data(), 4, 1), cq::borrow(b.data(), 4, count));
  CHECK(deviation(widen(x.read()), std::vector<Value>(count, 3), 1e-5) == "");
}

TEST_SUITE_END();
