#include <algorithm>

#include "api/internals.hpp"
#include "blas/operand.hpp"
#include "kernels/sweeps.hpp"
#include "storage/host_values.hpp"

namespace clquilt::detail {
namespace {

// A stretch of both vectors that lies within one shard of each.
struct Stretch {
  Window x;
  Window y;
  DeviceState* device;
};

// Each stretch goes to a device that holds one of its halves, if one of those may compute.
std::vector<Stretch> stretches_of(const Engine& engine, const Operand& x, const Operand& y,
                                  const std::vector<std::size_t>& usable) {
  const auto x_shards = x.storage->shards();
  const auto y_shards = y.storage->shards();
  std::vector<Stretch> stretches;
  for (const Piece& x_piece : x_shards->pieces(x.first)) {
    for (const Piece& y_piece : y_shards->pieces(subwindow(y.first, x_piece.part))) {
      DeviceState* device = &engine.device(usable.front());
      for (DeviceState* home : {y_piece.block.device, x_piece.block.device}) {
        if (home != nullptr && std::ranges::count(usable, home->index()) > 0) device = home;
      }
      const auto is_in_place = [&](const Block& block) {
        return block.device == device && block.runs_forward();
      };
      const std::int64_t tile_bytes = std::min(device->pool.max_allocation() / 16, std::int64_t{64} << 20);
      const std::int64_t length = is_in_place(x_piece.block) && is_in_place(y_piece.block)
                                      ? max_dot_length
                                      : std::max<std::int64_t>(tile_bytes / size_of(x_piece.block.type), 1);
      const Range all = y_piece.part.rows.shifted(x_piece.part.rows.begin);
      for (std::int64_t index = 0; index < ceil_div(all.size(), length); ++index) {
        const Rect part{all.part(index, length), {0, 1}};
        stretches.push_back({subwindow(x.first, part), subwindow(y.first, part), device});
      }
    }
  }
  return stretches;
}

std::complex<long double> sum_over(Engine& engine, const Operand& x, const Operand& y,
                                   const Stretch& stretch) {
  const HeldBlock x_part = x.storage->fetch(stretch.x, *stretch.device, false);
  const HeldBlock y_part = y.storage->fetch(stretch.y, *stretch.device, false);
  CommandList commands;
  DeviceLauncher launcher(*stretch.device, commands);
  const HeldBlock partials = launch_dot(launcher, x_part.block, y_part.block);
  commands.wait();
  const HostValues values(partials.block.type, partials.block.rows, 1);
  engine.machine.transfers.copy_by_host(partials.block, values.block());
  std::complex<long double> sum;
  for (std::int64_t index = 0; index < partials.block.rows; ++index) sum += values.get(index, 0);
  return sum;
}

}  // namespace

std::complex<double> dot(const Stream& stream, const View& x_view, const View& y_view) {
  Call call(stream, "dot");
  const Operand x = call.operand("x", x_view);
  const Operand y = call.operand("y", y_view);
  if (x.first.rows != y.first.rows)
    reject("dot: x has {} elements, but y has {}", x.first.rows, y.first.rows);
  if (x.empty()) return 0;
  Engine& engine = call.engine();
  const std::vector<std::size_t> usable =
      engine.usable(call.stream()->devices, x.storage->shape().type, "dot");
  call.use(x, Mode::read);
  call.use(y, Mode::read);

  std::complex<long double> sum;
  const auto work = [&] {
    for (const Stretch& stretch : stretches_of(engine, x, y, usable)) {
      retry_with_caches_freed(engine.machine.devices, [&] { sum += sum_over(engine, x, y, stretch); });
    }
  };
  engine.scheduler.run(
      std::make_shared<SerialJob>("dot", call.take_accesses(), engine.device(usable.front()), work),
      call.stream());
  return std::complex<double>(sum);
}

}  // namespace clquilt::detail
