#include "kernels/factor/factors.hpp"

#include <fmt/core.h>

#include <bit>

#include "cl/factor/cholesky.hpp"
#include "cl/factor/exchange.hpp"
#include "cl/factor/info.hpp"
#include "cl/factor/lu_strip.hpp"
#include "cl/factor/lu_strip_nvidia.hpp"
#include "cl/factor/qr_strip.hpp"
#include "cl/factor/rank.hpp"
#include "cl/factor/reflectors.hpp"
#include "cl/factor/scales.hpp"
#include "kernels/common/segments.hpp"

namespace clquilt::detail {
namespace {

// Launches a strip's kernel for each step: see cl/factor/strips.cl.
class StripSteps {
 public:
  StripSteps(Launcher& launcher, std::string_view name, std::string_view source, const Block& a)
      : kernel_(launcher, name, source, a.type),
        // Every group reads the whole board.
        tasks_(std::min<std::int64_t>(ceil_div(a.rows, kernel_.group_size()), 128)),
        steps_(kernel_.is_serial() ? 0 : a.cols) {
    if (kernel_.is_serial()) return;
    const std::int64_t lines = 2 * (kernel_.groups_for(tasks_) + 1);
    board_ = launcher.scratch(lines * strip_width(launcher.device()) * size_of(a.type));
    notes_ = launcher.scratch(lines * 8);
  }

  // The step and the two buffers come before and after the arguments.
  template <class... Arguments>
  void run(Arguments... arguments) const {
    for (std::int32_t step = -1; step < steps_; ++step)
      kernel_.run(tasks_, {step, arguments..., Writes{board_.get()}, Writes{notes_.get()}});
  }

