// The routines on batches, each in one fixed form: left side and lower triangle.
#pragma once

#include "common/bytes.hpp"
#include "common/product_check.hpp"
#include "common/type.hpp"

#include <clquilt/context.hpp>
#include <clquilt/placement.hpp>

#include <memory>

namespace bench {

enum class BatchRoutine { potrf, getrf, potrs, getrs, trsm, solve, inverse };
inline constexpr std::array<std::string_view, 7> batch_routine_names{"potrf", "getrf", "potrs",  "getrs",
                                                                     "trsm",  "solve", "inverse"};

struct BatchProblem {
  BatchRoutine routine;
  Type type;
  std::int64_t n;
  std::int64_t count;

  bool is_factorization() const { return routine <= BatchRoutine::getrf; }
  bool is_cholesky() const { return routine == BatchRoutine::potrf || routine == BatchRoutine::potrs; }
  /// Then each library factors a once, outside the timing.
  bool takes_factors() const { return routine == BatchRoutine::potrs || routine == BatchRoutine::getrs; }
  /// Whether a run overwrites the copy of a that becomes the factors.
  bool makes_factors() const { return !takes_factors() && routine != BatchRoutine::trsm; }
  /// The columns of b and x.
  std::int64_t sides() const {
    return routine == BatchRoutine::trsm || routine == BatchRoutine::inverse ? n : 1;
  }
  std::size_t bytes_of_member(std::int64_t cols) const {
    return static_cast<std::size_t>(n * cols) * facts(type).bytes;
  }
  std::size_t bytes_of_batch(std::int64_t cols) const {
    return bytes_of_member(cols) * static_cast<std::size_t>(count);
  }
};

/// Random inputs, and one library's results.
struct BatchData {
  explicit BatchData(const BatchProblem& given);
  /// Judges sampled members by LAPACK's scaled residuals.
  CheckResult check() const;

  BatchProblem problem;
  Bytes a;
  Bytes b;
  Bytes factors;
  Bytes x;
  std::vector<std::int64_t> pivots;  ///< From 0.
};

/// One library, with the operands resident where it computes.
class BatchRunner {
 public:
  virtual ~BatchRunner() = default;

  /// Each returns when the devices have finished.
  virtual void reset() = 0;
  virtual void run() = 0;
  /// Leaves the results in the data, and stops using the processor.
  virtual void fetch() = 0;
};

std::unique_ptr<BatchRunner> library_batch_runner(BatchData& data, const clquilt::Context& context,
                                                  const clquilt::Placement& home);
/// A loop over the members.
std::unique_ptr<BatchRunner> openblas_batch_runner(BatchData& data);
/// The batched routines of cuBLAS and cuSOLVER.
std::unique_ptr<BatchRunner> nvidia_batch_runner(BatchData& data);

}  // namespace bench
