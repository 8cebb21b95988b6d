// Batches: their storage, failing members, empty sizes, bad arguments, and who computes.
#include <algorithm>

#include "support/systems.hpp"

namespace {

template <class T>
cq::Batch<T> batch_of(const cq::Placement& placement, Index rows, Index cols, const std::vector<T>& values) {
  cq::Batch<T> batch(placement, rows, cols, std::ssize(values) / (rows * cols));
  batch.write(values);
  return batch;
}

template <class T>
std::vector<T> repeated(const std::vector<T>& values, Index times) {
  std::vector<T> all;
  while (times-- > 0) all.insert(all.end(), values.begin(), values.end());
  return all;
}

}  // namespace

TEST_SUITE_BEGIN("library");

TEST_CASE("a batch reads and writes its members in any view, and leaves the gaps alone") {
  using T = std::complex<float>;
  for (const cq::Placement& placement : placements_of(shared_context())) {
    const cq::Batch<T> batch(placement, 3, 4, 5);
    CHECK(batch.read() == std::vector<T>(60));
    CHECK(batch[4].placement() == placement);
    for (const cq::Batch<T>& view :
         {batch, batch.t(), batch.h(), batch.block(1, 1, 2, 2), batch.block(0, 1, 3, 2).h()}) {
      batch.write(std::vector<T>(60, -1));
      std::vector<T> values;
      while (std::ssize(values) < view.rows() * view.cols() * 5) values.emplace_back(values.size(), 1);
      view.write(values);
      CHECK(view.read() == values);
      CHECK(view[4].read() == std::vector(values.end() - view[4].size(), values.end()));
      CHECK(std::ranges::count(batch.read(), T(-1)) == 60 - std::ssize(values));
    }
  }
}

TEST_CASE_TEMPLATE("a batch of one matrix multiplies every member", T, float, cq::half) {
  for (const cq::Placement& placement : placements_of(shared_context())) {
    const cq::Stream stream(shared_context(), {.split = cq::Split::always});
    // The swap of two halves, and members of the numbers 0 to 4.
    constexpr Index size = 16;
    std::vector<T> swap(size * size);
    std::vector<T> values;
    std::vector<T> by_rows;
    std::vector<T> by_cols;
    for (Index index = 0; index < size * size * 9; ++index) {
      if (index < size) swap[static_cast<std::size_t>(index * size + (index ^ 8))] = 1;
      values.push_back(static_cast<float>(index % 5));
      by_rows.push_back(static_cast<float>((index ^ 8) % 5));
      by_cols.push_back(static_cast<float>((index ^ 8 * size) % 5));
    }
    const cq::Batch<T> one = batch_of(placement, size, size, swap);
    const cq::Batch<T> many = batch_of(placement, size, size, values);
    const cq::Batch<T> c(placement, size, size, 9);
    cq::gemm(stream, one, many, c);
    CHECK(widen(c.read()) == widen(by_rows));
    cq::gemm(stream, many, one.t(), c);
    CHECK(widen(c.read()) == widen(by_cols));
  }
}

TEST_CASE_TEMPLATE("kernels: a failing member harms no other", T, float, std::complex<double>) {
  const cq::Device device = shared_context().device(0);
  const std::vector<T> unit{1, 0, 0, 0, 1, 0, 0, 0, 1};
  std::vector<T> values{1, 0, 0, 0, 1, 0, 0, 0, 0};
  values.insert(values.end(), unit.begin(), unit.end());
  values.insert(values.end(), {4, 0, 0, 0, 1,        NAN, 0, NAN, 1, 1, 0, 0, 0, -1,
                               0, 0, 0, 1, INFINITY, 0,   0, 0,   0, 0, 0, 0, 1});
  values = repeated(values, 2);
  const cq::Vector<Index> info(device, 10);
  const cq::Matrix<Index> pivots(device, 3, 10);
  const auto check_good_members = [&](const cq::Batch<T>& result) {
    CHECK(result[1].read() == unit);
    CHECK(result[6].read() == unit);
  };

  const cq::Batch<T> a = batch_of(device, 3, 3, values);
  check_good_members(cq::inverse(device, a, info));
  CHECK(info.read() == repeated<Index>({3, 0, 2, 0, 1}, 2));
  cq::getrf(device, a, pivots, info);
  CHECK(info.read() == repeated<Index>({3, 0, 2, 0, 1}, 2));
  check_good_members(a);
  CHECK(a[0].read() ==
        std::vector<T>(values.begin(), values.begin() + 9));  // after a 0 the factors are complete
  CHECK(pivots.block(0, 0, 3, 2).read() == repeated<Index>({0, 1, 2}, 2));

  a.write(values);
  cq::potrf(device, cq::Uplo::lower, a, info);
  CHECK(info.read() == repeated<Index>({3, 0, 3, 2, 1}, 2));
  check_good_members(a);
  CHECK(a[2].read().front() == T(2));
}

