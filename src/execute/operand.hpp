// The matrices and scalars that a routine's steps take.
#pragma once

#include <clquilt/detail/view.hpp>
#include <string_view>

#include "core/band.hpp"
#include "execute/job.hpp"
#include "storage/host_values.hpp"

namespace clquilt::detail {

// Ranges for Operand::operator(), which cuts them to its extents.
inline constexpr Range all{0, Band::far};
inline Range from(Range range) { return {range.begin, Band::far}; }
inline Range after(Range range) { return {range.end, Band::far}; }

// A view of a matrix, or of a batch, whose matrix i is the window moved by i * step. It owns nothing.
struct Operand {
  std::string_view name{};  // the user's, for messages
  ElementType type = ElementType::float32;
  Window window{};
  // Unless it is empty, the window lies in one of these: in `memory` inside a device task, and else in
  // `storage`.
  Storage* storage = nullptr;
  const Block* memory = nullptr;
  bool is_workspace = false;  // then it is column-major and not conjugated, until a view changes that
  Cell step{};
  std::int64_t count = 1;

  std::int64_t rows() const { return window.rows; }
  std::int64_t cols() const { return window.cols; }
  bool empty() const { return count == 0 || is_empty(window); }
  Box box() const { return {{0, count}, {0, rows()}, {0, cols()}}; }
  double bytes() const { return box().volume() * static_cast<double>(size_of(type)); }

  Operand operator()(Range row_range, Range col_range = all) const;
  Operand operator()(const Rect& part) const { return (*this)(part.rows, part.cols); }
  Operand t() const;
  Operand conj() const;
  Operand h() const { return t().conj(); }
  Operand mirrored(Symmetry symmetry) const { return symmetry == Symmetry::hermitian ? h() : t(); }
  Operand diagonal() const;
  // Some matrices of a batch. A lone matrix stands for any of them.
  Operand members(Range range) const;
  // The part that serves these elements of a result, when an extent of 1 stretches.
  Operand under(const Box& part) const {
    return members(part.batch)(rows() > 1 ? part.rows : all, cols() > 1 ? part.cols : all);
  }

  // The smallest window around a part of the operand.
  Window around(const Box& part) const;
  // Whether that window holds elements that are not in the part.
  bool has_gaps(const Box& part) const;
  // Inside a device task: the memory of the first matrix.
  Block block() const;
};

// Whether each element of one is the element of the other at the same indices.
bool are_identical(const Operand& first, const Operand& second);

// What a step does with an operand.
struct Use {
  Operand operand;
  Mode mode;
  Band band{};             // in host memory, nothing outside it is read or written
  bool is_reused = false;  // then a copy on another device stays there as a replica
  bool is_fetched = true;  // if not, the step only waits for it, and fails if it holds no valid result

  Access access() const;
};

inline Use reads(const Operand& operand, Band band = {}) {
  return {.operand = operand, .mode = Mode::read, .band = band, .is_reused = true};
}
inline Use reads_once(const Operand& operand, Band band = {}) { return {operand, Mode::read, band}; }
inline Use updates(const Operand& operand, Band band = {}) { return {operand, Mode::update, band}; }
inline Use overwrites(const Operand& operand, Band band = {}) { return {operand, Mode::overwrite, band}; }
inline Use depends_on(const Operand& operand) {
  return {.operand = operand, .mode = Mode::read, .is_fetched = false};
}
std::vector<Access> accesses_of(std::span<const Use> uses);
bool writes_nothing(std::span<const Use> uses);
// Within their bands.
bool share_elements(const Use& first, const Use& second);

// An alpha or a beta: a number, or an element that earlier calls leave in a vector.
struct Coefficient {
  Coefficient(double number = 0) : value(number) {}

  bool is_known() const { return element.empty(); }
  Coefficient conj() const;
  // For a job on the general path that uses the element.
  std::complex<double> read(Machine& machine) const;

  std::complex<double> value;  // NaN if it is not known, so that no test for 0 or 1 holds
  Operand element;
};

// For a job on the general path that uses the operand.
void read_elements(Machine& machine, const Operand& source, const HostValues& to);
void write_element(Machine& machine, double value, const Operand& element);

}  // namespace clquilt::detail
