// The order of a factorization's steps. A matrix whose columns are spread goes panel by panel: each device
// updates its own columns, and the owner of the next panel factors that first. Any other matrix is halved,
// which leaves the planner few and large products.
#include "blas/lane.hpp"
#include "execute/handles.hpp"
#include "lapack/method.hpp"

namespace clquilt::detail {
namespace {

// Neighbouring columns with one home.
struct Slab {
  Range cols;
  DeviceState* device;
};

// Empty unless whole columns lie on several devices that may compute, in slabs that are worth a product each.
std::vector<Slab> slabs_of(const Composite& composite, const View& a) {
  constexpr std::int64_t least_mean_width = 16;
  std::vector<Slab> slabs;
  const auto shards = Internals::handle(a)->storage->future_shards();
  for (const Piece& piece : shards->pieces(Internals::window(a))) {
    DeviceState* home = piece.block.device;
    if (home == nullptr || piece.part.rows.size() < a.rows() ||
        std::ranges::count(composite.usable(), home->index()) == 0) {
      return {};
    }
    slabs.push_back({piece.part.cols, home});
  }
  std::ranges::sort(slabs, {}, &Slab::cols);
  const bool is_spread = std::ranges::count(slabs, slabs.front().device, &Slab::device) < std::ssize(slabs);
  return is_spread && a.cols() >= least_mean_width * std::ssize(slabs) ? slabs : std::vector<Slab>();
}

class Schedule {
 public:
  Schedule(Composite& composite, Method& method, std::int64_t width, View marks)
      : composite_(composite), method_(method), width_(width), marks_(std::move(marks)) {}

  // `a` starts at row and column `first` of the whole matrix.
  void halve(const View& a, std::int64_t first) {
    const std::int64_t steps = std::min(a.rows(), a.cols());
    if (a.cols() > width_ &&
        composite_.run_on_copies({{a, Mode::update, method_.band()}},
                                 [&](const std::vector<View>& copies) { halve(copies[0], first); })) {
      return;
    }
    if (a.cols() <= width_ || (!method_.gains_from_width() && home_of(a) != nullptr)) {
      for (const Range cols : runs_of({0, steps}, width_)) {
        const Panel panel = factor_panel({&composite_.device_near(a)}, a, cols, first);
        update(panel, a, cols, {cols.end, a.cols()});
      }
      return;
    }
    const Range left{0, a.cols() > steps ? steps : round_up(steps / 2, width_)};
    halve(cols_in(a, left), first);
    update({first, cols_in(a, left), marks_in(left.shifted(first))}, a, left, {left.end, a.cols()});
    if (left.end == steps) return;
    halve(cols_in(rows_below(a, left.end), {left.end, a.cols()}), first + left.end);
    settle(a, left, first);
  }

  void look_ahead(const View& a, const std::vector<Slab>& slabs) {
    const std::int64_t steps = std::min(a.rows(), a.cols());
    std::vector<Slab> panels;
    for (const Slab& slab : slabs) {
      for (const Range cols : runs_of(slab.cols.intersect({0, steps}), width_))
        panels.push_back({cols, slab.device});
    }
    Copies current = factor_and_send(a, panels.front(), 0, slabs);
    for (std::size_t index = 0; index < panels.size(); ++index) {
      const auto update_slab = [&](const Slab& slab) {
        if (slab.cols.size() == 0) return;
        const Lane lane = lane_of(*slab.device);
        update(current.at(slab.device), a, panels[index].cols, slab.cols);
      };
      Copies next;
      std::int64_t done = steps;
      if (index + 1 < panels.size()) {
        update_slab(panels[index + 1]);
        next = factor_and_send(a, panels[index + 1], index + 1, slabs);
        done = panels[index + 1].cols.end;
      }
      for (const Slab& slab : slabs) update_slab({slab.cols.intersect({done, a.cols()}), slab.device});
      current = std::move(next);
    }
    for (const Slab& panel : panels) settle(a, panel.cols, 0);
  }

