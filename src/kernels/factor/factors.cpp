#include "kernels/factor/factors.hpp"

#include <fmt/core.h>

#include "cl/factor/exchange_cpu.hpp"
#include "cl/factor/exchange_gpu.hpp"
#include "cl/factor/info.hpp"
#include "cl/factor/rank.hpp"
#include "cl/factor/reflectors.hpp"
#include "cl/factor/scales.hpp"
#include "kernels/common/segments.hpp"

namespace clquilt::detail {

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
  constexpr std::int64_t cached_bytes = 16 << 20;
  const bool is_serial = segment_group_size(launcher.device()) == 1;
  const SegmentKernel kernel(launcher, is_serial ? "exchange_cpu" : "exchange_gpu",
                             is_serial ? cl_source::factor_exchange_cpu : cl_source::factor_exchange_gpu,
                             a.type, a.rows >> 31 == 0 ? " -DROW=int" : " -DROW=long");
  const auto moves = is_serial ? nullptr : launcher.scratch(32 * std::min(pivots.rows, most));
  const std::int64_t launches = std::max<std::int64_t>(ceil_div(pivots.rows, most), 1);
  for (std::int64_t launch = 0; launch < launches; ++launch) {
    const Range rows =
        Range{0, pivots.rows}.part(order == Order::forwards ? launch : launches - 1 - launch, most);
    const auto run = [&](std::int64_t tasks, auto... more) {
      kernel.run(tasks, {std::int32_t{order == Order::backwards}, rows.size(), rows.begin, first,
                         Reads{pivots.buffer}, layout_of(pivots.part({rows, {0, 1}})), a.rows, a.cols,
                         Writes{a.buffer}, layout_of(a), more...});
    };
    if (is_serial) {
      run(a.cols);
      continue;
    }
    // A distant row takes a cache line of its own.
    const std::int64_t column_bytes = std::min(a.rows * size_of(a.type), 64 * rows.size()) + 1;
    const std::int64_t columns =
        std::max<std::int64_t>(cached_bytes / column_bytes, launcher.device().info.compute_units);
    run(2 * ceil_div(rows.size(), kernel.group_size()), std::int32_t{1}, Writes{moves.get()});
    run(std::min(a.cols, columns), std::int32_t{0}, Writes{moves.get()});
  }
}

void launch_info(Launcher& launcher, const Block& diagonal, std::optional<double> least, const Block& info) {
  SegmentKernel(launcher, "find_failure", cl_source::factor_info, diagonal.type, "", 128)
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
