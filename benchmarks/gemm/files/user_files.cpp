#include "gemm/files/user_files.hpp"

#include "common/failure.hpp"
#include "common/parallel.hpp"

namespace bench {
namespace {

NpyFile inspect_operand(const std::string& path) {
  NpyFile file = inspect_npy(path);
  if (file.shape.empty() || file.shape.size() > 2) {
    fail("{}: unsupported shape {} with {} dimensions; an operand has 1 or 2", path, shape_text(file.shape),
         file.shape.size());
  }
  return file;
}

// A matrix in C order is the column-major array of its transpose.
Transpose transpose_of(const NpyFile& file) {
  return file.shape.size() == 2 && !file.fortran_order ? Transpose::plain : Transpose::none;
}

}  // namespace

UserProduct inspect_product(const std::string& a_path, const std::string& b_path) {
  const NpyFile a = inspect_operand(a_path);
  const NpyFile b = inspect_operand(b_path);
  if (a.type != b.type) {
    fail("mismatched types: {} holds {} ({}) and {} holds {} ({}); convert one with astype()", a.path,
         facts(a.type).name, facts(a.type).numpy_code, b.path, facts(b.type).name, facts(b.type).numpy_code);
  }
  if (a.shape.back() != b.shape.front()) {
    fail("mismatched shapes: {} is {} and {} is {}, but the inner extents {} and {} must be equal", a.path,
         shape_text(a.shape), b.path, shape_text(b.shape), a.shape.back(), b.shape.front());
  }
  UserProduct product{a, b, {{1, 1, a.shape.back()}, a.type, {transpose_of(a), transpose_of(b)}}, {}};
  if (a.shape.size() == 2) product.shape.push_back(product.problem.m = a.shape.front());
  if (b.shape.size() == 2) product.shape.push_back(product.problem.n = b.shape.back());
  return product;
}

void save_product(const std::string& path, const UserProduct& product, const Bytes& c) {
  const auto rows = static_cast<std::size_t>(product.problem.m);
  const auto cols = static_cast<std::size_t>(product.problem.n);
  const Bytes transposed(c.size());
  with_type(product.problem.type, [&]<class T>(T) {
    const std::span<const T> from = c.as<T>();
    const std::span<T> to = transposed.as<T>();
    in_parallel(from.empty() ? 0 : rows, 32, [&](std::size_t begin, std::size_t end) {
      for (std::size_t col = 0; col < cols; ++col) {
        for (std::size_t row = begin; row < end; ++row) to[row * cols + col] = from[row + col * rows];
      }
    });
  });
  write_npy(path, product.problem.type, product.shape, transposed.span());
}

}  // namespace bench
