#include <sys/mman.h>
#include <unistd.h>

#include <future>

#include "support/oracle.hpp"

namespace {

// The first cases are large enough to be halved, twice on a CPU.
Index order_for(Index seed, Random& random, Index large) {
  return seed < 3 ? full_or_light(large, 40) + random.between(1, 9) : random.between(0, 70);
}

}  // namespace

TEST_SUITE_BEGIN("library");

TEST_CASE_TEMPLATE("symm and hemm match OpenBLAS", T, BLAS_TYPES) {
  for (Index seed = 0; seed < full_or_light(10, 2); ++seed) {
    CAPTURE(seed);
    Draw<T> draw(seed);
    auto a = draw.triangle(order_for(seed, draw.random, 260));
    const Index other = draw.random.between(1, 20);
    auto b = draw.side == cq::Side::left ? draw.matrix(a.rows, other) : draw.matrix(other, a.rows);
    for (const bool is_hermitian : {false, true}) {
      auto c = draw.matrix(b.rows, b.cols);
      const Value alpha = draw.factor();
      const Value beta = draw.factor();
      if (beta == 0.0) cq::fill(draw.stream, NAN, c.matrix());
      (is_hermitian ? cq::hemm<T, T, T> : cq::symm<T, T, T>)(draw.stream, draw.side, draw.uplo,
                                                             narrow<T>(alpha), a.matrix(), b.matrix(),
                                                             narrow<T>(beta), c.matrix());
      openblas(is_hermitian ? "cblas_zhemm" : "cblas_zsymm", cblas::column_major, cblas::code(draw.side),
               cblas::code(draw.uplo), c.rows, c.cols, &alpha, a.data(), a.ld(), b.data(), b.ld(), &beta,
               c.data(), c.ld());
      CHECK(draw.mismatch(c, 4) == "");
    }
  }
}

TEST_CASE_TEMPLATE("the rank-k updates match OpenBLAS", T, BLAS_TYPES) {
  for (Index seed = 0; seed < full_or_light(10, 2); ++seed) {
    CAPTURE(seed);
    Draw<T> draw(seed);
    auto c = draw.triangle(order_for(seed, draw.random, 135));
    auto a = draw.matrix(c.rows, draw.random.between(0, 12));
    auto b = draw.matrix(a.rows, a.cols);
    const Value alpha = draw.number();
    const Value beta = draw.factor();
    const auto expect = [&](const char* name, auto... arguments) {
      openblas(name, cblas::column_major, cblas::code(draw.uplo), cblas::plain, a.rows, a.cols, arguments...,
               c.data(), c.ld());
      CHECK_MESSAGE(draw.mismatch(c, 8 * a.cols) == "", name);
    };
    cq::syrk(draw.stream, draw.uplo, narrow<T>(alpha), a.matrix(), narrow<T>(beta), c.matrix());
    expect("cblas_zsyrk", &alpha, a.data(), a.ld(), &beta);
    cq::syr2k(draw.stream, draw.uplo, narrow<T>(beta), a.matrix(), b.matrix(), narrow<T>(alpha), c.matrix());
    expect("cblas_zsyr2k", &beta, a.data(), a.ld(), b.data(), b.ld(), &alpha);
    cq::herk(draw.stream, draw.uplo, alpha.real(), a.matrix(), 0.5, c.matrix());
    expect("cblas_zherk", alpha.real(), a.data(), a.ld(), 0.5);
    cq::her2k(draw.stream, draw.uplo, narrow<T>(alpha), a.matrix(), b.matrix(), beta.real(), c.matrix());
    expect("cblas_zher2k", &alpha, a.data(), a.ld(), b.data(), b.ld(), beta.real());
  }
}

TEST_CASE_TEMPLATE("kernels: trmm and trsm match OpenBLAS", T, BLAS_TYPES) {
  for (Index seed = 0; seed < full_or_light(14, 2); ++seed) {
    CAPTURE(seed);
    Draw<T> draw(seed);
    auto a = draw.triangle(order_for(seed, draw.random, 128), draw.diag);
    const Index other = draw.random.between(1, full_or_light(70, 9));
    for (const bool solves : {false, true}) {
      auto b = draw.side == cq::Side::left ? draw.matrix(a.rows, other) : draw.matrix(other, a.rows);
      const Value alpha = draw.factor();
      const auto factor = filled(shared_context().devices().back(), 1, 1, narrow<T>(alpha));
      if (alpha == 0.0) cq::fill(draw.stream, NAN, b.matrix());
      (solves ? cq::trsm<T, T> : cq::trmm<T, T>)(draw.stream, draw.side, draw.uplo, draw.diag,
                                                 seed % 2 == 0 ? cq::Scalar<T>(narrow<T>(alpha))
                                                               : factor.col(0),
                                                 a.matrix(), b.matrix());
      openblas(solves ? "cblas_ztrsm" : "cblas_ztrmm", cblas::column_major, cblas::code(draw.side),
               cblas::code(draw.uplo), cblas::plain, cblas::code(draw.diag), b.rows, b.cols, &alpha, a.data(),
               a.ld(), b.data(), b.ld());
      CHECK(draw.mismatch(b, 4) == "");
    }
  }
}

