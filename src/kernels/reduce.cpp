#include "kernels/reduce.hpp"

#include <cmath>

#include "cl/reduce.hpp"
#include "kernels/segments.hpp"
#include "storage/commands.hpp"
#include "storage/host_values.hpp"

namespace clquilt::detail {

std::vector<SegmentResult> reduce_on_device(DeviceLauncher& launcher, Reduction kind, const Block& x,
                                            const Block& y) {
  constexpr int groups_per_unit = 4;
  const DeviceProperties& device = launcher.device();
  const SegmentKernel kernel(launcher, "reduce", cl_source::reduce, x.type,
                             residency_options(device, groups_per_unit));
  // One wave of groups leaves the host the least to add. A position in the longest segment is still exact as
  // a float.
  const std::int64_t wanted_segments =
      device.driver == Driver::nvidia ? groups_per_unit * std::max(device.info.compute_units, 64) : 2048;
  const std::int64_t length =
      round_up(std::max<std::int64_t>(x.rows * x.cols / wanted_segments, 1), kernel.length());
  const std::int64_t in_column = ceil_div(x.rows, length);
  const std::int64_t segments = in_column * x.cols;

  const HostValues partials(real_type(x.type), 4 * segments, 1);
  const HeldBlock on_device = segments > 0 ? allocate_tile(launcher.state(), partials.block()) : HeldBlock();
  const Block& second = kind == Reduction::products ? y : x;
  kernel.run(segments,
             {static_cast<std::int32_t>(kind), x.rows, x.cols, length, Reads{x.buffer}, layout_of(x),
              Reads{second.buffer}, layout_of(second), Writes{on_device.block.buffer}});
  if (segments == 0) return {};
  CommandList reading;
  enqueue_copy(reading, launcher.state().outbound, on_device.block, partials.block());
  reading.wait();

  // These undo the kernel's SCALE_DOWN and SCALE_UP, squared.
  const int down = needs_double(x.type) ? 1200 : 160;
  const int up = needs_double(x.type) ? 1200 : 180;
  std::vector<SegmentResult> results(static_cast<std::size_t>(segments));
  for (std::int64_t segment = 0; SegmentResult & result : results) {
    const auto part = [&](std::int64_t index) -> long double {
      return partials.get(4 * segment + index, 0).real();
    };
    result = {segment % in_column * length, segment / in_column, part(0)};
    if (kind == Reduction::products) result.value.imag(part(1));
    if (kind == Reduction::squares) result.value += std::ldexp(part(1), down) + std::ldexp(part(2), -up);
    if (kind >= Reduction::largest_parts) result.row += std::llround(part(1));
    ++segment;
  }
  return results;
}

}  // namespace clquilt::detail
