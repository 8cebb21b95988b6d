// dot, the norms and iamax. The host adds the segments' results in order, in long double.
#include <clquilt/level1.hpp>
#include <cmath>
#include <map>

#include "blas/sweep.hpp"
#include "execute/handles.hpp"
#include "kernels/blas/reduce.hpp"

namespace clquilt::detail {
namespace {

struct ReductionFacts {
  std::string_view routine;
  Reduction kind;
};

// In the order of Measure.
constexpr std::array<ReductionFacts, 9> reduction_facts{{{"dot", Reduction::products},
                                                         {"dotc", Reduction::products},
                                                         {"nrm2", Reduction::squares},
                                                         {"asum", Reduction::parts},
                                                         {"iamax", Reduction::largest_parts},
                                                         {"norm", Reduction::moduli},
                                                         {"norm", Reduction::moduli},
                                                         {"norm", Reduction::largest_modulus},
                                                         {"norm", Reduction::squares}}};

bool is_larger(long double candidate, long double best) {
  return candidate > best || (std::isnan(candidate) && !std::isnan(best));
}

// Collects the results of a sweep's patches, from any thread.
class Tally {
 public:
  explicit Tally(Measure measure)
      : measure_(measure), kind_(reduction_facts.at(static_cast<std::size_t>(measure)).kind) {}

  void reduce(DeviceLauncher& launcher, Transfers& transfers, const Patch& patch) {
    std::vector<SegmentResult> folded;
    for (SegmentResult result :
         reduce_on_device(launcher, transfers, kind_, patch.blocks.front(), patch.blocks.back())) {
      result.row += patch.rect.rows.begin;
      result.col += patch.rect.cols.begin;
      if (folded.empty() || (kind_ == Reduction::moduli && folded.back().col != result.col)) {
        folded.push_back(result);
      } else {
        fold(folded.back(), result);
      }
    }
    const std::lock_guard lock(mutex_);
    if (!folded.empty()) patches_[patch.number] = std::move(folded);
  }

  // An index is exact, being far below 2^53.
  std::complex<double> total() const {
    std::map<std::int64_t, SegmentResult> sums;  // by column, where those count
    for (const auto& [number, results] : patches_) {
      for (const SegmentResult& result : results) {
        const auto [sum, is_new] = sums.try_emplace(kind_ == Reduction::moduli ? result.col : 0, result);
        if (!is_new) fold(sum->second, result);
      }
    }
    SegmentResult best = sums.empty() ? SegmentResult{-1, 0, 0} : sums.begin()->second;
    for (const auto& [col, sum] : sums) {
      if (is_larger(sum.value.real(), best.value.real())) best = sum;
    }
    if (measure_ == Measure::iamax) return static_cast<double>(best.row);
    return std::complex<double>(kind_ == Reduction::squares ? std::sqrt(best.value.real()) : best.value);
  }

 private:
  void fold(SegmentResult& sum, const SegmentResult& next) const {
    if (kind_ < Reduction::largest_parts) {
      sum.value += next.value;
    } else if (is_larger(next.value.real(), sum.value.real())) {
      sum = next;
    }
  }

  Measure measure_;
  Reduction kind_;
  std::mutex mutex_;
  std::map<std::size_t, std::vector<SegmentResult>> patches_;
};

// The view whose columns are reduced.
View as_reduced(Measure measure, const View& view) {
  if (measure == Measure::dotc) return view.conjugated();
  const bool is_row_major = Internals::window(view).down.row == 0 || view.rows() == 1;
  return measure == Measure::norm_infinity || (measure >= Measure::norm_max && is_row_major)
             ? view.transposed()
             : view;
}

}  // namespace

std::complex<double> reduce(const Stream& stream, Measure measure, const View& x_view, const View* y_view,
                            const View* result_view) {
  const std::string_view routine = reduction_facts.at(static_cast<std::size_t>(measure)).routine;
  Call call(stream, routine);
  const Operand x = call.operand(measure >= Measure::norm_one ? "a" : "x", as_reduced(measure, x_view));
  Sweep sweep{.type = x.empty() ? ElementType::float32 : x.storage->shape().type,
              .operands = {{x, Mode::read}},
              .max_elements = max_reduced_elements,
              .max_cols = max_reduced_cols};
  if (y_view != nullptr) {
    const Operand y = call.operand("y", *y_view);
    if (x.first.rows != y.first.rows)
      reject("{}: x has {} elements, but y has {}", routine, x.first.rows, y.first.rows);
    sweep.operands.push_back({y, Mode::read});
  }
  const auto tally = std::make_shared<Tally>(measure);
  sweep.launch = [tally, &transfers = call.engine().machine.transfers](DeviceLauncher& launcher,
                                                                       const Patch& patch) {
    tally->reduce(launcher, transfers, patch);
  };
  if (result_view == nullptr) {
    sweep.finish = [] {};
    if (!x.empty()) run_sweep(call, std::move(sweep), Ending::before_return);
    return tally->total();
  }

  const Operand result = call.operand("result", *result_view);
  if (result.first.rows != 1)
    reject("{}: result has {} elements, but must have 1", routine, result.first.rows);
  for (const SweepOperand& used : sweep.operands) call.check_disjoint(result, used.operand);
  call.use(result, Mode::overwrite);
  sweep.finish = [&machine = call.engine().machine, result, tally] {
    write_element(machine, tally->total(), result);
  };
  run_sweep(call, std::move(sweep));
  return 0;
}

}  // namespace clquilt::detail
