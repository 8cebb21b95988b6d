// What `check` found, and how it is printed.
#pragma once

#include "common/type.hpp"

#include <clquilt/device.hpp>

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace bench {

/// A device's GEMM in one type.
struct KernelSummary {
  std::string family;
  std::int64_t n = 0;  ///< The order of the product that was timed.
  double gigaflops = 0;
};

struct CheckedDevice {
  clquilt::DeviceInfo info;
  std::string driver_version;
  std::map<Type, KernelSummary> kernels{};  ///< Without the types that it lacks, or whose product failed.
};

/// The calls of one setup in one type.
struct Tally {
  int right = 0;
  int wrong = 0;
  int failed = 0;
  int skipped = 0;  ///< No device of the setup has the type.
};

struct SetupSummary {
  std::string name;
  std::map<Type, Tally> tallies{};
  std::int64_t migrated_bytes = 0;
  std::int64_t staged_bytes = 0;
};

/// A wrong result, or an error.
struct Finding {
  bool is_wrong_result = false;
  std::string routine;
  Type type = Type::float32;
  std::string setup;
  std::string message;
};

struct CheckReport {
  std::vector<Type> types;
  std::vector<CheckedDevice> devices{};
  std::vector<SetupSummary> setups{};
  std::vector<Finding> findings{};
  std::vector<std::string> notes{};  ///< What could not be checked on these devices.
  double seconds = 0;
};

/// The version and the devices. It is printed before any kernel runs, so that it survives a driver's crash.
void print_check_heading(const CheckReport& report);
void print_check_results(const CheckReport& report);
void print_check_as_json(const CheckReport& report);

}  // namespace bench
