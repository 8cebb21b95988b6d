// The interface that the three GEMM kernel families share.
#pragma once

#include <clquilt/stream.hpp>
#include <complex>
#include <cstdint>
#include <string_view>

#include "core/band.hpp"
#include "core/element.hpp"
#include "runtime/launcher.hpp"

namespace clquilt::detail {

// Element (i, j) is at offset + i * row_stride + j * col_stride, counted in elements.
struct DeviceMatrix {
  Buffer* buffer = nullptr;
  std::int64_t offset = 0;
  std::int64_t row_stride = 1;
  std::int64_t col_stride = 1;
  std::int64_t batch_stride = 0;  // from one matrix of a batch to the next
  bool conjugated = false;        // set only on complex inputs

  // In a GemmProblem, an operand that is not column-major is row-major.
  bool column_major() const { return row_stride == 1; }
  std::int64_t leading() const { return column_major() ? col_stride : row_stride; }
};

// c = alpha a b + beta c, where a is m x k and b is k x n. The 16-bit types sum in float and round once.
// A family may rely on this: m, n and k are from 1 to 2^30; alpha is not 0; all strides are positive; c is
// column-major; a and b each have a stride of 1; and c shares no element with them, though it may share
// their buffer. Offsets and leading dimensions are arbitrary, and an operand may end where its buffer does.
struct GemmProblem {
  ElementType type = ElementType::float32;  // of a and b
  ElementType output = type;                // of c: the same, or float32 where `type` has 16 bits
  std::int64_t m = 0;
  std::int64_t n = 0;
  std::int64_t k = 0;
  std::complex<double> alpha = 1;
  DeviceMatrix a{};
  DeviceMatrix b{};
  std::complex<double> beta = 0;  // with 0, c is not read
  DeviceMatrix c{};
  std::int64_t batch = 1;  // from 1 to 2^30 products of this shape
  Band band{};             // the rest of c is neither read nor written
  Math math = Math::full;
  // Of an emulated product: see cl/gemm/verdicts.cl. The NVIDIA and portable families then compute only the
  // rest of c, and take no scratch.
  Buffer* verdicts = nullptr;

  bool is_triangular() const { return !band.covers({{0, m}, {0, n}}); }
  // The band's edges, as the kernels take them.
  std::int32_t lowest() const { return static_cast<std::int32_t>(std::clamp(band.lowest, -n, m)); }
  std::int32_t highest() const { return static_cast<std::int32_t>(std::clamp(band.highest, -n, m)); }
  double flops() const {
    return flops_per_term(type) * band.area(m, n) * static_cast<double>(k) * static_cast<double>(batch);
  }
  // A part of c, in some matrices of the batch, with the sum over some terms.
  GemmProblem part(const Box& box, Range terms) const;
};

// The most scratch memory that a family holds for one product, whatever its size.
inline constexpr std::int64_t max_gemm_scratch = std::int64_t{256} << 20;

struct GemmFamily {
  std::string_view name;
  bool (*suits)(const DeviceProperties& device, ElementType type, Math math);
  // Modelled from the device's properties, for large products.
  double (*flops_per_second)(const DeviceProperties& device, ElementType type);
  // Takes its scratch before its first kernel that writes c, so that a failed allocation leaves c as it was.
  // A smaller problem needs less scratch. The same problem gives the same bits every time.
  void (*launch)(Launcher& launcher, const GemmProblem& problem);
};

extern const GemmFamily cpu_gemm;
extern const GemmFamily nvidia_gemm;
extern const GemmFamily portable_gemm;

}  // namespace clquilt::detail
