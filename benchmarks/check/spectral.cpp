// The routines on eigenvalues and singular values. Their matrices are built from known values. The sign of a
// vector is free, so the vectors are checked through the matrix that they give back.
#include "check/routines.hpp"

namespace bench {
namespace {

// Above two panels of reflectors, and above the nodes that are merged without a product.
constexpr std::int64_t spectrum_size = 71;
constexpr std::int64_t spectrum_rows = 131;
constexpr std::int64_t low_rank = 9;

// matrix = left diag(values) rightᴴ.
struct KnownSpectrum {
  // The values go from `first` to `last` in equal steps.
  KnownSpectrum(Inputs& in, std::int64_t rows, std::int64_t count, double first, double last)
      : left(orthonormal(in, rows, count)),
        right(rows == spectrum_size ? left : orthonormal(in, spectrum_size, count)),
        values(HostMatrix::from(count, 1, [&](std::int64_t row, std::int64_t /*col*/) {
          return first + (last - first) * static_cast<double>(row) / static_cast<double>(count - 1);
        })) {}

  static HostMatrix orthonormal(Inputs& in, std::int64_t rows, std::int64_t cols) {
    return HostQr(in.random(rows, cols)).q_times(identity(rows, cols));
  }
  // With each value to this power.
  HostMatrix matrix(int power = 1) const {
    return HostMatrix::from(left.rows, left.cols,
                            [&](std::int64_t row, std::int64_t col) {
                              return left(row, col) * std::pow(values(col, 0).real(), power);
                            }) *
           right.h();
  }
  Example example() const { return {{input(matrix()), output(values), output(matrix())}}; }

  HostMatrix left;
  HostMatrix right;
  HostMatrix values;
};

// Reports the values, and u diag(values) vᴴ.
template <class T, class Real>
void returned_factors(Call<T>& call, const clquilt::Matrix<T>& u, const clquilt::Vector<Real>& values,
                      const clquilt::Matrix<T>& v) {
  const clquilt::Matrix<T> diagonal(u.placement(), values.size(), values.size());
  const clquilt::Matrix<T> scaled(u.placement(), u.rows(), u.cols());
  const clquilt::Matrix<T> product(u.placement(), u.rows(), v.rows());
  copy(call.stream, values, diagonal.diagonal());
  gemm(call.stream, u, diagonal, scaled);
  gemm(call.stream, scaled, v.h(), product);
  call.returned(1, diagonal.diagonal().as_matrix());
  call.returned(2, product);
}

}  // namespace

std::vector<CheckedRoutine> spectral_routines() {
  return {
      table_row(
          "eigh", [](Inputs& in) { return KnownSpectrum(in, spectrum_size, spectrum_size, 1, 2).example(); },
          [](auto& call) {
            const auto result = eigh(call.stream, clquilt::Uplo::lower, call.matrix(0));
            returned_factors(call, result.vectors, result.values, result.vectors);
          }),
      table_row(
          "svd", [](Inputs& in) { return KnownSpectrum(in, spectrum_rows, spectrum_size, 2, 1).example(); },
          [](auto& call) {
            const auto result = svd(call.stream, call.matrix(0));
            returned_factors(call, result.u, result.s, result.v);
          }),
      table_row(
          "truncated_svd",
          [](Inputs& in) { return KnownSpectrum(in, spectrum_rows, low_rank, 2, 1).example(); },
          [](auto& call) {
            const auto result = truncated_svd(call.stream, call.matrix(0), low_rank);
            returned_factors(call, result.u, result.s, result.v);
          }),
      table_row(
          "pinv",
          [](Inputs& in) {
            const KnownSpectrum known(in, spectrum_rows, low_rank, 2, 1);
            return Example{{input(known.matrix()), output(known.matrix(-1).h())}};
          },
          [](auto& call) { call.returned(1, pinv(call.stream, call.matrix(0))); }),
  };
}

}  // namespace bench
