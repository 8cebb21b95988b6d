// The routines on batches in clquilt.
#include "batch/problem.hpp"
#include "common/failure.hpp"

#include <clquilt/clquilt.hpp>

namespace bench {
namespace {

template <class T>
class LibraryBatches final : public BatchRunner {
 public:
  LibraryBatches(BatchData& data, const clquilt::Context& context, clquilt::Placement home)
      : data_(data), context_(context), home_(std::move(home)) {
    a_.write(data.a.as<T>());
    b_.write(data.b.as<T>());
    copy(context_, a_, factors_);
    if (problem_.takes_factors()) factor();
  }

  void reset() override {
    if (problem_.is_factorization()) copy(context_, a_, factors_);
    copy(context_, b_, x_);
    result_ = batch(x_);
    context_.wait();
  }

  void run() override {
    using enum BatchRoutine;
    constexpr clquilt::Uplo lower = clquilt::Uplo::lower;
    const BatchRoutine routine = problem_.routine;
    if (problem_.is_factorization()) factor();
    if (routine == potrs) clquilt::potrs(context_, lower, batch(factors_), result_);
    if (routine == getrs) clquilt::getrs(context_, batch(factors_), pivots_, result_);
    if (routine == trsm)
      clquilt::trsm(context_, clquilt::Side::left, lower, clquilt::Diag::non_unit, 1, batch(a_), result_);
    if (routine == solve) result_ = clquilt::solve(context_, batch(a_), batch(b_), info_);
    if (routine == inverse) result_ = clquilt::inverse(context_, batch(a_), info_);
    context_.wait();
  }

  void fetch() override {
    if (!problem_.is_factorization()) return result_.read(data_.x.as<T>());
    factors_.read(data_.factors.as<T>());
    pivots_.read(data_.pivots);
  }

 private:
  clquilt::Batch<T> batch(const clquilt::Matrix<T>& whole) const { return {whole, problem_.count}; }

  void factor() const {
    problem_.is_cholesky() ? potrf(context_, clquilt::Uplo::lower, batch(factors_), info_)
                           : getrf(context_, batch(factors_), pivots_, info_);
  }

  BatchData& data_;
  const BatchProblem& problem_ = data_.problem;
  clquilt::Context context_;
  clquilt::Placement home_;
  clquilt::Matrix<T> a_{home_, problem_.n, problem_.count* problem_.n};
  clquilt::Matrix<T> factors_{home_, a_.rows(), a_.cols()};
  clquilt::Matrix<T> b_{home_, problem_.n, problem_.count* problem_.sides()};
  clquilt::Matrix<T> x_{home_, b_.rows(), b_.cols()};
  clquilt::Matrix<std::int64_t> pivots_{home_, problem_.n, problem_.count};
  clquilt::Vector<std::int64_t> info_{home_, problem_.count};
  clquilt::Batch<T> result_;
};

}  // namespace

std::unique_ptr<BatchRunner> library_batch_runner(BatchData& data, const clquilt::Context& context,
                                                  const clquilt::Placement& home) {
  return with_type(data.problem.type, [&]<class T>(T) -> std::unique_ptr<BatchRunner> {
    if constexpr (has_16_bits(type_for<T>())) {
      fail("batches of {} are only multiplied", facts(type_for<T>()).name);
    } else {
      return std::make_unique<LibraryBatches<T>>(data, context, home);
    }
  });
}

}  // namespace bench
