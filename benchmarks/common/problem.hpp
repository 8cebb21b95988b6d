// What is multiplied: c = op(a) op(b), with every array column-major as in BLAS.
#pragma once

#include "common/type.hpp"

#include <clquilt/stream.hpp>

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace bench {

/// The values are the letters of BLAS.
enum class Transpose : char { none = 'N', plain = 'T', conjugate = 'C' };

struct Orientation {
  Transpose a = Transpose::none;
  Transpose b = Transpose::none;
};

struct Extents {
  std::int64_t m = 0;
  std::int64_t n = 0;
  std::int64_t k = 0;
  bool odd_view = false;  ///< Each operand starts at an odd offset and has an odd leading dimension.
};

/// Where an operand lies in its array of `ld` rows. The matrices of a batch stand side by side.
struct Operand {
  Transpose transpose = Transpose::none;
  std::int64_t rows = 0;  ///< Of one matrix as stored, which is before `transpose` applies.
  std::int64_t cols = 0;
  std::int64_t offset = 0;  ///< Rows above the matrix.
  std::int64_t ld = 0;

  std::int64_t stride() const { return ld * cols; }
  /// The position in the array of the first element of a matrix.
  std::int64_t start(std::int64_t matrix) const { return offset + matrix * stride(); }
};

/// What random inputs are like.
enum class Data { uniform, positive, log_normal, scaled_rows, triangular, graded };
inline constexpr std::array<std::string_view, 6> data_names{"uniform",     "positive",   "log-normal",
                                                            "scaled-rows", "triangular", "graded"};

struct Problem : Extents {
  Type type = Type::float32;
  Orientation orientation{};
  std::int64_t batch = 1;
  clquilt::Math math = clquilt::Math::full;
  Data data = Data::uniform;

  Operand a() const;
  Operand b() const;
  Operand c() const;
  double flops() const;
  bool may_use_tf32() const {
    return math == clquilt::Math::tf32 && facts(type).sum == Type::float32 && !has_16_bits(type);
  }
};

/// Such as "NT".
std::string letters(Orientation orientation);

/// Such as "float NT 512 x 512 x 64".
std::string describe(const Problem& problem);

/// Throws unless `copies` of the three arrays fit in this machine's memory.
void require_memory(const Problem& problem, int copies);

/// The shapes of `--suite shapes`.
std::vector<Extents> shape_suite(clquilt::DeviceKind kind);

}  // namespace bench
