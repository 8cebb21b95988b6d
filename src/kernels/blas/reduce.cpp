#include "kernels/blas/reduce.hpp"

#include <cmath>
#include <cstring>

#include "cl/blas/reduce.hpp"
#include "kernels/common/segments.hpp"
#include "storage/commands.hpp"

namespace clquilt::detail {
namespace {

// What the kernel leaves for a segment.
template <class Real>
std::array<double, 4> partial_at(const std::byte* partials, std::int64_t segment) {
  std::array<Real, 4> parts{};
  std::memcpy(parts.data(), partials + segment * std::int64_t{sizeof parts}, sizeof parts);
  return {parts[0], parts[1], parts[2], parts[3]};
}

}  // namespace

std::vector<SegmentResult> reduce_on_device(DeviceLauncher& launcher, Transfers& transfers, Reduction kind,
                                            const Block& x, const Block& y) {
  const DeviceProperties& device = launcher.device();
  const SegmentKernel kernel(launcher, "reduce", cl_source::blas_reduce, x.type,
                             residency_options(device, streaming_groups));
  // One wave of groups leaves the host the least to add. A position in the longest segment is still exact as
  // a float.
  const std::int64_t wanted_segments =
      device.driver == Driver::nvidia ? streaming_groups * std::max(device.info.compute_units, 64) : 2048;
  const std::int64_t length =
      round_up(std::max<std::int64_t>(x.rows * x.cols / wanted_segments, 1), kernel.length());
  const std::int64_t in_column = ceil_div(x.rows, length);
  const std::int64_t segments = in_column * x.cols;

  Block partials = host_block(real_type(x.type), nullptr, 4 * segments, 1);
  const HeldBlock on_device = segments > 0 ? allocate_tile(launcher.state(), partials) : HeldBlock();
  const Block& second = kind == Reduction::products ? y : x;
  kernel.run(segments,
             {static_cast<std::int32_t>(kind), x.rows, x.cols, length, Reads{x.buffer}, layout_of(x),
              Reads{second.buffer}, layout_of(second), Writes{on_device.block.buffer}});
  if (segments == 0) return {};
  // Into pinned memory and right behind the kernel, so that one wait serves both.
  const std::shared_ptr<HostBlock> memory = transfers.staging(partials.bytes());
  partials.host = memory->data();
  CommandList reading;
  enqueue_copy(reading, launcher.state().compute, on_device.block, partials);
  reading.wait();

  // These undo the kernel's SCALE_DOWN and SCALE_UP, squared.
  const bool is_double = needs_double(x.type);
  const int down = is_double ? 1200 : 160;
  const int up = is_double ? -1200 : -180;
  std::vector<SegmentResult> results(static_cast<std::size_t>(segments));
  for (std::int64_t segment = 0; SegmentResult & result : results) {
    const auto parts = (is_double ? partial_at<double> : partial_at<float>)(partials.host, segment);
    result = {segment % in_column * length, segment / in_column, parts[0]};
    if (kind == Reduction::products) result.value.imag(parts[1]);
    if (kind == Reduction::squares && (parts[1] != 0 || parts[2] != 0))
      result.value += std::ldexp(1.0L * parts[1], down) + std::ldexp(1.0L * parts[2], up);
    if (kind >= Reduction::largest_parts) result.row += std::llround(parts[1]);
    ++segment;
  }
  return results;
}

}  // namespace clquilt::detail
