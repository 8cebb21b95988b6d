// A plain host model of matrices and views, written without the library's geometry.
#pragma once

#include <complex>
#include <memory>
#include <vector>

#include "support/rig.hpp"

using Value = std::complex<double>;

class Model {
 public:
  Model() = default;
  Model(Index rows, Index cols, Value fill);

  Index rows() const { return rows_; }
  Index cols() const { return cols_; }
  Value get(Index row, Index col) const;
  void set(Index row, Index col, Value value) const;

  Model t() const;
  Model h() const;
  Model block(Index row, Index col, Index rows, Index cols) const;
  Model diagonal() const;
  // Of a single column.
  Model slice(Index start, Index size, Index step) const;

  bool overlaps(const Model& other) const;
  double largest() const;
  // Packed column-major.
  std::vector<Value> values() const;
  void assign(const std::vector<Value>& values) const;

 private:
  std::size_t position(Index row, Index col) const;

  std::shared_ptr<std::vector<Value>> elements_;
  Index offset_ = 0;
  Index rows_ = 0;
  Index cols_ = 0;
  Index down_ = 1;
  Index across_ = 0;
  bool conjugated_ = false;
};

void model_gemm(Value alpha, const Model& a, const Model& b, Value beta, const Model& c);
// Integers from -3 to 3, which make a product exact in any order.
std::vector<Value> small_integers(Random& random, Index count, bool complex);
// NaN equals NaN. Returns nothing, or a description of the first difference.
std::string difference(const std::vector<Value>& actual, const std::vector<Value>& expected);

template <class T>
inline constexpr bool is_complex = !std::is_convertible_v<T, double>;

template <class T>
T narrow(Value value) {
  if constexpr (is_complex<T>) {
    return T(value);
  } else {
    return static_cast<cq::detail::Sum<T>>(value.real());
  }
}

template <class T>
std::vector<T> narrow(const std::vector<Value>& values) {
  std::vector<T> result(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) result[i] = narrow<T>(values[i]);
  return result;
}

template <class T>
std::vector<Value> widen(const std::vector<T>& values) {
  std::vector<Value> result(values.size());
  using Wide = std::conditional_t<is_complex<T>, Value, double>;
  for (std::size_t i = 0; i < values.size(); ++i) result[i] = static_cast<Wide>(values[i]);
  return result;
}

// A matrix of the library and its model, which go through the same views.
template <class T>
struct Twin {
  cq::Matrix<T> matrix;
  Model model;
  std::shared_ptr<std::vector<T>> borrowed{};

  // With no placement, it borrows a row-major host array.
  static Twin make(const std::optional<cq::Placement>& placement, Index rows, Index cols, Value fill = 0) {
    Twin twin{{}, Model(rows, cols, fill)};
    if (placement) {
      twin.matrix = cq::Matrix<T>(*placement, rows, cols);
    } else {
      twin.borrowed = std::make_shared<std::vector<T>>(3 + rows * (cols + 2));
      twin.matrix = cq::borrow(twin.borrowed->data(), rows, cols, {cq::Layout::row_major, cols + 2, 3});
    }
    if (fill != 0.0) twin.write(twin.model.values());
    return twin;
  }

  Twin t() const { return {matrix.t(), model.t(), borrowed}; }
  Twin h() const { return {matrix.h(), model.h(), borrowed}; }
  Twin block(Index row, Index col, Index rows, Index cols) const {
    return {matrix.block(row, col, rows, cols), model.block(row, col, rows, cols), borrowed};
  }
  Twin diagonal() const { return {matrix.diagonal().as_matrix(), model.diagonal(), borrowed}; }
  Twin slice(Index start, Index size, Index step) const {
    return {matrix.col(0).slice(start, size, step).as_matrix(), model.slice(start, size, step), borrowed};
  }

  void write(const std::vector<Value>& values) const {
    model.assign(values);
    matrix.write(narrow<T>(values));
  }
  const Twin& randomize(Random& random) const {
    write(small_integers(random, matrix.size(), is_complex<T>));
    return *this;
  }
  // The model is rounded to T once, as the library's result must be.
  std::string mismatch() const { return difference(widen(matrix.read()), widen(narrow<T>(model.values()))); }
};

template <class In, class Out>
void twin_gemm(const cq::Stream& stream, Value alpha, const Twin<In>& a, const Twin<In>& b, Value beta,
               const Twin<Out>& c) {
  using Sum = cq::detail::Sum<In>;
  const std::vector<Value> scalars = widen(narrow<Sum>(std::vector{alpha, beta}));
  cq::gemm(stream, narrow<Sum>(alpha), a.matrix, b.matrix, narrow<Sum>(beta), c.matrix);
  model_gemm(scalars[0], a.model, b.model, scalars[1], c.model);
}
