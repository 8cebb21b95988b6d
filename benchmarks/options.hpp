// The command line, parsed.
#pragma once

#include "batch/problem.hpp"
#include "common/library_gemm.hpp"
#include "common/printing.hpp"
#include "common/problem.hpp"
#include "routine/routine.hpp"

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace bench {

enum ExitStatus { exit_success = 0, exit_failure = 1, exit_usage = 2, exit_wrong_result = 3 };

enum class Command { demonstration, batch, check, devices, expression, gemm, latency, plan, routine, tune };

struct Options {
  Command command = Command::demonstration;
  bool json = false;
  clquilt::ContextOptions context;

  std::vector<Extents> sizes;
  bool suite = false;  ///< The command's suite takes the place of its sizes.
  std::vector<Type> types{Type::float32};
  std::vector<Orientation> orientations{{}};
  std::int64_t batch = 1;
  clquilt::Math math = clquilt::Math::full;
  std::vector<Data> data{Data::uniform};
  std::optional<std::string> a_path;  ///< With `b_path`, takes the place of the sizes, types and batch.
  std::string b_path;
  std::optional<std::string> out_path;

  Home home = Home::device;
  clquilt::StreamOptions stream;
  std::vector<std::string> peers;
  int repeats = 5;
  bool plan = false;

  std::vector<Routine> routines;
  std::vector<std::int64_t> routine_sizes;   ///< If empty, each routine has its usual size.
  std::optional<std::int64_t> routine_rows;  ///< Of a tall matrix.

  std::vector<BatchRoutine> batch_routines;
  std::optional<std::int64_t> batch_count;  ///< If empty, each size has its usual count.

  std::vector<std::string> checked_routines;  ///< If empty, `check` runs them all.

  std::string machine_path;
  std::optional<std::string> svg_path;

  int seconds = 60;  ///< For all of a tuning run.
};

/// The names that the flags and the reports use, each in the order of its enumeration.
inline constexpr std::array<std::string_view, 4> home_names{"device", "spread", "pinned", "pageable"};
inline constexpr std::array<std::string_view, 3> route_names{"automatic", "migrate", "staged"};
inline constexpr std::array<std::string_view, 2> split_names{"automatic", "always"};
inline constexpr std::array<std::string_view, 3> math_names{"full", "tf32", "emulated"};

/// Gives an exit status instead once it has printed the help or a mistake.
std::variant<Options, ExitStatus> parse_options(std::vector<std::string> arguments);

}  // namespace bench
