#include <algorithm>
#include <numeric>

#include "support/guarded.hpp"

TEST_SUITE_BEGIN("library");

static_assert(!std::is_assignable_v<cq::Matrix<float>, cq::Matrix<float>>,
              "a temporary view must not rebind");
static_assert(!std::is_assignable_v<cq::Vector<float>, cq::Vector<float>>);
static_assert(std::is_convertible_v<cq::Matrix<float>, cq::Matrix<const float>>);
static_assert(!std::is_constructible_v<cq::Matrix<float>, cq::Matrix<const float>>);

TEST_CASE("new storage reads as zeros, also around a part that was written") {
  for (const cq::Placement& placement : placements_of(shared_context())) {
    CHECK(all_equal(cq::Matrix<double>(placement, 31, 45), 0));
    const auto twin = Twin<cq::half>::make(placement, 31, 45);
    twin.block(3, 4, 2, 2).write({1, 2, 3, 4});
    CHECK(twin.mismatch() == "");
    CHECK(twin.matrix.placement() == placement);
  }
}

TEST_CASE("a kernel that is the first to use new storage leaves zeros wherever it does not write") {
  const cq::Device device = shared_context().device(0);
  const auto ones = filled(device, 2, 2, 1.0F);
  using Matrix = cq::Matrix<float>;
  const auto after = [&](const std::function<void(const Matrix&)>& write) {
    const Matrix c(device, 2, 2);
    write(c);
    return c.read();
  };
  using Values = std::vector<float>;
  CHECK(after([&](const Matrix& c) { cq::gemm(device, ones, ones, c.t()); }) == Values{2, 2, 2, 2});
  CHECK(after([&](const Matrix& c) { cq::gemm(device, 1, ones, ones, 5, c); }) == Values{2, 2, 2, 2});
  CHECK(after([&](const Matrix& c) { cq::syrk(device, cq::Uplo::lower, 1, ones, 0, c); }) ==
        Values{2, 2, 0, 2});
  CHECK(after([&](const Matrix& c) { cq::fill(device, 3, c.diagonal()); }) == Values{3, 0, 0, 3});
  CHECK(after([&](const Matrix& c) { cq::multiply(device, c, ones, c); }) == Values{0, 0, 0, 0});
  CHECK(after([&](const Matrix& c) { cq::evaluate(device, c.array() + 1, c); }) == Values{1, 1, 1, 1});
}

TEST_CASE("rows 1 to 99 of a matrix of ones read as ones") {
  for (const cq::Placement& placement : placements_of(shared_context())) {
    CHECK(all_equal(filled(placement, 100, 100, 1.0F).block(1, 0, 99, 100), 1));
  }
}

TEST_CASE_TEMPLATE("kernels: views read, write, clone and copy in their own shape", T, float,
                   std::complex<float>, std::complex<double>, cq::half) {
  Random random(20);
  const std::vector<cq::Placement> placements = placements_of(shared_context());
  for (const cq::Placement& placement : placements) {
    const auto twin = Twin<T>::make(placement, 37, 41).randomize(random);
    for (const Twin<T>& view :
         {twin.t(), twin.h(), twin.block(5, 7, 32, 34), twin.h().block(40, 0, 1, 37), twin.diagonal(),
          twin.block(1, 0, 36, 41).diagonal().slice(35, 12, -3), twin.t().slice(2, 8, 5)}) {
      CHECK(view.mismatch() == "");
      view.randomize(random);
      CHECK(twin.mismatch() == "");
      CHECK(view.matrix.clone(random.pick(placements)).read() == view.matrix.read());
      const auto source = Twin<T>::make(random.coin() ? placement : random.pick(placements),
                                        view.matrix.cols(), view.matrix.rows());
      cq::copy(shared_context(), source.randomize(random).h().matrix, view.matrix);
      view.model.assign(source.model.h().values());
      CHECK(twin.mismatch() == "");
    }
  }
}

TEST_CASE("a transfer larger than the staging memory arrives whole") {
  const cq::Context& context = shared_context();
  const Index rows = full_or_light(3001, 1101);
  const Index cols = full_or_light(2503, 503);
  std::vector<double> values(static_cast<std::size_t>(rows * cols));
  std::iota(values.begin(), values.end(), 0);
  const cq::Matrix<double> matrix(context.device(0), cols, rows);
  matrix.t().write(values);
  CHECK(matrix.clone(context.devices().back()).t().clone(cq::pinned(context)).read() == values);
}