 private:
  using Copies = std::map<DeviceState*, Panel>;

  View marks_in(Range cols) const { return marks_.rows() > 0 ? rows_in(marks_, cols) : marks_; }

  Lane lane_of(DeviceState& device) {
    View& token = tokens_[&device];
    if (token.rows() == 0) token = composite_.make_matrix(device, 1, 1, composite_.type());
    return {device.index(), token};
  }

  Panel factor_panel(Slot slot, const View& a, Range cols, std::int64_t first) {
    const View columns = cols_in(rows_below(a, cols.begin), cols);
    Panel panel = method_.factor(slot, columns, first + cols.begin);
    composite_.copy(panel.factors, columns, method_.band());
    composite_.copy(panel.marks, marks_in(cols.shifted(first)));
    return panel;
  }

  // The sending is in the owner's lane, since a transfer from a CPU would wait for a running kernel.
  Copies factor_and_send(const View& a, const Slab& panel, std::size_t number,
                         const std::vector<Slab>& slabs) {
    const std::int64_t slot = static_cast<std::int64_t>(number) % Workspace::look_ahead_slots;
    const Lane lane = lane_of(*panel.device);
    Copies copies{{panel.device, factor_panel({panel.device, slot}, a, panel.cols, 0)}};
    for (const Slab& slab : slabs) {
      if (slab.cols.end > panel.cols.end && !copies.contains(slab.device))
        copies.emplace(slab.device, method_.send(copies.at(panel.device), {slab.device, slot}));
    }
    return copies;
  }

  void update(const Panel& panel, const View& a, Range source, Range target) {
    if (target.size() > 0)
      method_.update(panel, cols_in(rows_below(a, source.begin), target), target.begin - source.begin);
  }

  // Applies to some columns the marks of all that follow them in `a`.
  void settle(const View& a, Range cols, std::int64_t first) {
    const Range later{cols.end, std::min(a.rows(), a.cols())};
    if (later.size() > 0)
      method_.settle(marks_in(later.shifted(first)), first + later.begin,
                     cols_in(rows_below(a, later.begin), cols));
  }

  Composite& composite_;
  Method& method_;
  std::int64_t width_;
  View marks_;
  std::map<DeviceState*, View> tokens_;
};

}  // namespace

void factor_in_place(Composite& composite, Factorization kind, const View& a, const View& marks) {
  const std::vector<Slab> slabs = slabs_of(composite, a);
  const bool is_qr = kind == Factorization::qr;
  // The steps inside a panel of LU cost the host less than those between panels, and a GPU waits for the
  // host.
  const std::int64_t width =
      usual_width(composite) * (kind == Factorization::lu && composite.is_on_gpu() ? 2 : 1);
  Workspace workspace(composite,
                      is_qr ? std::max(a.rows(), std::min<std::int64_t>(a.cols(), 4096)) : a.rows(),
                      std::min({width, a.rows(), a.cols()}),
                      (slabs.empty() ? 1 : Workspace::look_ahead_slots) * (is_qr ? 4 : 1));
  const auto method = (is_qr                       ? qr_method
                       : kind == Factorization::lu ? lu_method
                                                   : cholesky_method)(composite, workspace);

  // Every step on borrowed marks would make the caller wait.
  const bool copies_marks = marks.rows() > 0 && home_of(marks) != &composite.device_near(a);
  const View own_marks = copies_marks ? composite.make_matrix(composite.device_near(a), marks.rows(), 1,
                                                              is_qr ? composite.type() : ElementType::int64)
                                      : marks;
  Schedule schedule(composite, *method, workspace.width(), own_marks);
  slabs.empty() ? schedule.halve(a, 0) : schedule.look_ahead(a, slabs);
  if (copies_marks) composite.copy(own_marks, marks);
}

}  // namespace clquilt::detail
