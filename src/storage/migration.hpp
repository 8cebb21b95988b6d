// Moves tile buffers between two devices of one OpenCL context. Each function returns when it is done.
#pragma once

#include "storage/block.hpp"

namespace clquilt::detail {

// Fills a tile buffer on the device of `from`, and migrates it to its own device.
void migrate_in(const Block& from, const Block& tile);
// Migrates a tile buffer to the device of `to`, copies it there, and brings it back empty.
void migrate_out(const Block& tile, const Block& to);

// Whether a pattern that migrates from one device to the other arrives. On older Rusticl, migration succeeds
// and moves nothing. Throws if a command fails. Its few bytes count in no statistic and against no limit.
bool migration_delivers(DeviceState& from, DeviceState& to);

}  // namespace clquilt::detail
