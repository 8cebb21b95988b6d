#include "dropin/arguments.hpp"

#include <algorithm>

namespace clquilt::dropin {
namespace {

// CBLAS numbers the choices of a parameter from `first` on.
struct Enumeration {
  std::int64_t first;
  std::string_view letters;
};

Enumeration enumeration_of(Field field) {
  // clang-format off
  switch (field) {
    case Field::layout: return {101, "RC"};
    case Field::uplo: return {121, "UL"};
    case Field::diag: return {131, "NU"};
    case Field::side: return {141, "LR"};
    default: return {111, "NTC"};
  }
  // clang-format on
}

}  // namespace

double Extents::volume() const {
  return static_cast<double>(rows) * static_cast<double>(cols) * static_cast<double>(depth);
}

bool Extents::has_harmonic_mean_of(std::int64_t least) const {
  return 3 * volume() >= Extents{rows, cols, least}.volume() + Extents{rows, least, depth}.volume() +
                             Extents{least, cols, depth}.volume();
}

void Arguments::set_integer(Field field, std::int64_t value, std::int64_t index) const {
  if (is_wide_) {
    pointer<std::int64_t>(field)[index] = value;
  } else {
    pointer<std::int32_t>(field)[index] = static_cast<std::int32_t>(value);
  }
}

char Arguments::letter(Field field) const {
  if (!symbol_.is_cblas()) {
    const char given = *pointer<char>(field);
    return given >= 'a' && given <= 'z' ? static_cast<char>(given - 'a' + 'A') : given;
  }
  const auto [first, letters] = enumeration_of(field);
  const std::int64_t choice = *pointer<std::int32_t>(field) - first;
  return choice >= 0 && choice < std::ssize(letters) ? letters[static_cast<std::size_t>(choice)] : '?';
}

bool Arguments::is_one_of(Field field, std::string_view letters) const {
  return !has(field) || std::ranges::count(letters, letter(field)) > 0;
}

Extents Arguments::extents() const {
  const std::int64_t n = integer(Field::n);
  const std::int64_t m = integer_or(Field::m, n);
  if (has(Field::k)) return {m, n, integer(Field::k)};
  if (has(Field::side)) return {m, n, letter(Field::side) == 'L' ? m : n};
  return {m, only_solves() ? integer(Field::nrhs) : n, std::min(m, n)};
}

std::int64_t cblas_code(Field field, char letter) {
  const auto [first, letters] = enumeration_of(field);
  return first + static_cast<std::int64_t>(letters.find(letter));
}

}  // namespace clquilt::dropin
