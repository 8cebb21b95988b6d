#pragma once

#include <algorithm>
#include <mutex>
#include <vector>

#include "execute/engine.hpp"
#include "execute/progress.hpp"

namespace clquilt::detail {

// A routine of many steps sizes its workspace by the room that it finds. So under a memory limit, threads
// whose operands are not small beside it take turns. The turn comes before any Reservation.
class WorkspaceTurn {
 public:
  WorkspaceTurn() = default;
  WorkspaceTurn(const Engine& engine, std::vector<std::size_t> devices, double operand_bytes) {
    refuse_call_from_callback();
    std::ranges::sort(devices);
    for (const std::size_t index : devices) {
      DeviceState& device = engine.device(index);
      if (device.pool.has_user_limit() && 256 * operand_bytes > static_cast<double>(device.pool.limit()))
        locks_.emplace_back(device.workspace_turn);
    }
  }

 private:
  std::vector<std::unique_lock<std::recursive_mutex>> locks_;
};

}  // namespace clquilt::detail
