// The factorizations and solvers of batches: their results, in every view and placement.
#include <algorithm>

#include "support/guarded.hpp"
#include "support/systems.hpp"

namespace {

using Matrices = std::vector<Packed>;

// A batch with NaN around each member.
template <class T>
class GuardedBatch {
 public:
  GuardedBatch(const Home& home, const Matrices& members, Orientation orientation) {
    const bool flips = orientation != Orientation::plain;
    const Index rows = flips ? members[0].cols : members[0].rows;
    const Index cols = flips ? members[0].rows : members[0].cols;
    whole_ = Twin<T>::make(home, rows + 2, (cols + 1) * std::ssize(members), NAN);
    view = cq::Batch<T>(whole_.matrix, std::ssize(members)).block(1, 1, rows, cols);
    if (flips) view = orientation == Orientation::transposed ? view.t() : view.h();
    write(members);
  }

  void write(const Matrices& members) const {
    std::vector<Value> values;
    for (const Packed& member : members)
      values.insert(values.end(), member.values.begin(), member.values.end());
    view.write(narrow<T>(values));
  }

  // Also checks the NaN.
  Matrices read() const {
    const std::vector<Value> values = widen(whole_.matrix.read());
    const auto is_number = [](Value value) { return !std::isnan(value.real()); };
    CHECK(std::ranges::count_if(values, is_number) == view.rows() * view.cols() * view.count());
    return members_of(view);
  }

  static Matrices members_of(const cq::Batch<T>& batch) {
    Matrices members;
    for (Index index = 0; index < batch.count(); ++index) members.push_back(packed(batch[index]));
    return members;
  }

  cq::Batch<T> view;

 private:
  Twin<T> whole_;
};

// Runs each routine on random members, whose homes and orientations are random too.
template <class T>
class BatchCase {
 public:
  BatchCase(const cq::Stream& stream, std::vector<Home> homes, Index count, Kind kind = Kind::random)
      : stream_(stream), homes_(std::move(homes)), count_(count), kind_(kind) {}

  void check_cholesky(Index size, Index sides, bool is_shared = false) {
    Matrices a;
    while (std::ssize(a) < (is_shared ? 1 : count_))
      a.push_back(rounded_to<T>(positive_definite_matrix(random_, kind_, arithmetic_, size)));
    const cq::Uplo uplo = random_.coin() ? cq::Uplo::lower : cq::Uplo::upper;
    const cq::Uplo other = uplo == cq::Uplo::lower ? cq::Uplo::upper : cq::Uplo::lower;
    const GuardedBatch<T> factors = place(a);
    cq::potrf(stream_, uplo, factors.view);
    for (std::size_t index = 0; const Packed& result : factors.read()) {
      const Packed& member = a[index++];
      const Packed l =
          uplo == cq::Uplo::lower ? triangle_of(result, uplo) : adjoint(triangle_of(result, uplo));
      CHECK(scaled_residual(l * adjoint(l) - member, size, one_norm(member), arithmetic_) < lapack_threshold);
      CHECK(triangle_of(result, other, cq::Diag::unit).values ==
            triangle_of(member, other, cq::Diag::unit).values);
    }
    const Matrices b = in_range_of(a, sides);
    const GuardedBatch<T> x = place(b);
    cq::potrs(stream_, uplo, factors.view, x.view);
    check_solutions(a, x.read(), b);
  }

  void check_lu(Index rows, Index cols, Index sides, bool is_shared = false) {
    const Matrices a = general(is_shared ? 1 : count_, rows, cols, kind_);
    const GuardedBatch<T> factors = place(a);
    const Index steps = std::min(rows, cols);
    const cq::Matrix<Index> pivots = random_.coin()
                                         ? cq::Matrix<Index>(any_placement(), steps, std::ssize(a))
                                         : cq::Matrix<Index>(any_placement(), std::ssize(a), steps).t();
    cq::getrf(stream_, factors.view, pivots);
    for (Index index = 0; const Packed& result : factors.read()) {
      CHECK(lu_residual(a[static_cast<std::size_t>(index)], result, pivots.col(index).read(), arithmetic_) <
            lapack_threshold);
      // Pivoting compares abs(real part) + abs(imaginary part).
      const auto is_bounded = [](Value element) { return std::abs(element) <= (is_complex<T> ? 1.42 : 1); };
      CHECK(std::ranges::all_of(triangle_of(result, cq::Uplo::lower, cq::Diag::unit).values, is_bounded));
      ++index;
    }
    if (rows != cols) return;
    const Matrices b = in_range_of(a, sides);
    const GuardedBatch<T> x = place(b);
    cq::getrs(stream_, factors.view, pivots, x.view);
    check_solutions(a, x.read(), b);

    const Matrices c = in_range_of(adjoints(a), sides);
    const GuardedBatch<T> y = place(c);
    const auto check_adjoint = [&](auto side_or_op, const cq::Batch<T>& view) {
      y.write(c);
      cq::getrs(stream_, side_or_op, factors.view, pivots, view);
      check_solutions(adjoints(a), y.read(), c);
    };
    check_adjoint(cq::Side::right, y.view.h());
    check_adjoint(cq::Op::conjugate_transpose, y.view);
    check_adjoint(cq::Op::transpose, y.view.h().t());
  }

