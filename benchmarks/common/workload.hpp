#pragma once

#include "common/bytes.hpp"
#include "common/problem.hpp"

#include <cstddef>
#include <cstdint>
#include <span>

namespace bench {

/// A problem with its arrays in pageable host memory. Every library's result passes through `c`.
struct Workload {
  Problem problem;
  Bytes a;
  Bytes b;
  Bytes c;
  bool random = false;  ///< The inputs are independent and centred on 0, which allows a tighter check.
};

/// Uninitialised memory for an operand of the problem.
Bytes allocate(const Problem& problem, const Operand& operand);

/// Inputs of the problem's Data, with every bit of their type in use, the same on each run.
Workload random_workload(const Problem& problem);

/// The number at `index` in the SplitMix64 sequence. Threads can start anywhere in it.
constexpr std::uint64_t random_bits(std::uint64_t index) {
  std::uint64_t bits = (index + 1) * 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

/// Uniform in [-1, 1].
constexpr double random_number(std::uint64_t index) {
  return static_cast<double>(static_cast<std::int64_t>(random_bits(index))) * 0x1p-63;
}

/// An element made of this byte is NaN in every type.
inline constexpr std::byte poison_byte{0xff};

void fill_with_poison(std::span<std::byte> bytes);

/// Copies `from` to the start of `to` on all cores.
void copy_bytes(std::span<const std::byte> from, std::span<std::byte> to);

}  // namespace bench
