// The source of an expression's program.
#pragma once

#include <string>

#include "kernels/expression/formula.hpp"

namespace clquilt::detail {

// A kernel's words are the layouts of its inputs, those of its positions, and then its numbers. So many of
// them are arguments, which keeps those within OpenCL's 1,024 bytes. The rest are in a table in device
// memory.
inline constexpr std::size_t max_argument_words = 64;
inline constexpr std::size_t words_per_argument = 16;
// The most results that a CPU's kernel keeps running at once.
inline constexpr std::int64_t max_kept_on_cpu = 2048;

// What a program depends on, beside its formula's structure. Its bytes are part of the key.
struct Variant {
  std::int32_t group = 1;  // with 1, it is the kernel for CPUs
  std::int32_t width = 1;
  std::int32_t lanes = 1;
  std::int32_t side = 0;           // of a GPU's tiles in local memory, if it has any
  std::uint32_t tiled_inputs = 0;  // a bit for each input that passes through one
  Reducer reducer = Reducer::sum;  // never the mean
  std::int16_t reduces = 0;        // or else it evaluates
  ElementType output = ElementType::float32;
  std::uint8_t padding = 0;
};

std::string key_of(const Formula& formula, const Variant& variant);
std::string source_of(const Formula& formula, const Variant& variant);

}  // namespace clquilt::detail
