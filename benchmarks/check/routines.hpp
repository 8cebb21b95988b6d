// The table of routines that `check` runs. To add a routine, add a row to the file of its level.
#pragma once

#include "check/call.hpp"

#include <string_view>

namespace bench {

/// The element types that a routine takes.
enum class Types { all, standard, sixteen_bits, float_only };

constexpr bool includes(Types types, Type type) {
  if (types == Types::float_only) return type == Type::float32;
  return types == Types::all || has_16_bits(type) == (types == Types::sixteen_bits);
}

struct CheckedRoutine {
  std::string_view name;
  Types types;
  Example (*make_example)(Inputs& inputs);
  /// Describes a wrong element, or gives an empty text. Throws what the library throws.
  std::function<std::string(Type type, const Setup& setup, const Example& example)> run;
};

/// A row of the table. `make_example` gives the operands and their expected values. `call_routine` calls the
/// library, and is given a Call<T> for each accepted type T.
template <Types Accepted = Types::standard, class CallRoutine>
CheckedRoutine table_row(std::string_view name, Example (*make_example)(Inputs&), CallRoutine call_routine) {
  const auto run = [call_routine](Type type, const Setup& setup, const Example& example) {
    return with_type(type, [&]<class T>(T) -> std::string {
      if constexpr (includes(Accepted, type_for<T>())) {
        Call<T> call(setup, example);
        call_routine(call);
        return call.finish();
      }
      return "the routine does not take this type";
    });
  };
  return {name, Accepted, make_example, run};
}

std::vector<CheckedRoutine> level1_routines();
std::vector<CheckedRoutine> level2_routines();
std::vector<CheckedRoutine> level3_routines();
std::vector<CheckedRoutine> lapack_routines();
std::vector<CheckedRoutine> spectral_routines();
std::vector<CheckedRoutine> batch_routines();

/// The extents of the examples. They are odd, so that kernels meet edges, and above a setup's tile.
namespace extent {
inline constexpr std::int64_t m = 157;
inline constexpr std::int64_t n = 139;
inline constexpr std::int64_t k = 147;
inline constexpr std::int64_t length = 5003;  // of level 1's vectors
inline constexpr std::int64_t order = 283;    // of factored matrices
inline constexpr std::int64_t tall = 301;     // the rows of those that QR factors
}  // namespace extent

}  // namespace bench
