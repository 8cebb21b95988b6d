#include "storage/banded_copy.hpp"

#include <cstring>

namespace clquilt::detail {
namespace {

void copy_band_on_host(const Block& from, const Block& to, Band band) {
  if (to.is_row_major()) return copy_band_on_host(from.transposed(), to.transposed(), band.transposed());
  for (std::int64_t col = 0; col < to.cols; ++col) {
    const Rect line{band.rows_of(col).intersect({0, to.rows}), {col, col + 1}};
    if (line.area() > 0) copy_on_host(from.part(line), to.part(line));
  }
}

// Calls `whole` with each piece that can move as it is, and `through` with each other one and a packed block
// for it.
template <class Whole, class Through>
void for_each_piece_in(Band band, std::span<const Piece> pieces, Whole whole, Through through) {
  for (const Piece& piece : pieces) {
    if (!band.meets(piece.part)) continue;
    if (piece.block.device != nullptr || band.covers(piece.part)) {
      whole(piece);
      continue;
    }
    const HostBlock memory(piece.block.bytes());
    Block packed = packed_like(piece.block);
    packed.host = memory.data();
    through(piece, packed);
  }
}

}  // namespace

void gather_band(Transfers& transfers, std::span<const Piece> pieces, const Block& tile, Band band) {
  for_each_piece_in(
      band, pieces, [&](const Piece& piece) { transfers.copy(piece.block, tile.part(piece.part)); },
      [&](const Piece& piece, const Block& packed) {
        std::memset(packed.host, 0, static_cast<std::size_t>(packed.bytes()));
        copy_band_on_host(piece.block, packed, band.within(piece.part));
        transfers.copy(packed, tile.part(piece.part));
      });
}

void scatter_band(Transfers& transfers, const Block& tile, std::span<const Piece> pieces, Band band) {
  for_each_piece_in(
      band, pieces, [&](const Piece& piece) { transfers.copy(tile.part(piece.part), piece.block); },
      [&](const Piece& piece, const Block& packed) {
        transfers.copy(tile.part(piece.part), packed);
        copy_band_on_host(packed, piece.block, band.within(piece.part));
      });
}

}  // namespace clquilt::detail
