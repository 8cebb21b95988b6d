#include "support/oracle.hpp"

TEST_SUITE_BEGIN("library");

TEST_CASE_TEMPLATE("kernels: gemv, ger and gerc match OpenBLAS", T, BLAS_TYPES) {
  for (Index seed = 0; seed < full_or_light(15, 4); ++seed) {
    CAPTURE(seed);
    Draw<T> draw(seed);
    // Some have several splits, or several runs of rows.
    const Index far = full_or_light(9001, 200);
    const Index rows = seed % 6 == 3 ? far : draw.random.between(0, full_or_light(150, 20));
    const Index cols =
        seed % 6 == 0 ? far : draw.random.between(1, seed % 6 == 3 ? 9 : full_or_light(150, 20));
    auto a = draw.matrix(cols == far ? rows % 9 : rows, cols);
    auto x = draw.vector(a.cols);
    auto y = draw.vector(a.rows);
    const Value alpha = draw.factor();
    const Value beta = draw.factor();
    if (beta == 0.0) cq::fill(draw.stream, NAN, y.vector());
    cq::gemv(draw.stream, narrow<T>(alpha), a.matrix(), x.vector(), narrow<T>(beta), y.vector());
    openblas("cblas_zgemv", cblas::column_major, cblas::plain, a.rows, a.cols, &alpha, a.data(), a.ld(),
             x.data(), 1, &beta, y.data(), 1);
    CHECK(draw.mismatch(y, cols) == "");
    auto z = draw.vector(a.rows);
    cq::ger(draw.stream, narrow<T>(alpha), z.vector(), x.vector(), a.matrix());
    openblas("cblas_zgeru", cblas::column_major, a.rows, a.cols, &alpha, z.data(), 1, x.data(), 1, a.data(),
             a.ld());
    cq::gerc(draw.stream, narrow<T>(beta), z.vector(), x.vector(), a.matrix());
    openblas("cblas_zgerc", cblas::column_major, a.rows, a.cols, &beta, z.data(), 1, x.data(), 1, a.data(),
             a.ld());
    CHECK(draw.mismatch(a, 2) == "");
  }
}

TEST_CASE_TEMPLATE("the symmetric and Hermitian routines on vectors match OpenBLAS", T, BLAS_TYPES) {
  for (Index seed = 0; seed < full_or_light(9, 2); ++seed) {
    CAPTURE(seed);
    Draw<T> draw(seed);
    const Index size = draw.random.between(1, 70);
    auto a = draw.triangle(size);
    auto x = draw.vector(size);
    auto y = draw.vector(size);
    const int n = a.rows;
    const int uplo = cblas::code(draw.uplo);
    const Value alpha = draw.number();
    const Value beta = draw.factor();
    const Value one = 1;
    // BLAS has the complex symmetric routines only for matrices.
    cq::syr(draw.stream, draw.uplo, narrow<T>(alpha), x.vector(), a.matrix());
    openblas("cblas_zsyrk", cblas::column_major, uplo, cblas::plain, n, 1, &alpha, x.data(), n, &one,
             a.data(), n);
    cq::syr2(draw.stream, draw.uplo, narrow<T>(alpha), x.vector(), y.vector(), a.matrix());
    openblas("cblas_zsyr2k", cblas::column_major, uplo, cblas::plain, n, 1, &alpha, x.data(), n, y.data(), n,
             &one, a.data(), n);
    auto z = draw.vector(size);
    cq::symv(draw.stream, draw.uplo, narrow<T>(alpha), a.matrix(), x.vector(), narrow<T>(beta), z.vector());
    openblas("cblas_zsymm", cblas::column_major, cblas::code(cq::Side::left), uplo, n, 1, &alpha, a.data(), n,
             x.data(), n, &beta, z.data(), n);
    cq::hemv(draw.stream, draw.uplo, narrow<T>(beta), a.matrix(), y.vector(), narrow<T>(alpha), z.vector());
    openblas("cblas_zhemv", cblas::column_major, uplo, n, &beta, a.data(), n, y.data(), 1, &alpha, z.data(),
             1);
    CHECK(draw.mismatch(z, 2 * size) == "");
    cq::her(draw.stream, draw.uplo, alpha.real(), x.vector(), a.matrix());
    openblas("cblas_zher", cblas::column_major, uplo, n, alpha.real(), x.data(), 1, a.data(), n);
    cq::her2(draw.stream, draw.uplo, narrow<T>(alpha), x.vector(), y.vector(), a.matrix());
    openblas("cblas_zher2", cblas::column_major, uplo, n, &alpha, x.data(), 1, y.data(), 1, a.data(), n);
    CHECK(draw.mismatch(a, 6) == "");
  }
}

TEST_CASE_TEMPLATE("trmv and trsv match OpenBLAS", T, BLAS_TYPES) {
  for (Index seed = 0; seed < full_or_light(9, 2); ++seed) {
    CAPTURE(seed);
    Draw<T> draw(seed);
    auto a = draw.triangle(draw.random.between(1, 100), draw.diag);
    for (const bool solves : {false, true}) {
      auto x = draw.vector(a.rows);
      (solves ? cq::trsv<T, T> : cq::trmv<T, T>)(draw.stream, draw.uplo, draw.diag, a.matrix(), x.vector());
      openblas(solves ? "cblas_ztrsv" : "cblas_ztrmv", cblas::column_major, cblas::code(draw.uplo),
               cblas::plain, cblas::code(draw.diag), a.rows, a.data(), a.rows, x.data(), 1);
      CHECK(draw.mismatch(x, 4) == "");
    }
  }
}

TEST_CASE_TEMPLATE("gemv of ones into NaN gives k, and moves no matrix that is spread", T, float,
                   std::complex<double>) {
  const cq::Context& context = shared_context();
  const cq::Stream stream(context, {.split = cq::Split::always, .reproducible = true});
  for (const Index size : {Index{32}, Index{33}, full_or_light(1200, 34)}) {
    for (const cq::Axis axis : {cq::Axis::rows, cq::Axis::columns}) {
      const auto a = filled(cq::spread(context, {.axis = axis, .block = size / 6}), size, size, T(1));
      const auto x = filled(context.device(0), size, 1, T(1));
      const auto y = filled(context.device(0), size, 1, T(NAN));
      const cq::Statistics before = context.statistics();
      cq::gemv(stream, 1, a, x.col(0), 0, y.col(0));
      stream.wait();
      const cq::Statistics after = context.statistics();
      const Index moved =
          after.migrated_bytes + after.staged_bytes - before.migrated_bytes - before.staged_bytes;
      if (size > 1000 && has_equal_devices(context)) CHECK(moved < 8 * size * static_cast<Index>(sizeof(T)));
      CHECK(all_equal(y, T(static_cast<float>(size))));
    }
  }
}

TEST_SUITE_END();