TEST_CASE("the first failing column of a member is found in any panel, and thrown with its member") {
  const cq::Context& context = shared_context();
  const Index size = full_or_light(70, 8);
  const cq::Batch<float> a(context.device(0), size, size, 3);
  const auto restore = [&] {
    a.write(repeated(narrow<float>(identity(size).values), 3));
    cq::fill(context, 0, a[1].diagonal().slice(size - 2, 2));
    cq::fill(context, 0, a[2].diagonal().slice(1, 2, size - 2));
  };
  const std::vector<Index> expected{0, size - 1, 2};
  const cq::Vector<Index> info(context.device(0), 3);
  const cq::Matrix<Index> pivots(context.device(0), size, 3);
  restore();
  cq::potrf(context, cq::Uplo::upper, a, info);
  CHECK(info.read() == expected);
  restore();
  cq::getrf(context, a, pivots, info);
  CHECK(info.read() == expected);

  const std::string column = "column " + std::to_string(size - 2);
  restore();
  check_error(cq::ErrorKind::numerical, {"getrf", "matrix 1", "singular", column},
              [&] { cq::getrf(context, a, pivots); });
  const cq::Batch<float> b(context.device(0), size, 1, 3);
  CHECK(error_of([&] { std::ignore = cq::solve(context, a, b); }).value().index() == 1);
  std::ignore = cq::solve(context, cq::Batch(a[2], 1), b, info);
  CHECK(info.read() == std::vector<Index>(3, 2));
  check_error(cq::ErrorKind::numerical, {"potrf", "matrix 1", "not positive definite", column},
              [&] { cq::potrf(context, cq::Uplo::lower, a); });
}

TEST_CASE("pivoting in a batch takes the first of equal candidates, and divides exactly") {
  const cq::Device device = shared_context().device(0);
  // After the first exchange, rows 1 and 2 tie, and the last two are equal.
  const cq::Batch<float> a = batch_of<float>(device, 4, 2, {0, 0, 49, 49, 2, -2, 0, 0});
  const cq::Matrix<Index> pivots(device, 2, 1);
  cq::getrf(device, a, pivots);
  CHECK(pivots.read() == std::vector<Index>{2, 1});
  CHECK(a.read() == std::vector<float>{49, 0, 0, 1, 0, -2, -1, 0});
}

TEST_CASE_TEMPLATE("a complex quotient in a batch overflows only if its value does", T,
                   std::complex<double>) {
  const cq::Device device = shared_context().device(0);
  constexpr auto huge = std::numeric_limits<typename T::value_type>::max() / 4 * 3;
  const cq::Batch<T> a = batch_of<T>(device, 1, 1, {{1, 1}, {huge, huge}, {0, 2}});
  const std::vector<T> x = cq::solve(device, a, batch_of<T>(device, 1, 1, {1, huge, {1, 1}})).read();
  for (const T& element : x) CHECK(std::abs(element - T(0.5, -0.5)) < 1e-6);
}

TEST_CASE("one right side serves every matrix, and the result is placed like the whole batch") {
  const cq::Context& context = shared_context();
  const cq::Batch<const float> a = batch_of<float>(cq::pinned(context), 1, 1, {1, 2, 4});
  const cq::Batch<float> x = cq::solve(context, a, batch_of<float>(context.device(0), 1, 2, {8, 4}));
  CHECK(x.read() == std::vector<float>{8, 4, 4, 2, 2, 1});
  CHECK(x[0].placement() == cq::pinned(context));
}

