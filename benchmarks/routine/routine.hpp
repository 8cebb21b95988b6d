// The routines other than gemm, each in one fixed form: left side, lower triangle, alpha 1 and beta 0.
#pragma once

#include "common/bytes.hpp"
#include "common/product_check.hpp"
#include "common/type.hpp"

#include <clquilt/placement.hpp>
#include <clquilt/stream.hpp>

#include <algorithm>
#include <memory>
#include <optional>

namespace bench {

enum class Routine {
  axpy,             // c = a + b
  dot,              // c = a . b
  nrm2,             // c = |a|
  gemv,             // c = a b
  gemv_transposed,  // c = a.t() b
  symm,             // c = a b
  syrk,             // c = a a.t()
  trmm,             // c = a b
  trsm,             // a c = b
  potrf,            // c = the factors of b
  getrf,
  geqrf,
  inverse,  // c = the inverse of b
  eigh,     // c = the eigenvectors of b
  svd,      // c = the left singular vectors of b
  truncated_svd,
};
inline constexpr std::array<std::string_view, 16> routine_names{
    "axpy", "dot",   "nrm2",  "gemv",  "gemv-t",  "symm", "syrk", "trmm",
    "trsm", "potrf", "getrf", "geqrf", "inverse", "eigh", "svd",  "truncated_svd"};

constexpr bool takes_tall_matrix(Routine routine) {
  return routine == Routine::geqrf || routine >= Routine::svd;
}

/// Without a letter for the type, or a prefix.
inline std::string blas_name(Routine routine) {
  const std::string_view name = routine_names[static_cast<std::size_t>(routine)];
  return std::string(name.substr(0, name.find('-')));
}

/// As with_type, for the types of LAPACK.
template <class Function>
auto with_standard_type(Type type, const Function& function) {
  if (type == Type::float64) return function(0.0);
  if (type == Type::complex64) return function(std::complex<float>());
  if (type == Type::complex128) return function(std::complex<double>());
  return function(0.0F);
}

struct RoutineProblem {
  Routine routine;
  Type type;  ///< Complex only for a factorization, and never of 16 bits.
  std::int64_t n;
  std::int64_t m = n;      ///< More only for a routine that takes a tall matrix.
  bool is_in_mean = true;  ///< The odd sizes of the suite count only for its worst ratio.

  /// Such as "double geqrf".
  std::string name() const;
  /// Such as "n = 500" or "500000 x 100".
  std::string size_text() const;
  bool is_tall() const { return m > n; }
  bool has_pivots() const { return routine == Routine::getrf || routine == Routine::inverse; }
  bool is_level_3() const { return routine >= Routine::symm; }
  /// The inverse and the spectral routines count as such.
  bool is_factorization() const { return routine >= Routine::potrf; }
  bool is_spectral() const { return routine >= Routine::eigh; }
  /// The count of eigenvalues or singular values.
  std::int64_t rank() const {
    return routine == Routine::truncated_svd ? std::min<std::int64_t>((n + 1) / 2, 100)
           : is_spectral()                   ? n
                                             : 0;
  }
  /// Then c starts as a copy of b, and otherwise as zeros.
  bool is_in_place() const { return routine == Routine::axpy || routine >= Routine::trmm; }
  /// Every operand has m rows, but c has one where it is a number.
  std::int64_t a_cols() const { return routine >= Routine::gemv && !is_factorization() ? n : 1; }
  std::int64_t b_cols() const { return is_level_3() ? n : 1; }
  std::int64_t c_cols() const { return is_spectral() ? rank() : b_cols(); }
  std::int64_t c_rows() const { return routine == Routine::dot || routine == Routine::nrm2 ? 1 : m; }
  /// Operations for level 3, and otherwise the bytes that must pass through memory.
  double work() const;
};

struct RoutineData {
  explicit RoutineData(const RoutineProblem& given);
  /// Compares sampled elements of c with sums in long double.
  CheckResult check() const;

  RoutineProblem problem;
  Bytes a;
  Bytes b;
  Bytes c;
  Bytes tau;
  Bytes values;                      ///< Real eigenvalues or singular values.
  Bytes v;                           ///< The right singular vectors.
  std::vector<std::int64_t> pivots;  ///< From 0.
};

/// Compares b x with the factors times x, or x with b times the inverse times x, for a random x. Eigenvectors
/// and singular vectors must also be orthonormal.
CheckResult check_factors(const RoutineData& data);

/// One library, with the operands resident where it computes.
class RoutineRunner {
 public:
  virtual ~RoutineRunner() = default;

  /// Each returns when the devices have finished. After reset(), a run gains nothing from earlier ones.
  virtual void reset() = 0;
  virtual void run() = 0;
  /// Stops using the processor.
  virtual void become_idle() {}
  /// Leaves the result in the data's c.
  virtual void fetch() = 0;
  /// The bytes that the last run sent from one device to another. Only clquilt counts them.
  virtual std::optional<std::int64_t> bytes_between_devices() const { return std::nullopt; }
  /// For truncated_svd, runs its products with the matrix alone, and returns their time.
  virtual std::optional<double> time_products() { return std::nullopt; }
};

std::unique_ptr<RoutineRunner> library_runner(RoutineData& data, const clquilt::Context& context,
                                              const clquilt::Stream& stream, const clquilt::Placement& home);
std::unique_ptr<RoutineRunner> openblas_runner(RoutineData& data);
std::unique_ptr<RoutineRunner> cublas_runner(RoutineData& data);
std::unique_ptr<RoutineRunner> cusolver_runner(RoutineData& data);

}  // namespace bench
