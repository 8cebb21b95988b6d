// The error of a computed product, against sums in long double.
#pragma once

#include "support/model.hpp"

// Packed column-major values of c = alpha a b + beta c.
struct ProductValues {
  Index m;
  Index n;
  Index k;
  std::vector<Value> a{};
  std::vector<Value> b{};
  Value alpha = 1;
  Value beta = 0;
  std::vector<Value> c{};  // empty if beta is 0
};

// The largest |result - exact| / (|alpha| |a| |b| + |beta| |c|), in every `step`th row and column. It is
// infinite if a result is not finite.
double largest_relative_error(const ProductValues& product, const std::vector<Value>& result, Index step = 1);

enum class Data {
  uniform,      // in (-1, 1)
  positive,     // in (0, 1)
  log_normal,   // uniform times exp(2 x), for a normal x
  scaled_rows,  // uniform, with rows from 1e-15 to 1e15
  triangular,   // uniform, with zeros above the diagonal
};

// Packed column-major, with all 53 bits in use.
std::vector<Value> random_data(Random& random, Data data, Index rows, Index cols, bool complex);