TEST_CASE("empty batches are legal") {
  const cq::Context& context = shared_context();
  const cq::Device device = context.device(0);
  const cq::Batch<float> none(device, 3, 3, 0);
  const cq::Batch<float> one = batch_of<float>(device, 3, 3, std::vector<float>(9, 1));
  cq::potrf(context, cq::Uplo::lower, none);
  cq::getrf(context, none, cq::Matrix<Index>(device, 3, 0), cq::Vector<Index>(device, 0));
  cq::potrs(context, cq::Uplo::lower, one, none);
  cq::gemm(context, one, none, none);
  const cq::Batch<float> inverses = cq::inverse(context, none);
  CHECK(std::tuple(inverses.rows(), inverses.cols(), inverses.count()) == std::tuple(3, 3, 0));
  CHECK(inverses.read().empty());
  CHECK(cq::inverse(context, cq::Batch<float>()).count() == 0);

  const cq::Batch<float> points(device, 0, 0, 2);
  const cq::Vector<Index> info(device, 2);
  const auto check_info = [&](const std::function<void()>& call, Index expected) {
    info.write(std::vector<Index>{-1, -1});
    call();
    CHECK(info.read() == std::vector(2, expected));
  };
  check_info([&] { cq::potrf(context, cq::Uplo::lower, points, info); }, 0);
  check_info(
      [&] { cq::getrf(context, cq::Batch<float>(device, 0, 99, 2), cq::Matrix<Index>(device, 0, 2), info); },
      0);
  check_info(
      [&] { cq::getrf(context, cq::Batch<float>(device, 5, 0, 2), cq::Matrix<Index>(device, 0, 2), info); },
      0);
  check_info([&] { std::ignore = cq::inverse(context, points, info); }, 0);
  check_info([&] { std::ignore = cq::solve(context, one, cq::Batch<float>(device, 3, 0, 2), info); }, 2);
}

TEST_CASE("trsm on batches with alpha = 0 reads neither operand") {
  const cq::Device device = shared_context().device(0);
  const cq::Batch<float> a = batch_of<float>(device, 1, 1, {NAN, 0});
  const cq::Batch<float> b = batch_of<float>(device, 1, 1, {1, NAN});
  cq::trsm(device, cq::Side::left, cq::Uplo::lower, cq::Diag::non_unit, 0, a, b);
  CHECK(b.read() == std::vector<float>{0, 0});
}

TEST_CASE("bad batches are refused by name, and nothing is written") {
  const cq::Context& context = shared_context();
  const cq::Device device = context.device(0);
  const std::vector<float> values(36, 4);
  const cq::Batch<float> a = batch_of(device, 3, 3, values);
  const cq::Batch<float> b(device, 3, 2, 4);
  const cq::Batch<float> two(device, 3, 3, 2);
  const cq::Batch<float> one(device, 3, 3, 1);
  const cq::Matrix<Index> pivots(device, 3, 4);
  constexpr cq::Uplo lower = cq::Uplo::lower;

  check_rejected({"Batch", "-2 matrices", "negative"}, [&] { cq::Batch<float>(device, 3, 3, -2); });
  check_error(cq::ErrorKind::out_of_memory, {"Batch", "limit"},
              [&] { cq::Batch<float>(device, 1, Index{1} << 40, Index{1} << 40); });
  check_rejected({"write", "4 matrices of 3 x 3", "35"}, [&] { a.t().write(std::vector<float>(35)); });
  check_rejected({"potrf", "3 x 2", "square"}, [&] { cq::potrf(context, lower, b); });
  check_rejected({"inverse", "3 x 2", "square"}, [&] { std::ignore = cq::inverse(context, b); });
  check_rejected({"potrf", "info has 1 ", "4 matrices"},
                 [&] { cq::potrf(context, lower, a, cq::Vector<Index>(device, 1)); });
  check_rejected({"getrf", "pivots is 4 x 3", "must be 3 x 4"}, [&] { cq::getrf(context, a, pivots.t()); });
  check_rejected({"getrf", "overlaps"}, [&] { cq::getrf(context, a, pivots, pivots.row(0)); });
  check_rejected({"getrs", "pivots is 3 x 4", "must be 3 x 1"}, [&] { cq::getrs(context, one, pivots, b); });
  check_rejected({"potrs", "2 and 4 matrices"}, [&] { cq::potrs(context, lower, two, a); });
  check_rejected({"potrs", "4 and 1 matrices"}, [&] { cq::potrs(context, lower, a, one); });
  check_rejected({"potrs", "overlaps"}, [&] { cq::potrs(context, lower, cq::Batch(a[3], 1), a); });
  check_rejected({"gemm", "4, 4 and 1 matrices"}, [&] { cq::gemm(context, a, a, one); });
  check_rejected({"solve", "2 and 4 matrices"}, [&] { std::ignore = cq::solve(context, two, b); });
  check_rejected({"solve", "b has 2 rows"}, [&] { std::ignore = cq::solve(context, a, b.t()); });
  check_rejected({"trsm", "must be 2 x 2"},
                 [&] { cq::trsm(context, cq::Side::right, lower, cq::Diag::unit, 1, a, b); });
  CHECK(a.read() == values);

  std::vector<float> mine(8);
  const cq::Batch<float> borrowed(cq::borrow(mine.data(), 2, 4), 2);
  check_rejected({"read", "overlaps"}, [&] { borrowed.t().read(mine); });
}

