#include <fmt/core.h>

#include "cl/batch/cholesky_cpu.hpp"
#include "cl/batch/cholesky_gpu.hpp"
#include "cl/batch/lu_cpu.hpp"
#include "cl/batch/lu_gpu.hpp"
#include "kernels/batch/teams.hpp"

namespace clquilt::detail {
namespace {

// CAPACITY and WIDTH on a CPU. The elements take 32 or 64 bytes each.
constexpr std::int64_t packed_elements = 4096;
constexpr std::int64_t packed_columns = 64;

struct PanelSources {
  std::string_view cpu;
  std::string_view gpu;
};

void launch_panel(Launcher& launcher, std::string_view name, PanelSources sources, const Members& a,
                  bool may_use_ptx, std::initializer_list<KernelArgument> arguments) {
  const Block& panel = a.first;
  if (takes_packs(launcher.device())) {
    const std::string options = fmt::format(" -DCAPACITY={} -DWIDTH={}", packed_elements, packed_columns);
    return SegmentKernel(launcher, name, sources.cpu, panel.type, options).run(a.count, arguments);
  }
  const std::int64_t rows = std::max(panel.rows, panel.cols);
  TeamKernel(launcher, name, sources.gpu, panel.type,
             {.rows = rows, .width = member_panel_width(launcher.device(), panel.type, panel.rows)},
             may_use_ptx ? " -DUSES_PTX=1" : " -DUSES_PTX=0")
      .run(a.count, arguments);
}

}  // namespace

std::int64_t member_panel_width(const DeviceProperties& device, ElementType type, std::int64_t rows) {
  if (!takes_packs(device))
    return std::max<std::int64_t>(widest_row(device, type) / rows_per_item(device, rows), 1);
  std::int64_t width = packed_columns;
  while (width * rows > packed_elements) width /= 2;
  return width;
}

void launch_member_cholesky(Launcher& launcher, const Members& a, std::int64_t first, const Members& info) {
  launch_panel(launcher, "batch_cholesky", {cl_source::batch_cholesky_cpu, cl_source::batch_cholesky_gpu}, a,
               false,
               {a.count, static_cast<std::int32_t>(a.first.rows), static_cast<std::int32_t>(a.first.cols),
                first, Writes{a.first.buffer}, layout_of(a), Writes{info.first.buffer}, layout_of(info)});
}

void launch_member_lu(Launcher& launcher, const Members& source, const Members& a, const Members& pivots,
                      std::int64_t first, const Members& info, bool may_use_ptx) {
  // The factors of a conjugate are the conjugates of the factors.
  launch_panel(launcher, "batch_lu", {cl_source::batch_lu_cpu, cl_source::batch_lu_gpu}, a, may_use_ptx,
               {a.count, static_cast<std::int32_t>(a.first.rows), static_cast<std::int32_t>(a.first.cols),
                first, std::int32_t{source.first.conjugated != a.first.conjugated},
                Reads{source.first.buffer}, layout_of(source), Writes{a.first.buffer}, layout_of(a),
                Writes{pivots.first.buffer}, layout_of(pivots), Writes{info.first.buffer}, layout_of(info)});
}

}  // namespace clquilt::detail
