// The kernels around those that factor a strip. Each also takes blocks with no elements and no buffers.
#pragma once

#include <optional>

#include "runtime/launcher.hpp"
#include "storage/block.hpp"

namespace clquilt::detail {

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
