// The kernels that factor a strip. They take column-major blocks that are not conjugated, also with no
// elements and no buffers.
//
// A launch returns false, and does nothing, if the strip is wider than its kernel takes. That limit falls
// when the driver refuses a kernel.
#pragma once

#include "runtime/launcher.hpp"
#include "storage/block.hpp"

namespace clquilt::detail {

// Whether NVIDIA's kernels may run, whose work-groups wait for each other.
enum class Waits { no, yes };

// The most columns of a strip with that many rows.
std::int64_t lu_width(const Launcher& launcher, Waits waits, ElementType type, std::int64_t rows);
std::int64_t qr_width(const Launcher& launcher, Waits waits, ElementType type, std::int64_t rows);
std::int64_t cholesky_width(const Launcher& launcher, Waits waits, ElementType type, std::int64_t rows);

// Row 0 of the strip has the number `first` in the pivots.
bool launch_lu_strip(Launcher& launcher, Waits waits, const Block& a, const Block& pivots,
                     std::int64_t first);
bool launch_qr_strip(Launcher& launcher, Waits waits, const Block& a, const Block& tau);

// Takes the whole strip.
bool launch_cholesky_nvidia(Launcher& launcher, const Block& a);
// Takes the first cholesky_rows of a strip of up to cholesky_size columns. On a CPU it overwrites the upper
// triangle.
void launch_cholesky(Launcher& launcher, const Block& a);
std::int64_t cholesky_size(const DeviceProperties& device);
std::int64_t cholesky_rows(const DeviceProperties& device, std::int64_t rows, std::int64_t cols);

}  // namespace clquilt::detail
