// The product of two .npy files, with the shapes and types of numpy.matmul.
//
// Stacks of matrices are broadcast without copies. An axis that both stacks have becomes part of the batch.
// One that only A has becomes more rows of A, and one that only B has becomes more columns of B.
#pragma once

#include "common/workload.hpp"
#include "gemm/files/axes.hpp"
#include "gemm/files/npy.hpp"

#include <string>

namespace bench {

struct FileOperand {
  NpyFile file;
  bool is_conjugated = false;
  std::vector<ArrayAxis>
      axes{};  ///< Of the file's data, in the order in which the problem's array stores them.
};

struct UserProduct {
  FileOperand a;
  FileOperand b;
  Problem problem{};  ///< For integers its type is double, until load_product has seen their values.
  Dtype dtype{};      ///< Of the result.
  Shape shape{};      ///< Of the result. It has no axis for an operand that is a vector.
  std::vector<ArrayAxis> result_axes{};  ///< Where the result's elements lie in the problem's c.
};

/// Reads the two headers, and throws unless the arrays can be multiplied. `orientation` applies to the last
/// two axes of each.
UserProduct inspect_product(const std::string& a_path, const std::string& b_path,
                            Orientation orientation = {});

/// Reads the data, in the type to compute in. For integers that is float or double, whichever holds every sum
/// exactly. Throws if neither is sure to.
Workload load_product(const UserProduct& product);

/// Writes the workload's result in C order, and in NumPy's type.
void save_product(const std::string& path, const UserProduct& product, Workload workload);

}  // namespace bench
