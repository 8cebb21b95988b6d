// The two 16-bit element types. They are storage formats: arithmetic on them happens in float.
#pragma once

#include <clquilt/detail/config.hpp>

#include <bit>
#include <cstdint>

namespace clquilt {

/// IEEE 754 binary16. Conversion from float rounds to the nearest, ties to even.
class half {
 public:
  half() = default;
  constexpr half(float value) noexcept : bits_(narrow(std::bit_cast<std::uint32_t>(value))) {}

  constexpr operator float() const noexcept {
    const std::uint32_t magnitude = bits_ & 0x7fffU;
    const std::uint32_t sign = (bits_ & 0x8000U) << 16;
    if (magnitude < 0x400) return (sign != 0 ? -0x1p-24F : 0x1p-24F) * static_cast<float>(magnitude);
    const std::uint32_t rebias = magnitude < 0x7c00 ? 112 : 224;  // infinity and NaN keep a full exponent
    return std::bit_cast<float>(sign | ((magnitude << 13) + (rebias << 23)));
  }

 private:
  static constexpr std::uint16_t narrow(std::uint32_t bits) noexcept {
    const std::uint32_t magnitude = bits & 0x7fffffffU;
    std::uint32_t result = 0;
    if (magnitude >= 0x47800000) {
      result = magnitude > 0x7f800000 ? 0x7e00 : 0x7c00;
    } else if (magnitude < 0x38800000) {  // adding 0.5 rounds to the spacing of the subnormals
      result = std::bit_cast<std::uint32_t>(std::bit_cast<float>(magnitude) + 0.5F) - 0x3f000000;
    } else {
      result = (magnitude - (112U << 23) + 0xfff + (magnitude >> 13 & 1)) >> 13;
    }
    return static_cast<std::uint16_t>((bits >> 16 & 0x8000) | result);
  }

  std::uint16_t bits_ = 0;
};

/// The upper 16 bits of a float. Conversion from float rounds to the nearest, ties to even.
class bfloat16 {
 public:
  bfloat16() = default;
  constexpr bfloat16(float value) noexcept : bits_(narrow(std::bit_cast<std::uint32_t>(value))) {}

  constexpr operator float() const noexcept { return std::bit_cast<float>(std::uint32_t{bits_} << 16); }

 private:
  static constexpr std::uint16_t narrow(std::uint32_t bits) noexcept {
    const bool is_nan = (bits & 0x7fffffffU) > 0x7f800000;
    return static_cast<std::uint16_t>((is_nan ? bits | 0x400000 : bits + 0x7fff + (bits >> 16 & 1)) >> 16);
  }

  std::uint16_t bits_ = 0;
};

}  // namespace clquilt