TEST_CASE("migrate moves the storage for every handle, in program order") {
  const cq::Context& context = shared_context();
  Random random(21);
  const auto a = Twin<double>::make(context.device(0), 40, 40).randomize(random);
  const auto c = Twin<double>::make(context.device(0), 40, 40);
  const cq::Vector<double> row = c.matrix.row(3);
  for (const cq::Placement& placement : placements_of(context)) {
    twin_gemm(context, 1, a, a, 1, c);
    row.migrate(placement);
    CHECK(c.matrix.placement() == placement);
  }
  CHECK(c.mismatch() == "");
  CHECK(a.matrix.placement() == cq::Placement(context.device(0)));
}

TEST_CASE("a mapping shows the elements, writes them back, and keeps overlapping calls out") {
  const cq::Context& context = shared_context();
  for (const cq::Placement& placement : placements_of(context)) {
    const auto matrix = filled(placement, 6, 30, 1.0);
    const auto left = matrix.block(0, 0, 6, 6);
    const cq::Matrix<double> product(context.devices().back(), 6, 6);
    cq::gemm(context, left, left, product);  // leaves a replica that the mapping must outdate
    {
      const cq::Mapping<double> mapping = left.map();
      CHECK(std::accumulate(mapping.begin(), mapping.end(), 0.0) == 36);
      mapping(2, 3) = 5;
      check_rejected({"gemm", "mapped"}, [&] { cq::gemm(context, left, left, product); });
      check_rejected({"read", "mapped"}, [&] { matrix.row(0).read(); });
      check_rejected({"map", "mapped"}, [&] { std::ignore = matrix.map(); });
      check_rejected({"migrate", "mapped"}, [&] { matrix.migrate(cq::pinned(context)); });
      CHECK(all_equal(matrix.block(0, 6, 6, 24), 1));
    }
    CHECK(cq::Matrix<const double>(matrix).t().map()(3, 2) == 5);
    cq::gemm(context, left, left, product);
    CHECK(product.read()[2] == 10);
  }
}

TEST_CASE("borrowed memory is finished with on return, and never cached") {
  std::vector<float> a{1, 2, 3, 4, 5, 6};
  const std::vector<float> b{1, 0, 0, 1, 1, 1};
  std::vector<float> c(4, NAN);
  const auto view = cq::borrow(a.data(), 2, 3, {.layout = cq::Layout::row_major});
  cq::gemm(shared_context(), view, cq::borrow(b.data(), 3, 2), cq::borrow(c.data(), 2, 2));
  CHECK(c == std::vector<float>{1, 4, 6, 15});
  a[0] = 11;
  cq::gemm(shared_context(), view, cq::borrow(b.data(), 3, 2), cq::borrow(c.data(), 2, 2));
  CHECK(c == std::vector<float>{11, 4, 16, 15});
  CHECK(view.read() == std::vector<float>{11, 4, 2, 5, 3, 6});
  CHECK(cq::borrow(a).map().data() == a.data());
  CHECK(view.placement().kind() == cq::PlacementKind::borrowed);
}

TEST_CASE("a second product moves no input bytes, until an input changes") {
  const cq::Context& context = shared_context();
  const auto a = filled(cq::pinned(context), 50, 50, 1.0);
  const cq::Matrix<double> c(context.device(0), 50, 50);
  const auto uploaded_by_product = [&] {
    const Index before = context.statistics().uploaded_bytes;
    cq::gemm(context.device(0), a, a, c);
    context.wait();
    return context.statistics().uploaded_bytes - before;
  };
  CHECK(uploaded_by_product() == 50 * 50 * 8);
  CHECK(uploaded_by_product() == 0);
  a.block(0, 0, 1, 1).write(std::vector{2.0});
  CHECK(uploaded_by_product() == 50 * 50 * 8);
  CHECK(c.read()[0] == 53);
}

TEST_CASE("empty handles are valid") {
  const cq::Context& context = shared_context();
  for (const cq::Placement& placement : placements_of(context)) {
    const cq::Matrix<float> empty(placement, 0, 5);
    CHECK(empty.cols() == 5);
    CHECK(empty.t().read().empty());
    CHECK(empty.map().size() == 0);
    CHECK(empty.clone(placement).cols() == 5);
    empty.migrate(context.device(0));
    cq::gemm(context, empty, cq::Matrix<float>(placement, 5, 3), cq::Matrix<float>(placement, 0, 3));
  }
  cq::gemm(context, cq::Matrix<float>(), cq::Matrix<float>(), cq::Matrix<float>());
  CHECK(cq::dot(context, cq::Vector<double>(), cq::Vector<double>()) == 0);
  CHECK(cq::Vector<float>().as_matrix().rows() == 0);
}

