// The kernels of the factorizations. Each also takes blocks with no elements and no buffers.
#pragma once

#include <optional>

#include "runtime/launcher.hpp"
#include "storage/block.hpp"

namespace clquilt::detail {

// The most columns that launch_lu_strip and launch_qr_strip take.
std::int64_t strip_width(const DeviceProperties& device);
// The most rows that launch_cholesky takes.
std::int64_t cholesky_size(const DeviceProperties& device);

// These four take column-major blocks that are not conjugated.

void launch_cholesky(Launcher& launcher, const Block& a);
// Row 0 of the strip has the number `first` in the pivots.
void launch_lu_strip(Launcher& launcher, const Block& a, const Block& pivots, std::int64_t first,
                     bool has_own_nvidia_gpu);
void launch_qr_strip(Launcher& launcher, const Block& a, const Block& tau);
// See cl/factor/reflectors.cl.
void launch_reflectors(Launcher& launcher, const Block& a, std::int64_t top, const Block& tau, const Block& v,
                       const Block& u);

enum class Order { forwards, backwards };

// Exchanges each row i of a with row pivots[i] - first.
void launch_exchange(Launcher& launcher, const Block& pivots, std::int64_t first, Order order,
                     const Block& a);
// See cl/factor/info.cl. With no `least`, only 0 fails among the finite values.
void launch_info(Launcher& launcher, const Block& diagonal, std::optional<double> least, const Block& info);
// See cl/factor/scales.cl.
void launch_scales(Launcher& launcher, const Block& values);

// See cl/factor/rank.cl.
enum class RankPass { set_probes, measure_probes };
inline constexpr std::int64_t rank_probes = 4;
void launch_rank(Launcher& launcher, RankPass pass, std::int64_t height, const Block& r, std::int64_t first,
                 const Block& probes);

}  // namespace clquilt::detail
