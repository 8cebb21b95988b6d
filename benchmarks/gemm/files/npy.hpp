// NumPy's .npy files, format versions 1 to 3. Every failure is a std::runtime_error that names the file.
#pragma once

#include "common/bytes.hpp"
#include "gemm/files/dtype.hpp"

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace bench {

using Shape = std::vector<std::int64_t>;

/// As Python prints a tuple: "(3, 4)", "(3,)" or "()".
std::string shape_text(const Shape& shape);

/// A file whose header is valid and whose data is all there.
struct NpyFile {
  std::string path;
  Dtype dtype;
  Shape shape;
  bool fortran_order = false;
  bool swapped = false;  ///< Its byte order is not this machine's.
  std::size_t data_offset = 0;
  std::size_t data_bytes = 0;
};

/// Reads the header alone.
NpyFile inspect_npy(const std::string& path);

/// The elements, in the file's order and this machine's byte order.
Bytes read_npy(const NpyFile& file);

/// Writes elements given in C order. The file appears whole or not at all.
void write_npy(const std::string& path, Dtype dtype, const Shape& shape, std::span<const std::byte> data);

}  // namespace bench