TEST_CASE_TEMPLATE("kernels: dot is exact at any length, stride and placement", T, ALL_TYPES) {
  Random random(22);
  const std::vector<cq::Placement> placements = placements_of(shared_context());
  for (const Index size : {Index{1}, Index{255}, Index{257}, Index{1025}, full_or_light(100003, 3001)}) {
    const auto place = [&] {
      return size > 2000 ? random.pick<cq::Placement>({placements[0], placements[2], placements[6]})
                         : random.pick(placements);
    };
    const auto x = Twin<T>::make(place(), 1, size).randomize(random).h();
    const auto y = Twin<T>::make(place(), 2 * size, 1)
                       .randomize(random)
                       .slice(2 * size - 1, size, random.pick<Index>({-1, -2}));
    for (const Twin<T>& other : {x, y}) {
      const Model expected(1, 1, 0);
      model_gemm(1, x.model.t(), other.model, 0, expected);
      CHECK(Value(cq::dot(shared_context(), x.matrix.col(0), other.matrix.col(0))) == expected.get(0, 0));
    }
  }
}

TEST_CASE("a float dot on pinned memory keeps counting past 2^24") {
  const Index size = full_or_light((Index{1} << 24) + 4098, 4098);
  const cq::Vector<float> ones(cq::pinned(shared_context()), size);
  std::ranges::fill(ones.map(), 1.0F);
  CHECK(cq::dot(shared_context(), ones, ones) == static_cast<float>(size));
}

TEST_CASE("a handle outlives its context") {
  const auto matrix = [] {
    const cq::Context context;
    const auto ones = filled(cq::spread(context), 20, 20, 1.0F);
    cq::Matrix<float> product(context.device(0), 20, 20);
    cq::gemm(context, ones, ones, product);
    return product;
  }();
  CHECK(all_equal(matrix, 20));
}

TEST_CASE("a product larger than the memory limit stays within it") {
  constexpr Index limit = 512 << 10;
  const cq::Context context({.memory_limit = limit});
  Random random(23);
  const Index n = full_or_light(300, 150);
  CHECK(run_guarded<double>(context, {n, n, n, {cq::pinned(context), {}, {}}, {}, 1, 2}, random) == "");
  for (const cq::DeviceStatistics& device : context.statistics().devices) CHECK(device.peak_bytes <= limit);
}

TEST_CASE("a vector of 2^31 + 5 floats has the right sums and indices" * doctest::test_suite("large")) {
  const cq::Context& context = shared_context();
  constexpr Index size = (Index{1} << 31) + 5;
  const cq::Vector<float> x(context.device(0), size);
  const std::vector<float> ones(std::size_t{1} << 24, 1);
  for (Index start = 0; start + std::ssize(ones) <= size; start += std::ssize(ones))
    x.slice(start, std::ssize(ones)).write(ones);
  x.slice(size - 2, 2).write(std::vector<float>{3, 32768});
  CHECK(x.slice(size - 7, 7).read() == std::vector<float>{1, 1, 0, 0, 0, 3, 32768});
  CHECK(cq::dot(context, x, x) == 0x1p31F + 0x1p30F);
  const auto sparse = x.slice(size - 2, 3, -(Index{1} << 30));
  CHECK(cq::dot(context, sparse, sparse) == 11);
}

TEST_CASE("a triangle is copied to the other triangle of its matrix") {
  constexpr Index n = 70;
  Random random(21);
  for (const cq::Placement& placement : placements_of(shared_context())) {
    const auto s = Twin<float>::make(placement, n, n).randomize(random);
    const cq::Matrix<float> below = s.matrix.block(1, 0, n - 1, n - 1);
    cq::copy(shared_context(), cq::Uplo::upper, below.t(), s.matrix.block(0, 1, n - 1, n - 1));
    for (Index col = 0; col < n; ++col) {
      for (Index row = 0; row < col; ++row) s.model.set(row, col, s.model.get(col, row));
    }
    CHECK(s.mismatch() == "");
    check_rejected({"target", "overlaps", "source"},
                   [&] { cq::copy(shared_context(), cq::Uplo::upper, s.matrix.t(), s.matrix); });
    check_rejected({"overlaps"}, [&] {
      cq::copy(shared_context(), cq::Uplo::upper, below, s.matrix.block(0, 1, n - 1, n - 1));
    });
  }
}

TEST_CASE("the unused triangle of one operand may hold another") {
  const cq::Context& context = shared_context();
  for (const cq::Placement& placement : placements_of(context)) {
    const auto s = filled(placement, 8, 8, 1.0F);
    const cq::Matrix<float> corner = s.block(0, 7, 7, 1);
    const cq::Matrix<float> around = s.block(0, 1, 7, 7);  // its last column is the corner
    check_rejected({"overlaps"}, [&] {
      cq::trmm(context, cq::Side::left, cq::Uplo::lower, cq::Diag::non_unit, 1, around, corner);
    });
    cq::trmm(context, cq::Side::left, cq::Uplo::lower, cq::Diag::unit, 1, around, corner);
    CHECK(corner.read() == std::vector<float>{1, 2, 3, 4, 5, 6, 7});
  }
}

TEST_SUITE_END();
