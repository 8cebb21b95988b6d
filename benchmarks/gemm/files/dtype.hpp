// NumPy's numeric element types: their names, their promotion, and conversion between them.
#pragma once

#include "common/bytes.hpp"
#include "common/type.hpp"

#include <optional>
#include <string>
#include <string_view>

namespace bench {

struct Dtype {
  /// The values are NumPy's letters.
  enum class Kind : char {
    boolean = 'b',
    signed_integer = 'i',
    unsigned_integer = 'u',
    real = 'f',
    complex = 'c'
  };

  Kind kind = Kind::real;
  std::size_t bytes = 4;

  bool is_floating() const { return kind == Kind::real || kind == Kind::complex; }
  /// The size of its real part.
  std::size_t part_bytes() const { return kind == Kind::complex ? bytes / 2 : bytes; }
  /// Such as "f8".
  std::string code() const { return static_cast<char>(kind) + std::to_string(bytes); }

  bool operator==(const Dtype&) const = default;
};

/// Takes a spelling without a byte order, such as "f8", "d" or "float64". Empty if the type is unsupported.
std::optional<Dtype> parse_dtype(std::string_view spelling);

/// The type of the product of two arrays, as numpy.result_type gives it.
Dtype promote(Dtype first, Dtype second);

/// Between NumPy's floating types and the library's. NumPy has no bfloat16.
Dtype dtype_of(Type type);
Type type_of(Dtype floating);

/// As astype(), through double. For an integer type, the values must be whole numbers within int64's range,
/// and they wrap around.
Bytes convert(Bytes elements, Dtype from, Dtype to);

}  // namespace bench
