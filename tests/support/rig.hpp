// What most tests share.
#pragma once

#include <doctest/doctest.h>

#include <clquilt/clquilt.hpp>
#include <complex>
#include <functional>
#include <initializer_list>
#include <optional>
#include <random>
#include <string>
#include <string_view>
#include <vector>

namespace cq = clquilt;
using Index = std::int64_t;

// A context on the devices that the environment names. It lasts until the end of the run.
const cq::Context& shared_context();

// One of each kind: the first device, the last, both spreads with small and default blocks, and pinned.
std::vector<cq::Placement> placements_of(const cq::Context& context);

// Between unlike devices, moving an operand may pay.
bool has_equal_devices(const cq::Context& context);

std::optional<cq::Error> error_of(const std::function<void()>& action);
// Checks that `action` throws an Error of this kind, whose message holds each of `words`.
void check_error(cq::ErrorKind kind, std::initializer_list<std::string_view> words,
                 const std::function<void()>& action);

inline void check_rejected(std::initializer_list<std::string_view> words,
                           const std::function<void()>& action) {
  check_error(cq::ErrorKind::invalid_argument, words, action);
}

template <class T>
cq::Matrix<T> filled(const cq::Placement& placement, Index rows, Index cols, T value) {
  cq::Matrix<T> matrix(placement, rows, cols);
  matrix.write(std::vector<T>(static_cast<std::size_t>(rows * cols), value));
  return matrix;
}

template <class T>
bool all_equal(const cq::Matrix<T>& matrix, std::type_identity_t<T> value) {
  return matrix.read() == std::vector<T>(static_cast<std::size_t>(matrix.size()), value);
}

class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  // From `low` to `high`, both included.
  Index between(Index low, Index high) {
    return low + static_cast<Index>(engine_() % static_cast<std::uint64_t>(high - low + 1));
  }
  bool coin() { return between(0, 1) == 1; }
  double real() { return static_cast<double>(engine_() >> 11) * 0x1p-52 - 1; }
  template <class Item>
  Item pick(const std::vector<Item>& items) {
    return items[static_cast<std::size_t>(between(0, std::ssize(items) - 1))];
  }

 private:
  std::mt19937_64 engine_;
};

// Sets an environment variable for a scope. Use it only while no other thread runs.
class ScopedVariable {
 public:
  ScopedVariable(const char* name, const char* value);
  ScopedVariable(const ScopedVariable&) = delete;
  ScopedVariable& operator=(const ScopedVariable&) = delete;
  ~ScopedVariable();

 private:
  const char* name_;
  std::optional<std::string> previous_;
};

// Bytes that the program's allocator has handed out.
std::int64_t heap_in_use();

// Simulated devices and sanitizers are too slow for the usual sizes and counts. They set CLQUILT_TEST_LIGHT.
bool is_light();
inline Index full_or_light(Index full, Index light) { return is_light() ? light : full; }

TYPE_TO_STRING(std::complex<float>);
TYPE_TO_STRING(std::complex<double>);
TYPE_TO_STRING(cq::half);
TYPE_TO_STRING(cq::bfloat16);
#define ALL_TYPES float, double, std::complex<float>, std::complex<double>, cq::half, cq::bfloat16
