// A column-major level 3 call, as a value.
#pragma once

#include <cstddef>
#include <optional>

#include "dropin/arguments.hpp"
#include "dropin/next_library.hpp"

namespace clquilt::dropin {

struct Shape {
  std::int64_t rows;
  std::int64_t cols;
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
  std::int64_t m = 0;
  std::int64_t n = 0;
  std::int64_t k = 0;
  std::complex<double> alpha{};
  std::complex<double> beta{};
  std::byte* a = nullptr;
  std::byte* b = nullptr;
  std::byte* c = nullptr;
  std::int64_t lda = 1;
  std::int64_t ldb = 1;
  std::int64_t ldc = 1;

  bool is_rank_update() const { return routine >= Routine::syrk && routine <= Routine::her2k; }
  bool is_triangular() const { return routine >= Routine::trmm; }
  bool is_hermitian() const {
    return routine == Routine::hemm || routine == Routine::herk || routine == Routine::her2k;
  }
  bool has_b() const { return routine != Routine::syrk && routine != Routine::herk && !is_triangular(); }

  // As stored.
  Shape a_shape() const;
  Shape b_shape() const;
  Shape c_shape() const { return {is_rank_update() ? n : m, n}; }
};

// The number, from 1, of the first parameter that the standard forbids.
std::optional<int> find_bad_blas_parameter(const Arguments& arguments);
// Of a legal call. A row-major one becomes the same work on the same memory.
BlasCall read_blas_call(const Arguments& arguments);
// `next` is a function of the call's routine and type.
void call_next(BlasCall call, const Next& next);

}  // namespace clquilt::dropin
