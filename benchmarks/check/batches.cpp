// The factorizations and solvers of batches. Each example is several of one matrix, side by side.
#include "check/routines.hpp"

namespace bench {
namespace {

constexpr std::int64_t members = 5;
constexpr std::int64_t member_order = 75;  // more than any kernel takes at once

HostMatrix beside(HostMatrix left, const HostMatrix& right) {
  left.cols += right.cols;
  left.elements.insert(left.elements.end(), right.elements.begin(), right.elements.end());
  return left;
}

template <Example (*make_member)(Inputs&)>
Example side_by_side(Inputs& in) {
  Example whole = make_member(in);
  for (std::int64_t index = 1; index < members; ++index) {
    const Example member = make_member(in);
    for (std::size_t position = 0; ExampleOperand & operand : whole.operands) {
      const ExampleOperand& next = member.operands[position++];
      operand.before = beside(std::move(operand.before), next.before);
      if (operand.after) operand.after = beside(std::move(*operand.after), *next.after);
    }
  }
  return whole;
}

template <class T>
clquilt::Batch<T> batch_at(Call<T>& call, std::size_t position) {
  return {call.matrix(position), members};
}

template <class T>
void return_batch(Call<T>& call, std::size_t position, const clquilt::Batch<T>& result) {
  std::vector<T> values = result.read();
  const clquilt::Matrix<T> whole =
      clquilt::borrow(values.data(), result.rows(), result.cols() * result.count());
  call.returned(position, whole.clone(result[0].placement()));
}

HostMatrix member_triangle(Inputs& in) {
  return with_real_diagonal(lower_triangle(in.well_conditioned(member_order, member_order)));
}

// The elements below l's diagonal are far smaller than 1, so pivoting must undo the reversal of the rows.
struct ReversedLu {
  explicit ReversedLu(Inputs& in) : factors(in.well_conditioned(member_order, member_order)) {
    const HostMatrix product = merge_triangles(identity(member_order, member_order), factors.t()).t() *
                               lower_triangle(factors.t()).t();
    matrix = HostMatrix::from(member_order, member_order, [&](std::int64_t row, std::int64_t col) {
      return product(member_order - 1 - row, col);
    });
  }

  HostMatrix factors;
  HostMatrix matrix{0, 0};
  HostMatrix pivots = HostMatrix::from(member_order, 1, [](std::int64_t row, std::int64_t /*col*/) {
    return static_cast<double>(std::max(row, member_order - 1 - row));
  });
};

Example potrf_member(Inputs& in) {
  const HostMatrix l = member_triangle(in);
  const HostMatrix a = l * l.h();
  return {{updated(a, merge_triangles(l, a))}};
}

Example potrs_member(Inputs& in) {
  const HostMatrix l = member_triangle(in);
  const HostMatrix x = in.random(member_order);
  return {{input(l), updated(l * (l.h() * x), x)}};
}

Example getrf_member(Inputs& in) {
  const ReversedLu lu(in);
  return {{updated(lu.matrix, lu.factors), output(lu.pivots)}};
}

Example getrs_member(Inputs& in) {
  const ReversedLu lu(in);
  const HostMatrix x = in.random(member_order, 2);
  return {{input(lu.factors), input(lu.pivots), updated(lu.matrix * x, x)}};
}

Example trsm_member(Inputs& in) {
  const HostMatrix l = member_triangle(in);
  const HostMatrix x = in.random(member_order, 7);
  return {{input(l), updated(l * x, in.alpha * x)}};
}

Example solve_member(Inputs& in) {
  const HostMatrix a = ReversedLu(in).matrix;
  const HostMatrix x = in.random(member_order, 7);
  return {{input(a), input(a * x), output(x)}};
}

// The inverse of a unitary matrix is known.
Example inverse_member(Inputs& in) {
  const HostMatrix q =
      HostQr(in.random(member_order + 1, member_order)).q_times(identity(member_order + 1, member_order + 1));
  return {{input(q), output(q.h())}};
}

}  // namespace

std::vector<CheckedRoutine> batch_routines() {
  using enum clquilt::Uplo;
  return {
      table_row("potrf-batch", side_by_side<potrf_member>,
                [](auto& call) { potrf(call.stream, lower, batch_at(call, 0)); }),
      table_row("potrs-batch", side_by_side<potrs_member>,
                [](auto& call) { potrs(call.stream, lower, batch_at(call, 0), batch_at(call, 1)); }),
      table_row(
          "getrf-batch", side_by_side<getrf_member>,
          [](auto& call) { getrf(call.stream, batch_at(call, 0), call.template matrix<std::int64_t>(1)); }),
      table_row("getrs-batch", side_by_side<getrs_member>,
                [](auto& call) {
                  getrs(call.stream, batch_at(call, 0), call.template matrix<std::int64_t>(1),
                        batch_at(call, 2));
                }),
      table_row("trsm-batch", side_by_side<trsm_member>,
                [](auto& call) {
                  trsm(call.stream, clquilt::Side::left, lower, clquilt::Diag::non_unit, call.alpha,
                       batch_at(call, 0), batch_at(call, 1));
                }),
      table_row("solve-batch", side_by_side<solve_member>,
                [](auto& call) {
                  return_batch(call, 2, solve(call.stream, batch_at(call, 0), batch_at(call, 1)));
                }),
      table_row("inverse-batch", side_by_side<inverse_member>,
                [](auto& call) { return_batch(call, 1, inverse(call.stream, batch_at(call, 0))); }),
  };
}

}  // namespace bench
