#pragma once

#include <clquilt/triangle.hpp>

#include "core/geometry.hpp"

namespace clquilt::detail {

// The elements of a matrix whose row - col is from `lowest` to `highest`: all of them, or a triangle.
struct Band {
  static constexpr std::int64_t far = std::int64_t{1} << 60;

  std::int64_t lowest = -far;
  std::int64_t highest = far;
  std::int64_t diagonal = 0;  // row - col on the main diagonal

  static Band of(Uplo uplo) { return uplo == Uplo::lower ? Band{0, far} : Band{-far, 0}; }

  // The triangle without the diagonal.
  static Band strictly(Uplo uplo) { return uplo == Uplo::lower ? Band{1, far} : Band{-far, -1}; }

  bool operator==(const Band&) const = default;
  Band transposed() const { return {-highest, -lowest, -diagonal}; }
  // In the indices of a part.
  Band within(const Rect& part) const {
    const std::int64_t shift = part.rows.begin - part.cols.begin;
    return {lowest - shift, highest - shift, diagonal - shift};
  }
  Range rows_of(std::int64_t col) const { return {col + lowest, col + highest + 1}; }
  bool meets(const Rect& part) const {
    return part.rows.end - 1 - part.cols.begin >= lowest && part.rows.begin - (part.cols.end - 1) <= highest;
  }
  bool covers(const Rect& part) const {
    return part.rows.begin - (part.cols.end - 1) >= lowest && part.rows.end - 1 - part.cols.begin <= highest;
  }
  // How many elements of a matrix lie in the band.
  double area(std::int64_t rows, std::int64_t cols) const {
    const auto triangle = [](std::int64_t side) {
      return side > 0 ? static_cast<double>(side) * static_cast<double>(side + 1) / 2 : 0;
    };
    const auto above = [&](std::int64_t edge, std::int64_t m, std::int64_t n) {
      return triangle(edge + n) - triangle(edge) - triangle(edge + n - m) + triangle(edge - m);
    };
    return static_cast<double>(rows) * static_cast<double>(cols) - above(lowest - 1, rows, cols) -
           above(-highest - 1, cols, rows);
  }
};

}  // namespace clquilt::detail
