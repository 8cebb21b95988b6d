#include <clquilt/level1.hpp>

#include "blas/operand.hpp"
#include "execute/handles.hpp"
#include "kernels/blas/copy.hpp"
#include "storage/commands.hpp"

namespace clquilt::detail {
namespace {

// A copy within one device that no copy command can do takes a kernel. All else is a transfer.
bool needs_kernel(const Block& from, const Block& to) {
  return from.device != nullptr && from.device == to.device &&
         (!are_congruent(from, to) || from.buffer == to.buffer);
}

// Calls `visit` with each pair of blocks that hold the same part of the two windows.
template <class Visit>
void for_each_pair(const Shards& sources, const Window& from, const Shards& targets, const Window& to,
                   Visit visit) {
  for (const Piece& target : targets.pieces(to)) {
    for (const Piece& source : sources.pieces(subwindow(from, target.part))) {
      visit(source.block, target.block.part(source.part));
    }
  }
}

void copy_block(Machine& machine, const Block& from, const Block& to) {
  if (!needs_kernel(from, to)) return machine.transfers.copy(from, to);
  retry_with_caches_freed(machine.devices, [&] {
    CommandList commands;
    DeviceLauncher launcher(*to.device, commands);
    launch_copy(launcher, from, to);
    commands.wait();
  });
}

}  // namespace

void copy(const Stream& stream, const View& from_view, const View& to_view) {
  Call call(stream, "copy");
  const Operand from = call.operand("from", from_view);
  const Operand to = call.operand("to", to_view);
  call.check_same_shape(from, to);
  if (to.empty() || are_identical(from, to)) return;
  call.check_disjoint(to, from);
  call.use(from, Mode::read);
  call.use(to, Mode::overwrite);

  Engine& engine = call.engine();
  for_each_pair(*from.storage->future_shards(), from.first, *to.storage->future_shards(), to.first,
                [](const Block& source, const Block& target) {
                  // The job meets any failure again, and reports it.
                  if (needs_kernel(source, target))
                    failure_of([&] { prepare_copy(*target.device, target.type); });
                });
  const auto work = [&machine = engine.machine, from, to] {
    for_each_pair(*from.storage->shards(), from.first, *to.storage->shards(), to.first,
                  [&](const Block& source, const Block& target) { copy_block(machine, source, target); });
  };
  engine.scheduler.submit(std::make_shared<SerialJob>("copy", call.take_accesses(),
                                                      home_device(engine, *to.storage, to.first), work),
                          call.stream());
}

}  // namespace clquilt::detail
