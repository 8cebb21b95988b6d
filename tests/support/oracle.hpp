// Runs a routine in the library and in OpenBLAS, on the same seeded random operands. OpenBLAS always computes
// in complex double, on packed copies.
#pragma once

#include <limits>

#include "support/guarded.hpp"

// An operand as OpenBLAS sees it. Its values may hold NaN where the routine must not look.
struct Packed {
  std::vector<Value> values;
  int rows;
  int cols;

  Value* data() { return values.data(); }
  int ld() const { return std::max(rows, 1); }
  Value& at(Index row, Index col) { return values[static_cast<std::size_t>(row + col * rows)]; }
};

// A CBLAS function of OpenBLAS, whose parameters are those given.
using AnyFunction = void (*)();
AnyFunction find_in_openblas(const char* name);
template <class Result = void, class... Parameters>
Result openblas(const char* name, Parameters... arguments) {
  return reinterpret_cast<Result (*)(Parameters...)>(find_in_openblas(name))(arguments...);
}

namespace cblas {
constexpr int column_major = 102;
constexpr int plain = 111;
inline int code(cq::Uplo uplo) { return uplo == cq::Uplo::upper ? 121 : 122; }
inline int code(cq::Diag diag) { return diag == cq::Diag::unit ? 132 : 131; }
inline int code(cq::Side side) { return side == cq::Side::left ? 141 : 142; }
}  // namespace cblas

// Puts NaN in the other triangle, and with a unit diagonal on that too. What remains is well conditioned.
void keep_triangle(Packed& matrix, cq::Uplo uplo, cq::Diag diag);
// Nothing, or the first element that is off by more than `bound`. NaN must stay NaN.
std::string deviation(const std::vector<Value>& actual, const std::vector<Value>& expected, double bound);

// Draws the operands and options of one case: any home, any orientation, with NaN all around.
template <class T>
class Draw {
 public:
  using Real = decltype(std::abs(T()));

  struct Operand : Packed {
    Guarded<T> guarded;

    cq::Matrix<T> matrix() const { return guarded.view.matrix; }
    cq::Vector<T> vector() const { return matrix().col(0); }
    void upload() const { guarded.view.write(values); }
  };

  explicit Draw(Index seed) : random(static_cast<std::uint64_t>(seed)), is_resident_(seed % 3 == 0) {}

  // Rounded to T.
  Value number() { return Value(narrow<T>(Value{random.real(), random.real()})); }
  Value factor() { return random.pick<Value>({0, 1, number(), number(), number()}); }

  Operand matrix(Index rows, Index cols) {
    Operand operand{
        {random_values(rows * cols), static_cast<int>(rows), static_cast<int>(cols)},
        {home(), rows, cols, static_cast<Orientation>(random.between(0, 2)), random.between(0, 1)}};
    operand.upload();
    return operand;
  }
  Operand triangle(Index size, cq::Diag diagonal = cq::Diag::non_unit) {
    Operand operand = matrix(size, size);
    keep_triangle(operand, uplo, diagonal);
    operand.values = widen(narrow<T>(operand.values));
    operand.upload();
    return operand;
  }
  Operand vector(Index size) {
    const auto step = random.pick<Index>({1, 1, 2, -1});
    Operand operand{{random_values(size), static_cast<int>(size), 1},
                    {home(), size * std::abs(step), 1, static_cast<Orientation>(random.between(0, 2)), 1}};
    operand.guarded.view = operand.guarded.view.slice(step < 0 && size > 0 ? size - 1 : 0, size, step);
    operand.upload();
    return operand;
  }

  // For sums of `terms` terms, each of about 1 at most.
  static double bound(Index terms) {
    return 8.0 * static_cast<double>(terms + 2) * std::numeric_limits<Real>::epsilon();
  }
  // Compares the operand, and the NaN around it, with its values.
  static std::string mismatch(const Operand& operand, Index terms) {
    operand.guarded.view.model.assign(operand.values);
    return deviation(widen(operand.guarded.whole.matrix.read()), operand.guarded.whole.model.values(),
                     bound(terms));
  }

  Random random;
  cq::Uplo uplo = random.coin() ? cq::Uplo::lower : cq::Uplo::upper;
  cq::Side side = random.coin() ? cq::Side::left : cq::Side::right;
  cq::Diag diag = random.coin() ? cq::Diag::unit : cq::Diag::non_unit;
  cq::Stream stream = random.coin() ? cq::Stream(shared_context())
                                    : cq::Stream(shared_context(), {.split = cq::Split::always});

 private:
  std::vector<Value> random_values(Index count) {
    std::vector<Value> values(static_cast<std::size_t>(count));
    for (Value& value : values) value = number();
    return values;
  }
  Home home() {
    if (is_resident_) return shared_context().device(0);
    return random.between(0, 5) == 0 ? Home() : random.pick(placements_of(shared_context()));
  }

  bool is_resident_;
};

#define BLAS_TYPES float, double, std::complex<float>, std::complex<double>
