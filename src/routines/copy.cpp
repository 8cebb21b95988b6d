// Copies, with or without a conversion.
#include <clquilt/level1.hpp>

#include "kernels/blas/copy.hpp"
#include "routines/blas.hpp"
#include "storage/commands.hpp"
#include "storage/shard_copy.hpp"

namespace clquilt::detail {
namespace {

// A copy within one device that no copy command can do takes a kernel. All else is a transfer.
bool needs_kernel(const Block& source, const Block& target) {
  return source.device != nullptr && source.device == target.device &&
         (!are_congruent(source, target) || source.buffer == target.buffer);
}

void copy_block(Machine& machine, const Block& source, const Block& target) {
  if (!needs_kernel(source, target)) return machine.transfers.copy(source, target);
  retry_with_caches_freed(machine.devices, [&] {
    CommandList commands;
    DeviceLauncher launcher(*target.device, commands);
    launcher.retry_refused([&] { launch_copy(launcher, source, target); });
    commands.wait();
  });
}

// Copies bit for bit between any two placements, also of devices that cannot compute in the type.
void transfer(Sequence& run, const Operand& source, const Operand& target) {
  const auto precompile_copy = [](const Block& first, const Block& second) {
    const auto launch = [&](Launcher& launcher) { launch_copy(launcher, {second.type}, {second.type}); };
    // The step meets any failure again, and reports it.
    if (needs_kernel(first, second)) failure_of([&] { precompile(*second.device, launch); });
  };
  if (!run.are_cut_across(source, target))
    for_each_pair({*source.storage->future_shards(), source.window},
                  {*target.storage->future_shards(), target.window}, precompile_copy);
  run.on_host({overwrites(target), reads(source)}, [source, target](Machine& machine) {
    copy_elements({*source.storage->shards(), source.window}, {*target.storage->shards(), target.window},
                  [&](const Block& first, const Block& second) { copy_block(machine, first, second); });
  });
}

template <class Steps>
void run_copy(const Stream& stream, const View& source_view, const View& target_view, Band band,
              bool computes, Steps steps) {
  Call call(stream, "copy");
  const Operand source = call.input("source", source_view, band);
  const Operand target = call.output("target", target_view, band);
  call.check_same_shape(source, target);
  if (are_identical(source, target)) return;
  call.run(computes ? type_between(source.type, target.type) : ElementType::float32, 0,
           [&](Sequence& run) { steps(run, source, target); });
}

}  // namespace

void copy(Sequence& run, const Operand& source, const Operand& target, Mask mask) {
  if (target.empty()) return;
  const DeviceState& device = run.device_near(target);
  const bool is_plain =
      source.type == target.type && mask.band.covers(all_of(target.window)) && !mask.has_real_diagonal;
  if (is_plain && !(run.lies_on(source, device) && run.lies_on(target, device)))
    return transfer(run, source, target);
  if (run.are_cut_across(source, target)) return copy(run, copy_to_host(run, source), target, mask);
  for (const Rect& patch : run.patches({target, source})) {
    const Mask part{mask.band.within(patch), mask.has_real_diagonal};
    if (!mask.band.meets(patch)) continue;
    run.kernel({overwrites(target(patch), part.band), reads_once(source(patch), part.band)},
               [part](Launcher& launcher, const Block& written, const Block& read) {
                 read.type == ElementType::int64 ? launch_copy(launcher, read, written)
                                                 : launch_convert(launcher, read, written, part);
               });
  }
}

Workspace copy_to_host(Sequence& run, const Operand& source) {
  Workspace result = run.host_workspace(source);
  transfer(run, source, result);
  return result;
}

void copy(const Stream& stream, const View& source_view, const View& target_view) {
  run_copy(stream, source_view, target_view, {}, false, transfer);
}

void convert(const Stream& stream, const View& source_view, const View& target_view,
             std::optional<Uplo> uplo) {
  const Band band = uplo ? Band::of(*uplo) : Band();
  run_copy(stream, source_view, target_view, band, true,
           [&](Sequence& run, const Operand& source, const Operand& target) {
             copy(run, source, target, {band});
           });
}

void symmetrize(const Stream& stream, Uplo uplo, const View& a_view, Symmetry symmetry) {
  Call call(stream, "symmetrize");
  const Operand a = call.output("a", a_view);
  if (a.rows() != a.cols()) reject("symmetrize: a is {} x {}, but must be square", a.rows(), a.cols());
  const Band other = Band::strictly(uplo == Uplo::lower ? Uplo::upper : Uplo::lower);
  call.run(a.type, 0, [&](Sequence& run) {
    copy(run, a.mirrored(symmetry), a, {other});
    if (symmetry == Symmetry::hermitian && is_complex(a.type))
      apply(run, {.operation = ElementwiseOperation::real_part, .z = a.diagonal()});
  });
}

}  // namespace clquilt::detail
