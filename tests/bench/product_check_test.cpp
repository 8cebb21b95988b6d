// The check must pass honest rounding, and catch each kind of fault that is planted here.
#include "common/product_check.hpp"
#include "files.hpp"

#include <algorithm>
#include <bit>
#include <limits>

namespace {

using namespace bench;

// The plainest product, with the least accurate honest order of summation.
template <class T, class Sum = T>
void multiply(const Workload& workload) {
  const Problem& problem = workload.problem;
  const auto element = [](const Bytes& array, const Operand& operand, std::int64_t matrix, std::int64_t row,
                          std::int64_t col) -> T& {
    if (operand.transpose != Transpose::none) std::swap(row, col);
    return array.as<T>().data()[operand.start(matrix) + row + col * operand.ld];
  };
  const auto factor = [&](const Bytes& array, const Operand& operand, auto... position) {
    const Sum value = element(array, operand, position...);
    if constexpr (is_complex<T>) {
      if (operand.transpose == Transpose::conjugate) return std::conj(value);
    }
    return value;
  };
  const Operand a = problem.a();
  const Operand b = problem.b();
  fill_with_poison(workload.c.span());
  for (std::int64_t index = 0; index < problem.batch * problem.m * problem.n; ++index) {
    const std::int64_t row = index % problem.m;
    const std::int64_t col = index / problem.m % problem.n;
    const std::int64_t matrix = index / problem.m / problem.n;
    Sum sum = 0;
    for (std::int64_t step = 0; step < problem.k; ++step) {
      sum += factor(workload.a, a, matrix, row, step) * factor(workload.b, b, matrix, step, col);
    }
    element(workload.c, problem.c(), matrix, row, col) = sum;
  }
}

void multiply_any(const Workload& workload) {
  with_type(workload.problem.type,
            [&]<class T>(T) { multiply<T, std::conditional_t<sizeof(T) == 2, float, T>>(workload); });
}

std::string fault_of(const Workload& workload) { return Checker(workload).check().fault; }

}  // namespace

TEST_SUITE_BEGIN("product-check");

TEST_CASE("an honest product passes in every type, orientation and layout, and poison does not") {
  using enum Transpose;
  for (std::size_t index = 0; index < type_facts.size(); ++index) {
    for (const Orientation orientation : {Orientation{none, plain}, {conjugate, none}, {plain, conjugate}}) {
      for (const Extents extents : {Extents{1, 1, 1}, {13, 7, 29, true}, {3, 2, 2000}, {600, 3, 2}}) {
        Workload workload = random_workload({extents, static_cast<Type>(index), orientation, 3});
        INFO(describe(workload.problem));
        for (const bool random : {true, false}) {
          workload.random = random;
          const Checker checker(workload);
          multiply_any(workload);
          CHECK(checker.check().fault == "");
          CHECK(checker.check().relative_error < 50 * type_facts[index].roundoff);
          fill_with_poison(workload.c.span());
          CHECK(checker.check().fault != "");
        }
      }
    }
  }
}

TEST_CASE("one wrong element is caught wherever it is") {
  const Workload workload = random_workload({{150, 140, 20}});
  const Checker checker(workload);
  multiply_any(workload);
  for (std::size_t index = 0; index < workload.c.as<float>().size(); index += 997) {
    float& element = workload.c.as<float>()[index];
    const float right = std::exchange(element, element + 0.001F);
    CHECK(checker.check().fault != "");
    element = right;
  }
  CHECK(checker.check().fault == "");
}

TEST_CASE("one missing piece of a tile is caught in the coarsest type") {
  const Workload workload = random_workload({{16, 4096, 8}, Type::bfloat16});
  multiply_any(workload);
  CHECK(fault_of(workload) == "");
  std::ranges::fill(workload.c.as<clquilt::bfloat16>().subspan(16000, 128), 0.0F);
  CHECK(fault_of(workload) != "");
}

TEST_CASE("inputs cut to TF32 are caught unless TF32 was asked for") {
  Workload workload = random_workload({{8, 8, 16384}});
  Workload rounded = random_workload(workload.problem);
  for (const Bytes* array : {&rounded.a, &rounded.b}) {
    for (float& value : array->as<float>()) {
      value = std::bit_cast<float>((std::bit_cast<std::uint32_t>(value) + 0x1000) & ~0x1fffU);
    }
  }
  multiply_any(rounded);
  workload.c = std::move(rounded.c);
  CHECK(fault_of(workload) != "");
  workload.problem.math = clquilt::Math::tf32;
  const CheckResult checked = Checker(workload).check();
  CHECK(checked.fault == "");
  CHECK(checked.relative_error > 1e-4);
  CHECK(checked.relative_error < 5e-4);
}

TEST_CASE("a double result that passed through float is caught") {
  const Workload workload = random_workload({{8, 8, 1000}, Type::float64});
  multiply_any(workload);
  for (double& value : workload.c.as<double>()) value = static_cast<float>(value);
  CHECK(fault_of(workload) != "");
}

TEST_CASE("a write outside the view is caught") {
  const Workload workload = random_workload({{4, 4, 4, true}});
  CHECK(workload.problem.c().offset % 2 == 1);
  CHECK(workload.problem.c().ld % 2 == 1);
  multiply_any(workload);
  workload.c.as<float>().back() = 0;
  CHECK(fault_of(workload) == "it wrote outside the view");
}

TEST_CASE("a user's data may round one way, overflow, underflow or hold NaN") {
  Workload workload = random_workload({{2, 3, 50000}});
  workload.random = false;
  for (const float value : {0.1F, 1e30F, 1e-30F, 0.0F}) {
    std::ranges::fill(workload.a.as<float>(), value);
    std::ranges::fill(workload.b.as<float>(), value);
    workload.a.as<float>()[0] = std::numeric_limits<float>::quiet_NaN();
    multiply_any(workload);
    CHECK(fault_of(workload) == "");
  }
  workload.c.as<float>()[1] = 1;
  CHECK(fault_of(workload) != "");
}

TEST_SUITE_END();
