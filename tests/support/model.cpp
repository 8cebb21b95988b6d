#include "support/model.hpp"

#include <fmt/core.h>

#include <cmath>

Model::Model(Index rows, Index cols, Value fill)
    : elements_(std::make_shared<std::vector<Value>>(rows * cols, fill)),
      rows_(rows),
      cols_(cols),
      across_(rows) {}

std::size_t Model::position(Index row, Index col) const {
  return static_cast<std::size_t>(offset_ + row * down_ + col * across_);
}

Value Model::get(Index row, Index col) const {
  const Value value = elements_->at(position(row, col));
  return conjugated_ ? std::conj(value) : value;
}

void Model::set(Index row, Index col, Value value) const {
  elements_->at(position(row, col)) = conjugated_ ? std::conj(value) : value;
}

Model Model::t() const {
  Model view = *this;
  std::swap(view.rows_, view.cols_);
  std::swap(view.down_, view.across_);
  return view;
}

Model Model::h() const {
  Model view = t();
  view.conjugated_ = !conjugated_;
  return view;
}

Model Model::block(Index row, Index col, Index rows, Index cols) const {
  Model view = *this;
  view.offset_ += row * down_ + col * across_;
  view.rows_ = rows;
  view.cols_ = cols;
  return view;
}

Model Model::diagonal() const {
  Model view = block(0, 0, std::min(rows_, cols_), 1);
  view.down_ += across_;
  return view;
}

Model Model::slice(Index start, Index size, Index step) const {
  Model view = block(start, 0, size, 1);
  view.down_ *= step;
  return view;
}

bool Model::overlaps(const Model& other) const {
  if (elements_ != other.elements_) return false;
  std::vector<bool> taken(elements_->size());
  for (Index i = 0; i < rows_ * cols_; ++i) taken[position(i % rows_, i / rows_)] = true;
  for (Index i = 0; i < other.rows_ * other.cols_; ++i) {
    if (taken[other.position(i % other.rows_, i / other.rows_)]) return true;
  }
  return false;
}

double Model::largest() const {
  double result = 0;
  for (const Value& value : values()) result = std::max(result, std::abs(value));
  return result;
}

std::vector<Value> Model::values() const {
  std::vector<Value> result;
  result.reserve(static_cast<std::size_t>(rows_ * cols_));
  for (Index col = 0; col < cols_; ++col) {
    for (Index row = 0; row < rows_; ++row) result.push_back(get(row, col));
  }
  return result;
}

void Model::assign(const std::vector<Value>& values) const {
  for (Index i = 0; i < rows_ * cols_; ++i) set(i % rows_, i / rows_, values.at(static_cast<std::size_t>(i)));
}

void model_gemm(Value alpha, const Model& a, const Model& b, Value beta, const Model& c) {
  const std::vector<Value> a_rows = a.t().values();
  const std::vector<Value> b_cols = b.values();
  const Index k = alpha == 0.0 ? 0 : a.cols();
  for (Index col = 0; col < c.cols(); ++col) {
    for (Index row = 0; row < c.rows(); ++row) {
      const Value* x = a_rows.data() + row * k;
      const Value* y = b_cols.data() + col * k;
      double real = 0;
      double imaginary = 0;
      for (Index i = 0; i < k; ++i) {
        real += x[i].real() * y[i].real() - x[i].imag() * y[i].imag();
        imaginary += x[i].real() * y[i].imag() + x[i].imag() * y[i].real();
      }
      c.set(row, col, alpha * Value(real, imaginary) + (beta == 0.0 ? 0 : beta * c.get(row, col)));
    }
  }
}

std::vector<Value> small_integers(Random& random, Index count, bool complex) {
  std::vector<Value> values(static_cast<std::size_t>(count));
  for (Value& value : values) {
    value = {static_cast<double>(random.between(-3, 3)),
             static_cast<double>(complex ? random.between(-3, 3) : 0)};
  }
  return values;
}

std::string difference(const std::vector<Value>& actual, const std::vector<Value>& expected) {
  if (actual.size() != expected.size())
    return fmt::format("{} elements, not {}", actual.size(), expected.size());
  for (std::size_t i = 0; i < actual.size(); ++i) {
    if (actual[i] == expected[i] || (std::isnan(actual[i].real()) && std::isnan(expected[i].real())))
      continue;
    return fmt::format("element {} is ({}, {}), not ({}, {})", i, actual[i].real(), actual[i].imag(),
                       expected[i].real(), expected[i].imag());
  }
  return {};
}
