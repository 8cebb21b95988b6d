// det and slogdet. The host multiplies the diagonal of U, with the exponent kept apart.
#include <clquilt/lapack.hpp>

#include <cmath>
#include <numbers>

#include "routines/factor/panels.hpp"
#include "routines/factor/scaled_lu.hpp"

namespace clquilt::detail {
namespace {

std::complex<double> times_power_of_two(std::complex<double> value, std::int64_t exponent) {
  // Beyond this, any value overflows or underflows.
  constexpr std::int64_t bound = 4096;
  const auto bounded = static_cast<int>(std::clamp(exponent, -bound, bound));
  return {std::ldexp(value.real(), bounded), std::ldexp(value.imag(), bounded)};
}

// mantissa · 2^exponent. The mantissa is NaN, 0, or has a larger part from 1 to 2.
struct WideNumber {
  std::complex<double> mantissa = 1;
  std::int64_t exponent = 0;

  static WideNumber of(std::complex<double> value) {
    if (value == 0.0) return {0};
    const int exponent = std::ilogb(std::max(std::abs(value.real()), std::abs(value.imag())));
    return {times_power_of_two(value, -exponent), exponent};
  }
  void operator*=(std::complex<double> value) {
    const WideNumber factor = of(value);
    const WideNumber product = of(mantissa * factor.mantissa);
    mantissa = product.mantissa;
    exponent += factor.exponent + product.exponent;
  }
};

WideNumber wide_determinant(const Stream& stream, std::string_view routine, const View& a_view,
                            ScaledLu::Scaling scaling = ScaledLu::Scaling::only_up) {
  Call call(stream, routine);
  ScaledLu scaled_lu(call, a_view, scaling);
  const Operand& a = scaled_lu.a();
  if (a.empty()) return {};
  const HostValues diagonal(a.type, a.rows(), 1);
  const HostValues pivots(ElementType::int64, a.rows(), 1);
  const HostValues largest_factor(real_type(a.type), 1, 1);
  const Operand largest_operand = call.output_on_host("largest", largest_factor);
  const Operand diagonal_operand = call.output_on_host("diagonal", diagonal);
  const Operand pivots_operand = call.output_on_host("pivots", pivots);
  call.run(a.type, lu_flops(a), [&](Sequence& run) {
    const Workspace factors = scaled_lu.scaled_copy(run);
    copy(run, ScaledLu::factor(run, factors), pivots_operand);
    copy(run, factors.diagonal(), diagonal_operand);
    reduce(run, Reduction::largest_modulus, factors, {}, largest_operand);
  });
  if (!std::isfinite(largest_factor.get(0, 0).real())) {
    // Small elements can matter to a determinant, so a is scaled down only once its factors have overflowed.
    if (scaling == ScaledLu::Scaling::only_up && scaled_lu.largest() >= 2)
      return wide_determinant(stream, routine, a_view, ScaledLu::Scaling::up_or_down);
    return {.mantissa = {NAN, NAN}};
  }

  WideNumber product{.exponent = -a.rows() * scaled_lu.exponent()};
  for (std::int64_t row = 0; row < a.rows(); ++row) {
    const bool is_exchanged = pivots.get(row, 0) != static_cast<double>(row);
    product *= is_exchanged ? -diagonal.get(row, 0) : diagonal.get(row, 0);
  }
  return product;
}

}  // namespace

std::complex<double> det(const Stream& stream, const View& a) {
  const auto [mantissa, exponent] = wide_determinant(stream, "det", a);
  return times_power_of_two(mantissa, exponent);
}

LogDeterminant<std::complex<double>> slogdet(const Stream& stream, const View& a) {
  const auto [mantissa, exponent] = wide_determinant(stream, "slogdet", a);
  const double size = std::abs(mantissa);
  return {.sign = size == 0 ? 0 : mantissa / size,
          .log_abs = std::log(size) + static_cast<double>(exponent) * std::numbers::ln2};
}

}  // namespace clquilt::detail
