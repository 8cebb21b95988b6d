#include "gemm/files/user_files.hpp"

#include "common/failure.hpp"

#include <algorithm>
#include <cmath>

namespace bench {
namespace {

using Axes = std::vector<ArrayAxis>;

constexpr std::size_t max_dimensions = 64;  // NumPy's limit

// A file as a stack of matrices, after any transposition.
struct Stack {
  Axes leading;
  ArrayAxis rows;
  ArrayAxis cols;
  bool is_vector = false;
  bool is_row_major = false;
};

enum class Position { left, right };

Stack stack_of(const NpyFile& file, Transpose transpose, Position position) {
  const std::size_t count = file.shape.size();
  if (count == 0 || count > max_dimensions)
    fail("{}: unsupported shape with {} dimensions; an operand has from 1 to {}", file.path, count,
         max_dimensions);
  Axes axes(count);
  std::int64_t stride = file.data_bytes > 0 ? 1 : 0;  // the other extents of an empty array may overflow
  for (std::size_t step = 0; step < count; ++step) {
    const std::size_t axis = file.fortran_order ? step : count - 1 - step;
    axes[axis] = {file.shape[axis], stride};
    stride *= file.shape[axis];
  }
  if (count == 1 && position == Position::left)
    return {.leading = {}, .rows = {}, .cols = axes[0], .is_vector = true};
  if (count == 1) return {.leading = {}, .rows = axes[0], .cols = {}, .is_vector = true};
  const bool is_transposed = transpose != Transpose::none;
  if (is_transposed) std::swap(axes[count - 2], axes[count - 1]);
  return {.leading = {axes.begin(), axes.end() - 2},
          .rows = axes[count - 2],
          .cols = axes[count - 1],
          .is_row_major = file.fortran_order == is_transposed};
}

std::string describe_operand(const NpyFile& file, Transpose transpose) {
  return fmt::format("{} is {}{}", file.path, shape_text(file.shape),
                     transpose == Transpose::none ? "" : " before --trans");
}

// The axes of the result, sorted by the extent of the problem that each is part of.
struct AxisGroup {
  std::vector<std::size_t> positions;  // in the result's shape
  Axes in_a;
  Axes in_b;
};

std::int64_t times_extent(std::int64_t count, const Shape& shape, std::size_t position) {
  if (__builtin_mul_overflow(count, shape[position], &count))
    fail("the product would have the shape {}, whose size overflows 64 bits", shape_text(shape));
  return count;
}

// The product of a group's extents.
std::int64_t extent_of(const AxisGroup& group, const Shape& shape) {
  std::int64_t extent = 1;
  for (const std::size_t position : group.positions) {
    extent = times_extent(extent, shape, position);
  }
  return extent;
}

Axes joined(std::initializer_list<Axes> parts) {
  Axes all;
  for (const Axes& part : parts) all.insert(all.end(), part.begin(), part.end());
  return all;
}

// The problem's c is packed with the batch slowest, then its columns, then its rows.
Axes result_axes_of(const Shape& shape, std::initializer_list<const AxisGroup*> fastest_first) {
  Axes axes(shape.size());
  std::int64_t stride = 1;
  for (const AxisGroup* group : fastest_first) {
    for (auto position = group->positions.rbegin(); position != group->positions.rend(); ++position) {
      axes[*position] = {shape[*position], stride};
      stride = times_extent(stride, shape, *position);
    }
  }
  return axes;
}

Bytes load_operand(const FileOperand& operand, Type type) {
  Bytes elements = convert(read_npy(operand.file), operand.file.dtype, dtype_of(type));
  with_type(type, [&]<class T>(T) {
    if constexpr (is_complex<T>) {
      if (!operand.is_conjugated) return;
      for (T& element : elements.as<T>()) element = std::conj(element);
    }
  });
  return pack(std::move(elements), type, operand.axes);
}

// The largest 2-norm of a stored row, or of a stored column, of any matrix in an array of doubles.
double largest_norm(const Bytes& array, const Operand& operand, bool of_rows) {
  const std::span<const double> elements = array.as<double>();
  std::vector<long double> squares;
  long double largest = 0;
  for (std::size_t index = 0; index < elements.size();) {
    squares.assign(static_cast<std::size_t>(of_rows ? operand.rows : operand.cols), 0);
    for (std::int64_t col = 0; col < operand.cols; ++col) {
      for (std::int64_t row = 0; row < operand.rows; ++row, ++index)
        squares[static_cast<std::size_t>(of_rows ? row : col)] += elements[index] * elements[index];
    }
    largest = std::max(largest, *std::ranges::max_element(squares));
  }
  return static_cast<double>(std::sqrt(largest));
}

// By the Cauchy-Schwarz inequality, no partial sum in any order exceeds the norm of a row of A times that of
// a column of B. A floating type holds every whole number up to the inverse of its roundoff.
Type exact_type(const UserProduct& product, const Bytes& a, const Bytes& b) {
  const Problem& problem = product.problem;
  const double bound = largest_norm(a, problem.a(), problem.orientation.a == Transpose::none) *
                       largest_norm(b, problem.b(), problem.orientation.b != Transpose::none);
  constexpr double margin = 1 + 1e-9;  // for the rounding of the bound itself
  for (const Type type : {Type::float32, Type::float64}) {
    if (bound * margin * facts(type).roundoff < 1) return type;
  }
  fail(
      "the integers of {} and {} are too large to multiply exactly: their sums may reach {:.3g}, and double "
      "holds "
      "whole numbers only up to 2^53. For a rounded product, convert one file with astype(float)",
      product.a.file.path, product.b.file.path, bound);
}

}  // namespace

UserProduct inspect_product(const std::string& a_path, const std::string& b_path, Orientation orientation) {
  UserProduct product{
      .a = {.file = inspect_npy(a_path), .is_conjugated = orientation.a == Transpose::conjugate},
      .b = {.file = inspect_npy(b_path), .is_conjugated = orientation.b == Transpose::conjugate}};
  Stack a = stack_of(product.a.file, orientation.a, Position::left);
  Stack b = stack_of(product.b.file, orientation.b, Position::right);
  const std::string mismatch =
      fmt::format("mismatched shapes: {} and {}", describe_operand(product.a.file, orientation.a),
                  describe_operand(product.b.file, orientation.b));
  if (a.cols.extent != b.rows.extent)
    fail("{}, but the inner extents {} and {} must be equal", mismatch, a.cols.extent, b.rows.extent);

  AxisGroup batch;
  AxisGroup rows;
  AxisGroup cols;
  const auto add_axis = [&](AxisGroup& group, ArrayAxis in_a, ArrayAxis in_b) {
    group.positions.push_back(product.shape.size());
    group.in_a.push_back(in_a);
    group.in_b.push_back(in_b);
    product.shape.push_back(in_a.extent == 1 ? in_b.extent : in_a.extent);
  };
  const std::size_t depth = std::max(a.leading.size(), b.leading.size());
  for (Axes* leading : {&a.leading, &b.leading})
    leading->insert(leading->begin(), depth - leading->size(), ArrayAxis{});
  for (std::size_t axis = 0; axis < depth; ++axis) {
    const std::int64_t left = a.leading[axis].extent;
    const std::int64_t right = b.leading[axis].extent;
    if (left != right && left != 1 && right != 1)
      fail("{}, but the stacks' extents {} and {} must be equal, or one must be 1", mismatch, left, right);
    add_axis(left == right ? batch : right == 1 ? rows : cols, a.leading[axis], b.leading[axis]);
  }
  if (!a.is_vector) add_axis(rows, a.rows, {});
  if (!b.is_vector) add_axis(cols, {}, b.cols);

  // A row-major matrix is the column-major array of its transpose.
  product.a.axes =
      a.is_row_major ? joined({batch.in_a, rows.in_a, {a.cols}}) : joined({batch.in_a, {a.cols}, rows.in_a});
  product.b.axes =
      b.is_row_major ? joined({batch.in_b, {b.rows}, cols.in_b}) : joined({batch.in_b, cols.in_b, {b.rows}});
  product.result_axes = result_axes_of(product.shape, {&rows, &cols, &batch});
  product.dtype = promote(product.a.file.dtype, product.b.file.dtype);

  Problem& problem = product.problem;
  problem.type = product.dtype.is_floating() ? type_of(product.dtype) : Type::float64;
  problem.orientation = {a.is_row_major ? Transpose::plain : Transpose::none,
                         b.is_row_major ? Transpose::plain : Transpose::none};
  problem.k = a.cols.extent;
  // An empty batch is left as one product with no rows or columns.
  if (const std::int64_t count = extent_of(batch, product.shape); count > 0) {
    problem.batch = count;
    problem.m = extent_of(rows, product.shape);
    problem.n = extent_of(cols, product.shape);
  }
  return product;
}

Workload load_product(const UserProduct& product) {
  Problem problem = product.problem;
  Bytes a = load_operand(product.a, problem.type);
  Bytes b = load_operand(product.b, problem.type);
  if (!product.dtype.is_floating()) {
    problem.type = exact_type(product, a, b);
    problem.math = clquilt::Math::full;
    for (Bytes* array : {&a, &b})
      *array = convert(std::move(*array), dtype_of(Type::float64), dtype_of(problem.type));
  }
  return {problem, std::move(a), std::move(b), allocate(problem, problem.c())};
}

void save_product(const std::string& path, const UserProduct& product, Workload workload) {
  const Type type = workload.problem.type;
  const Bytes result =
      convert(pack(std::move(workload.c), type, product.result_axes), dtype_of(type), product.dtype);
  write_npy(path, product.dtype, product.shape, result.span());
}

}  // namespace bench
