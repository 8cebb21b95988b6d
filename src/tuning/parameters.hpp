// What a tuning file can set. The names of the families and the fields are part of its format.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace clquilt::detail {

// As in CpuKernelShape.
struct CpuParameters {
  int panel_vectors;
  int a_bytes;
  int max_depth;
  int strip_cols;

  bool operator==(const CpuParameters&) const = default;
};

// As in PortableTile.
struct PortableParameters {
  int rows;
  int cols;
  int depth;
  int item_rows;
  int item_cols;

  bool operator==(const PortableParameters&) const = default;
};

// The first three name one of the rule's own tiles.
struct NvidiaParameters {
  int rows;
  int cols;
  int depth;
  int stages;

  bool operator==(const NvidiaParameters&) const = default;
};

using Parameters = std::variant<CpuParameters, PortableParameters, NvidiaParameters>;

// Every field is from 1 to this, so that the checks of legality cannot overflow.
inline constexpr int max_parameter = 1 << 24;

struct Field {
  std::string_view name;
  int& value;
};

std::vector<Field> fields_of(Parameters& parameters);
// All zero, or nothing if there is no such family.
std::optional<Parameters> blank_parameters(std::string_view family);
// Such as "rows=128 cols=64 depth=16 stages=3".
std::string describe(Parameters parameters);

// What a measurement holds for.
struct TuningKey {
  std::string device;
  std::string driver_version;
  int compute_units = 0;
  std::string family;
  std::string type;

  bool operator==(const TuningKey&) const = default;
};

struct TuningEntry {
  TuningKey key;
  std::optional<Parameters> parameters;  // nothing where the defaults won
};

}  // namespace clquilt::detail
