#include "storage/host_values.hpp"

#include <cstring>

namespace clquilt::detail {
namespace {

// Calls `visit` with a zero of the C++ type.
template <class Visit>
auto with_type(ElementType type, Visit visit) {
  switch (type) {
    case ElementType::float32:
      return visit(0.0F);
    case ElementType::float64:
      return visit(0.0);
    case ElementType::complex64:
      return visit(std::complex<float>());
    case ElementType::complex128:
      return visit(std::complex<double>());
    case ElementType::float16:
      return visit(half());
    case ElementType::int64:
      return visit(std::int64_t{0});
    default:
      return visit(bfloat16());
  }
}

template <class T>
T narrow(std::complex<double> value) {
  if constexpr (is_complex(element_type<T>)) {
    return T(value);
  } else {
    return static_cast<Sum<T>>(value.real());
  }
}

template <class T>
std::complex<double> widen(T value) {
  if constexpr (is_complex(element_type<T>)) {
    return value;
  } else {
    return static_cast<double>(Sum<T>(value));
  }
}

}  // namespace

HostValues::HostValues(ElementType type, std::int64_t rows, std::int64_t cols)
    : bytes_(static_cast<std::size_t>(rows * cols * size_of(type))),
      block_(host_block(type, bytes_.data(), rows, cols)) {}

std::complex<double> HostValues::get(std::int64_t row, std::int64_t col) const {
  return with_type(block_.type, [&](auto value) {
    std::memcpy(&value, address(row, col), sizeof value);
    return widen(value);
  });
}

void HostValues::set(std::int64_t row, std::int64_t col, std::complex<double> value) {
  with_type(block_.type, [&]<class T>(T) {
    const T narrowed = narrow<T>(value);
    std::memcpy(address(row, col), &narrowed, sizeof narrowed);
  });
}

std::byte* HostValues::address(std::int64_t row, std::int64_t col) const {
  return block_.host + (row + col * block_.rows) * size_of(block_.type);
}

std::complex<double> round_to_sum_type(ElementType type, std::complex<double> value) {
  return with_type(type, [&]<class T>(T) { return widen(narrow<Sum<T>>(value)); });
}

}  // namespace clquilt::detail
