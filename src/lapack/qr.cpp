#include "blas/level3_steps.hpp"
#include "lapack/method.hpp"

namespace clquilt::detail {
namespace {

using Part = Workspace::Part;

class Qr final : public Method {
 public:
  using Method::Method;

  bool gains_from_width() const override { return false; }

  Panel factor(Slot slot, const View& columns, std::int64_t first) override {
    const std::int64_t cols = columns.cols();
    Panel panel{first, bring(slot, Part::factors, columns), workspace().get(slot, Part::tau, cols, 1),
                workspace().reflectors(slot, columns.rows(), cols)};
    workspace().run(*slot.device,
                    {{panel.factors, Mode::update},
                     {panel.marks, Mode::overwrite},
                     {panel.reflectors.v, Mode::overwrite},
                     {panel.reflectors.u, Mode::overwrite},
                     {panel.reflectors.m, Mode::update},
                     {workspace().get({slot.device}, Part::shares, cols, cols), Mode::update}},
                    [](const PanelKernels& kernels, const std::vector<Block>& blocks) {
                      kernels.qr(blocks[0], blocks[1], {blocks[2], blocks[3], blocks[4]}, blocks[5]);
                    });
    return panel;
  }

  Panel send(const Panel& panel, Slot slot) override {
    const auto& [v, u, m] = panel.reflectors;
    return {panel.first, {}, {}, {bring(slot, Part::v, v), bring(slot, Part::u, u), bring(slot, Part::m, m)}};
  }

  void update(const Panel& panel, const View& columns, std::int64_t /*distance*/) override {
    if (panel.reflectors.v.rows() > 0) return reflect(Order::forwards, panel.reflectors, columns);
    apply(Order::forwards, panel.factors, panel.marks, columns);
  }

  // As apply_q.
  void apply(Order order, const View& a, const View& tau, const View& c) {
    if (composite().run_on_copies(
            {{c, Mode::update}}, [&](const std::vector<View>& copies) { apply(order, a, tau, copies[0]); })) {
      return;
    }
    if (home_of(c) == nullptr && c.cols() > workspace().width()) {
      apply(order, a, tau, cols_in(c, {0, c.cols() / 2}));
      return apply(order, a, tau, cols_in(c, {c.cols() / 2, c.cols()}));
    }
    for (const Range cols : panels_of(tau, order))
      reflect(order, write_out(composite().device_near(c), a, tau, cols), rows_below(c, cols.begin));
  }

  void form_q(const View& a, const View& tau) {
    if (composite().run_on_copies({{a, Mode::update}},
                                  [&](const std::vector<View>& copies) { form_q(copies[0], tau); }))
      return;
    set_to_identity(a, {tau.rows(), a.cols()});
    for (const Range cols : panels_of(tau, Order::backwards)) {
      const Reflectors<View> reflectors = write_out(composite().device_near(a), a, tau, cols);
      set_to_identity(a, cols);
      reflect(Order::backwards, reflectors, cols_in(rows_below(a, cols.begin), {cols.begin, a.cols()}));
    }
  }

 private:
  std::vector<Range> panels_of(const View& tau, Order order) const {
    std::vector<Range> panels = runs_of({0, tau.rows()}, workspace().width());
    if (order == Order::backwards) std::ranges::reverse(panels);
    return panels;
  }

  Reflectors<View> write_out(DeviceState& device, const View& a, const View& tau, Range cols) {
    const Slot slot{&device};
    const View v = bring(slot, Part::v, cols_in(rows_below(a, cols.begin), cols));
    Reflectors<View> reflectors = workspace().reflectors(slot, v.rows(), v.cols());
    workspace().run(device,
                    {{bring(slot, Part::tau, rows_in(tau, cols)), Mode::read},
                     {v, Mode::update},
                     {reflectors.u, Mode::overwrite},
                     {reflectors.m, Mode::overwrite}},
                    [](const PanelKernels& kernels, const std::vector<Block>& blocks) {
                      kernels.write_out(blocks[1], blocks[0], {blocks[1], blocks[2], blocks[3]});
                    });
    return reflectors;
  }

  void reflect(Order order, const Reflectors<View>& reflectors, const View& c) {
    const bool forwards = order == Order::forwards;
    const auto& [v, u, m] = reflectors;
    for (const Range cols : runs_of({0, c.cols()}, workspace().length())) {
      const View part = cols_in(c, cols);
      const View shares = workspace().get({home_of(v)}, Part::shares, v.cols(), part.cols());
      composite().gemm({1}, adjoint_of(forwards ? u : v), part, {0}, shares);
      apply_triangle(composite(), {true, forwards ? Uplo::lower : Uplo::upper, Diag::unit},
                     forwards ? m : adjoint_of(m), shares);
      composite().gemm({-1}, forwards ? v : u, shares, {1}, part);
    }
  }

  void set_to_identity(const View& a, Range cols) const {
    fill(composite().stream(), {0}, cols_in(a, cols));
    fill(composite().stream(), {1}, cols_in(rows_in(a, cols), cols).diagonal());
  }
};

// v, u and the shares.
constexpr std::int64_t panels_to_apply = 3;

}  // namespace

std::unique_ptr<Method> qr_method(Composite& composite, Workspace& workspace) {
  return std::make_unique<Qr>(composite, workspace);
}

void apply_q(Composite& composite, Order order, const View& a, const View& tau, const View& c) {
  if (tau.rows() == 0 || c.cols() == 0) return;
  // Writing out a panel costs as much as applying it to half as many columns as it has.
  const std::int64_t width = std::clamp(round_up(c.cols(), 32), std::int64_t{64}, usual_width(composite));
  Workspace workspace(composite, std::max(a.rows(), std::min<std::int64_t>(c.cols(), 4096)),
                      std::min(width, tau.rows()), panels_to_apply);
  Qr(composite, workspace).apply(order, a, tau, c);
}

void ormqr(const Stream& stream, Side side, const View& a, const View& tau, const View& c) {
  const bool is_left = side == Side::left;
  if (a.rows() != (is_left ? c.rows() : c.cols())) {
    reject("ormqr: a has {0} rows, so q is {0} x {0} and cannot stand on the {1} of c ({2} x {3})", a.rows(),
           is_left ? "left" : "right", c.rows(), c.cols());
  }
  if (tau.rows() > std::min(a.rows(), a.cols()))
    reject("ormqr: tau has {} elements, but a is only {} x {}", tau.rows(), a.rows(), a.cols());
  Composite composite(stream, "ormqr", {"c", c}, {{"a", a}, {"tau", tau}}, {});
  composite.run(2 * composite.flops(c.rows(), c.cols(), tau.rows()), [&] {
    apply_q(composite, is_left ? Order::backwards : Order::forwards, a, tau, is_left ? c : adjoint_of(c));
  });
}

void orgqr(const Stream& stream, const View& a, const View& tau) {
  if (a.cols() > a.rows() || tau.rows() > a.cols()) {
    reject(
        "orgqr: a is {} x {} and tau has {} elements, but the columns of a must number from that up to its "
        "rows",
        a.rows(), a.cols(), tau.rows());
  }
  Composite composite(stream, "orgqr", {"a", a}, {{"tau", tau}}, {});
  composite.run(composite.flops(a.rows(), a.cols(), tau.rows()), [&] {
    Workspace workspace(composite, a.rows(), std::min(usual_width(composite), a.cols()), panels_to_apply);
    Qr(composite, workspace).form_q(a, tau);
  });
}

}  // namespace clquilt::detail
