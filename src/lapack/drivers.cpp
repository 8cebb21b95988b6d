// The calls that factor a matrix: in place, or a copy of it on the way to a solution.
#include "blas/level3_steps.hpp"
#include "execute/handles.hpp"
#include "lapack/method.hpp"
#include "lapack/verdict.hpp"

namespace clquilt::detail {
namespace {

double factor_flops(const Composite& composite, Factorization kind, const View& a) {
  const std::int64_t steps = std::min(a.rows(), a.cols());
  const double lu = composite.flops(std::max(a.rows(), a.cols()), steps, steps) / 2 -
                    composite.flops(steps, steps, steps) / 6;
  return kind == Factorization::lu ? lu : kind == Factorization::qr ? 2 * lu : lu / 2;
}

void check_square(std::string_view routine, const View& a) {
  if (a.rows() != a.cols()) reject("{}: a is {} x {}, but must be square", routine, a.rows(), a.cols());
}

// Where a solver works on a copy of `model`: on those of its devices that may compute, or else on the first
// that may. If the copy would crowd them, in pinned memory.
Placement place_copy(const Stream& stream, std::string_view routine, ElementType type, const View& model) {
  const std::shared_ptr<Engine>& engine = Internals::engine(stream);
  const StreamState& state = *Internals::state(stream);
  const std::vector<std::size_t> usable = engine->usable(state.devices, type, routine);
  Home home = Internals::home(model.placement());
  std::erase_if(home.devices, [&](std::size_t device) { return std::ranges::count(usable, device) == 0; });
  if (home.devices.empty()) home.devices = {usable.front()};
  home.kind = home.devices.size() > 1 ? PlacementKind::spread : PlacementKind::device;
  // Panels in turn keep every device busy to the end. A tall matrix has too few of them.
  if (home.kind == PlacementKind::spread && model.rows() <= 8 * model.cols())
    home.spread = {Axis::columns, 256};
  if (home.kind == PlacementKind::device) home.spread = {};

  const std::int64_t bytes = model.rows() * model.cols() * size_of(type) / std::ssize(home.devices);
  const auto has_room = [&](std::size_t device) {
    const MemoryPool& pool = engine->device(device).pool;
    return 2 * bytes <= pool.limit() - (state.reproducible ? pool.limit() / 2 : pool.stored());
  };
  return Internals::make_placement(
      engine, std::ranges::all_of(home.devices, has_room) ? home : Home{PlacementKind::pinned});
}

// x holds b at first, in its first rows.
void solve_with_qr(Composite& composite, bool is_wide, const View& factors, const View& tau, const View& x) {
  const Range top{0, factors.cols()};
  if (is_wide) {
    apply_triangle(composite, {true, Uplo::lower, Diag::non_unit}, adjoint_of(rows_in(factors, top)),
                   rows_in(x, top));
    return apply_q(composite, Order::backwards, factors, tau, x);
  }
  apply_q(composite, Order::forwards, factors, tau, x);
  apply_triangle(composite, {true, Uplo::upper, Diag::non_unit}, rows_in(factors, top), rows_in(x, top));
}

}  // namespace

void factor(const Stream& stream, Factorization kind, const View& a, const View& marks, const View* info) {
  constexpr std::array<std::string_view, 3> routines{"potrf", "getrf", "geqrf"};
  const std::string_view routine = routines.at(static_cast<std::size_t>(kind));
  const std::string_view marks_name = kind == Factorization::lu ? "pivots" : "tau";
  kind == Factorization::cholesky ? check_square(routine, a) : check_marks(routine, marks_name, marks, a);
  const Verdict verdict(routine, kind, info);
  Composite composite(stream, routine, {"a", a}, {}, {}, {{marks_name, marks}, verdict.info()});
  const double flops = factor_flops(composite, kind, a);
  const auto steps = [&] { factor_in_place(composite, kind, a, marks); };
  kind == Factorization::qr ? composite.run(flops, steps) : verdict.run(composite, flops, a, steps);
}

View solve_system(const Stream& stream, const System& system) {
  constexpr std::array<std::string_view, 3> routines{"solve_positive_definite", "solve", "least_squares"};
  const Factorization kind = system.kind;
  const std::string_view routine = routines.at(static_cast<std::size_t>(kind));
  const View& b = system.b;
  if (kind != Factorization::qr) check_square(routine, system.a);
  if (b.rows() != system.a.rows())
    reject("{}: a is {} x {}, but b has {} rows", routine, system.a.rows(), system.a.cols(), b.rows());
  const bool is_wide = system.a.rows() < system.a.cols();
  const View a = is_wide ? adjoint_of(system.a) : system.a;
  const Verdict verdict(routine, kind, system.info, is_wide ? "row" : "column");
  Call call(stream, routine);
  call.operand("a", a);
  call.operand("b", b);

  const ElementType type = system.type;
  const WorkspaceTurn turn(call.engine(), call.engine().usable(call.stream()->devices, type, routine),
                           static_cast<double>(a.rows() * (a.cols() + b.cols()) * size_of(type)));
  const std::int64_t unknowns = system.a.cols();
  const Placement own = b.placement();
  const Placement home = own.kind() != PlacementKind::borrowed ? own : place_copy(stream, routine, type, b);
  View x =
      system.is_vector ? View::vector(type, home, unknowns) : View::matrix(type, home, unknowns, b.cols());
  const View factors = View::matrix(type, place_copy(stream, routine, type, a), a.rows(), a.cols());
  Composite composite(stream, routine, {"the copy of a", factors}, {{"a", a}, {"b", b}}, {},
                      {{"x", x}, verdict.info()});
  verdict.run(
      composite, factor_flops(composite, kind, a) + 2 * composite.flops(a.rows(), a.cols(), b.cols()),
      factors, [&] {
        const bool is_cholesky = kind == Factorization::cholesky;
        const View marks = composite.make_matrix(composite.device_near(factors), is_cholesky ? 0 : a.cols(),
                                                 1, kind == Factorization::lu ? ElementType::int64 : type);
        composite.copy(a, factors, is_cholesky ? Band::of(Uplo::lower) : Band());
        factor_in_place(composite, kind, factors, marks);
        if (b.cols() == 0) return;

        const bool is_tall = b.rows() > unknowns;
        const View work =
            is_tall ? View::matrix(type, place_copy(stream, routine, type, b), b.rows(), b.cols()) : x;
        composite.copy(b, rows_in(work, {0, b.rows()}));
        if (is_cholesky) solve_cholesky(composite, factors, work);
        if (kind == Factorization::lu) solve_lu(composite, Side::left, factors, marks, work);
        if (kind == Factorization::qr) solve_with_qr(composite, is_wide, factors, marks, work);
        if (is_tall) composite.copy(rows_in(work, {0, unknowns}), x);
      });
  return x;
}

}  // namespace clquilt::detail
