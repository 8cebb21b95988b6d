// A level 3 call of the standard BLAS, as a value.
#pragma once

#include <clquilt/detail/element.hpp>

#include <array>
#include <complex>
#include <cstddef>
#include <optional>
#include <span>
#include <string>

namespace clquilt::dropin {

using detail::ElementType;

enum class Routine { gemm, symm, hemm, syrk, herk, syr2k, her2k, trmm, trsm };
inline constexpr std::array routine_names{"gemm",  "symm",  "hemm", "syrk", "herk",
                                          "syr2k", "her2k", "trmm", "trsm"};
inline constexpr std::size_t routine_count = routine_names.size();

// The parameters of the routines. For trmm and trsm, `c` is the b that they overwrite.
enum class Field { side, uplo, trans_a, trans_b, diag, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc };

// In the order of Fortran, which CBLAS follows after its layout.
std::span<const Field> parameters_of(Routine routine);

// Where each argument is, as Fortran passes them. The standard gives them no types.
using Argument = const void*;

enum class Interface { fortran, cblas };

struct Extents {
  int rows;
  int cols;
};

// A letter that the routine lacks keeps its default.
struct BlasCall {
  Routine routine;
  ElementType type;
  char side = 'L';
  char uplo = 'L';
  char trans_a = 'N';
  char trans_b = 'N';
  char diag = 'N';
  int m = 0;
  int n = 0;
  int k = 0;
  std::complex<double> alpha{};
  std::complex<double> beta{};
  const std::byte* a = nullptr;
  const std::byte* b = nullptr;
  std::byte* c = nullptr;
  int lda = 1;
  int ldb = 1;
  int ldc = 1;

  bool is_rank_update() const { return routine >= Routine::syrk && routine <= Routine::her2k; }
  bool is_triangular() const { return routine >= Routine::trmm; }
  bool is_hermitian() const {
    return routine == Routine::hemm || routine == Routine::herk || routine == Routine::her2k;
  }
  bool has_b() const { return routine != Routine::syrk && routine != Routine::herk && !is_triangular(); }

  // As stored.
  Extents a_extents() const;
  Extents b_extents() const;
  Extents c_extents() const { return {is_rank_update() ? n : m, n}; }
  // The length of its sums.
  int depth() const;
};

// Such as "dgemm".
std::string name_of(Routine routine, ElementType type);

BlasCall read_call(Routine routine, ElementType type, Interface interface,
                   std::span<const Argument> arguments);
// The position, from 1, of the first parameter that the standard forbids.
std::optional<int> find_bad_parameter(const BlasCall& call, bool is_row_major);
// The same work on the same memory, seen as column-major.
BlasCall from_row_major(BlasCall call);

// A call's arguments for a Fortran routine. They point into this object and the call.
class FortranArguments {
 public:
  explicit FortranArguments(const BlasCall& call);
  FortranArguments(const FortranArguments&) = delete;
  FortranArguments& operator=(const FortranArguments&) = delete;

  // The longest routine has 13. After them come the lengths of the letters, each 1.
  using List = std::array<Argument, 15>;
  const List& list() const { return list_; }

 private:
  std::complex<float> narrow_alpha_;
  std::complex<float> narrow_beta_;
  List list_{};
};

}  // namespace clquilt::dropin
