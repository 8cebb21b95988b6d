// Moves a triangle between its pieces and a tile. The program may be using the rest of a piece of host
// memory, so that is left alone. A device's piece is copied whole, in both directions.
#pragma once

#include "core/band.hpp"
#include "storage/transfers.hpp"

namespace clquilt::detail {

using CopyBlock = std::function<void(const Block& from, const Block& to)>;

void gather_band(Transfers& transfers, std::span<const Piece> pieces, const Block& tile, Band band);
void scatter_band(const CopyBlock& copy, const Block& tile, std::span<const Piece> pieces, Band band);

}  // namespace clquilt::detail
