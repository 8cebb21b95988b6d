// Each routine on host memory, while one of two devices is lost at some of its OpenCL calls in turn.
#include "strict.hpp"
#include "support/systems.hpp"

namespace {

constexpr Index n = 40;

struct Operands {
  Operands() {
    Random random(80);
    const Arithmetic arithmetic = Arithmetic::of<float>();
    values = narrow<float>(general_matrix(random, Kind::random, arithmetic, n, 3 * n).values);
    for (Index i = 0; i < n; ++i) values[static_cast<std::size_t>(i * (n + 1))] = n;
    const cq::Matrix<float> all = cq::borrow(values.data(), n, 3 * n);
    a = all.block(0, 0, n, n);
    b = all.block(0, n, n, n);
    c = all.block(0, 2 * n, n, n);
  }

  std::vector<float> values;
  std::vector<Index> pivot_values = std::vector<Index>(n);
  cq::Vector<Index> pivots = cq::borrow(pivot_values);
  cq::Matrix<float> a;  // diagonally dominant
  cq::Matrix<float> b;
  cq::Matrix<float> c;
};

using Routine = void (*)(const cq::Stream&, Operands&);

// A result that the call returns is checked only if its device is still there.
void keep(const cq::Matrix<float>& x, Operands& on) {
  if (error_of([&] { on.c.block(0, 0, n, x.cols()).write(x.read()); })) on.values.clear();
}

using enum cq::Side;
using enum cq::Uplo;
constexpr cq::Diag non_unit = cq::Diag::non_unit;

const std::vector<std::pair<std::string, Routine>> routines{
    {"axpy", [](const cq::Stream& s, Operands& on) { cq::axpy(s, 2, on.b, on.c); }},
    {"rot", [](const cq::Stream& s, Operands& on) { cq::rot(s, on.b.col(0), on.c.col(0), 0.6F, 0.8F); }},
    {"copy", [](const cq::Stream& s, Operands& on) { cq::copy(s, lower, on.b, on.c); }},
    {"dot", [](const cq::Stream& s, Operands& on) { on.values[0] = cq::dot(s, on.b.col(0), on.c.row(1)); }},
    {"norm", [](const cq::Stream& s, Operands& on) { on.values[0] = cq::norm(s, cq::Norm::one, on.b); }},
    {"gemv", [](const cq::Stream& s, Operands& on) { cq::gemv(s, 2, on.a, on.b.col(0), 3, on.c.col(0)); }},
    {"ger", [](const cq::Stream& s, Operands& on) { cq::ger(s, 2, on.b.col(0), on.b.col(1), on.c); }},
    {"symm", [](const cq::Stream& s, Operands& on) { cq::symm(s, left, upper, 2, on.a, on.b, 3, on.c); }},
    {"syr2k", [](const cq::Stream& s, Operands& on) { cq::syr2k(s, lower, 2, on.a, on.b, 3, on.c); }},
    {"trsm", [](const cq::Stream& s, Operands& on) { cq::trsm(s, right, lower, non_unit, 2, on.a, on.c); }},
    {"potrf, potrs",
     [](const cq::Stream& s, Operands& on) {
       cq::potrf(s, lower, on.a);
       cq::potrs(s, lower, on.a, on.c);
     }},
    {"getrf, getrs",
     [](const cq::Stream& s, Operands& on) {
       cq::getrf(s, on.a, on.pivots);
       cq::getrs(s, on.a, on.pivots, on.c);
     }},
    {"geqrf, ormqr, orgqr",
     [](const cq::Stream& s, Operands& on) {
       cq::geqrf(s, on.a, on.b.col(0));
       cq::ormqr(s, left, on.a, on.b.col(0), on.c);
       cq::orgqr(s, on.a, on.b.col(0));
     }},
    {"solve", [](const cq::Stream& s, Operands& on) { keep(cq::solve(s, on.a, on.b), on); }},
    {"solve_positive_definite",
     [](const cq::Stream& s, Operands& on) { keep(cq::solve_positive_definite(s, on.a, on.b), on); }},
    {"least_squares", [](const cq::Stream& s, Operands& on) { keep(cq::least_squares(s, on.a, on.b), on); }},
    // The signs of the vectors are free, so these keep what does not depend on them.
    {"eigh",
     [](const cq::Stream& s, Operands& on) { keep(cq::eigh(s, lower, on.b).values.as_matrix(), on); }},
    {"truncated_svd",
     [](const cq::Stream& s, Operands& on) { keep(cq::truncated_svd(s, on.b, 4).s.as_matrix(), on); }},
    {"pinv", [](const cq::Stream& s, Operands& on) { keep(cq::pinv(s, on.a), on); }},
};

// Each try takes a new context, which loads its kernels again. So the tries are spaced geometrically.
void lose_device_in_turn(Routine routine, const cq::StreamOptions& options, std::size_t lost, Index first) {
  const cq::ContextOptions two_contexts{.devices = "pocl/2", .isolate = true};
  Operands expected;
  routine(cq::Stream(cq::Context(two_contexts), options), expected);
  bool reached = true;
  for (Index nth = first; reached; nth *= full_or_light(2, 8)) {
    CAPTURE(nth);
    const cq::Context context(two_contexts);
    const cq::Stream stream(context, options);
    Operands actual;
    const strict::Fault fault({.nth = nth,
                               .effect = strict::Effect::lose_context,
                               .target = {context.device(lost).native_context()}});
    const auto error = error_of([&] { routine(stream, actual); });
    REQUIRE_MESSAGE(!error, std::string(error ? error->what() : ""));
    reached = fault.reached();
    CHECK_FALSE(context.statistics().devices[1 - lost].dropped);
    for (std::size_t i = 0; i < actual.values.size(); ++i)
      REQUIRE(actual.values[i] == doctest::Approx(expected.values[i]).epsilon(1e-4));
  }
}

}  // namespace

TEST_SUITE_BEGIN("sweep");

TEST_CASE("the other device finishes any routine whose inputs outlast the lost one") {
  // Without a tile a routine is one task, on device 0. With one it has many steps, which both devices share.
  const cq::StreamOptions tiled{.split = cq::Split::always, .tile = 24};
  for (Index turn = 0; const auto& routine : routines) {
    CAPTURE(routine.first);
    // The routines start at different calls, so together they cover far more of the code that they share.
    const Index first = 9 + turn++;
    if (turn % full_or_light(1, 3) != 0) continue;
    lose_device_in_turn(routine.second, tiled, 0, first);
    if (is_light()) continue;
    lose_device_in_turn(routine.second, tiled, 1, first);
    lose_device_in_turn(routine.second, {}, 0, turn);
  }
}

TEST_SUITE_END();