TEST_CASE("kernels: a pivot that is no row fails a batch's getrs") {
  const cq::Context& context = shared_context();
  const cq::Batch<float> a = batch_of(context.device(0), 2, 2, repeated<float>({1, 0, 0, 1}, 3));
  for (const cq::Placement& placement : {cq::Placement(context.device(0)), cq::pinned(context)}) {
    for (const Index wrong : {-1, 2}) {
      const cq::Stream stream(context);
      const cq::Batch<float> b(context.device(0), 2, 1, 3);
      const cq::Matrix<Index> pivots(placement, 2, 3);
      pivots.write(std::vector<Index>{0, 1, 0, 1, 0, wrong});
      cq::getrs(stream, a, pivots, b);
      check_rejected({"getrs", "pivots(1, 2) is " + std::to_string(wrong)}, [&] { stream.wait(); });
      check_rejected({"no valid result"}, [&] { b.read(); });
    }
  }
}

TEST_CASE("each device factors the members that it holds, or its part of those on the host") {
  const cq::Context& context = shared_context();
  const Index count = 12 * std::ssize(context.devices());
  const auto check_all_work = [&](const cq::Placement& placement, cq::Split split) {
    const cq::Batch<float> a =
        batch_of(placement, 1, 1, std::vector<float>(static_cast<std::size_t>(count), 4));
    const cq::Batch<float> b = batch_of(placement, 1, 1, a.read());
    const cq::Statistics before = context.statistics();
    cq::potrs(cq::Stream(context, {.split = split}), cq::Uplo::lower, a, b);
    CHECK(b.read() == std::vector<float>(static_cast<std::size_t>(count), 0.25F));
    const cq::Statistics after = context.statistics();
    for (std::size_t device = 0; device < after.devices.size(); ++device)
      CHECK(after.devices[device].launches > before.devices[device].launches);
    return after.migrated_bytes + after.staged_bytes - before.migrated_bytes - before.staged_bytes;
  };
  CHECK(check_all_work(cq::spread(context), cq::Split::automatic) == 0);
  CHECK(check_all_work(cq::pinned(context), cq::Split::always) == 0);
  check_all_work(context.device(0), cq::Split::always);
}

TEST_CASE("a batch reports its progress") {
  std::vector<double> fractions;
  const cq::Batch<float> a = batch_of(shared_context().device(0), 1, 1, std::vector<float>(64, 4));
  cq::potrf(cq::Stream(shared_context(),
                       {.progress = [&](const cq::Progress& now) { fractions.push_back(now.fraction); }}),
            cq::Uplo::lower, a);
  CHECK(a.read() == std::vector<float>(64, 2));
  REQUIRE(!fractions.empty());
  CHECK(fractions.back() == 1);
}

TEST_SUITE_END();
