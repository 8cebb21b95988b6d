// The products of matrices.
#include "check/routines.hpp"

namespace bench {
namespace {

constexpr std::int64_t batch_count = 5;

// The matrices of a batch stand side by side.
HostMatrix batch_product(const HostMatrix& a, const HostMatrix& b) {
  const std::int64_t inner = a.cols / batch_count;
  const std::int64_t cols = b.cols / batch_count;
  HostMatrix c(a.rows, b.cols);
  for (std::int64_t index = 0; index < batch_count; ++index) {
    const HostMatrix product = a.columns(index * inner, inner) * b.columns(index * cols, cols);
    std::ranges::copy(product.elements, &c(0, index * cols));
  }
  return c;
}

}  // namespace

std::vector<CheckedRoutine> level3_routines() {
  using namespace extent;
  using enum clquilt::Uplo;
  using enum clquilt::Side;
  using enum clquilt::Diag;
  return {
      table_row<Types::all>(
          "gemm",
          [](Inputs& in) {
            const HostMatrix a = in.random(m, k);
            const HostMatrix b = in.random(k, n);
            const HostMatrix c = in.random(m, n);
            return Example{{input(a), input(b), updated(c, in.alpha * a * b + in.beta * c)}};
          },
          [](auto& call) {
            gemm(call.stream, call.alpha, call.matrix(0), call.matrix(1), call.beta, call.matrix(2));
          }),
      table_row<Types::all>(
          "gemm-ht",
          [](Inputs& in) {
            const HostMatrix a = in.random(k, m);
            const HostMatrix b = in.random(n, k);
            return Example{{input(a), input(b), output(a.h() * b.t())}};
          },
          [](auto& call) { gemm(call.stream, call.matrix(0).h(), call.matrix(1).t(), call.matrix(2)); }),
      table_row(
          "gemm-deep",
          [](Inputs& in) {
            const HostMatrix a = in.random(9, length);
            const HostMatrix b = in.random(length, 7);
            return Example{{input(a), input(b), output(a * b)}};
          },
          [](auto& call) { gemm(call.stream, call.matrix(0), call.matrix(1), call.matrix(2)); }),
      table_row<Types::all>(
          "gemm-batch",
          [](Inputs& in) {
            const HostMatrix a = in.random(33, 21 * batch_count);
            const HostMatrix b = in.random(21, 19 * batch_count);
            return Example{{input(a), input(b), output(batch_product(a, b))}};
          },
          [](auto& call) {
            const auto batch = [&](std::size_t position) {
              return clquilt::Batch(call.matrix(position), batch_count);
            };
            gemm(call.stream, batch(0), batch(1), batch(2));
          }),
      table_row<Types::sixteen_bits>(
          "gemm-to-float",
          [](Inputs& in) {
            const HostMatrix a = in.random(m, k);
            const HostMatrix b = in.random(k, n);
            return Example{{input(a), input(b), output(a * b)}};
          },
          [](auto& call) {
            gemm(call.stream, call.matrix(0), call.matrix(1), call.template matrix<float>(2));
          }),
      table_row<Types::float_only>(
          "gemm-tf32",
          [](Inputs& in) {
            const HostMatrix a = in.random(m, k);
            const HostMatrix b = in.random(k, n);
            return Example{{input(a), input(b), output(a * b)}, 0x1p-10};
          },
          [](auto& call) {
            const clquilt::Stream stream = call.tf32_stream();
            gemm(stream, call.matrix(0), call.matrix(1), call.matrix(2));
            stream.wait();
          }),
      table_row(
          "symm",
          [](Inputs& in) {
            const HostMatrix a = in.random(m, m);
            const HostMatrix b = in.random(m, n);
            const HostMatrix c = in.random(m, n);
            return Example{{input(a), input(b), updated(c, in.alpha * symmetric(a) * b + in.beta * c)}};
          },
          [](auto& call) {
            symm(call.stream, left, lower, call.alpha, call.matrix(0), call.matrix(1), call.beta,
                 call.matrix(2));
          }),
      table_row(
          "hemm",
          [](Inputs& in) {
            const HostMatrix a = in.random(m, m);
            const HostMatrix b = in.random(m, n);
            const HostMatrix c = in.random(m, n);
            return Example{{input(a), input(b), updated(c, in.alpha * hermitian(a) * b + in.beta * c)}};
          },
          [](auto& call) {
            hemm(call.stream, left, lower, call.alpha, call.matrix(0), call.matrix(1), call.beta,
                 call.matrix(2));
          }),
      table_row(
          "syrk",
          [](Inputs& in) {
            const HostMatrix a = in.random(m, k);
            const HostMatrix c = in.random(m, m);
            return Example{{input(a), updated(c, merge_triangles(in.alpha * a * a.t() + in.beta * c, c))}};
          },
          [](auto& call) {
            syrk(call.stream, lower, call.alpha, call.matrix(0), call.beta, call.matrix(1));
          }),
      table_row(
          "herk",
          [](Inputs& in) {
            const HostMatrix a = in.random(m, k);
            const HostMatrix c = in.random(m, m);
            return Example{
                {input(a), updated(c, merge_triangles(with_real_diagonal(0.5 * a * a.h() + 2 * c), c))}};
          },
          [](auto& call) { herk(call.stream, lower, 0.5, call.matrix(0), 2, call.matrix(1)); }),
      table_row(
          "syr2k",
          [](Inputs& in) {
            const HostMatrix a = in.random(m, k);
            const HostMatrix b = in.random(m, k);
            const HostMatrix c = in.random(m, m);
            const HostMatrix term = in.alpha * a * b.t();
            return Example{
                {input(a), input(b), updated(c, merge_triangles(term + term.t() + in.beta * c, c))}};
          },
          [](auto& call) {
            syr2k(call.stream, lower, call.alpha, call.matrix(0), call.matrix(1), call.beta, call.matrix(2));
          }),
      table_row(
          "her2k",
          [](Inputs& in) {
            const HostMatrix a = in.random(m, k);
            const HostMatrix b = in.random(m, k);
            const HostMatrix c = in.random(m, m);
            const HostMatrix term = in.alpha * a * b.h();
            return Example{{input(a), input(b),
                            updated(c, merge_triangles(with_real_diagonal(term + term.h() + 2 * c), c))}};
          },
          [](auto& call) {
            her2k(call.stream, lower, call.alpha, call.matrix(0), call.matrix(1), 2, call.matrix(2));
          }),
      table_row(
          "trmm",
          [](Inputs& in) {
            const HostMatrix a = in.random(m, m);
            const HostMatrix b = in.random(m, n);
            return Example{{input(a), updated(b, in.alpha * lower_triangle(a) * b)}};
          },
          [](auto& call) {
            trmm(call.stream, left, lower, non_unit, call.alpha, call.matrix(0), call.matrix(1));
          }),
      table_row(
          "trsm",
          [](Inputs& in) {
            const HostMatrix a = in.well_conditioned(m, m);
            const HostMatrix x = in.random(m, n);
            return Example{{input(a), updated(lower_triangle(a) * x, in.alpha * x)}};
          },
          [](auto& call) {
            trsm(call.stream, left, lower, non_unit, call.alpha, call.matrix(0), call.matrix(1));
          }),
  };
}

}  // namespace bench
