#include "common/workload.hpp"

#include "common/parallel.hpp"

#include <cstring>

namespace bench {
namespace {

constexpr std::size_t piece = 1 << 21;

template <class T>
T random_element(std::uint64_t index) {
  if constexpr (is_complex<T>) {
    using Part = typename T::value_type;
    return {random_element<Part>(2 * index), random_element<Part>(2 * index + 1)};
  } else if constexpr (std::is_same_v<T, double>) {
    return random_number(index);
  } else {
    return static_cast<float>(random_number(index));
  }
}

Bytes random_array(const Problem& problem, const Operand& operand, std::uint64_t first_index) {
  Bytes array = allocate(problem, operand);
  with_type(problem.type, [&]<class T>(T) {
    const std::span<T> elements = array.as<T>();
    in_parallel(elements.size(), piece / sizeof(T), [&](std::size_t begin, std::size_t end) {
      for (std::size_t index = begin; index < end; ++index) {
        elements[index] = random_element<T>(first_index + index);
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
  return {problem, random_array(problem, problem.a(), 1ULL << 56),
          random_array(problem, problem.b(), 2ULL << 56), allocate(problem, problem.c()), true};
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
