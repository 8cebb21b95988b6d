// What device tasks and GEMM's tiles share: bringing operands to a device and results home, and deciding what
// follows a failure.
#pragma once

#include "execute/operand.hpp"

namespace clquilt::detail {

// Whether one of the `usable` devices would survive the loss of this one's OpenCL context.
bool has_stand_in(const Machine& machine, const DeviceState& device, const std::vector<std::size_t>& usable);

// One device's try at a task or a tile.
struct Attempt {
  // `usable` are the devices that may redo the work.
  Attempt(Machine& owner, DeviceState& worker, const std::vector<std::size_t>& usable);

  // Work that runs out of memory gets a second try, with the caches freed and the device to itself.
  std::optional<Failure> run(const std::function<void()>& work, bool starts_alone = false);
  // Whether another device can redo the work after this failure. If so, a device that is broken is dropped.
  bool fails_over(const Failure& failure) const;

  Machine& machine;
  DeviceState& device;
  bool has_stand_in;
  bool repeatable = true;  // the old values of the outputs still exist, or are not needed
};

// A part of an operand on a device: in place, or else in a tile buffer that holds what its mode needs.
class StagedOperand {
 public:
  StagedOperand() = default;
  StagedOperand(const Attempt& attempt, const Use& use, const Box& part);

  // The window around the part.
  const Block& block() const { return held_.block; }
  bool is_in_place() const { return !held_.hold; }
  // Of a lone matrix. The rectangle is in the operand's indices.
  StagedOperand slice(const Rect& rect) const;

  // If this is a small output with its home on the host, enqueues its read on the kernels' queue, which
  // saves a wait for another queue.
  void download_early(Transfers& transfers, DeviceLauncher& launcher, Tracking tracking);

  enum class Route { direct, through_host };
  // Sends home those operands that were written in tile buffers. Through the host, all of them leave the
  // device before any home is written, so that another device can still redo the work if this one is lost.
  static void write_back(Attempt& attempt, std::span<const StagedOperand> operands, Route route);
  // The most bytes that should wait in host memory on that route.
  static constexpr std::int64_t max_bytes_through_host = std::int64_t{64} << 20;

 private:
  std::vector<Piece> pieces() const;
  Band band() const { return use_.band.within({part_.rows, part_.cols}); }

  Use use_{};
  Box part_;
  HeldBlock held_;
  Relay::Staged downloaded_{};
};

}  // namespace clquilt::detail
