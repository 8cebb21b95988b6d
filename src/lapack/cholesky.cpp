#include "blas/level3_steps.hpp"
#include "lapack/method.hpp"

namespace clquilt::detail {
namespace {

class Cholesky final : public Method {
 public:
  using Method::Method;

  Band band() const override { return Band::of(Uplo::lower); }

  Panel factor(Slot slot, const View& columns, std::int64_t first) override {
    const View factors = bring(slot, Workspace::Part::factors, columns, band());
    workspace().run(
        *slot.device, {{factors, Mode::update}},
        [](const PanelKernels& kernels, const std::vector<Block>& blocks) { kernels.cholesky(blocks[0]); });
    return {first, factors, {}};
  }

  Panel send(const Panel& panel, Slot slot) override {
    return {panel.first, bring(slot, Workspace::Part::factors, panel.factors), {}};
  }

  void update(const Panel& panel, const View& columns, std::int64_t distance) override {
    const Range square{distance, distance + columns.cols()};
    subtract_gram(composite(), rows_in(panel.factors, square), rows_in(columns, square));
    composite().gemm({-1}, rows_below(panel.factors, square.end), adjoint_of(rows_in(panel.factors, square)),
                     {1}, rows_below(columns, square.end));
  }
};

}  // namespace

std::unique_ptr<Method> cholesky_method(Composite& composite, Workspace& workspace) {
  return std::make_unique<Cholesky>(composite, workspace);
}

void solve_cholesky(Composite& composite, const View& a, const View& b) {
  apply_triangle(composite, {true, Uplo::lower, Diag::non_unit}, a, b);
  apply_triangle(composite, {true, Uplo::upper, Diag::non_unit}, adjoint_of(a), b);
}

void potrs(const Stream& stream, const View& a, const View& b) {
  check_square_fits("potrs", Side::left, a, "b", b);
  Composite composite(stream, "potrs", {"b", b}, {{"a", a}}, {});
  composite.run(composite.flops(b.rows(), b.cols(), a.rows()), [&] { solve_cholesky(composite, a, b); });
}

}  // namespace clquilt::detail
