// The product of two .npy files, with the shapes of numpy.matmul.
#pragma once

#include "common/workload.hpp"
#include "gemm/files/npy.hpp"

#include <string>

namespace bench {

struct UserProduct {
  NpyFile a;
  NpyFile b;
  Problem problem;
  Shape shape;  ///< Of the result. It has no axis for an operand that is a vector.
};

/// Reads the two headers, and throws unless the arrays can be multiplied.
UserProduct inspect_product(const std::string& a_path, const std::string& b_path);

/// Writes the column-major result `c` in C order, as numpy.matmul gives it.
void save_product(const std::string& path, const UserProduct& product, const Bytes& c);

}  // namespace bench
