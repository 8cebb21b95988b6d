// Small arrays of any element type, read and written as complex doubles.
#pragma once

#include <complex>
#include <cstddef>
#include <vector>

#include "storage/block.hpp"

namespace clquilt::detail {

class HostValues {
 public:
  HostValues(ElementType type, std::int64_t rows, std::int64_t cols);
  HostValues(const HostValues&) = delete;
  HostValues& operator=(const HostValues&) = delete;

  // Packed column-major.
  const Block& block() const { return block_; }
  std::complex<double> get(std::int64_t row, std::int64_t col) const;
  // A real type drops the imaginary part.
  void set(std::int64_t row, std::int64_t col, std::complex<double> value);

 private:
  std::byte* address(std::int64_t row, std::int64_t col) const;

  std::vector<std::byte> bytes_;
  Block block_;
};

// The nearest value of the type that `type` is summed in.
std::complex<double> round_to_sum_type(ElementType type, std::complex<double> value);

}  // namespace clquilt::detail
