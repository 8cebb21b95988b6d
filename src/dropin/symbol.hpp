// One of the exported functions.
#pragma once

#include <atomic>

#include "core/element.hpp"
#include "dropin/routines.hpp"

namespace clquilt::dropin {

using detail::ElementType;

// Where an argument is, as Fortran passes it. The standards give it no type that C++ could check.
using Place = void*;
using AnyFunction = void (*)();

// Of a library's integers. The plain names, such as dgemm_, are in use with both widths.
enum class Width : std::uint8_t { bits32, bits64, unknown };

// Whether the field is an alpha or beta with no imaginary part.
constexpr bool is_real_number(Field field, Routine routine, ElementType type) {
  if (field == Field::alpha) return !is_complex(type) || routine == Routine::herk;
  return field == Field::beta && (!is_complex(type) || routine == Routine::herk || routine == Routine::her2k);
}

struct Next;

struct Symbol {
  const char* name;        // such as "scipy_cblas_dgemm64_"
  const char* plain_name;  // such as "dgemm"
  Routine routine;
  ElementType type;
  Width width;
  const Signature& signature;
  // Calls a function of this signature with the arguments at `places`.
  void (*invoke)(AnyFunction function, const Place* places);
  // With the same prefix and suffix: the Fortran form of this routine, and the gemm of this type and
  // interface.
  Symbol& fortran;
  Symbol& gemm;

  std::atomic<Next*> next{nullptr};  // the list of those that have been found

  bool is_cblas() const { return &fortran != this; }
};

}  // namespace clquilt::dropin
