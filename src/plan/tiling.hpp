// Chooses the tiles of one share, and what to keep of its inputs, by a model of its pipeline.
#pragma once

#include <limits>

#include "plan/tiles.hpp"

namespace clquilt::detail {

// What a share asks of its device. Its regions count as one block.
struct Demand {
  struct Operand {
    bool is_copied = false;      // or else used in place
    double element_seconds = 0;  // on the link, as a mean over its elements
    // The same for those that are not staged in chunks, were the link all that counts.
    double direct_seconds = 0;
    bool is_staged = false;  // from pageable memory, in chunks

    double wait(double bytes) const { return element_seconds > 0 ? wait_seconds(is_staged, bytes) : 0; }
    bool operator==(const Operand&) const = default;
  };

  TileShape whole;
  TileShape largest;  // that a tile may be
  Operand a;
  Operand b;
  Operand c_in;
  Operand c_out;
  double flops = 0;
  std::optional<bool> along_rows;  // if the order of its regions has fixed that
  // These two are kept to unless that would take tiny tiles.
  double max_launch_seconds = std::numeric_limits<double>::infinity();
  double max_tile_seconds = std::numeric_limits<double>::infinity();

  bool operator==(const Demand&) const = default;
};

struct Tiling {
  TileShape tile;
  Walk walk;
  double launches = 1;
  double a_passes = 1;  // how often each element is fetched
  double b_passes = 1;
  double compute_seconds = 0;
  double seconds = 0;
};

Tiling choose_tiling(const GemmModel& gemm, const DeviceModel& device, const Demand& demand);

}  // namespace clquilt::detail