  void check_solve(Index size, Index sides, bool is_shared = false) {
    const Matrices a = general(is_shared ? 1 : count_, size, size, kind_);
    const Matrices b = in_range_of(a, sides);
    const GuardedBatch<T> matrices = place(a);
    const GuardedBatch<T> right_sides = place(b);
    const cq::Vector<Index> info =
        filled<Index>(any_placement(), count_, 1, -1).col(0).slice(count_ - 1, count_, -1);
    check_solutions(a, GuardedBatch<T>::members_of(cq::solve(stream_, matrices.view, right_sides.view, info)),
                    b);
    CHECK(all_equal(info.as_matrix(), 0));
    check_solutions(a, GuardedBatch<T>::members_of(cq::inverse(stream_, matrices.view)),
                    Matrices(a.size(), identity(size)));
    CHECK(matrices.read().back().values == a.back().values);
    CHECK(right_sides.read().back().values == b.back().values);
  }

  void check_trsm(Index size, Index sides, cq::Side side, cq::Uplo uplo, cq::Diag diag) {
    Matrices a = general(count_, size, size, Kind::random);
    Matrices left;  // on the right, aᴴ xᴴ = conj(alpha) bᴴ
    for (Packed& member : a) {
      member = rounded_to<T>(2 * identity(size) - 1.0 / static_cast<double>(size) * member);
      const Packed triangle = triangle_of(member, uplo, diag);
      left.push_back(side == cq::Side::left ? triangle : adjoint(triangle));
    }
    Matrices b = in_range_of(left, sides);
    const GuardedBatch<T> triangles = place(a);
    const GuardedBatch<T> x = place(b);
    const cq::Vector<T> alpha = filled<T>(any_placement(), 1, 1, -2).col(0);
    cq::trsm(stream_, side, uplo, diag, random_.coin() ? cq::Scalar<T>(alpha) : -2, triangles.view,
             side == cq::Side::left ? x.view : x.view.h());
    for (Packed& member : b) member = -2 * member;
    check_solutions(left, x.read(), b);
  }

  void check_all(Index size, Index sides) {
    CAPTURE(size);
    CAPTURE(sides);
    check_cholesky(size, sides);
    check_lu(size, size, sides);
    check_solve(size, sides);
  }

 private:
  Matrices general(Index count, Index rows, Index cols, Kind kind) {
    Matrices members;
    while (std::ssize(members) < count)
      members.push_back(rounded_to<T>(general_matrix(random_, kind, arithmetic_, rows, cols)));
    return members;
  }
  static Matrices adjoints(Matrices members) {
    for (Packed& member : members) member = adjoint(member);
    return members;
  }
  Matrices in_range_of(const Matrices& a, Index sides) {
    Matrices b = general(count_, a[0].cols, sides, Kind::random);
    for (std::size_t index = 0; index < b.size(); ++index)
      b[index] = rounded_to<T>(a[index % a.size()] * b[index]);
    return b;
  }
  GuardedBatch<T> place(const Matrices& members) {
    return {random_.pick(homes_), members, static_cast<Orientation>(random_.between(0, 2))};
  }
  cq::Placement any_placement() { return random_.pick(homes_).value_or(*homes_.front()); }
  void check_solutions(const Matrices& a, const Matrices& x, const Matrices& b) const {
    REQUIRE(x.size() == b.size());
    for (std::size_t index = 0; index < x.size(); ++index)
      CHECK(solve_residual(a[index % a.size()], x[index], b[index], arithmetic_) < lapack_threshold);
  }

