#include "execute/staging.hpp"

#include "storage/banded_copy.hpp"
#include "storage/commands.hpp"

namespace clquilt::detail {

bool has_stand_in(const Machine& machine, const DeviceState& device, const std::vector<std::size_t>& usable) {
  return std::ranges::any_of(
      usable, [&](std::size_t other) { return machine.devices[other]->context != device.context; });
}

Attempt::Attempt(Machine& owner, DeviceState& worker, const std::vector<std::size_t>& usable)
    : machine(owner), device(worker), has_stand_in(detail::has_stand_in(owner, worker, usable)) {}

std::optional<Failure> Attempt::run(const std::function<void()>& work, bool starts_alone) {
  std::optional<Failure> failure;
  if (!starts_alone) {
    const std::shared_lock shared(device.memory_turn);
    failure = failure_of(work);
    if (!failure || !failure->may_be_memory() || !repeatable) return failure;
  }
  const std::unique_lock alone(device.memory_turn);
  if (failure) machine.devices[failure->device.value_or(device.index())]->pool.free_caches();
  return failure_of(work);
}

bool Attempt::fails_over(const Failure& failure) const {
  // If the home of an operand failed, another device would fare no better.
  if (!repeatable || failure.device != device.index()) return false;
  if (failure.kind == ErrorKind::device_failure) device.drop(failure);
  return true;
}

StagedOperand::StagedOperand(const Attempt& attempt, const Use& use, const Box& part)
    : use_(use), part_(part) {
  const Operand& operand = use.operand;
  if (operand.empty() || !use.is_fetched) return;
  const Window window = operand.around(part);
  if (use.mode == Mode::read && use.band.covers({part.rows, part.cols})) {
    // A replica of a window with gaps could go stale unnoticed, if this very job writes into them.
    held_ = operand.storage->fetch(window, attempt.device, use.is_reused && !operand.has_gaps(part));
    return;
  }
  if (const auto block = operand.storage->shards()->in_place(window, attempt.device)) {
    held_ = {*block};
    return;
  }
  held_ = allocate_tile(attempt.device, operand.type, window);
  std::vector<Piece> needed = pieces();
  // A device's piece goes home whole, so it must keep what lies outside the band.
  std::erase_if(needed, [&](const Piece& piece) {
    return use.mode == Mode::overwrite && (piece.block.device == nullptr || band().covers(piece.part));
  });
  gather_band(attempt.machine.transfers, needed, block(), band());
}

StagedOperand StagedOperand::slice(const Rect& rect) const {
  StagedOperand result = *this;
  result.part_ = {part_.batch, rect.rows, rect.cols};
  if (result.part_ != part_)
    result.held_.block =
        block().part({rect.rows.shifted(-part_.rows.begin), rect.cols.shifted(-part_.cols.begin)});
  return result;
}

// In the indices of block(), and without the gaps of a batch, which must not be written.
std::vector<Piece> StagedOperand::pieces() const {
  const Operand& operand = use_.operand;
  const auto shards = operand.storage->shards();
  if (!operand.has_gaps(part_)) return shards->pieces(operand.around(part_));
  std::vector<Piece> pieces;
  for (std::int64_t index = 0; index < part_.batch.size(); ++index) {
    for (Piece piece : shards->pieces(operand.around({part_.batch.part(index, 1), part_.rows, part_.cols}))) {
      piece.part = {piece.part.rows.shifted(index * operand.step.row),
                    piece.part.cols.shifted(index * operand.step.col)};
      pieces.push_back(piece);
    }
  }
  return pieces;
}

void StagedOperand::download_early(Transfers& transfers, DeviceLauncher& launcher, Tracking tracking) {
  constexpr std::int64_t max_bytes = 1 << 16;
  if (use_.mode == Mode::read || is_in_place() || block().bytes() > max_bytes ||
      use_.operand.storage->shards()->device_of(use_.operand.window) != nullptr)
    return;
  downloaded_ = transfers.staging_like(block());
  enqueue_copy(launcher.commands(), launcher.state().compute, block(), downloaded_.block, tracking);
}

void StagedOperand::write_back(Attempt& attempt, std::span<const StagedOperand> operands, Route route) {
  struct Output {
    const StagedOperand& staged;
    std::vector<Piece> pieces;
    Relay::Staged on_host;
  };
  Transfers& transfers = attempt.machine.transfers;
  std::vector<Output> outputs;
  bool needs_old_values = false;
  for (const StagedOperand& operand : operands) {
    if (operand.use_.mode == Mode::read || operand.is_in_place()) continue;
    outputs.push_back({operand, operand.pieces(), operand.downloaded_});
    needs_old_values |= operand.use_.mode == Mode::update;
  }
  // Within an OpenCL context, the tile and its home would be lost together.
  const auto is_lost_too = [&](const Piece& piece) {
    return piece.block.device != nullptr && piece.block.device->context == attempt.device.context;
  };
  for (Output& output : outputs) {
    if (route == Route::direct || !needs_old_values || output.on_host.memory ||
        std::ranges::any_of(output.pieces, is_lost_too))
      continue;
    output.on_host = transfers.staging_like(output.staged.block());
    transfers.copy_by_host(output.staged.block(), output.on_host.block);
  }
  if (needs_old_values) attempt.repeatable = false;
  for (const Output& output : outputs) {
    const Block& tile = output.staged.block();
    const bool is_downloaded = output.on_host.memory != nullptr;
    const auto copy = [&](const Block& source, const Block& to) {
      is_downloaded ? transfers.deliver(tile, source, to) : transfers.copy(source, to);
    };
    scatter_band(copy, is_downloaded ? output.on_host.block : tile, output.pieces, output.staged.band());
  }
}

}  // namespace clquilt::detail
