#pragma once

#include <map>

#include "blas/elementwise.hpp"
#include "blas/operand.hpp"
#include "blas/workspace_turn.hpp"
#include "execute/progress.hpp"

namespace clquilt::detail {

// The transpose, or for a Hermitian matrix the conjugate transpose.
inline View mirrored(const View& view, Symmetry symmetry) {
  return symmetry == Symmetry::hermitian ? view.transposed().conjugated() : view.transposed();
}

// Cuts a square matrix, and the rows that go with it, at a multiple of `unit`.
class Halves {
 public:
  Halves(std::int64_t size, std::int64_t unit) : first_(round_up(size / 2, unit)), rest_(size - first_) {}

  View top(const View& view) const { return view.block(0, 0, first_, view.cols()); }
  View bottom(const View& view) const { return view.block(first_, 0, rest_, view.cols()); }
  View first_square(const View& view) const { return view.block(0, 0, first_, first_); }
  View last_square(const View& view) const { return view.block(first_, first_, rest_, rest_); }
  View below(const View& view) const { return view.block(first_, 0, rest_, first_); }

 private:
  std::int64_t first_;
  std::int64_t rest_;
};

// Throws unless a is square, and can stand on that side of the other operand.
void check_square_fits(std::string_view routine, Side side, const View& a, std::string_view name,
                       const View& other);

// A routine that is made of other routines. It checks all operands before the first of those is enqueued,
// keeps other threads from seeing its output half finished, and reports progress as one call.
class Composite {
 public:
  using NamedScalar = std::pair<std::string_view, const ScalarArgument*>;

  // Throws if an operand is of another context or overlaps an output.
  Composite(const Stream& stream, std::string_view routine, const NamedView& output,
            std::initializer_list<NamedView> inputs, std::initializer_list<NamedScalar> scalars,
            std::initializer_list<NamedView> further_outputs = {});

  double flops(std::int64_t m, std::int64_t n, std::int64_t k) const {
    return Box{{0, m}, {0, n}, {0, k}}.volume() * flops_per_term(type_);
  }
  // Does nothing if the output is empty, and throws at once if an operand is mapped. If `steps` throws after
  // it has written, the output is left without a valid result.
  void run(double flops, const std::function<void()>& steps);

  // The rest is for the steps.

  const Stream& stream() const { return stream_; }
  std::string_view routine() const { return call_.routine(); }
  Engine& engine() const { return call_.engine(); }
  const StreamState& state() const { return *call_.stream(); }
  ElementType type() const { return type_; }
  const std::vector<std::size_t>& usable() const { return usable_; }
  // The home of the view's first element if that may compute, and otherwise the first device that may.
  DeviceState& device_near(const View& view) const;
  bool is_on_gpu() const;
  View make_matrix(DeviceState& device, std::int64_t rows, std::int64_t cols, ElementType type) const;
  // Within one device this is a kernel, so the steps around it need not wait for each other.
  void copy(const View& from, const View& to, Band band = {}) const;
  void gemm(const ScalarArgument& alpha, const View& a, const View& b, const ScalarArgument& beta,
            const View& c);

  // Bytes of workspace: as many as wanted, so that a call repeats bit for bit, unless that is more than half
  // of what the device has left.
  std::int64_t room_for(std::size_t device, std::int64_t wanted) const;
  // The largest extent that `square` gives, and at most `wanted`.
  std::int64_t square_limit(std::int64_t wanted) const;
  // Workspace on the device of `near`. Each call for one device gives the same elements.
  View square(std::int64_t size, const View& near);

  // An operand of a part of the work.
  struct Guest {
    View view;
    Mode mode;
    Band band{};
  };
  // Runs `steps` on copies of the operands that live on the host, and copies the outputs back: many small
  // steps then need no transfers. False, with nothing done, if there is no such operand or the copies would
  // not fit.
  bool run_on_copies(std::vector<Guest> guests, const std::function<void(const std::vector<View>&)>& steps);

 private:
  void after(const View& view, Mode mode, std::function<void()> work) const;

  const Stream& stream_;
  WorkspaceTurn turn_;  // which outlasts the workspace
  Call call_;
  std::vector<View> outputs_;  // none is empty
  ElementType type_ = ElementType::float32;
  std::vector<Access> accesses_;
  std::vector<std::size_t> usable_;
  std::map<std::size_t, View> squares_;  // by device
  std::shared_ptr<ProgressMeter> meter_;
  double flops_ = 0;
  double unreported_flops_ = 0;
};

// The device of the view's first element, or null if that is on the host.
DeviceState* home_of(const View& view);

// Whether this thread is enqueuing the steps of a Composite.
bool is_within_composite();

}  // namespace clquilt::detail
