#include "support/oracle.hpp"

#include <dlfcn.h>

#include <sstream>

AnyFunction find_in_openblas(const char* name) {
  static auto* const library = [] {
    const ScopedVariable serial("OPENBLAS_NUM_THREADS", "1");
    return dlopen("libopenblas.so.0", RTLD_NOW | RTLD_LOCAL);
  }();
  REQUIRE_MESSAGE(library != nullptr, "these tests need OpenBLAS (libopenblas0 on Debian and Ubuntu)");
  const auto function = reinterpret_cast<AnyFunction>(dlsym(library, name));
  REQUIRE_MESSAGE((function != nullptr), name);
  return function;
}

void keep_triangle(Packed& matrix, cq::Uplo uplo, cq::Diag diag) {
  for (Index col = 0; col < matrix.cols; ++col) {
    for (Index row = 0; row < matrix.rows; ++row) {
      Value& element = matrix.at(row, col);
      element = row == col ? 1.0 + element / 4.0 : element * 2.0 / static_cast<double>(matrix.rows + 4);
      if (row == col ? diag == cq::Diag::unit : (row < col) == (uplo == cq::Uplo::lower)) element = NAN;
    }
  }
}

std::string deviation(const std::vector<Value>& actual, const std::vector<Value>& expected, double bound) {
  REQUIRE(actual.size() == expected.size());
  for (std::size_t i = 0; i < actual.size(); ++i) {
    const bool is_right = std::isnan(expected[i].real()) ? std::isnan(actual[i].real())
                                                         : std::abs(actual[i] - expected[i]) <= bound;
    if (!is_right)
      return (std::ostringstream() << "element " << i << " is " << actual[i] << ", not " << expected[i])
          .str();
  }
  return {};
}
