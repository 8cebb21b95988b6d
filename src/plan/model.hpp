// What the planner is told: a machine, real or imaginary, and a product on it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "plan/geometry.hpp"

namespace clquilt::detail {

struct DeviceModel {
  std::string name;
  double flops_per_second = 1;
  double link_bytes_per_second = 1;
  double launch_seconds = 0;
  std::int64_t memory = 0;
  std::int64_t max_allocation = 0;
  // False where copies run on the same cores as kernels.
  bool overlaps_transfers = true;
  // Devices with one number are the same silicon, opened more than once.
  std::size_t hardware = 0;
  // Buffers migrate between devices with one number, and are staged otherwise.
  std::optional<std::size_t> migration_group{};
};

using MachineModel = std::vector<DeviceModel>;

// A part of an operand and its home: a device, or else the host.
struct Placed {
  Box box;
  std::optional<std::size_t> device;
};

struct GemmModel {
  std::int64_t batch = 1;
  std::int64_t m = 0;
  std::int64_t n = 0;
  std::int64_t k = 0;  // with 0, c is only scaled
  std::int64_t input_size = 8;
  std::int64_t output_size = 8;
  double flops_per_term = 2;
  bool reads_c = false;
  std::vector<Placed> a{};
  std::vector<Placed> b{};
  std::vector<Placed> c{};

  // Partial sums pass through c, so cutting k would round a 16-bit output more than once.
  bool may_cut_k() const { return output_size > 2; }
  Box a_part(const Box& output) const { return {output.batch, output.rows, {0, k}}; }
  Box b_part(const Box& output) const { return {output.batch, {0, k}, output.cols}; }
};

struct PlanOptions {
  std::vector<std::size_t> devices;  // those that may compute; never empty
  bool always_split = false;
  std::int64_t tile = 0;
};

}  // namespace clquilt::detail
