// Each peer's loader, and the BLAS conventions that they share.
#pragma once

#include "common/gemm_runner.hpp"
#include "common/library_gemm.hpp"
#include "peers/shared_library.hpp"

#include <cstdint>

namespace bench {

Peer load_openblas(const clquilt::Context& context, Home home);
Peer load_dropin(const clquilt::Context& context, Home home);
Peer load_clblast(const clquilt::Context& context, Home home);
Peer load_cublas(const clquilt::Context& context, Home home);
Peer load_cublas_emulated(const clquilt::Context& context, Home home);
Peer load_cublasxt(const clquilt::Context& context, Home home);

SharedLibrary open_openblas();
/// Returns once the process has stopped using the processor.
void wait_until_idle();

/// 0, 1 or 2, as cuBLAS numbers them.
constexpr int transpose_code(Transpose transpose) {
  if (transpose == Transpose::none) return 0;
  return transpose == Transpose::plain ? 1 : 2;
}

/// The constants of CBLAS, which CLBlast shares.
inline constexpr int cblas_column_major = 102;
constexpr int cblas_transpose(Transpose transpose) { return 111 + transpose_code(transpose); }

/// Throws Unsupported unless the device computes in the type.
void require_arithmetic(const clquilt::Device& device, Type type);

/// S, D, C or Z. Throws Unsupported for the 16-bit types.
char blas_letter(Type type);

/// An extent as a 32-bit interface takes it. Throws Unsupported if it does not fit.
int narrow(std::int64_t extent);

/// The address of the first element of one matrix of an operand.
std::byte* first_element(std::byte* array, Type type, const Operand& operand, std::int64_t matrix);

/// The address of 1 or of 0 in the type that alpha and beta have.
const void* address_of_one(Type type);
const void* address_of_zero();

}  // namespace bench