TEST_CASE("the unused triangle of host memory is never touched") {
  // Each column's diagonal element starts a page, and the page before that one may not be accessed.
  const Index page = sysconf(_SC_PAGESIZE) / 8;
  const Index size = full_or_light(300, 40);
  const Index ld = 2 * page - 1;
  const auto bytes = static_cast<std::size_t>(2 * page * (size + 1) * 8);
  auto* const memory =
      static_cast<double*>(mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  for (Index col = 0; col < size; ++col)
    REQUIRE(mprotect(memory + 2 * page * col, static_cast<std::size_t>(page * 8), PROT_READ | PROT_WRITE) ==
            0);
  const auto c = cq::borrow(memory, size, size, {.ld = ld});
  for (const Index limit : {Index{0}, Index{1} << 20}) {
    const cq::Context context({.memory_limit = limit});
    const auto ones = filled(cq::pinned(context), size, 3, 1.0);
    cq::syrk(context, cq::Uplo::lower, 1, ones, 0, c);
    cq::syr(context, cq::Uplo::lower, -2, ones.col(0), c);
    const cq::Matrix<double> sums(context.device(0), size, 3);
    cq::symm(context, cq::Side::left, cq::Uplo::upper, 1, c.t(), ones, 0, sums);
    CHECK(all_equal(sums, static_cast<double>(size)));
    cq::trmm(context, cq::Side::left, cq::Uplo::lower, cq::Diag::non_unit, 1, c, ones);
    CHECK(ones.row(size - 1).read() == std::vector<double>(3, static_cast<double>(size)));
  }
  munmap(memory, bytes);
}

TEST_CASE("the smallest triangles shrink to fit a memory limit") {
  using Complex = std::complex<double>;
  const cq::Context context({.memory_limit = 256 << 10});
  const auto a = filled(cq::pinned(context), 130, 130, Complex(1));
  const auto b = filled(cq::pinned(context), 130, 2, Complex(1));
  cq::trmm(context, cq::Side::left, cq::Uplo::lower, cq::Diag::non_unit, 1, a, b);
  CHECK(b.row(129).read() == std::vector<Complex>(2, 130));
  cq::trsm(context, cq::Side::left, cq::Uplo::lower, cq::Diag::non_unit, 1, a, b);
  CHECK(all_equal(b, Complex(1)));
}

TEST_CASE("a routine of many steps is one call to its callback, and to other threads") {
  const cq::Context& context = shared_context();
  constexpr Index size = 300;  // halved twice on a GPU too
  const auto a = filled(context.device(0), size, size, 1.0F);
  const auto b = filled(context.device(0), size, 2, 1.0F);
  std::vector<double> fractions;
  const auto record = [&](const cq::Progress& progress) {
    fractions.push_back(progress.routine == "trmm" ? progress.fraction : NAN);
  };
  cq::trmm(cq::Stream(context, {.progress = record}), cq::Side::left, cq::Uplo::lower, cq::Diag::unit, 1, a,
           b);
  CHECK(fractions.size() > 1);
  CHECK(std::ranges::adjacent_find(fractions, std::greater_equal()) == fractions.end());
  CHECK(fractions.back() == 1);

  const std::vector<float> counted = b.read();
  const std::vector<float> ones(counted.size(), 1);
  auto writer = std::async(std::launch::async, [&] {
    for (Index round = 0; round < full_or_light(10, 2); ++round) {
      cq::trsm(context, cq::Side::left, cq::Uplo::lower, cq::Diag::unit, 1, a, b);
      cq::trmm(context, cq::Side::left, cq::Uplo::lower, cq::Diag::unit, 1, a, b);
    }
  });
  while (writer.wait_for(std::chrono::seconds(0)) != std::future_status::ready) {
    const std::vector<float> seen = b.read();
    REQUIRE((seen == counted || seen == ones));
  }
  writer.get();
}

TEST_CASE("the routines of many steps check everything before the first") {
  const cq::Context& context = shared_context();
  const auto a = filled(context.device(0), 40, 40, 1.0F);
  const auto b = filled(context.device(0), 40, 3, 2.0F);
  constexpr auto lower = cq::Uplo::lower;
  check_rejected({"trsm", "a is 40 x 40", "on the right of b (40 x 3)", "3 x 3"},
                 [&] { cq::trsm(context, cq::Side::right, lower, cq::Diag::unit, 3, a, b); });
  check_rejected({"symv", "x is 3 x 1, but y is 40 x 1"},
                 [&] { cq::symv(context, lower, 1, a, b.row(0), 0, b.col(1)); });
  check_rejected({"syrk", "c is 40 x 3", "must be 40 x 40"}, [&] { cq::syrk(context, lower, 1, a, 0, b); });
  check_rejected({"syr2", "overlaps the input y"},
                 [&] { cq::syr2(context, lower, 1, b.col(0), a.col(0), a); });
  check_rejected({"gemv", "rows of x"}, [&] { cq::gemv(context, 1, a, b.row(0), 0, b.col(1)); });
  {
    const auto mapping = a.block(39, 39, 1, 1).map();
    check_rejected({"trmm", "mapped"},
                   [&] { cq::trmm(context, cq::Side::left, lower, cq::Diag::non_unit, 3, a, b); });
  }
  CHECK(all_equal(a, 1));
  CHECK(all_equal(b, 2));
}

TEST_SUITE_END();
