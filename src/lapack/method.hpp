// A factorization as steps on panels of columns. Where and in which order they run is the schedule's affair.
#pragma once

#include <clquilt/lapack.hpp>

#include "kernels/factor/factors.hpp"
#include "lapack/workspace.hpp"

namespace clquilt::detail {

// Columns that have been factored, from their diagonal down.
struct Panel {
  std::int64_t first;  // the number of its first row and column in the whole matrix
  View factors;
  View marks;                     // its pivots or tau
  Reflectors<View> reflectors{};  // if they have been written out
};

class Method {
 public:
  Method(Composite& composite, Workspace& workspace) : composite_(composite), workspace_(workspace) {}
  virtual ~Method() = default;

  // The elements that it uses.
  virtual Band band() const { return {}; }
  // Whether `update` gains from a source that is wider than the workspace.
  virtual bool gains_from_width() const { return true; }

  // Factors a copy of the columns in the slot, and leaves the columns themselves as they are.
  virtual Panel factor(Slot slot, const View& columns, std::int64_t first) = 0;
  // A copy of what `update` needs.
  virtual Panel send(const Panel& panel, Slot slot) = 0;
  // Applies the panel to columns to its right, from the panel's first row down. They start `distance` columns
  // after the panel does.
  virtual void update(const Panel& panel, const View& columns, std::int64_t distance) = 0;
  // Applies the marks of the columns from `first` to columns on their left, from row `first` down.
  virtual void settle(const View& /*marks*/, std::int64_t /*first*/, const View& /*columns*/) {}

 protected:
  Composite& composite() const { return composite_; }
  Workspace& workspace() const { return workspace_; }
  // Copies the elements of `from` in the band to a part of the slot.
  View bring(Slot slot, Workspace::Part part, const View& from, Band band = {}) const {
    View to = workspace_.get(slot, part, from.rows(), from.cols());
    composite_.copy(from, to, band);
    return to;
  }

 private:
  Composite& composite_;
  Workspace& workspace_;
};

std::unique_ptr<Method> cholesky_method(Composite& composite, Workspace& workspace);
std::unique_ptr<Method> lu_method(Composite& composite, Workspace& workspace);
std::unique_ptr<Method> qr_method(Composite& composite, Workspace& workspace);

// The rest are steps of a Composite, and check nothing.

// The columns that a panel usually has on the devices of the composite's output.
inline std::int64_t usual_width(const Composite& composite) { return composite.is_on_gpu() ? 512 : 256; }
// Factors a in place. It may not be empty.
void factor_in_place(Composite& composite, Factorization kind, const View& a, const View& marks);
void solve_cholesky(Composite& composite, const View& a, const View& b);
void solve_lu(Composite& composite, Side side, const View& a, const View& pivots, const View& b);
// Applies the reflectors in that order: forwards gives c = q.h() c, and backwards c = q c.
void apply_q(Composite& composite, Order order, const View& a, const View& tau, const View& c);

}  // namespace clquilt::detail
