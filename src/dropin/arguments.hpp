// The arguments of a call, by name.
#pragma once

#include <bit>
#include <complex>
#include <string_view>

#include "dropin/symbol.hpp"

namespace clquilt::dropin {

// A small 64-bit integer then reads the same as a 32-bit one, so calls that we make serve both widths.
static_assert(std::endian::native == std::endian::little);

// The sizes of the product that a call's work resembles.
struct Extents {
  std::int64_t rows;
  std::int64_t cols;
  std::int64_t depth;

  double volume() const;
  // Or more. That mean is n for a square, and tells how often each element that moves is used.
  bool has_harmonic_mean_of(std::int64_t least) const;
};

class Arguments {
 public:
  Arguments(const Symbol& symbol, const Place* places, Width width)
      : symbol_(symbol), places_(places), is_wide_(width == Width::bits64) {}

  const Symbol& symbol() const { return symbol_; }
  Routine routine() const { return symbol_.routine; }
  ElementType type() const { return symbol_.type; }
  const Place* places() const { return places_; }
  bool has(Field field) const { return symbol_.signature.has(field); }

  template <class T>
  T* pointer(Field field) const {
    return static_cast<T*>(places_[symbol_.signature.number_of(field) - 1]);
  }
  std::int64_t integer(Field field, std::int64_t index = 0) const {
    return is_wide_ ? pointer<std::int64_t>(field)[index] : pointer<std::int32_t>(field)[index];
  }
  std::int64_t integer_or(Field field, std::int64_t absent) const {
    return has(field) ? integer(field) : absent;
  }
  void set_integer(Field field, std::int64_t value, std::int64_t index = 0) const;

  // Fortran's letter in upper case, also for an enumeration of CBLAS. The layout is R or C.
  char letter(Field field) const;
  char letter_or(Field field, char absent) const { return has(field) ? letter(field) : absent; }
  // Also true if the routine lacks the field.
  bool is_one_of(Field field, std::string_view letters) const;

  Extents extents() const;
  // Whether it has right sides, and needs no factorization for them.
  bool only_solves() const {
    return routine() == Routine::getrs || routine() == Routine::potrs || routine() == Routine::trtrs;
  }

 private:
  const Symbol& symbol_;
  const Place* places_;
  bool is_wide_;
};

// CBLAS's number for a letter.
std::int64_t cblas_code(Field field, char letter);

}  // namespace clquilt::dropin
