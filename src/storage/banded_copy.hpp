// Moves a triangle between its pieces and a tile. The program may be using the rest of a piece of host
// memory, so that is left alone. A device's piece goes whole, there and back, which nobody can see.
#pragma once

#include "core/band.hpp"
#include "storage/transfers.hpp"

namespace clquilt::detail {

void gather_band(Transfers& transfers, std::span<const Piece> pieces, const Block& tile, Band band);
void scatter_band(Transfers& transfers, const Block& tile, std::span<const Piece> pieces, Band band);

}  // namespace clquilt::detail
