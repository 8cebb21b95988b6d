// What the planner is told: a machine, real or imaginary, and a product on it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/geometry.hpp"
#include "core/memory_rules.hpp"

namespace clquilt::detail {

// Waking a worker thread and waiting for its transfer.
inline constexpr double transfer_latency = 40e-6;

// The link idles for this long around a transfer. After a large one its thread wakes late, and staging must
// also wake its helpers, and fill and drain their chunks. Measured on an H200.
inline double wait_seconds(bool is_staged, double bytes) {
  return transfer_latency + std::min(bytes / 0x1p24, 1.0) * (is_staged ? 2e-3 : 2e-4);
}

// The extents of one launch.
struct TileShape {
  std::int64_t batch = 1;
  std::int64_t rows = 1;
  std::int64_t cols = 1;
  std::int64_t depth = 1;  // of the panels of a and b that stream past the tile

  bool operator==(const TileShape&) const = default;
};

struct DeviceModel {
  std::string name;
  double flops_per_second = 1;       // in a large product
  double link_bytes_per_second = 1;  // in each direction
  std::int64_t workspace = 0;        // bytes for tiles and replicas
  std::int64_t max_allocation = 0;
  // Then copies run on the same cores as kernels, and overlap nothing.
  bool is_cpu = false;
  // Devices with one number are the same silicon, opened more than once.
  std::size_t hardware = 0;
  // Buffers migrate between devices with one number, and are staged otherwise.
  std::optional<std::size_t> migration_group{};
  // If set, how many times longer a launch of that shape takes, beside its launch_overhead.
  std::function<double(const TileShape&)> slowdown{};
};

struct MachineModel {
  std::vector<DeviceModel> devices{};
  double host_bytes_per_second = 200e9;    // for all links and both directions together
  double staging_bytes_per_second = 42e9;  // between pageable and pinned memory, in each direction
};

// How much longer a launch takes than its operations would at the device's full rate.
inline double launch_overhead(bool is_cpu, const TileShape& tile) {
  const auto rows = static_cast<double>(tile.rows);
  const auto cols = static_cast<double>(tile.cols);
  // Each element that is loaded must be used many times, and so must each sum that is stored.
  const double loads_and_stores = 16 / rows + 16 / cols + (is_cpu ? 8 : 80) / static_cast<double>(tile.depth);
  // A GPU's last wave of work-groups leaves some compute units idle.
  const double idle = is_cpu ? 0 : std::min(0.25, 0x1p19 / (rows * cols * static_cast<double>(tile.batch)));
  return 1 + loads_and_stores + idle;
}

inline double launch_seconds(const DeviceModel& device, const TileShape& tile, double flops) {
  return flops / device.flops_per_second * launch_overhead(device.is_cpu, tile) *
             (device.slowdown ? device.slowdown(tile) : 1) +
         (device.is_cpu ? 30e-6 : 10e-6);
}

// How much longer a rectangle takes over a GPU's link than one run would. Measured on an H200.
inline double short_run_overhead(std::int64_t run_bytes) {
  return run_bytes < 8192 ? 2.5 : run_bytes < 32768 ? 1.6 : run_bytes < 65536 ? 1.15 : 1;
}

// A part of an operand and its home: a device, or else the host.
struct Placed {
  Box box;
  std::optional<std::size_t> device;
  bool is_pageable = false;

  bool operator==(const Placed&) const = default;
};

// How an operand lies in memory.
struct Arrangement {
  bool is_row_major = false;
  // A tile of several matrices also holds the gaps between them, which make it this many times as large.
  double stretch = 1;

  double stretch_of(const TileShape& tile) const { return tile.batch > 1 ? stretch : 1; }
  bool operator==(const Arrangement&) const = default;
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
  Arrangement a_arrangement{};
  Arrangement b_arrangement{};
  Arrangement c_arrangement{};

  // Partial sums pass through c, so cutting k would round a 16-bit output more than once.
  bool may_cut_k() const { return output_size > 2; }
  Box output() const { return {{0, batch}, {0, m}, {0, n}}; }
  double flops() const { return output().volume() * static_cast<double>(k) * flops_per_term; }
  double output_bytes() const { return output().volume() * static_cast<double>(output_size); }

  bool operator==(const GemmModel&) const = default;
};

struct PlanOptions {
  std::vector<std::size_t> devices;  // those that may compute; never empty
  bool always_split = false;
  std::int64_t tile = 0;
  bool reports_progress = false;  // then no launch may be long

  bool operator==(const PlanOptions&) const = default;
};

}  // namespace clquilt::detail
