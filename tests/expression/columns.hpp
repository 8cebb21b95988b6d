// Each new expression costs a kernel's build, so these tests give many of them a column each of one
// expression.
#pragma once

#include "support/oracle.hpp"

// The first device, but for two faults of Clover: its sin, cos, pow and others of doubles miss OpenCL's
// accuracy, and it takes minutes to build a kernel with all of the complex functions.
template <class T>
cq::Device device_for() {
  const cq::Device first = shared_context().device(0);
  const bool is_at_fault =
      first.info().platform == "Clover" && !std::is_same_v<cq::detail::Sum<T>, float> && !std::integral<T>;
  return is_at_fault ? shared_context().devices().back() : first;
}

template <class T>
cq::Vector<T> resident(const std::vector<T>& values) {
  return cq::borrow(values).clone(device_for<T>());
}

// Evaluates columns of one length.
template <class T>
std::vector<std::vector<T>> evaluate_columns(const std::vector<cq::Expression<T>>& columns) {
  const cq::Expression<Index> col = cq::col_index(std::ssize(columns));
  cq::Expression<T> all = columns.front();
  for (std::size_t index = 1; index < columns.size(); ++index) all = where(col == index, columns[index], all);
  const cq::Matrix<T> out(device_for<T>(), all.rows(), all.cols());
  cq::evaluate(shared_context(), all, out);
  std::vector<std::vector<T>> values;
  for (Index index = 0; index < out.cols(); ++index) values.push_back(out.col(index).read());
  return values;
}