  cq::Stream stream_;
  std::vector<Home> homes_;
  Index count_;
  Kind kind_;
  Random random_{7};
  Arithmetic arithmetic_ = Arithmetic::of<T>();
};

std::vector<Home> every_home() {
  const std::vector<cq::Placement> placements = placements_of(shared_context());
  std::vector<Home> homes(placements.begin(), placements.end());
  homes.emplace_back();
  return homes;
}

template <class T>
BatchCase<T> on_first_device(Index count, Kind kind = Kind::random) {
  const cq::Device device = shared_context().device(0);
  return {device, {device}, count, kind};
}

}  // namespace

TEST_SUITE_BEGIN("library");

// Each type has programs of its own, so the other two are left to the suite of large cases.
TEST_CASE_TEMPLATE("kernels: small members are factored and solved", T, float, std::complex<double>) {
  // More members than a pack or a work-group holds, and no multiple of that.
  BatchCase<T> test = on_first_device<T>(full_or_light(11, 3));
  test.check_all(7, 1);
  test.check_all(full_or_light(19, 5), 6);
  test.check_lu(7, 5, 0);
  test.check_lu(3, 8, 0);
}

TEST_CASE("kernels: members of several panels are factored and solved") {
  BatchCase<float> test = on_first_device<float>(2);
  test.check_lu(full_or_light(70, 34), full_or_light(66, 33), 0);
  test.check_cholesky(full_or_light(70, 33), 1);
}

TEST_CASE("members are right on each side of every size at which the kernels change") {
  BatchCase<float> test = on_first_device<float>(2);
  for (const Index size : {1, 8, 9, 16, 17, 32, 33, 64, 65}) {
    if (size <= full_or_light(65, 8)) test.check_all(size, 4 + size % 2);
  }
  test.check_lu(full_or_light(40, 5), full_or_light(140, 8), 0);
  test.check_lu(full_or_light(261, 8), full_or_light(21, 5), 0);
}

TEST_CASE("batches take every kind of matrix") {
  for (const Kind kind : all_kinds) {
    CAPTURE(kind);
    BatchCase<float> test = on_first_device<float>(2, kind);
    test.check_cholesky(full_or_light(30, 7), 2);
    test.check_lu(full_or_light(30, 7), full_or_light(30, 7), 5);
  }
}

TEST_CASE("trsm on batches takes each side, triangle and diagonal") {
  BatchCase<float> test = on_first_device<float>(3);
  for (const cq::Side side : {cq::Side::left, cq::Side::right}) {
    for (const cq::Uplo uplo : {cq::Uplo::lower, cq::Uplo::upper}) {
      for (const cq::Diag diag : {cq::Diag::non_unit, cq::Diag::unit}) {
        test.check_trsm(6, 2, side, uplo, diag);
        test.check_trsm(full_or_light(41, 7), full_or_light(35, 9), side, uplo, diag);
      }
    }
  }
}

TEST_CASE("batches live anywhere, split or not, and one matrix serves every member") {
  for (const cq::Split split : {cq::Split::automatic, cq::Split::always}) {
    BatchCase<float> test(cq::Stream(shared_context(), {.split = split}), every_home(), 7);
    for (Index round = 0; round < full_or_light(4, 1); ++round) {
      const bool is_shared = round % 2 == 0;
      test.check_cholesky(6, 2, is_shared);
      test.check_lu(6, 6, 5, is_shared);
      test.check_solve(6, 1, is_shared);
      test.check_trsm(6, 2, cq::Side::right, cq::Uplo::lower, cq::Diag::non_unit);
    }
  }
}

TEST_CASE("batches stream from host memory within the limit, also if no member fits") {
  constexpr Index limit = 192 << 10;
  const cq::Context context({.memory_limit = limit});
  const std::vector<Home> host{cq::pinned(context), std::nullopt};
  BatchCase<float>(context, host, full_or_light(50, 3)).check_all(full_or_light(32, 8), 5);
  BatchCase<float>(context, host, 2).check_all(full_or_light(170, 8), 1);
  for (const auto& device : context.statistics().devices) CHECK(device.peak_bytes <= limit);
}

TEST_SUITE_END();

TEST_SUITE_BEGIN("large");

TEST_CASE_TEMPLATE("members of every size are factored and solved", T, BLAS_TYPES) {
  BatchCase<T> test = on_first_device<T>(2);
  test.check_all(7, 1);
  test.check_all(70, 37);
  test.check_lu(1024, 20, 0);  // the tallest that the kernels take
  if constexpr (std::is_same_v<T, float>) {
    test.check_lu(1025, 20, 0);
    test.check_cholesky(530, 2);
  }
}

TEST_SUITE_END();
