#include "gemm/files/dtype.hpp"

#include "common/parallel.hpp"

#include <algorithm>
#include <cstdint>
#include <vector>

namespace bench {
namespace {

using Kind = Dtype::Kind;

struct Spellings {
  Dtype dtype;
  std::array<std::string_view, 4> names;  // beside its code
};

constexpr std::array<Spellings, 16> known_dtypes{{
    {{Kind::boolean, 1}, {"?", "bool"}},
    {{Kind::signed_integer, 1}, {"b", "int8"}},
    {{Kind::signed_integer, 2}, {"h", "int16"}},
    {{Kind::signed_integer, 4}, {"i", "int32"}},
    {{Kind::signed_integer, 8}, {"q", "int64"}},
    {{Kind::signed_integer, sizeof(long)}, {"l", "p", "int"}},
    {{Kind::unsigned_integer, 1}, {"B", "uint8"}},
    {{Kind::unsigned_integer, 2}, {"H", "uint16"}},
    {{Kind::unsigned_integer, 4}, {"I", "uint32"}},
    {{Kind::unsigned_integer, 8}, {"Q", "uint64"}},
    {{Kind::unsigned_integer, sizeof(long)}, {"L", "P", "uint"}},
    {{Kind::real, 2}, {"e", "float16", "half"}},
    {{Kind::real, 4}, {"f", "float32", "single"}},
    {{Kind::real, 8}, {"d", "float64", "double", "float"}},
    {{Kind::complex, 8}, {"F", "complex64", "csingle"}},
    {{Kind::complex, 16}, {"D", "complex128", "cdouble", "complex"}},
}};

// The size of the smallest real type that NumPy takes to hold the values.
std::size_t real_bytes(Dtype dtype) {
  return dtype.is_floating() ? dtype.part_bytes() : std::min<std::size_t>(2 * dtype.bytes, 8);
}

// Calls `function` with a zero of the C++ type that holds an element. A boolean is a byte.
template <class Function>
void with_dtype(Dtype dtype, const Function& function) {
  const auto integer = [&]<class Signed>(Signed zero) {
    dtype.kind == Kind::signed_integer ? function(zero) : function(std::make_unsigned_t<Signed>());
  };
  if (dtype.is_floating()) return with_type(type_of(dtype), function);
  if (dtype.bytes == 1) return integer(std::int8_t());
  if (dtype.bytes == 2) return integer(std::int16_t());
  if (dtype.bytes == 4) return integer(std::int32_t());
  integer(std::int64_t());
}

}  // namespace

std::optional<Dtype> parse_dtype(std::string_view spelling) {
  if (spelling.empty()) return std::nullopt;
  for (const auto& [dtype, names] : known_dtypes) {
    if (spelling == dtype.code() || std::ranges::count(names, spelling) > 0) return dtype;
  }
  return std::nullopt;
}

Dtype promote(Dtype first, Dtype second) {
  if (first.kind == Kind::boolean) return second;
  if (second.kind == Kind::boolean) return first;
  if (first.kind == second.kind) return {first.kind, std::max(first.bytes, second.bytes)};
  if (first.is_floating() || second.is_floating()) {
    const std::size_t part = std::max(real_bytes(first), real_bytes(second));
    if (first.kind == Kind::complex || second.kind == Kind::complex) return {Kind::complex, 2 * part};
    return {Kind::real, part};
  }
  // One is signed, and the other is not.
  if (first.kind == Kind::unsigned_integer) std::swap(first, second);
  const std::size_t bytes = std::max(first.bytes, 2 * second.bytes);
  return bytes > 8 ? Dtype{Kind::real, 8} : Dtype{Kind::signed_integer, bytes};
}

Dtype dtype_of(Type type) { return {facts(type).parts == 2 ? Kind::complex : Kind::real, facts(type).bytes}; }

Type type_of(Dtype floating) {
  if (floating.kind == Kind::complex) return floating.bytes == 8 ? Type::complex64 : Type::complex128;
  if (floating.bytes == 2) return Type::float16;
  return floating.bytes == 4 ? Type::float32 : Type::float64;
}

Bytes convert(Bytes elements, Dtype from, Dtype to) {
  if (from == to) return elements;
  const std::size_t count = elements.size() / from.bytes;
  Bytes converted(count * to.bytes);
  const bool is_logical = from.kind == Kind::boolean || to.kind == Kind::boolean;
  in_parallel(count, 1 << 14, [&](std::size_t begin, std::size_t end) {
    std::vector<std::complex<double>> values(end - begin);
    with_dtype(from, [&]<class T>(T) {
      std::ranges::transform(elements.as<T>().subspan(begin, values.size()), values.begin(), to_complex<T>);
    });
    if (is_logical) {
      for (std::complex<double>& value : values) value = value != 0.0 ? 1 : 0;
    }
    with_dtype(
        to, [&]<class T>(T) { std::ranges::transform(values, &converted.as<T>()[begin], from_complex<T>); });
  });
  return converted;
}

}  // namespace bench
