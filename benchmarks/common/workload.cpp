#include "common/workload.hpp"

#include "common/parallel.hpp"

#include <cmath>
#include <cstring>
#include <numbers>

namespace bench {
namespace {

constexpr std::size_t piece = 1 << 21;

// The factor on a uniform number, at a place in op(a) or op(b).
double shaping(const Problem& problem, bool in_a, std::int64_t row, std::int64_t col) {
  const auto part = [](std::int64_t index, std::int64_t extent) {
    return static_cast<double>(index) / static_cast<double>(extent);
  };
  switch (problem.data) {
    case Data::scaled_rows:
      return in_a ? std::pow(10, 30 * part(row, problem.m) - 15) : 1;
    case Data::triangular:
      return row >= col ? 1 : 0;
    case Data::graded:
      return std::exp2(60 * part(in_a ? -col : row, problem.k));
    default:
      return 1;
  }
}

double random_real(Data data, std::uint64_t index) {
  const double uniform = random_number(index);
  if (data != Data::log_normal) return data == Data::positive ? std::abs(uniform) : uniform;
  const double radius = std::sqrt(-2 * std::log(std::abs(random_number(index + (4ULL << 58)))));
  return uniform * std::exp(2 * radius * std::cos(std::numbers::pi * random_number(index + (5ULL << 58))));
}

template <class T>
T random_element(Data data, double factor, std::uint64_t index) {
  if constexpr (is_complex<T>) {
    using Part = typename T::value_type;
    return {random_element<Part>(data, factor, 2 * index), random_element<Part>(data, factor, 2 * index + 1)};
  } else if constexpr (std::is_same_v<T, double>) {
    return factor * random_real(data, index);
  } else {
    return static_cast<float>(factor * random_real(data, index));
  }
}

Bytes random_array(const Problem& problem, bool is_a) {
  const Operand operand = is_a ? problem.a() : problem.b();
  const auto factor_at = [&](std::size_t index) {
    const auto place = static_cast<std::int64_t>(index);
    const std::int64_t row = place % operand.ld - operand.offset, col = place / operand.ld % operand.cols;
    return operand.transpose == Transpose::none ? shaping(problem, is_a, row, col)
                                                : shaping(problem, is_a, col, row);
  };
  Bytes array = allocate(problem, operand);
  with_type(problem.type, [&]<class T>(T) {
    const std::span<T> elements = array.as<T>();
    in_parallel(elements.size(), piece / sizeof(T), [&](std::size_t begin, std::size_t end) {
      for (std::size_t index = begin; index < end; ++index) {
        const double factor = problem.data == Data::uniform ? 1 : factor_at(index);
        elements[index] = random_element<T>(problem.data, factor, ((is_a ? 1ULL : 2ULL) << 56) + index);
      }
    });
  });
  return array;
}

}  // namespace

Bytes allocate(const Problem& problem, const Operand& operand) {
  return Bytes(static_cast<std::size_t>(operand.stride() * problem.batch) * facts(problem.type).bytes);
}

Workload random_workload(const Problem& problem) {
  return {problem, random_array(problem, true), random_array(problem, false), allocate(problem, problem.c()),
          problem.data == Data::uniform};
}

void fill_with_poison(std::span<std::byte> bytes) {
  in_parallel(bytes.size(), piece, [&](std::size_t begin, std::size_t end) {
    std::memset(&bytes[begin], static_cast<int>(poison_byte), end - begin);
  });
}

void copy_bytes(std::span<const std::byte> from, std::span<std::byte> to) {
  in_parallel(from.size(), piece, [&](std::size_t begin, std::size_t end) {
    std::memcpy(&to[begin], &from[begin], end - begin);
  });
}

}  // namespace bench