 private:
  SegmentKernel kernel_;
  std::int64_t tasks_;
  std::int64_t steps_;
  std::shared_ptr<Buffer> board_;
  std::shared_ptr<Buffer> notes_;
};

// See cl/factor/lu_strip_nvidia.cl. False if the strip is too tall for it, or the driver refuses it.
bool launch_lu_strip_nvidia(Launcher& launcher, const Block& a, const Block& pivots, std::int64_t first) {
  const std::int64_t group_size = segment_group_size(launcher.device());
  if (launcher.group_limit("lu_strip_nvidia") < group_size) return false;
  const std::int64_t groups = ceil_div(a.rows, group_size);
  // A key has eight bits for its group.
  if (groups > std::min(launcher.device().info.compute_units, 255)) return false;
  const SegmentKernel kernel(launcher, "lu_strip_nvidia", cl_source::factor_lu_strip_nvidia, a.type, "",
                             SegmentKernel::ExactGroup{group_size});
  const auto board = launcher.scratch(a.cols * groups * (16 + 2 * a.cols * size_of(a.type)));
  for (const std::int32_t clears : {1, 0}) {
    kernel.run(groups, {clears, static_cast<std::int32_t>(a.rows), static_cast<std::int32_t>(a.cols),
                        Writes{a.buffer}, a.offset, a.col_stride, Writes{pivots.buffer}, pivots.offset, first,
                        Writes{board.get()}});
  }
  return true;
}

// SIDE of cl/factor/cholesky.cl.
std::int64_t cholesky_side(std::int64_t group_size) {
  return std::int64_t{1} << std::countr_zero(static_cast<std::uint64_t>(group_size)) / 2;
}

}  // namespace

// As STRIP.
std::int64_t strip_width(const DeviceProperties& device) {
  const std::int64_t group_size = segment_group_size(device);
  return group_size == 1 ? 16 : std::min<std::int64_t>(group_size, 32);
}

std::int64_t cholesky_size(const DeviceProperties& device) {
  const std::int64_t side = cholesky_side(segment_group_size(device));
  return side == 1 ? 32 : 8 * side;
}

void launch_cholesky(Launcher& launcher, const Block& a) {
  const std::int64_t side = cholesky_side(segment_group_size(launcher, "cholesky"));
  const std::int64_t each = cholesky_size(launcher.device()) / side;
  // Unrolled, the elements stay in registers. That takes a CPU's compiler too long.
  const bool unrolls = launcher.device().driver != Driver::pocl && each == 8;
  SegmentKernel(launcher, "cholesky", cl_source::factor_cholesky, a.type,
                fmt::format(" -DSIDE={} -DEACH={} -DUNROLLS={:d}", side, each, unrolls),
                SegmentKernel::ExactGroup{side * side})
      .run(1, {static_cast<std::int32_t>(a.rows), Writes{a.buffer}, a.offset, a.col_stride});
}

void launch_lu_strip(Launcher& launcher, const Block& a, const Block& pivots, std::int64_t first,
                     bool has_own_nvidia_gpu) {
  if (has_own_nvidia_gpu && launch_lu_strip_nvidia(launcher, a, pivots, first)) return;
  StripSteps(launcher, "lu_strip", cl_source::factor_lu_strip, a)
      .run(a.rows, static_cast<std::int32_t>(a.cols), Writes{a.buffer}, a.offset, a.col_stride,
           Writes{pivots.buffer}, pivots.offset, first);
}

void launch_qr_strip(Launcher& launcher, const Block& a, const Block& tau) {
  StripSteps(launcher, "qr_strip", cl_source::factor_qr_strip, a)
      .run(a.rows, static_cast<std::int32_t>(a.cols), Writes{a.buffer}, a.offset, a.col_stride,
           Writes{tau.buffer}, tau.offset);
}

void launch_reflectors(Launcher& launcher, const Block& a, std::int64_t top, const Block& tau, const Block& v,
                       const Block& u) {
  const SegmentKernel kernel(launcher, "reflectors", cl_source::factor_reflectors, a.type);
  kernel.run(a.cols * ceil_div(a.rows, kernel.length()),
             {a.rows, a.cols, kernel.length(), top, Reads{a.buffer}, layout_of(a), Reads{tau.buffer},
              tau.offset, Writes{v.buffer}, layout_of(v), Writes{u.buffer}, layout_of(u)});
}

void launch_exchange(Launcher& launcher, const Block& pivots, std::int64_t first, Order order,
                     const Block& a) {
  constexpr std::int64_t most = 8192;  // in one launch, for Clover's sake
  const SegmentKernel kernel(launcher, "exchange", cl_source::factor_exchange, a.type, "", 128);
  const std::int64_t launches = std::max<std::int64_t>(ceil_div(pivots.rows, most), 1);
  for (std::int64_t launch = 0; launch < launches; ++launch) {
    const Range rows =
        Range{0, pivots.rows}.part(order == Order::forwards ? launch : launches - 1 - launch, most);
    kernel.run(ceil_div(a.cols, 8),
               {std::int32_t{order == Order::backwards}, rows.size(), rows.begin, first, Reads{pivots.buffer},
                layout_of(pivots.part({rows, {0, 1}})), a.rows, a.cols, Writes{a.buffer}, layout_of(a)});
  }
}

void launch_info(Launcher& launcher, const Block& diagonal, std::optional<double> least, const Block& info) {
  SegmentKernel(launcher, "find_failure", cl_source::factor_info, diagonal.type, "", 64)
      .run(1,
           {std::int32_t{!least}, value_argument(real_type(diagonal.type), least.value_or(0)), diagonal.rows,
            Reads{diagonal.buffer}, layout_of(diagonal), info.rows, Writes{info.buffer}, info.offset});
}

void launch_rank(Launcher& launcher, RankPass pass, std::int64_t height, const Block& r, std::int64_t first,
                 const Block& probes) {
  const SegmentKernel kernel(launcher, "rank", cl_source::factor_rank, r.type,
                             fmt::format(" -DPROBES={}", rank_probes), 32);
  kernel.run(ceil_div(r.cols, kernel.group_size()),
             {static_cast<std::int32_t>(pass), height, r.cols, first, Reads{r.buffer}, layout_of(r),
              Writes{probes.buffer}, layout_of(probes)});
}

void launch_scales(Launcher& launcher, const Block& values) {
  SegmentKernel(launcher, "scales", cl_source::factor_scales, values.type, "", 1)
      .run(1, {Writes{values.buffer}, values.offset});
}

}  // namespace clquilt::detail
