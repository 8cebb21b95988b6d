// How a factorization cuts a matrix into columns, and in which order it takes them.
#pragma once

#include "kernels/factor/strips.hpp"
#include "routines/blas.hpp"

namespace clquilt::detail {

// One turn of a factorization's loop: it applies the columns `last`, which are factored, to the columns
// `urgent`, factors the columns `now`, and applies `last` to the `rest`.
//
// Usually `urgent` is all that follows `last`. If the matrix has slabs, it is only `now`, so that one device
// factors those while the others update the rest. That is the look-ahead.
struct PanelStep {
  Range last{};
  Range urgent{};
  Range now{};
  std::vector<Range> rest{};
};

class Panels {
 public:
  struct Needs {
    std::int64_t width;   // if memory allows
    std::int64_t copies;  // how many panels of workspace a device holds at once
    // The most columns that one kernel factors, of that many rows.
    std::int64_t (*strip_width)(const Launcher&, Waits, ElementType, std::int64_t);
    std::int64_t least_rows = 0;         // of a panel of workspace
    std::int64_t most_rows = Band::far;  // QR cuts a taller panel into blocks of rows
  };
  // Throws if the devices have no room for one column.
  Panels(const Sequence& run, const Operand& a, Needs needs);

  static std::int64_t usual_width(const Sequence& run, const Operand& a) {
    return run.is_on_gpu(a) ? 512 : 256;
  }
  // For LU and Cholesky, whose strips on a GPU can be this wide. Slabs need narrow panels, to keep all
  // devices busy.
  static std::int64_t greatest_width(const Sequence& run, const Operand& a) {
    return run.is_on_gpu(a) && run.slabs(a).empty() ? 2048 : usual_width(run, a);
  }
  std::int64_t width() const { return width_; }
  std::int64_t most_rows() const { return needs_.most_rows; }
  Cost cost(const Operand& a, double flops) const;

  // Inside a device task: the most columns of a that one kernel factors.
  std::int64_t strip_width(const Sequence& run, const Operand& a) const;
  // Whether one kernel can factor a.
  bool is_strip(const Sequence& run, const Operand& a) const;
  // Halves leave few and large products. A matrix with slabs is always cut into panels.
  enum class Cut { halves, panels };
  std::vector<PanelStep> steps(const Sequence& run, const Operand& a, Cut cut = Cut::halves) const;

  // As Sequence::group, for the steps that factor the first operand. A single panel is factored on packed
  // copies.
  template <std::size_t count, class Function>
  void group(Sequence& run, const Uses<count>& uses, double flops, Function steps) const {
    const Operand& a = uses[0].operand;
    if (a.cols() > std::min(width_, a.rows()) || !run.slabs(a).empty())
      return run.group(uses, cost(a, flops), steps);
    on_packed_copies(run, uses, flops, steps);
  }

  // Runs the steps as one device task, on operands that are column-major and not conjugated, as the kernels
  // need.
  template <std::size_t count, class Function>
  void on_packed_copies(Sequence& outer, const Uses<count>& uses, double flops, Function steps) const {
    outer.on_one_device(uses, cost(uses[0].operand, flops),
                        [steps, declared = std::to_array(uses)](Sequence& run, const auto&... operands) {
                          std::array<Operand, count> packed{operands...};
                          const std::vector<Workspace> copies = pack(run, declared, packed);
                          std::apply([&](const auto&... each) { steps(run, each...); }, packed);
                          unpack(run, declared, packed, std::array<Operand, count>{operands...});
                        });
  }

 private:
  static std::vector<Workspace> pack(Sequence& run, std::span<const Use> uses, std::span<Operand> operands);
  static void unpack(Sequence& run, std::span<const Use> uses, std::span<const Operand> packed,
                     std::span<const Operand> originals);

  Needs needs_;
  std::int64_t width_;
};

// Inside a device task.
inline Waits waits_for(const Sequence& run, const Operand& a) {
  return run.has_own_nvidia_gpu(a.type) ? Waits::yes : Waits::no;
}

// Of an LU factorization. Cholesky takes half as many, and QR twice as many.
double lu_flops(const Operand& a);

}  // namespace clquilt::detail
